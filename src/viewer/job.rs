use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::level::Loading;

/// Slow work on a thread of its own. Dropping the job cancels it, without waiting.
pub struct Job<T> {
    pub loading: Arc<Loading>,
    outcome: Receiver<Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce(&Loading) -> Result<T> + Send + 'static) -> Self {
        let (loading, (sender, outcome)) = (Arc::new(Loading::default()), channel());
        let shared = Arc::clone(&loading);
        // The send fails if the job was dropped, and then nobody wants the outcome.
        std::thread::spawn(move || drop(sender.send(work(&shared))));
        Self { loading, outcome }
    }
}

impl<T> Job<T> {
    /// Takes the job out of `slot` if it ends within `patience`, and returns how it went.
    pub fn take_outcome(slot: &mut Option<Self>, patience: Duration) -> Option<Result<T>> {
        let outcome = slot.as_ref()?.outcome(patience)?;
        *slot = None;
        Some(outcome)
    }

    /// How it went, if it ends within `patience`. Drop the job once it has told that.
    pub fn outcome(&self, patience: Duration) -> Option<Result<T>> {
        match self.outcome.recv_timeout(patience) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(anyhow!("the work stopped on a fault in this program"))),
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.loading.cancel();
    }
}
