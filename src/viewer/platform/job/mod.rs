//! Background work. The desktop runs it on a thread, and the browser between frames.

#[cfg(not(target_family = "wasm"))]
mod threads;
#[cfg(target_family = "wasm")]
mod turns;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use anyhow::{Result, anyhow};

pub use runner::drop_in_background;
#[cfg(not(target_family = "wasm"))]
use threads as runner;
#[cfg(target_family = "wasm")]
use turns as runner;

use crate::task::TaskProgress;

/// A [`Task`](crate::task::Task) that is being advanced. Dropping the job cancels the task, without waiting for it.
pub struct Job<T> {
    progress: Arc<TaskProgress>,
    result: Receiver<Result<T>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl AsyncFnOnce(&TaskProgress) -> Result<T> + Send + 'static) -> Self {
        Self::driven_by(|progress, sender| runner::run_in_background(progress, work, sender))
    }
}

impl<T> Job<T> {
    /// `start` begins the work, which sends its result when it ends.
    pub(super) fn driven_by(start: impl FnOnce(Arc<TaskProgress>, Sender<Result<T>>)) -> Self {
        let progress = Arc::new(TaskProgress::default());
        let (sender, result) = channel();
        start(Arc::clone(&progress), sender);
        Self { progress, result }
    }

    pub fn progress(&self) -> &TaskProgress {
        &self.progress
    }

    /// The result, if the job ends within `timeout`. It is given only once, so drop the job after that.
    pub fn poll(&self, timeout: Duration) -> Option<Result<T>> {
        match runner::receive(&self.result, timeout) {
            Ok(result) => Some(result),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(anyhow!("the work stopped on a fault in this program"))),
        }
    }

    /// Takes the job out of `slot` if it ends within `timeout`, and returns its result.
    pub fn take_finished(slot: &mut Option<Self>, timeout: Duration) -> Option<Result<T>> {
        let result = slot.as_ref()?.poll(timeout)?;
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::yield_now;
    use crate::viewer::testing::TIMEOUT;

    #[test]
    fn dropping_a_job_ends_work_that_would_go_on_for_ever() {
        let (sender, receiver) = channel();
        let job: Job<()> = Job::start(async move |_| {
            sender.send("started")?;
            loop {
                yield_now().await;
            }
        });
        assert_eq!(receiver.recv_timeout(TIMEOUT), Ok("started"));
        drop(job);
        assert_eq!(receiver.recv_timeout(TIMEOUT), Err(RecvTimeoutError::Disconnected));
    }
}
