//! What sets an entity off, what it then does, and which signals it sends to others.

use glam::Vec3;

use super::state::EntityId;
use crate::mesh::LiquidKind;

#[derive(Clone, Debug, Default)]
pub struct Behavior {
    pub sensor: Sensor,
    /// The sensor works only while the player looks along this, to within a right angle.
    pub facing: Option<Vec3>,
    /// From how far the player can press it. It is infinite for what is shot.
    pub aim_reach: Option<f32>,
    pub on_signal: OnSignal,
    pub need: Option<Need>,
    pub effect: Effect,
    /// They are sent each time that the effect has happened.
    pub outputs: Vec<Output>,
    /// The names by which outputs and needs find it. Several entities may have one.
    pub tags: Vec<String>,
    /// Movers of one team set out together.
    pub team: Option<u32>,
    /// What the level's maker tells a player for whom it stays shut.
    pub hint: Option<String>,
}

impl Behavior {
    pub fn is_shot(&self) -> bool {
        self.aim_reach == Some(f32::INFINITY)
    }
}

/// How an entity notices the player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sensor {
    #[default]
    None,
    /// In each tick in which the body overlaps its spaces.
    Touch,
    /// Only in the first such tick, so that two teleporters can lead to each other.
    Enter,
    /// While the feet are in its spaces.
    Wade,
    /// While the body is within this distance of where it is modelled.
    Near(f32),
    StoodOn,
    /// Once nothing stands between it and the eye.
    Sight,
    /// In the level's first tick.
    LevelStart,
}

/// What has set an entity off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Player,
    Signal,
}

/// What an entity does with a signal from another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum OnSignal {
    #[default]
    Ignore,
    /// The same as if the player had set it off.
    Act,
    /// It is switched on or off.
    Toggle { starts_on: bool },
    /// It is off but for a while after each signal.
    Pulse { seconds: f64 },
}

/// A key that must be held, or a counter that must be full.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub tag: String,
    /// Whether the key is used up. A signal needs no such key.
    pub is_spent: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Effect {
    /// It only marks a place, or is a solid that only a signal removes.
    #[default]
    Nothing,
    /// Its motion is set off.
    Move,
    /// It only sends its outputs: when it is set off for the `count`th time, and then no sooner than `wait` later.
    Relay {
        count: u32,
        wait: f64,
        /// Whether the player is told how many are left.
        counts_aloud: bool,
    },
    /// The player takes it. `key` is the tag by which needs find it, and one key of a kind is held at a time.
    Take {
        key: Option<String>,
    },
    /// It is a monster, and dies. Once the entity in `fetched` has had a signal, it stands that far from its own place.
    Die {
        fetched: Option<(EntityId, Vec3)>,
    },
    /// It is removed.
    Break,
    /// It sets off what a player's shot from there would. Maps use that, with a wall that comes and goes, as a logic gate.
    Shoot {
        direction: Vec3,
    },
    /// A jump leaves the ladder with the speeds `leap_away` and `leap_up`.
    Climb {
        speed: f32,
        leap_away: f32,
        leap_up: f32,
    },
    Swim(Liquid),
    /// The player comes out looking along `facing`, and moving that way at `speed`.
    Teleport {
        feet: Vec3,
        facing: Option<Vec3>,
        speed: f32,
    },
    /// The top of the flight is `rise` over its higher end.
    Launch {
        feet: Vec3,
        rise: f32,
    },
    /// The body gets this velocity in place of its own.
    Push {
        velocity: Vec3,
        is_used_up: bool,
    },
    /// While the body is inside, the level part is added to its velocity, and the upward part in each second.
    Blow {
        velocity: Vec3,
    },
    /// It does harm that a player survives.
    Hurt,
    Kill,
    Exit {
        next_map: Option<String>,
    },
}

impl Effect {
    pub fn removes_its_entity(&self) -> bool {
        matches!(self, Self::Break | Self::Push { is_used_up: true, .. })
    }

    /// Whether a body in its spaces moves otherwise than on foot.
    pub fn moves_bodies(&self) -> bool {
        matches!(
            self,
            Self::Climb { .. }
                | Self::Swim(_)
                | Self::Teleport { .. }
                | Self::Launch { .. }
                | Self::Push { .. }
                | Self::Blow { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Liquid {
    /// Lava kills.
    pub kind: LiquidKind,
    /// Of the speed that the player asks for.
    pub speed_factor: f32,
    /// Of a swimmer who asks for no move.
    pub sinking_speed: f32,
    /// The highest rim that a swimmer climbs out onto, over the surface.
    pub max_rim: f32,
    /// Whether only what lies under the surface and over the ground is wet.
    pub needs_open_top: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// In seconds.
    pub delay: f64,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Each entity with this tag gets a signal.
    Signal(String),
    Remove(String),
    /// The player is shown this text.
    Say(String),
}
