//! What moves and acts in a level: movers and volumes as plain data, their state, and the roles that describe them.

mod mover;
mod role;
mod state;
mod volume;

pub use mover::{Mover, Trigger};
pub use role::{Role, RoleField, RoleKind, Roles, Target};
pub use state::{EntityId, LevelState, Moment, Phase};
pub use volume::{Effect, Hull, Volume};

use crate::Isometry;
use crate::geom::Aabb;

/// The most entities in a level.
pub const MAX_ENTITIES: usize = 4096;

/// Lengths and speeds are in the level's units.
#[derive(Debug)]
pub struct Entity {
    /// No other entity of the level has it.
    pub name: String,
    pub kind: EntityKind,
    /// Around all that it can ever touch or sense.
    pub bounds: Aabb,
}

#[derive(Debug)]
pub enum EntityKind {
    Mover(Box<Mover>),
    Volume(Volume),
}

impl Entity {
    pub fn mover(&self) -> Option<&Mover> {
        if let EntityKind::Mover(mover) = &self.kind { Some(mover) } else { None }
    }

    pub fn volume(&self) -> Option<&Volume> {
        if let EntityKind::Volume(volume) = &self.kind { Some(volume) } else { None }
    }

    /// Where its faces are drawn. `None` once it has been taken.
    pub fn drawn_pose(&self, id: EntityId, moment: &Moment) -> Option<Isometry> {
        match &self.kind {
            EntityKind::Mover(mover) => Some(mover.pose_between(id, moment)),
            EntityKind::Volume(_) => moment.after.fired_at(id).is_none().then_some(Isometry::IDENTITY),
        }
    }
}
