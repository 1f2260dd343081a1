use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::{Connection, Error, Store, Tx};

/// A few connections for async callers, opened as they are needed.
#[derive(Clone)]
pub struct Pool {
    store: Store,
    idle: Arc<Mutex<Vec<Connection>>>,
    permits: Arc<Semaphore>,
}

impl Pool {
    pub fn new(store: Store, connections: usize) -> Self {
        Self { store, idle: Arc::default(), permits: Arc::new(Semaphore::new(connections)) }
    }

    pub async fn read<T, E>(&self, work: impl FnOnce(&mut Tx<'_>) -> Result<T, E> + Send + 'static) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        let permit = self.permits.clone().acquire_owned().await;
        let Self { store, idle, .. } = self.clone();
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let spare = idle.lock().pop();
            let mut connection = spare.map_or_else(|| store.connect(), Ok)?;
            let result = connection.read(work);
            idle.lock().push(connection);
            result
        });
        task.await.map_err(|error| Error::Database(error.to_string()))?
    }
}
