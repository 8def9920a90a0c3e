//! The part of a tick's state that is the level's.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// An index into a level's entities.
pub type EntityId = u32;

/// How many entities' times are kept apart from the rest.
const RECENT: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// The clock stands still. Movers are solid where they are, and volumes do nothing.
    #[default]
    Paused,
    Running,
    Died,
    Exited,
    /// Another engine has moved the movers, so they are left out.
    #[serde(skip)]
    Unknown,
}

/// A mover's pose is a function of the time since it was fired, and a key is held once it has been fired. So the clock
/// and those times are all the state that a level has. The default is a level as it is modelled, standing still.
#[derive(Clone, Debug, Default)]
pub struct LevelState {
    pub phase: Phase,
    /// In seconds.
    pub clock: f64,
    fired: Option<Arc<FiredTimes>>,
}

/// A door that is held open gets a new time in every tick. That copies only `recent`, so a history stays small.
#[derive(Clone, Debug, Default)]
struct FiredTimes {
    recent: SmallVec<[(EntityId, f64); RECENT]>,
    older: Arc<BTreeMap<EntityId, f64>>,
}

impl LevelState {
    pub fn in_phase(phase: Phase) -> Self {
        Self { phase, ..Self::default() }
    }

    #[must_use]
    pub fn paused(&self) -> Self {
        Self { phase: if self.phase == Phase::Unknown { Phase::Unknown } else { Phase::Paused }, ..self.clone() }
    }

    /// Whether the level stands still just as it is modelled.
    pub fn is_as_modelled(&self) -> bool {
        self.phase == Phase::Paused && self.clock == 0.0 && self.fired.is_none()
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Died | Phase::Exited)
    }

    pub fn fired_at(&self, id: EntityId) -> Option<f64> {
        let FiredTimes { recent, older } = self.fired.as_deref()?;
        recent.iter().find(|(other, _)| *other == id).map(|(_, time)| time).or_else(|| older.get(&id)).copied()
    }

    pub fn fire(&mut self, id: EntityId, time: f64) {
        let FiredTimes { recent, older } = Arc::make_mut(self.fired.get_or_insert_default());
        recent.retain(|(other, _)| *other != id);
        if recent.len() == RECENT {
            let (oldest, time) = recent.remove(0);
            Arc::make_mut(older).insert(oldest, time);
        }
        recent.push((id, time));
    }

    pub fn all_fired(&self) -> BTreeMap<EntityId, f64> {
        let Some(FiredTimes { recent, older }) = self.fired.as_deref() else { return BTreeMap::new() };
        older.iter().map(|(id, time)| (*id, *time)).chain(recent.iter().copied()).collect()
    }
}

impl PartialEq for LevelState {
    fn eq(&self, other: &Self) -> bool {
        (self.phase, self.clock) == (other.phase, other.clock) && self.all_fired() == other.all_fired()
    }
}

/// The level as a frame shows it, `fraction` of the way through a tick.
#[derive(Clone, Debug, Default)]
pub struct Moment {
    pub before: LevelState,
    pub after: LevelState,
    pub fraction: f32,
}

impl Moment {
    pub fn at(state: &LevelState) -> Self {
        Self { before: state.clone(), after: state.clone(), fraction: 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latest_time_of_each_entity_is_kept_and_a_copy_does_not_change() {
        let (mut state, mut expected) = (LevelState::default(), BTreeMap::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for time in (0..200).map(f64::from) {
            let (id, copy, before) = (rng.u32(..20), state.clone(), expected.clone());
            state.fire(id, time);
            expected.insert(id, time);
            assert_eq!(copy.all_fired(), before);
            assert_eq!(state.all_fired(), expected);
            assert!((0..20).all(|id| state.fired_at(id) == expected.get(&id).copied()));
        }
    }
}
