//! What a file says about collision: the conventions that it follows, and the game that it was made for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// Metres in a unit of a game map. The games state none, and an inch makes their players about as tall as people.
pub const MAP_UNIT: f64 = 0.0254;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Collision {
    pub conventions: BTreeSet<Convention>,
    /// The objects whose own faces are not solid, since colliders that were made for them take their place.
    pub replaced: BTreeSet<String>,
    /// The objects that surround the level as its sky. They do not count for its bounds.
    pub skies: BTreeSet<String>,
    /// Whether names end in `_col`, and nothing else tells whether they are Godot's suffixes or columns.
    #[serde(skip)]
    pub has_doubtful_suffixes: bool,
    pub game: Option<Game>,
    /// The mode whose entities a map was read with. `None` if it has those of every mode.
    pub game_mode: Option<GameMode>,
}

/// A way in which a file says what is solid. `docs/solids.md` has the rules of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Convention {
    GodotSuffixes,
    UnrealProxies,
    KhrPhysics,
    OmiPhysics,
    ClipHulls,
    Brushes,
    Lods,
    HiddenNodes,
    Sky,
}

impl Convention {
    pub fn title(self) -> &'static str {
        match self {
            Self::GodotSuffixes => "Godot's suffixes",
            Self::UnrealProxies => "Unreal's proxies",
            Self::KhrPhysics => "KHR colliders",
            Self::OmiPhysics => "OMI colliders",
            Self::ClipHulls => "the game's clip hulls",
            Self::Brushes => "the game's brushes",
            Self::Lods => "coarser LODs left out",
            Self::HiddenNodes => "hidden nodes left out",
            Self::Sky => "the sky left out",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Game {
    Quake,
    Quake3,
    HalfLife,
}

/// A map has some of its entities only in some modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum GameMode {
    Easy,
    Normal,
    Hard,
    Deathmatch,
    Tournament,
    Team,
    Ctf,
}

impl GameMode {
    pub fn is_single_player(self) -> bool {
        matches!(self, Self::Easy | Self::Normal | Self::Hard)
    }
}

/// Faces that a reader has made only to collide with. Each kind has a hidden material, named as here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum ColliderKind {
    /// A map's collision, where it has a wall too.
    #[strum(serialize = "solid brush")]
    Brush,
    /// A map's collision where there is only air to be seen.
    #[strum(serialize = "player clip")]
    Clip,
    /// A convex hull or a shape in an export.
    #[strum(serialize = "collision proxy")]
    Proxy,
}
