//! Long work that advances a slice at a time.
//!
//! Such work is an `async` function that awaits [`yield_now`] between its slices and waits for
//! nothing else. The compiler turns it into a value that can be paused, so no runtime is involved:
//! a thread polls it until it ends, or a caller with no threads polls it between frames.

#[cfg(feature = "program")]
mod sliced;
#[cfg(feature = "program")]
mod stages;

use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use web_time::Instant;

#[cfg(feature = "program")]
pub(crate) use {sliced::Task, stages::TaskProgress};

/// Ends the current slice. The work goes on from here the next time that it is polled.
pub(crate) async fn yield_now() {
    let mut has_yielded = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending })
        .await;
}

/// Reports that `done` of `total` items are done, and ends the current slice.
#[cfg(feature = "program")]
pub(crate) async fn report_and_yield(progress: &Progress, done: usize, total: usize) {
    progress.reach(done as f64 / total as f64);
    yield_now().await;
}

/// The output of `work`, and the time that its slices took, without the pauses between them.
pub(crate) async fn timed<T>(work: impl Future<Output = T>) -> (T, Duration) {
    let mut work = pin!(work);
    let mut time = Duration::ZERO;
    let output = std::future::poll_fn(|context| {
        let started = Instant::now();
        let poll = work.as_mut().poll(context);
        time += started.elapsed();
        poll
    });
    (output.await, time)
}

/// Runs all the slices of `work` on this thread.
pub(crate) fn run_to_end<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    let mut context = Context::from_waker(Waker::noop());
    loop {
        if let Poll::Ready(output) = work.as_mut().poll(&mut context) {
            return output;
        }
    }
}

/// Lets other threads follow a build and cancel it. Use a new one for each build.
#[derive(Debug, Default)]
pub struct Progress {
    /// The bits of an `f32`. The bits of positive floats sort in the floats' order, so an integer maximum works.
    fraction: AtomicU32,
    cancelled: AtomicBool,
}

impl Progress {
    /// A handle at zero, not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// An estimate of the fraction of the work that is done, from 0 to 1. It never falls.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction.load(Relaxed))
    }

    /// Asks the build to stop. The build then returns [`BuildError::Cancelled`](crate::BuildError::Cancelled).
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Adds `amount` to the fraction that is done, for work that several threads do in no fixed order.
    pub(crate) fn advance(&self, amount: f64) {
        self.fraction.update(Relaxed, Relaxed, |bits| (f32::from_bits(bits) + amount as f32).min(1.0).to_bits());
    }

    /// Raises the fraction that is done to `fraction`, unless it is already higher.
    pub(crate) fn reach(&self, fraction: f64) {
        self.fraction.fetch_max((fraction.clamp(0.0, 1.0) as f32).to_bits(), Relaxed);
    }
}
