//! What a place or a move asks of the level's gates.

use smallvec::SmallVec;

/// An index into a level's gates.
pub type GateId = usize;

/// A bit for each station of one gate, and [`MOVING`].
pub type StationSet = u32;

/// The gate has been set off. A ride on a lift needs that, and not only the lift at its far end.
pub const MOVING: StationSet = 1 << 31;

/// The gate must be at one of the stations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Need {
    gate: u16,
    pub stations: StationSet,
}

impl Need {
    pub fn new(gate: GateId, stations: StationSet) -> Self {
        Self { gate: gate as u16, stations }
    }

    pub fn gate(self) -> GateId {
        self.gate.into()
    }

    /// `open` has a set for each gate.
    pub fn is_among(self, open: &[StationSet]) -> bool {
        open[self.gate()] & self.stations != 0
    }

    /// `stations` has one for each gate.
    pub fn is_met_at(self, stations: &[u8]) -> bool {
        self.stations >> stations[self.gate()] & 1 != 0
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Needs(SmallVec<[Need; 2]>);

impl Needs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Need> + Clone {
        self.0.iter().copied()
    }

    pub fn are_met_at(&self, stations: &[u8]) -> bool {
        self.iter().all(|need| need.is_met_at(stations))
    }

    /// What meets both at the same time.
    #[must_use]
    pub fn and(mut self, other: &Self) -> Self {
        for need in other.iter() {
            match self.0.binary_search_by_key(&need.gate, |own| own.gate) {
                Ok(index) => self.0[index].stations &= need.stations,
                Err(index) => self.0.insert(index, need),
            }
        }
        self
    }

    /// Those that do not follow from `given`.
    pub fn beyond(&self, given: &Self) -> Self {
        let follows =
            |need: &Need| given.iter().any(|other| other.gate == need.gate && other.stations & !need.stations == 0);
        self.iter().filter(|need| !follows(need)).collect()
    }
}

impl FromIterator<Need> for Needs {
    fn from_iter<T: IntoIterator<Item = Need>>(needs: T) -> Self {
        let mut needs: SmallVec<[Need; 2]> = needs.into_iter().collect();
        needs.sort_by_key(|need| (need.gate, need.stations));
        needs.dedup();
        Self(needs)
    }
}
