//! The marks of a tick that looks wrong, and the verdict that holds them. `docs/inspector.md` gives the rule for each.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::level::{Frame, Level};
use crate::names::Named;
use crate::text::{counted, length, quoted};

/// A verdict keeps the sizes of this many marks. Hardly a tick has more.
const MAX_SIZES: usize = 4;

/// `replay` and `verify` write these names in their JSON and CSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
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
    #[strum(serialize = "snagged on a wall")]
    Snagged,
    #[strum(serialize = "creeping")]
    Creeping,
    #[strum(serialize = "drifting")]
    Drifting,
    #[strum(serialize = "hanging in the air")]
    HangingInTheAir,
    #[strum(serialize = "hanging on a wall")]
    HangingOnAWall,
    #[strum(serialize = "climbing too steep")]
    Climbing,
    #[strum(serialize = "jump swallowed")]
    JumpSwallowed,
    #[strum(serialize = "jump cut short")]
    JumpCutShort,
    #[strum(serialize = "flickering ground")]
    Flickering,
}

/// What a mark's size measures, and the least size that a player could notice.
enum Measure {
    /// The mark is always a fault, and its size is zero.
    Nothing,
    /// A length, with its meaning. The least is in the body's radii.
    Length(&'static str, f32),
    Seconds(f32),
    Changes(f32),
}

impl Mark {
    fn measure(self) -> Measure {
        match self {
            Self::Unresolved | Self::ThroughWall | Self::Disagrees | Self::FellOut => Measure::Nothing,
            Self::InsideWall => Measure::Length("deep", 0.02),
            Self::Thrown => Measure::Length("too far", 0.4),
            Self::Shaking => Measure::Length("to and fro", 0.02),
            Self::Stopped | Self::Snagged | Self::Creeping | Self::Slowed => Measure::Length("lost", 0.5),
            Self::Kicked => Measure::Length("aside", 0.1),
            Self::Drifting => Measure::Length("unasked", 0.1),
            Self::Climbing => Measure::Length("over a step", 0.25),
            Self::JumpSwallowed | Self::JumpCutShort => Measure::Length("of height lost", 0.5),
            Self::Hovering | Self::HangingInTheAir | Self::HangingOnAWall => Measure::Seconds(0.15),
            Self::Flickering => Measure::Changes(6.0),
        }
    }

    /// A size over the least that a player could notice. From 1 up it is a fault.
    pub fn severity(self, size: f32, radius: f32) -> f32 {
        match self.measure() {
            Measure::Nothing => 1.0,
            Measure::Length(_, radii) => size / (radii * radius),
            Measure::Seconds(least) | Measure::Changes(least) => size / least,
        }
    }

    /// As in "5.0 mm deep". `None` for a mark that has no size.
    pub fn describe_size(self, size: f32, frame: &Frame) -> Option<String> {
        match self.measure() {
            Measure::Nothing => None,
            Measure::Length(meaning, _) => Some(format!("{} {meaning}", length(frame.metres(size)))),
            Measure::Seconds(_) => Some(format!("for {size:.2} s")),
            Measure::Changes(_) => Some(counted(size as usize, "change")),
        }
    }

    /// Whether the collision itself has failed. The other marks may be the level's fault, or a matter of feel.
    fn is_solver_fault(self) -> bool {
        use Mark::{Disagrees, InsideWall, Shaking, Stopped, ThroughWall, Thrown, Unresolved};
        matches!(self, Unresolved | InsideWall | ThroughWall | Thrown | Shaking | Stopped | Disagrees)
    }
}

/// In JSON it is a list of names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Vec<&'static str>", try_from = "Vec<String>")]
pub struct Marks(u32);

impl Marks {
    /// The marks whose names start with these words, which may be joined by dashes. So `hanging` stands for two.
    pub fn named(words: &str) -> Result<Self, String> {
        let start = words.trim().to_lowercase().replace(['-', '_'], " ") + " ";
        let marks: Self = Mark::all().filter(|mark| format!("{} ", mark.name()).starts_with(&start)).collect();
        let unknown = || format!("{} is not the name of a mark, or its first words: {}", quoted(words), Mark::listed());
        if marks.any() { Ok(marks) } else { Err(unknown()) }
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
        self.iter().filter(|mark| mark.is_solver_fault()).collect()
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Mark> {
        Mark::all().filter(move |mark| self.has(*mark))
    }

    pub fn names(self) -> Vec<&'static str> {
        self.iter().map(Mark::name).collect()
    }

