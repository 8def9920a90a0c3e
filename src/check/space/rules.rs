//! What a switch does, and what a player has achieved by switches.

use rustc_hash::FxHashSet;

use super::needs::{GateId, Need, StationSet};
use crate::entity::EntityId;

/// The most switches that are wired to each other.
pub const MAX_WIRED_SWITCHES: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    pub gate: GateId,
    /// Where the gate stays, or keeps coming back to.
    pub lasting: StationSet,
    /// The lasting stations, and those that the gate holds only for a while.
    pub passing: StationSet,
    /// The seconds until it begins.
    pub delay: f64,
    /// Whether it does not last, and the switch cannot make it a second time.
    pub works_once: bool,
}

/// A rule's index, and one of the gates that it changes.
pub type ChangeId = (usize, GateId);

/// What a switch does once some others have been set off.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// Its place among the wiring's rules.
    pub index: usize,
    pub switch: EntityId,
    pub after: Vec<EntityId>,
    /// Whether the switch itself acts. A locked one does not.
    pub acts: bool,
    /// Whether the switch is then used up.
    pub works_once: bool,
    /// The entities that it takes out of the level.
    pub removes: Vec<EntityId>,
    pub changes: Vec<Change>,
    /// How long the passing changes last at most.
    pub seconds: f64,
}

/// What a player has achieved. In a plan it only grows.
#[derive(Clone, Debug, PartialEq)]
pub struct Unlocked {
    /// For each gate, the stations that can be counted on.
    pub open: Vec<StationSet>,
    /// For each entity, whether it is a switch that has acted.
    pub done: Vec<bool>,
    /// The indices of the rules that will never act again. A plan adds none.
    pub(super) used_up: FxHashSet<usize>,
    /// The changes that will never be made again, though the rest of their rule may be.
    pub(super) lost: FxHashSet<ChangeId>,
}

impl Change {
    pub fn gives_at_all(&self, need: Need) -> bool {
        self.gate == need.gate() && self.passing & need.stations != 0
    }
}

impl Rule {
    pub fn is_ready(&self, unlocked: &Unlocked) -> bool {
        self.after.iter().all(|switch| unlocked.done[*switch as usize]) && !unlocked.used_up.contains(&self.index)
    }

    /// Those that the switch would make now.
    pub fn changes_left(&self, unlocked: &Unlocked) -> impl Iterator<Item = &Change> {
        let changes = if self.is_ready(unlocked) { &self.changes[..] } else { &[] };
        changes.iter().filter(|change| !unlocked.has_lost((self.index, change.gate)))
    }

    pub fn gives_at_all(&self, need: Need) -> bool {
        self.changes.iter().any(|change| change.gives_at_all(need))
    }

    /// Those that it comes after, and then its own.
    pub fn switches(&self) -> impl Iterator<Item = EntityId> {
        self.after.iter().copied().chain([self.switch])
    }

    pub fn gives_for_good(&self, need: Need) -> bool {
        self.changes.iter().any(|change| change.gate == need.gate() && change.lasting & need.stations != 0)
    }

    /// Whether some rules together do all that this one does.
    pub fn is_covered_by<'a>(&self, rules: impl Iterator<Item = &'a Rule> + Clone) -> bool {
        let is_covered = |own: &Change| {
            let others = rules.clone().flat_map(|rule| &rule.changes).filter(|other| other.gate == own.gate);
            let [lasting, passing] = others.fold([0, 0], |[a, b], other| [a | other.lasting, b | other.passing]);
            own.lasting & !lasting == 0 && own.passing & !passing == 0
        };
        (!self.acts || rules.clone().any(|rule| rule.acts)) && self.changes.iter().all(is_covered)
    }
}

impl Unlocked {
    pub fn includes(&self, other: &Self) -> bool {
        self.open.iter().zip(&other.open).all(|(own, other)| other & !own == 0)
            && self.done.iter().zip(&other.done).all(|(own, other)| own >= other)
            && self.used_up.is_subset(&other.used_up)
            && self.lost.is_subset(&other.lost)
    }

    pub fn has_lost(&self, change: ChangeId) -> bool {
        self.lost.contains(&change)
    }

    pub fn new(open: Vec<StationSet>, done: Vec<bool>) -> Self {
        Self { open, done, used_up: FxHashSet::default(), lost: FxHashSet::default() }
    }
}
