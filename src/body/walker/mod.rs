//! A capsule that walks. It is pushed by the same code as the sphere.

mod ground;
mod size;
mod stride;
#[cfg(test)]
mod tests;

use glam::Vec3;

pub use size::WalkerSize;

use self::stride::Legs;
use super::BodyError;
use super::slide::Slide;
use crate::bsp::{Bsp, Contact, Observer, Pusher};

/// All that one tick of walking hands to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WalkState {
    /// The capsule's lowest point.
    pub feet: Vec3,
    /// Upwards, in units a second. Zero on the ground.
    pub vertical_speed: f32,
    /// Whether it stands on something.
    pub grounded: bool,
    /// Whether it has its crouching height.
    pub crouched: bool,
}

impl WalkState {
    /// At rest and upright. If there is ground under the feet, the first tick finds it.
    pub fn at(feet: Vec3) -> Self {
        Self { feet, ..Self::default() }
    }
}

/// What the player asks for in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wish {
    /// In units a second. It takes effect at once, in the air too. Its upward part is ignored.
    pub velocity: Vec3,
    /// Jump, if on the ground.
    pub jump: bool,
    /// Crouch. Without this the walker stands up as soon as there is room.
    pub crouch: bool,
}

impl Wish {
    /// To move, and neither jump nor crouch.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, ..Self::default() }
    }

    /// This wish, with or without a jump.
    #[must_use]
    pub fn with_jump(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// This wish, with or without crouching.
    #[must_use]
    pub fn with_crouch(self, crouch: bool) -> Self {
        Self { crouch, ..self }
    }
}

/// The outcome of one tick of walking.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stride<'a> {
    /// The state to give to the next tick.
    pub state: WalkState,
    /// What pushed the capsule on its way.
    pub contacts: &'a [Contact],
    /// What it stands on.
    pub ground: Option<Contact>,
    /// How many passes the solver made.
    pub passes: u32,
    /// False if the capsule does not fit where it is.
    pub resolved: bool,
}

/// A capsule with gravity, which climbs stairs and slopes, jumps and crouches.
///
/// Like [`Sphere`](crate::Sphere) it holds no position, so a tick depends on nothing but its
/// arguments. Once its buffers have grown, a tick on a tree of the fast builder allocates nothing.
///
/// ```
/// # use bspwalk::geom::Triangle;
/// use bspwalk::glam::{Vec3, vec3};
/// use bspwalk::{Bsp, BuildOptions, WalkState, Walker, WalkerSize, Wish};
///
/// # let floor = Triangle::new(vec3(-9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, -9.0));
/// let tree = Bsp::build([floor], BuildOptions::default())?;
/// let mut size = WalkerSize::default();
/// size.step_height = 0.45;
/// let mut walker = Walker::new(size, Vec3::Y)?;
///
/// let mut state = WalkState::at(vec3(0.0, 1.0, 0.0));
/// for _ in 0..60 {
///     state = walker.step(&tree, state, Wish::new(vec3(2.0, 0.0, 0.0)), 1.0 / 60.0).state;
/// }
/// assert!(state.grounded && state.feet.abs_diff_eq(vec3(2.0, 0.0, 0.0), 1e-3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Walker {
    size: WalkerSize,
    up: Vec3,
    pub(crate) pusher: Pusher,
    contacts: Vec<Contact>,
    /// Those of the attempt that is being tried.
    trial_contacts: Vec<Contact>,
}

impl Walker {
    /// A walker for whom `up`, of any length, is up.
    ///
    /// # Errors
    ///
    /// If a size makes no sense, or `up` has no direction.
    pub fn new(size: WalkerSize, up: Vec3) -> Result<Self, BodyError> {
        size.validate()?;
        let up = up.try_normalize().ok_or(BodyError::InvalidUp(up))?;
        Ok(Self { size, up, pusher: Pusher::default(), contacts: Vec::new(), trial_contacts: Vec::new() })
    }

    /// The sizes.
    pub fn size(&self) -> WalkerSize {
        self.size
    }

    /// The unit vector that points up.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// Runs one tick of `seconds`.
    ///
    /// A capsule that starts overlapping is pushed out first. It covers at most 25.6 radii sideways,
    /// and as much vertically. A velocity or a time that is not finite counts as zero.
    pub fn step(&mut self, tree: &Bsp, state: WalkState, wish: Wish, seconds: f32) -> Stride<'_> {
        self.step_observed(tree, state, wish, seconds, &mut ())
    }

    pub(crate) fn step_observed(
        &mut self,
        tree: &Bsp,
        state: WalkState,
        wish: Wish,
        seconds: f32,
        observer: &mut impl Observer,
    ) -> Stride<'_> {
        let Self { size, up, pusher, contacts, trial_contacts } = self;
        contacts.clear();
        trial_contacts.clear();
        if !state.feet.is_finite() || !state.vertical_speed.is_finite() {
            return Stride { state, contacts, ground: None, passes: 0, resolved: false };
        }
        let wish = Wish { velocity: if wish.velocity.is_finite() { wish.velocity } else { Vec3::ZERO }, ..wish };
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        let slide = Slide { tree, radius: size.radius.into(), pusher, contacts: trial_contacts, observer };
        let (state, ground, resolved) =
            Legs { slide, size, up: up.as_dvec3(), kept: contacts }.tick(state, wish, seconds.into());
        Stride { state, contacts, ground, passes: pusher.passes, resolved }
    }
}
