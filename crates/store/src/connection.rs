use std::ops::{Deref, DerefMut};

use sealpost_model::Timestamp;

use crate::sql::{Access, Driver, Row, Rows, Value};
use crate::{Error, Head, Result};

/// One blocking connection. Each method runs a closure as one transaction, which an `Err` rolls back.
pub struct Connection {
    driver: Box<dyn Driver>,
    loses_answers: bool,
}

/// An open transaction. Queries are its methods, each in the file of its subject.
pub struct Tx<'c> {
    pub(crate) driver: &'c mut dyn Driver,
    committed: bool,
}

/// A transaction that holds the head: it alone gives out numbers and changes configuration.
pub struct WriteTx<'t, 'c> {
    tx: &'t mut Tx<'c>,
    pub(crate) head: Head,
    pub now: Timestamp,
}

impl Connection {
    pub(crate) fn new(driver: Box<dyn Driver>) -> Self {
        Self { driver, loses_answers: false }
    }

    /// For simulations: transactions commit and then fail, as when the connection breaks before the answer.
    #[doc(hidden)]
    pub fn lose_answers(&mut self, lose: bool) {
        self.loses_answers = lose;
    }

    pub fn read<T, E: From<Error>>(&mut self, work: impl FnOnce(&mut Tx<'_>) -> Result<T, E>) -> Result<T, E> {
        self.transact(Access::Read, work)
    }

    /// For writes that need no number, such as outcomes.
    pub fn write<T, E: From<Error>>(&mut self, work: impl FnOnce(&mut Tx<'_>) -> Result<T, E>) -> Result<T, E> {
        self.transact(Access::Write, work)
    }

    /// `clock` is read once the head is held, so that times ascend with numbers.
    pub fn change<T, E: From<Error>>(
        &mut self,
        clock: impl FnOnce() -> Timestamp,
        work: impl FnOnce(&mut WriteTx<'_, '_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.write(|tx| {
            let before = tx.lock_head()?;
            let mut held = WriteTx { tx, head: before, now: clock() };
            let result = work(&mut held)?;
            if held.head != before {
                held.save_head()?;
            }
            Ok(result)
        })
    }

    fn transact<T, E: From<Error>>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Tx<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.driver.begin(access)?;
        let mut tx = Tx { driver: &mut *self.driver, committed: false };
        let result = work(&mut tx)?;
        tx.driver.commit()?;
        tx.committed = true;
        if self.loses_answers {
            return Err(Error::Database("the answer to a commit was lost".into()).into());
        }
        Ok(result)
    }
}

impl Drop for Tx<'_> {
    fn drop(&mut self) {
        if !self.committed {
            self.driver.rollback();
        }
    }
}

impl Tx<'_> {
    pub(crate) fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<()> {
        self.driver.execute(sql, parameters)
    }

    pub(crate) fn execute_each<'v, const N: usize>(
        &mut self,
        sql: &str,
        rows: impl IntoIterator<Item = [Value<'v>; N]>,
    ) -> Result<()> {
        let rows: Vec<_> = rows.into_iter().collect();
        if rows.is_empty() {
            return Ok(());
        }
        self.driver.execute_each(sql, Rows { width: N, values: rows.as_flattened() })
    }

    pub(crate) fn all<T>(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        read: impl Fn(&mut Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.driver.query(sql, parameters, &mut |_, mut row| read(&mut row).map(|item| found.push(item)))?;
        Ok(found)
    }

    pub(crate) fn optional<T>(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        read: impl Fn(&mut Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, parameters, read)?.pop())
    }

    pub(crate) fn one<T>(
        &mut self,
        sql: &str,
        parameters: &[Value<'_>],
        read: impl Fn(&mut Row<'_>) -> Result<T>,
    ) -> Result<T> {
        self.optional(sql, parameters, read)?.ok_or_else(|| Error::Unreadable(format!("no row for {sql}")))
    }

    /// Runs a query for each row of parameters. Each result comes with the index of its parameters.
    pub(crate) fn all_each<'v, T, const N: usize>(
        &mut self,
        sql: &str,
        rows: impl IntoIterator<Item = [Value<'v>; N]>,
        read: impl Fn(&mut Row<'_>) -> Result<T>,
    ) -> Result<Vec<(usize, T)>> {
        let (rows, mut found): (Vec<_>, _) = (rows.into_iter().collect(), Vec::new());
        if !rows.is_empty() {
            let rows = Rows { width: N, values: rows.as_flattened() };
            self.driver
                .query_each(sql, rows, &mut |index, mut row| read(&mut row).map(|it| found.push((index, it))))?;
        }
        Ok(found)
    }
}

impl<'c> Deref for WriteTx<'_, 'c> {
    type Target = Tx<'c>;

    fn deref(&self) -> &Tx<'c> {
        self.tx
    }
}

impl<'c> DerefMut for WriteTx<'_, 'c> {
    fn deref_mut(&mut self) -> &mut Tx<'c> {
        self.tx
    }
}
