//! What goes into one tick of walking, and what comes out.

use glam::Vec3;

use crate::solver::{Contact, Ride};

/// All that one tick of walking hands to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WalkState {
    /// The capsule's lowest point.
    pub feet: Vec3,
    /// Positive upwards, in units per second. Zero on the ground.
    pub vertical_speed: f32,
    /// The horizontal velocity that the walker carries through the air, in units per second. Zero on the ground, and
    /// unless [`air_acceleration`](super::WalkerSize::air_acceleration) is limited.
    pub air_velocity: Vec3,
    /// The horizontal velocity that a [launch](super::Walker::launch) or a moving ground has given the walker, in units
    /// per second. Steering adds to it, a wall takes away what goes into the wall, and landing ends it.
    pub momentum: Vec3,
    /// Whether the walker stands on ground.
    pub grounded: bool,
    /// Whether the capsule has its crouching height.
    pub crouched: bool,
}

impl WalkState {
    /// A walker that is at rest and not crouched. If there is ground under the feet, the first tick finds it.
    pub fn at(feet: Vec3) -> Self {
        Self { feet, ..Self::default() }
    }
}

/// What the player asks for in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wish {
    /// In units per second. On the ground it takes effect at once, and in the air as fast as
    /// [`air_acceleration`](super::WalkerSize::air_acceleration) allows. Its vertical component only counts
    /// while the walker floats.
    pub velocity: Vec3,
    /// Jump, if on the ground.
    pub jump: bool,
    /// Crouch. Without this the walker stands up as soon as there is room.
    pub crouch: bool,
    /// Move by the whole of `velocity`, with no gravity and no jump, as in water or on a ladder. It ends any flight.
    pub floats: bool,
}

impl Wish {
    /// A wish to move at `velocity`, with no jump or crouch.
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

    /// This wish, with or without floating.
    #[must_use]
    pub fn with_floating(self, floats: bool) -> Self {
        Self { floats, ..self }
    }
}

/// The outcome of one tick of walking.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stride<'a> {
    /// The state to give to the next tick.
    pub state: WalkState,
    /// How fast the capsule really moved, as a mean over the tick, in units per second. Walls, slopes and
    /// stairs show in it. The push that frees a capsule that started in the level does not, and nor does the `ride`.
    pub velocity: Vec3,
    /// The contacts that pushed the capsule during the tick.
    pub contacts: &'a [Contact],
    /// The contact that the walker stands on, if any.
    pub ground: Option<Contact>,
    /// The contact that holds the walker up, if that is on ground too steep to walk on. The walker is
    /// then sliding down it or, if it is also grounded, standing in a crease between such slopes.
    pub steep_ground: Option<Contact>,
    /// How many passes the solver made.
    pub passes: u32,
    /// False if the capsule does not fit where it is.
    pub resolved: bool,
    /// Whether the move was longer than one tick allows, and so has ended short.
    pub is_cut_short: bool,
    /// What moving colliders have done to the walker before its own move.
    pub ride: Ride,
}
