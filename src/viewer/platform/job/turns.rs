//! Background work, in slices between the page's other work. Threads would need special headers from the host.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::Result;
use wasm_bindgen::prelude::wasm_bindgen;
use web_time::Instant;

use crate::task::{Task, TaskProgress};

/// How long a task runs before input and frames get their turn. Where frames are slow, it runs for half as long as it
/// has waited, or it would hardly advance.
const SHORTEST_TURN: Duration = Duration::from_millis(8);
const LONGEST_TURN: Duration = Duration::from_millis(100);

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = nextTurn)]
    async fn next_turn();
}

pub fn run_in_background<T: 'static>(
    progress: Arc<TaskProgress>,
    work: impl AsyncFnOnce(&TaskProgress) -> Result<T> + 'static,
    sender: Sender<Result<T>>,
) {
    wasm_bindgen_futures::spawn_local(async move {
        let mut task = Task::new(progress, work);
        loop {
            let paused = Instant::now();
            next_turn().await;
            if let Some(result) = task.advance((paused.elapsed() / 2).clamp(SHORTEST_TURN, LONGEST_TURN)) {
                // The send fails if the job was dropped, and then nobody wants the result.
                return drop(sender.send(result));
            }
        }
    });
}

/// The page's only thread cannot wait, so the timeout counts as zero.
pub fn receive<T>(receiver: &Receiver<T>, _: Duration) -> Result<T, RecvTimeoutError> {
    receiver.try_recv().map_err(|_| RecvTimeoutError::Timeout)
}

pub fn drop_in_background<T>(_: T) {}
