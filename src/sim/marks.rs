//! The marks of a tick that looks wrong. `docs/inspector.md` gives the rule for each.

use crate::names::Named;

/// The order matters: the marks before `FellOut` fail `replay --check`. A new mark goes at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Unresolved,
    InsideWall,
    ThroughWall,
    Thrown,
    Shaking,
    Stopped,
    Disagrees,
    FellOut,
    Slowed,
    Kicked,
    Hovering,
}

/// `replay` writes these names in its JSON and CSV, so they must not change.
impl Named for Mark {
    const NAMES: &'static [&'static str] = &[
        "unresolved",
        "inside a wall",
        "through a wall",
        "thrown further than asked",
        "shaking",
        "stopped with nothing in the way",
        "disagrees with brute force",
        "fell out of the level",
        "slowed on open ground",
        "kicked sideways",
        "hovering",
    ];
    const VALUES: &'static [Self] = &[
        Self::Unresolved,
        Self::InsideWall,
        Self::ThroughWall,
        Self::Thrown,
        Self::Shaking,
        Self::Stopped,
        Self::Disagrees,
        Self::FellOut,
        Self::Slowed,
        Self::Kicked,
        Self::Hovering,
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks(u16);

impl Marks {
    pub fn add_if(&mut self, mark: Mark, holds: bool) {
        self.0 |= u16::from(holds) << mark as u8;
    }

    pub fn has(self, mark: Mark) -> bool {
        self.0 & 1 << mark as u8 != 0
    }

    /// The marks of both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Only the marks that fail `replay --check` without `--strict`. That set is fixed, since users' CI depends on it.
    #[must_use]
    pub fn basic(self) -> Self {
        Self(self.0 & ((1 << Mark::FellOut as u8) - 1))
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    pub fn names(self) -> Vec<&'static str> {
        Mark::VALUES.iter().filter(|mark| self.has(**mark)).map(|mark| mark.name()).collect()
    }
}
