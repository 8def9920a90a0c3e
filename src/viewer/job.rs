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

/// Up to this many triangles, a pass over all of them takes a small part of a frame.
const SMALL_LEVEL: usize = 16_384;

type Work<T> = Box<dyn FnOnce() -> T + Send>;

/// A pass over a whole level, which may be asked for in every frame and of which only the newest counts.
///
/// One runs at a time, and to its end, so that a slider that keeps moving still sees outcomes.
pub struct Refresh<T> {
    running: Option<Job<T>>,
    waiting: Option<Work<T>>,
}

impl<T> Default for Refresh<T> {
    fn default() -> Self {
        Self { running: None, waiting: None }
    }
}

impl<T: Send + 'static> Refresh<T> {
    /// On a small level this returns the outcome, which then shows in the same frame.
    #[must_use]
    pub fn ask(&mut self, triangles: usize, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        if triangles <= SMALL_LEVEL {
            return Some(work());
        }
        self.waiting = Some(Box::new(work));
        self.start_next();
        None
    }

    /// An outcome, if one comes within `patience`.
    pub fn take(&mut self, patience: Duration) -> Result<Option<T>> {
        let outcome = Job::take_outcome(&mut self.running, patience);
        self.start_next();
        outcome.transpose()
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    fn start_next(&mut self) {
        if let Some(work) = self.waiting.take_if(|_| self.running.is_none()) {
            self.running = Some(Job::start(|_| Ok(work())));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refresh_ends_what_is_running_and_then_does_only_the_newest() {
        let mut refresh = Refresh::default();
        assert_eq!(refresh.ask(SMALL_LEVEL, || 0), Some(0));
        for number in 1..=4 {
            assert_eq!(refresh.ask(SMALL_LEVEL + 1, move || number), None);
        }
        let outcomes: Vec<u32> = std::iter::from_fn(|| refresh.take(Duration::MAX).unwrap()).collect();
        assert_eq!((outcomes, refresh.is_busy()), (vec![1, 4], false));
    }
}
