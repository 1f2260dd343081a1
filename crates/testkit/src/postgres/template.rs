//! A data directory that is made once and copied for each test, which is far quicker than `initdb`.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::daemon::Scratch;
use super::programs::{hand_over, output_of, postgres_program, unprivileged};
use super::{DATABASE, PASSWORD, USER};

const CACHE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/postgres-templates");
/// Text sorts by the rules of a language, as in most hosts' databases, so that a query that counts on bytes shows.
const INITDB_OPTIONS: &str = "--pgdata=data --username=admin --auth=reject --encoding=UTF8 --locale=C \
    --locale-provider=icu --icu-locale=en-US --wal-segsize=1 --no-sync";

/// The tests' user is no superuser, as on a managed database. Two thirds of the files belong to the templates.
fn set_up_script() -> String {
    format!(
        "CREATE ROLE {USER} LOGIN PASSWORD '{PASSWORD}'
         ALTER DATABASE {DATABASE} OWNER TO {USER}
         UPDATE pg_database SET datistemplate = false
         DROP DATABASE template0
         DROP DATABASE template1\n"
    )
}

pub fn copy_into(directory: &Path) {
    copy_tree(&template(), directory, hand_over);
}

fn template() -> PathBuf {
    let server = postgres_program("postgres");
    let mut recipe = DefaultHasher::new();
    let installed_at = server.metadata().and_then(|file| file.modified()).expect("the server's program");
    (&server, installed_at, INITDB_OPTIONS, set_up_script()).hash(&mut recipe);
    let template = Path::new(CACHE).join(format!("{:016x}", recipe.finish()));

    fs::create_dir_all(CACHE).expect("the cache's directory");
    let turn = File::create(template.with_extension("lock")).expect("a lock file");
    turn.lock().expect("the lock on the cache");
    if !template.exists() {
        // The servers' user may have no way into the cache, and a test that is killed must leave no half of a template.
        let (scratch, partial) = (Scratch::new(), template.with_extension("partial"));
        initialise(&scratch);
        let _ = fs::remove_dir_all(&partial);
        copy_tree(&scratch.path().join("data"), &partial, |_| ());
        fs::rename(partial, &template).expect("the template's place");
    }
    template
}

fn initialise(scratch: &Scratch) {
    let command = |name| unprivileged(&postgres_program(name), scratch.path());
    output_of(command("initdb").args(INITDB_OPTIONS.split_whitespace()));
    scratch.write("set-up.sql", &set_up_script());
    let script = File::open(scratch.path().join("set-up.sql")).expect("the script");
    output_of(command("postgres").args(["--single", "-F", "-D", "data", "--exit_on_error=on", DATABASE]).stdin(script));
}

fn copy_tree(from: &Path, to: &Path, finish: fn(&Path)) {
    if from.is_dir() {
        fs::create_dir_all(to).expect("a directory");
        for entry in fs::read_dir(from).expect("a directory") {
            let name = entry.expect("an entry").file_name();
            copy_tree(&from.join(&name), &to.join(&name), finish);
        }
    } else {
        fs::copy(from, to).expect("a copy of a file");
    }
    finish(to);
}
