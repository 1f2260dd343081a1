//! Starts the engine's threads and tasks, and is the handle on them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLockReadGuard;
use sealpost_egress::Egress;
use sealpost_model::{DeliveryPolicy, Timestamp};
use sealpost_signature::Wire;
use sealpost_store::{Error, Pool, Result, Store, Tx};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::attempt::Sender;
use crate::dispatch::{Dispatcher, LOADS_AT_ONCE};
use crate::node::Node;
use crate::writer::Writer;
use crate::{Answer, Clock, OpenError, Refusal, Snapshot, Submission, Vault, Work};

/// Apart from the queue's, so that a slow search of history delays no delivery.
const HISTORY_CONNECTIONS: usize = 4;

pub struct Config {
    pub policy: DeliveryPolicy,
    pub sweep_interval: Duration,
    pub wire: Wire,
    pub egress: sealpost_egress::Config,
    pub clock: Clock,
}

#[derive(Clone)]
pub struct Engine(Arc<Running>);

struct Running {
    sender: Arc<Sender>,
    writer: Arc<Writer>,
    history: Pool,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Engine {
    pub async fn start(store: Store, vault: Vault, config: Config) -> Result<Self, OpenError> {
        let lock = store.lock_for_server()?;
        let (scheduler, inputs) = mpsc::unbounded_channel();
        let node = Arc::new(Node::new(config.clock, vault, scheduler));
        let mut connection = store.connect()?;
        let found = connection.write(|tx| {
            let cut_off = tx.processing_deliveries()?;
            tx.unmark_processing(&cut_off)?;
            node.find_work(tx, None)
        })?;
        node.tell(found);

        let sender = Arc::new(Sender {
            node: node.clone(),
            queue: Pool::new(store.clone(), LOADS_AT_ONCE + 1),
            egress: Egress::new(config.egress)?,
            wire: config.wire,
            policy: config.policy,
        });
        let (writer, stop, tasks) = (Arc::new(Writer::default()), CancellationToken::new(), TaskTracker::new());
        tasks.spawn_blocking({
            let writer = writer.clone();
            move || {
                // Without a writer every request would hang. A restart loses nothing.
                if catch_unwind(AssertUnwindSafe(|| writer.run(&node, connection))).is_err() {
                    std::process::abort();
                }
                drop(lock);
            }
        });
        tasks.spawn({
            let (writer, dispatching) =
                (writer.clone(), Dispatcher::new(sender.clone(), writer.clone()).run(inputs, stop.clone()));
            async move {
                // However this task ends, the writer's thread must end too, or the runtime could not.
                let _closes = CloseOnDrop(writer);
                dispatching.await;
            }
        });
        let engine =
            Self(Arc::new(Running { sender, writer, history: Pool::new(store, HISTORY_CONNECTIONS), stop, tasks }));
        engine.0.tasks.spawn(engine.clone().sweep_until(config.sweep_interval, engine.0.stop.clone()));
        Ok(engine)
    }

    /// Lets the attempts in flight end, and stores their outcomes.
    pub async fn stop(&self) {
        self.0.stop.cancel();
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }

    /// Answers once the events are on disk.
    pub async fn publish(&self, submission: Submission) -> Answer {
        self.0.writer.submit(submission).await.unwrap_or_else(|_| Err(Refusal::Unavailable(stopped())))
    }

    /// Runs `work` as one transaction under the head's lock. When it returns, its changes are in force on this node.
    pub async fn change<T, E>(
        &self,
        work: impl FnOnce(&mut Work<'_, '_, '_>) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        self.0.writer.enqueue(Box::new(move |node, connection| {
            let _ = reply.send(node.transact(connection, work));
        }));
        answer.await.map_err(|_| stopped())?
    }

    pub async fn read<T, E>(&self, work: impl FnOnce(&mut Tx<'_>) -> Result<T, E> + Send + 'static) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        self.0.history.read(work).await
    }

    /// Makes the snapshot hold every change that was committed before this call, by any process.
    pub async fn refresh(&self) -> Result<()> {
        let node = self.node().clone();
        self.read(move |tx| node.catch_up(tx).map(drop)).await
    }

    /// Whether events can be stored and sent.
    pub async fn is_ready(&self) -> bool {
        !self.0.stop.is_cancelled() && !self.0.writer.is_failing() && self.refresh().await.is_ok()
    }

    pub fn snapshot(&self) -> RwLockReadGuard<'_, Snapshot> {
        self.node().snapshot()
    }

    pub fn egress(&self) -> &Egress {
        &self.0.sender.egress
    }

    pub fn now(&self) -> Timestamp {
        self.node().clock.now()
    }

    pub(crate) fn node(&self) -> &Arc<Node> {
        &self.0.sender.node
    }
}

struct CloseOnDrop(Arc<Writer>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        self.0.close();
    }
}

fn stopped() -> Error {
    Error::Database("the server is stopping".into())
}
