//! Background work, on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::Result;

use crate::task::{Task, TaskProgress};

/// How long a task runs between two looks at whether it was cancelled.
const CANCEL_LATENCY: Duration = Duration::from_millis(5);

pub fn run_in_background<T: Send + 'static>(
    progress: Arc<TaskProgress>,
    work: impl AsyncFnOnce(&TaskProgress) -> Result<T> + Send + 'static,
    sender: Sender<Result<T>>,
) {
    std::thread::spawn(move || {
        let mut task = Task::new(progress, work);
        loop {
            if let Some(result) = task.advance(CANCEL_LATENCY) {
                // The send fails if the job was dropped, and then nobody wants the result.
                return drop(sender.send(result));
            }
        }
    });
}

pub fn receive<T>(receiver: &Receiver<T>, timeout: Duration) -> Result<T, RecvTimeoutError> {
    receiver.recv_timeout(timeout)
}

pub fn drop_in_background(value: impl Send + 'static) {
    std::thread::spawn(move || drop(value));
}
