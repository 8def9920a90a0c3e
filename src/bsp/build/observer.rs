//! A way to watch the real builders step by step, as `bsp/observer.rs` watches the searches.

use super::SideCounts;
use crate::bsp::NodeId;
use crate::geom::{Plane, Triangle};

#[expect(unused_variables, reason = "the names document what an observer is told")]
pub(crate) trait BuildObserver {
    /// An observer that ignores all events sets this to false. Only then may the build use threads,
    /// since their events would arrive in no fixed order.
    const IS_WATCHING: bool = true;

    /// The builder is about to choose a plane for these pieces, each with its source triangle's index.
    fn node_started(&mut self, node: NodeId, pieces: impl Iterator<Item = (u32, Triangle)>, tolerance: f32) {}
    /// The builder tried `plane` for `node`. The plane has no score if a rule of the builder dropped it.
    fn candidate(&mut self, node: NodeId, plane: Plane, counts: SideCounts, score: Option<f64>) {}
    /// The plane of `node` crossed `triangle`, or a piece of it.
    fn triangle_cut(&mut self, node: NodeId, triangle: u32) {}
}

impl BuildObserver for () {
    const IS_WATCHING: bool = false;
}
