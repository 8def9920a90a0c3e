//! The marks of a tick that looks wrong, and the verdict that holds them. `docs/inspector.md` gives the rule for each.

use strum::{IntoStaticStr, VariantArray};

use crate::level::Level;
use crate::names::Named;
use crate::text::{length, quoted};

/// `replay` and `verify` write these names in their JSON and CSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum Mark {
    #[strum(serialize = "unresolved")]
    Unresolved,
    #[strum(serialize = "inside a wall")]
    InsideWall,
    #[strum(serialize = "through a wall")]
    ThroughWall,
    #[strum(serialize = "thrown further than asked")]
    Thrown,
    #[strum(serialize = "shaking")]
    Shaking,
    #[strum(serialize = "stopped with nothing in the way")]
    Stopped,
    #[strum(serialize = "disagrees with brute force")]
    Disagrees,
    #[strum(serialize = "fell out of the level")]
    FellOut,
    #[strum(serialize = "slowed on open ground")]
    Slowed,
    #[strum(serialize = "kicked sideways")]
    Kicked,
    #[strum(serialize = "hovering")]
    Hovering,
}

impl Mark {
    /// Whether the collision itself has failed. The other marks may be the level's fault, or a matter of feel.
    fn is_solver_fault(self) -> bool {
        !matches!(self, Self::FellOut | Self::Slowed | Self::Kicked | Self::Hovering)
    }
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

    /// Only the marks that say that the collision itself has failed.
    #[must_use]
    pub fn solver_faults(self) -> Self {
        let mut faults = Self::default();
        Mark::all().for_each(|mark| faults.add_if(mark, self.has(mark) && mark.is_solver_fault()));
        faults
    }

    /// The marks that fail `replay --check`: those of the collision, and a fall out of the level.
    #[must_use]
    pub fn faults(self) -> Self {
        let mut faults = self.solver_faults();
        faults.add_if(Mark::FellOut, self.has(Mark::FellOut));
        faults
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    pub fn names(self) -> Vec<&'static str> {
        Mark::all().filter(|mark| self.has(*mark)).map(Mark::name).collect()
    }
}

/// In the file's units. A walker's speeds are sideways only.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    pub marks: Marks,
    pub asked_speed: f32,
    pub speed: f32,
    /// From the body's surface to the nearest triangle after the move, and at most the judge's reach.
    pub gap: f32,
    /// That triangle.
    pub nearest: Option<u32>,
    pub crossed: Option<u32>,
    /// Whether the body got next to nowhere, with good reason or without.
    pub is_held_up: bool,
}

/// The marks, and the triangle that they are about: `inside a wall; 5.0 mm deep in triangle 17 of "stairs"`.
pub fn describe_marks(level: &Level, verdict: &Verdict) -> String {
    let name = |triangle: u32| match level.names(triangle as usize).0 {
        "" => format!("triangle {triangle}"),
        object => format!("triangle {triangle} of {}", quoted(object)),
    };
    let distance = length(level.frame.metres(verdict.gap.abs()));
    let crossed = verdict.crossed.map(|triangle| format!("crosses {}", name(triangle)));
    let nearest = verdict.nearest.and_then(|triangle| match verdict.marks.has(Mark::InsideWall) {
        true => Some(format!("{distance} deep in {}", name(triangle))),
        false if crossed.is_some() => None,
        false if verdict.gap <= 0.0 => Some(format!("touches {}", name(triangle))),
        false => Some(format!("{distance} from {}", name(triangle))),
    });
    let parts = [Some(verdict.marks.names().join(", ")), crossed, nearest];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
