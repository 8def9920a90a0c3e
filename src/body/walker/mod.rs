//! A capsule that walks. It is pushed by the same code as the sphere.

mod capsule;
mod ground;
mod manifold;
mod observer;
#[cfg(test)]
mod riding_tests;
#[cfg(test)]
mod rough_tests;
mod size;
mod solver;
mod state;
mod substep;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use glam::Vec3;

pub(crate) use observer::WalkObserver;
#[cfg(feature = "program")]
pub(crate) use observer::{Phase, StepUpResult};
pub use size::{Crouch, WalkerSize};
pub use state::{Stride, WalkState, Wish};

use self::capsule::{Buffers, CapsuleMover, Limits};
use self::solver::{TickResult, WalkSolver};
use super::BodyError;
use crate::solver::{Capsule, Contact, PushSolver, Ride, Slide};
use crate::{Bsp, WorldView};

/// A capsule with gravity, which climbs stairs and slopes, jumps and crouches.
///
/// As with [`Sphere`](crate::Sphere), the caller keeps the position, so a tick's result depends only on its
/// arguments. A walker remembers which triangles are near, so ticks are fastest with one `Walker` for each body.
/// Once the walker's buffers have grown, a tick allocates nothing, provided that the fast builder made the tree.
///
/// ```
/// # use bspwalk::geom::Triangle;
/// use bspwalk::glam::{Vec3, vec3};
/// use bspwalk::{Bsp, BuildOptions, WalkState, Walker, WalkerSize, Wish};
///
/// # let floor = Triangle::new(vec3(-9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, -9.0));
/// let tree = Bsp::build([floor], BuildOptions::default())?;
/// let mut walker = Walker::new(WalkerSize::default().with_step_height(0.45), Vec3::Y)?;
///
/// let mut state = WalkState::at(vec3(0.0, 1.0, 0.0));
/// for _ in 0..60 {
///     state = walker.step(&tree, state, Wish::new(vec3(2.0, 0.0, 0.0)), 1.0 / 60.0).state;
/// }
/// assert!(state.grounded);
/// assert!(state.feet.abs_diff_eq(vec3(2.0, 0.0, 0.0), 1e-3), "{}", state.feet);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Walker {
    size: WalkerSize,
    up: Vec3,
    limits: Limits,
    pub(crate) push_solver: PushSolver,
    pub(crate) is_carried: bool,
    buffers: Buffers,
    /// The contacts of the move that is being tried, such as a step up, until that move is accepted.
    trial_contacts: Vec<Contact>,
}

impl Walker {
    /// A walker whose upward direction is `up`, which need not be a unit vector.
    ///
    /// # Errors
    ///
    /// If a size is out of range, or `up` has no direction.
    pub fn new(size: WalkerSize, up: Vec3) -> Result<Self, BodyError> {
        size.validate()?;
        let up = up.try_normalize().ok_or(BodyError::InvalidUp(up))?;
        Ok(Self::with_valid_size(size, up))
    }

    /// `up` has length 1.
    pub(crate) fn with_valid_size(size: WalkerSize, up: Vec3) -> Self {
        debug_assert_eq!(size.validate(), Ok(()));
        let limits = Limits::new(&size, up.as_dvec3().normalize());
        Self {
            size,
            up,
            limits,
            push_solver: PushSolver::default(),
            is_carried: true,
            buffers: Buffers::default(),
            trial_contacts: Vec::new(),
        }
    }

    /// The sizes.
    pub fn size(&self) -> WalkerSize {
        self.size
    }

    /// The unit vector that points up.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// The walker's shape in a state, to test against triggers.
    pub fn capsule(&self, state: &WalkState) -> Capsule {
        let radius = self.size.radius;
        let heights = [radius, self.size.height_when(state.crouched) - radius];
        Capsule { ends: heights.map(|height| state.feet + self.up * height), radius }
    }

    /// `state`, thrown into the air with `velocity` in place of any that it had.
    #[must_use]
    pub fn launch(&self, state: WalkState, velocity: Vec3) -> WalkState {
        let (vertical_speed, momentum) = (velocity.dot(self.up), velocity.reject_from_normalized(self.up));
        WalkState { vertical_speed, momentum, crouched: state.crouched, ..WalkState::at(state.feet) }
    }

    /// Runs one tick of `seconds`.
    ///
    /// A capsule that starts overlapping is pushed out first. One tick moves the capsule at most 25.6 radii
    /// sideways, and as far vertically. A velocity or a time that is not finite counts as zero.
    pub fn step(&mut self, tree: &Bsp, state: WalkState, wish: Wish, seconds: f32) -> Stride<'_> {
        self.step_in(tree, state, wish, seconds)
    }

    /// As [`step`](Self::step), among the colliders of a [`World`](crate::World).
    ///
    /// First the walker goes with the collider that it stands on, and is pushed by those that run into it. When it jumps
    /// or walks off, it keeps the velocity of its ground.
    pub fn step_in<'a>(
        &mut self,
        world: impl Into<WorldView<'a>>,
        state: WalkState,
        wish: Wish,
        seconds: f32,
    ) -> Stride<'_> {
        self.step_observed(&world.into(), state, wish, seconds, &mut ())
    }

    pub(crate) fn step_observed(
        &mut self,
        world: &WorldView,
        state: WalkState,
        wish: Wish,
        seconds: f32,
        observer: &mut impl WalkObserver,
    ) -> Stride<'_> {
        let Self { size, limits, push_solver, is_carried, buffers, trial_contacts, .. } = self;
        buffers.accepted.clear();
        trial_contacts.clear();
        if !state.feet.is_finite()
            || !state.vertical_speed.is_finite()
            || !(state.air_velocity + state.momentum).is_finite()
        {
            let velocity = Vec3::ZERO;
            return Stride {
                state,
                velocity,
                contacts: &[],
                ground: None,
                steep_ground: None,
                passes: 0,
                resolved: false,
                is_cut_short: false,
                ride: Ride::default(),
            };
        }
        let wish = Wish { velocity: if wish.velocity.is_finite() { wish.velocity } else { Vec3::ZERO }, ..wish };
        let seconds = if seconds.is_finite() { f64::from(seconds).max(0.0) } else { 0.0 };
        let slide = Slide { world, solver: push_solver, contacts: trial_contacts, observer, climb_limit: None };
        let solver = WalkSolver {
            mover: CapsuleMover { slide, limits, buffers, is_probing: false },
            size,
            is_carried: *is_carried,
        };
        let TickResult { state, moved, ride, is_cut_short, ground, steep_ground, resolved } =
            solver.tick(state, wish, seconds);
        let velocity = if seconds > 0.0 { (moved / seconds).as_vec3() } else { Vec3::ZERO };
        Stride {
            state,
            velocity,
            contacts: &buffers.accepted,
            ground,
            steep_ground,
            passes: push_solver.passes,
            resolved,
            is_cut_short,
            ride,
        }
    }
}