    /// How many of these come before `mark`.
    fn rank(self, mark: Mark) -> usize {
        (self.0 & ((1 << mark as u8) - 1)).count_ones() as usize
    }
}

impl FromIterator<Mark> for Marks {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        Self(marks.into_iter().fold(0, |bits, mark| bits | 1 << mark as u8))
    }
}

impl From<Marks> for Vec<&'static str> {
    fn from(marks: Marks) -> Self {
        marks.names()
    }
}

impl TryFrom<Vec<String>> for Marks {
    type Error = String;

    fn try_from(names: Vec<String>) -> Result<Self, String> {
        names.iter().try_fold(Self::default(), |all, name| Ok(all.union(Self::named(name)?)))
    }
}

/// In the file's units. A walker's speeds are sideways only.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    pub marks: Marks,
    /// Those of the marks that fail a check. The others are notes.
    pub faults: Marks,
    /// In the order of the marks.
    sizes: [f32; MAX_SIZES],
    pub asked_speed: f32,
    pub speed: f32,
    /// From the body's surface to the nearest triangle after the move, and at most the judge's reach.
    pub gap: f32,
    /// The triangle that `gap` is measured to.
    pub nearest: Option<u32>,
    pub crossed: Option<u32>,
    /// Whether the body got next to nowhere, with good reason or without.
    pub is_held_up: bool,
}

impl Verdict {
    /// Each mark is added once at most.
    pub fn add(&mut self, mark: Mark, size: f32, radius: f32) {
        debug_assert!(!self.marks.has(mark));
        let rank = self.marks.rank(mark);
        if rank < MAX_SIZES {
            self.sizes[rank..].rotate_right(1);
            self.sizes[rank] = size;
        }
        let one = Marks::from_iter([mark]);
        self.marks = self.marks.union(one);
        if mark.severity(size, radius) >= 1.0 {
            self.faults = self.faults.union(one);
        }
    }

    pub fn size(&self, mark: Mark) -> f32 {
        self.sizes.get(self.marks.rank(mark)).copied().unwrap_or(0.0)
    }

    /// Makes notes of the marks that are allowed, and faults of the other `strict` ones.
    pub fn choose_faults(&mut self, strict: Marks, allowed: Marks) {
        self.faults = Marks((self.faults.0 | self.marks.0 & strict.0) & !allowed.0);
    }

    /// The triangle that the marks are about: `5.0 mm from triangle 17 of "stairs"`.
    pub fn describe_triangle(&self, level: &Level) -> Option<String> {
        let name = |triangle: u32| match level.names(triangle as usize).0 {
            "" => format!("triangle {triangle}"),
            object => format!("triangle {triangle} of {}", quoted(object)),
        };
        if let Some(crossed) = self.crossed {
            return Some(format!("crosses {}", name(crossed)));
        }
        let nearest = name(self.nearest?);
        Some(match self.gap {
            _ if self.marks.has(Mark::InsideWall) => format!("in {nearest}"),
            ..=0.0 => format!("touches {nearest}"),
            gap => format!("{} from {nearest}", length(level.frame.metres(gap))),
        })
    }

    /// As in `inside a wall, 5.0 mm deep (a note); in triangle 17 of "stairs"`.
    pub fn describe(&self, level: &Level) -> String {
        let describe = |mark: Mark| {
            let size = mark.describe_size(self.size(mark), &level.frame).map(|size| format!(", {size}"));
            format!(
                "{}{}{}",
                mark.name(),
                size.unwrap_or_default(),
                if self.faults.has(mark) { "" } else { " (a note)" }
            )
        };
        self.marks.iter().map(describe).chain(self.describe_triangle(level)).collect::<Vec<_>>().join("; ")
    }
}
