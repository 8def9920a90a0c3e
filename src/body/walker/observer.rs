use glam::DVec3;

use crate::solver::SolverObserver;

/// A part of a walker's tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The push out of whatever the body overlaps at the start.
    Depenetrate,
    Sideways,
    /// Up, to try a step.
    Lift,
    /// Down to the ground.
    Drop,
    Rise,
    Fall,
    /// A move in any direction with no gravity, as in water.
    Float,
    /// A move whose result is thrown away, which only tells whether there is room.
    Trial,
}

/// What became of a walker's attempt to step up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepUpResult {
    Taken,
    NoGround,
    TooHigh,
    NoFurther,
}

/// Watches a walker's tick, and the solver under it. `()` watches nothing, and compiles to nothing.
#[expect(unused_variables, reason = "the names document what an observer is told")]
pub(crate) trait WalkObserver: SolverObserver {
    /// A part of the tick begins, which tries to take the body from `from` to `wish`.
    fn phase(&mut self, phase: Phase, from: DVec3, wish: DVec3) {}
    /// The phase that began last was a cast, and it ended at `to`.
    fn cast(&mut self, to: DVec3, is_stopped: bool) {}
    /// The walker has judged the attempt to step up that has just ended.
    fn step_up(&mut self, result: StepUpResult) {}
    /// The tick so far is thrown away, since a mover would have crushed the body. It is run again with that mover later.
    #[cfg(feature = "program")]
    fn started_over(&mut self) {}
}

impl WalkObserver for () {}
