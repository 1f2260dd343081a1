//! One suite for both databases, through the store's public interface.

/// Makes two tests of each function named, one for each database. A function left out is reported as unused.
macro_rules! on_both_databases {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            #[test]
            fn sqlite() {
                super::$case(&crate::fixture::Database::sqlite());
            }

            #[test]
            fn postgres() {
                super::$case(&crate::fixture::Database::postgres());
            }
        }
    )*};
}

mod fixture;

mod checkpoints;
mod head;
mod history;
mod migrations;
mod outcomes;
mod paging;
mod queue;
mod retention;
mod values;
