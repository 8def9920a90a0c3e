//! A value that takes long to work out, and may be asked for in every frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use glam::Vec3;

use super::platform::Job;
use crate::geom::Plane;
use crate::inspect::slice::{SliceLines, slice_level};
use crate::level::Level;

/// Up to this many triangles, a pass over all of them takes a small part of a frame.
const SMALL_LEVEL: usize = 16_384;

/// Holds the newest result. Requests that arrive while one is running replace each other.
///
/// The running request is never cancelled, so that a slider that keeps moving still sees results.
#[derive(Default)]
pub struct Latest<T> {
    value: T,
    stamp: u64,
    running: Option<Job<T>>,
    waiting: Option<Box<dyn FnOnce() -> T + Send>>,
}

impl<T: Send + 'static> Latest<T> {
    pub fn get(&self) -> &T {
        &self.value
    }

    /// No other result has the same stamp, so what is made from the value can be kept under it.
    pub fn stamp(&self) -> u64 {
        self.stamp
    }

    fn set(&mut self, value: T) {
        static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);
        self.value = value;
        self.stamp = NEXT_STAMP.fetch_add(1, Ordering::Relaxed);
    }

    /// On a small level the work is done at once, so that its result shows in the same frame.
    pub fn request(&mut self, triangles: usize, work: impl FnOnce() -> T + Send + 'static) {
        if triangles <= SMALL_LEVEL {
            self.set(work());
        } else {
            self.request_in_background(work);
        }
    }

    pub fn request_in_background(&mut self, work: impl FnOnce() -> T + Send + 'static) {
        self.waiting = Some(Box::new(work));
        self.start_next();
    }

    /// Takes in the result of the running request, if it ends within `timeout`.
    pub fn poll(&mut self, timeout: Duration) -> Result<()> {
        let result = Job::take_finished(&mut self.running, timeout);
        self.start_next();
        if let Some(result) = result {
            self.set(result?);
        }
        Ok(())
    }

    /// Drops the requests, and keeps the value.
    pub fn cancel(&mut self) {
        self.running = None;
        self.waiting = None;
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    fn start_next(&mut self) {
        if self.running.is_none()
            && let Some(work) = self.waiting.take()
        {
            self.running = Some(Job::start(async move |_| Ok(work())));
        }
    }
}

impl Latest<SliceLines> {
    pub fn request_slice(&mut self, level: &Level, plane: Plane, center: Vec3) {
        let tree = Arc::clone(&level.tree);
        self.request(tree.triangles().len(), move || slice_level(&tree, plane, center));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::testing::TIMEOUT;

    #[test]
    fn running_request_ends_and_then_only_the_newest_runs() {
        let mut latest = Latest::default();
        latest.request(SMALL_LEVEL, || 9);
        for number in 1..=4 {
            latest.request(SMALL_LEVEL + 1, move || number);
        }
        let mut values = vec![*latest.get()];
        for _ in 0..2 {
            latest.poll(TIMEOUT).unwrap();
            values.push(*latest.get());
        }
        assert_eq!(values, [9, 1, 4]);
        assert!(!latest.is_busy());
    }
}
