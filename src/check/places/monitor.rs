//! Lets another thread watch the reached ground spread, and stop the search.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::graph::Graph;
use super::ground_map::{Access, GroundMap};
use crate::Progress;
use crate::level::Frame;

/// The least time between two maps.
const MIN_INTERVAL: Duration = Duration::from_millis(60);

/// The search runs at least this many times as long as it spends on making maps.
const WORK_PER_MAP: u32 = 20;

/// Square metres that a level often has to walk on, for the progress bar.
const TYPICAL_AREA: f32 = 1500.0;

#[derive(Default)]
pub struct Monitor {
    is_stopped: AtomicBool,
    latest: Mutex<Latest>,
}

#[derive(Default)]
struct Latest {
    map: Option<Arc<GroundMap>>,
    /// `None` until someone has asked for a map.
    next_due: Option<Instant>,
    bar: Option<Bar>,
}

/// The part of the progress bar that the reached area fills.
struct Bar {
    progress: Arc<Progress>,
    share: f64,
    floor_area: f32,
}

impl Monitor {
    /// Ends the search early. Its report keeps what it has found.
    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// The ground that has been reached so far.
    pub fn map(&self) -> Option<Arc<GroundMap>> {
        let mut latest = self.latest();
        latest.next_due.get_or_insert_with(Instant::now);
        latest.map.clone()
    }

    pub(in crate::check) fn report_to(&self, progress: Arc<Progress>, share: f64, floor_area: f32) {
        self.latest().bar = Some(Bar { progress, share, floor_area });
    }

    pub(in crate::check) fn show(&self, graph: &Graph, frame: &Frame) {
        if let Some(Bar { progress, share, floor_area }) = &self.latest().bar {
            // Much of a level's floor is often scenery, so the bar also moves with the area alone.
            let (reached, of_all) = (frame.square_metres(graph.area()), (graph.area() / floor_area).min(1.0));
            progress.reach(share * f64::from(of_all + (1.0 - of_all) * 0.5 * reached / (reached + TYPICAL_AREA)));
        }
        let started = Instant::now();
        if self.latest().next_due.is_some_and(|due| due <= started) {
            let map = Some(Arc::new(GroundMap::of(graph, frame, |id| Some(Access::of(graph[id].first_travel, false)))));
            let mut latest = self.latest();
            latest.map = map;
            latest.next_due = Some(started + MIN_INTERVAL.max(started.elapsed() * WORK_PER_MAP));
        }
    }

    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
