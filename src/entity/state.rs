//! The part of a tick's state that is the level's.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// An index into a level's entities.
pub type EntityId = u32;

/// How many entities' records are kept apart from the rest, and how many of the rest are copied together.
const RECENT: usize = 8;
const PAGE: EntityId = 64;

/// The most signals that are on their way. Further ones are dropped, or a loop of targets could multiply them for ever.
const MAX_SIGNALS: usize = 256;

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
    /// For a check's search. The movers stand still and nothing is locked. Volumes act on the body, but leave no record.
    #[serde(skip)]
    Held,
}

/// What has last happened to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// By the level's clock.
    pub time: f64,
    /// For how many seconds a mover had run then, or how often a relay has been set off.
    #[serde(default)]
    pub value: f64,
    #[serde(default)]
    pub status: Status,
}

impl Record {
    pub fn new(time: f64, value: f64, status: Status) -> Self {
        Self { time, value, status }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Also: taken, dead, or switched on.
    #[default]
    Started,
    /// On its way back.
    Reversed,
    /// Also: switched off.
    Stopped,
    Removed,
}

/// An output that is on its way. A recording names its source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal<Source = EntityId> {
    /// When it arrives.
    pub time: f64,
    pub source: Source,
    /// An index into the source's outputs.
    pub output: usize,
    /// How many of its targets have had it.
    #[serde(default)]
    pub delivered: usize,
}

impl<Source> Signal<Source> {
    pub fn with_source<Other>(&self, source: Other) -> Signal<Other> {
        Signal { time: self.time, source, output: self.output, delivered: self.delivered }
    }
}

/// The clock, a record for each entity that has acted, and the signals on their way are all the state that a level has.
/// The default is a level as it is modelled, standing still.
#[derive(Clone, Debug, Default)]
pub struct LevelState {
    pub phase: Phase,
    /// In seconds.
    pub clock: f64,
    changes: Option<Arc<Changes>>,
}

/// A door that is held open gets a new record in every tick. That copies only `recent`, so a history stays small.
#[derive(Clone, Debug, Default)]
struct Changes {
    recent: SmallVec<[(EntityId, Record); RECENT]>,
    pages: Arc<Vec<Arc<BTreeMap<EntityId, Record>>>>,
    /// In the order of their arrival.
    signals: Arc<Vec<Signal>>,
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
        self.phase == Phase::Paused && self.clock == 0.0 && self.changes.is_none()
    }

    /// A copy for another thread. Every tick clones its state, and threads would contend for one reference count.
    #[must_use]
    pub fn unshared(&self) -> Self {
        Self { changes: self.changes.as_deref().cloned().map(Arc::new), ..*self }
    }

    /// A quick test that the records and the clock are the same. It may be false although they are.
    pub fn is_a_copy_of(&self, other: &Self) -> bool {
        let is_shared = self.changes.as_ref().zip(other.changes.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        is_shared && self.clock == other.clock && self.phase == other.phase
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Died | Phase::Exited)
    }

    pub fn record(&self, id: EntityId) -> Option<Record> {
        let Changes { recent, pages, .. } = self.changes.as_deref()?;
        let in_recent = recent.iter().find(|(other, _)| *other == id).map(|(_, record)| record);
        in_recent.or_else(|| pages.get((id / PAGE) as usize)?.get(&id)).copied()
    }

    fn changes_mut(&mut self) -> &mut Changes {
        Arc::make_mut(self.changes.get_or_insert_default())
    }

    pub fn set(&mut self, id: EntityId, record: Record) {
        let Changes { recent, pages, .. } = self.changes_mut();
        recent.retain(|(other, _)| *other != id);
        if recent.len() == RECENT {
            let (oldest, record) = recent.remove(0);
            let (pages, page) = (Arc::make_mut(pages), (oldest / PAGE) as usize);
            pages.resize(pages.len().max(page + 1), Arc::default());
            Arc::make_mut(&mut pages[page]).insert(oldest, record);
        }
        recent.push((id, record));
    }

    /// Records that something has happened to an entity now.
    pub fn mark(&mut self, id: EntityId, status: Status) {
        self.set(id, Record::new(self.clock, 0.0, status));
    }

    pub fn records(&self) -> BTreeMap<EntityId, Record> {
        let Some(Changes { recent, pages, .. }) = self.changes.as_deref() else { return BTreeMap::new() };
        let older = pages.iter().flat_map(|page| page.iter()).map(|(id, record)| (*id, *record));
        older.chain(recent.iter().copied()).collect()
    }

    pub fn signals(&self) -> &[Signal] {
        self.changes.as_deref().map_or(&[], |changes| &changes.signals)
    }

    /// It arrives after those that are sent for the same time.
    pub fn send(&mut self, signal: Signal) {
        if self.signals().len() < MAX_SIGNALS {
            let signals = Arc::make_mut(&mut self.changes_mut().signals);
            signals.insert(signals.partition_point(|other| other.time <= signal.time), signal);
        }
    }

    /// The first signal that has arrived.
    pub fn take_due_signal(&mut self) -> Option<Signal> {
        self.signals().first().filter(|signal| signal.time <= self.clock)?;
        Some(Arc::make_mut(&mut self.changes_mut().signals).remove(0))
    }
}

impl PartialEq for LevelState {
    fn eq(&self, other: &Self) -> bool {
        (self.phase, self.clock, self.signals()) == (other.phase, other.clock, other.signals())
            && self.records() == other.records()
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
    fn latest_record_of_each_entity_is_kept_and_a_copy_does_not_change() {
        let (mut state, mut expected) = (LevelState::default(), BTreeMap::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for time in (0..200).map(f64::from) {
            let (id, copy, before) = (10 * rng.u32(..20), state.clone(), expected.clone());
            let record = Record::new(time, 0.0, Status::Started);
            state.set(id, record);
            expected.insert(id, record);
            assert_eq!(copy.records(), before);
            assert_eq!(state.records(), expected);
            assert!((0..200).all(|id| state.record(id) == expected.get(&id).copied()));
        }
    }
}
