//! The default characters of some engines, in metres.

use crate::WalkerSize;
use crate::names::Named;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    Default,
    Unity,
    Unreal,
    Godot,
    Quake,
}

impl Named for Preset {
    const NAMES: &'static [&'static str] = &["default", "Unity", "Unreal", "Godot", "Quake"];
    const VALUES: &'static [Self] = &[Self::Default, Self::Unity, Self::Unreal, Self::Godot, Self::Quake];
}

impl Preset {
    pub fn size(self) -> WalkerSize {
        let [radius, height, step_height, max_slope, jump_height] = match self {
            Self::Default => return WalkerSize::default(),
            Self::Unity => [0.5, 2.0, 0.3, 45.0, 1.2],
            Self::Unreal => [0.34, 1.76, 0.45, 44.765, 0.9],
            Self::Godot => [0.5, 2.0, 0.146, 45.0, 1.03],
            Self::Quake => [0.4064, 1.4224, 0.4572, 45.57, 1.157],
        };
        WalkerSize { radius, height, step_height, max_slope, jump_height, ..WalkerSize::default() }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::Default => "This program's own walker.",
            Self::Unity => "A new CharacterController, with the jump of the Starter Assets.",
            Self::Unreal => "A new Character: a jump of 420 cm/s, and steps of 45 cm.",
            Self::Godot => {
                "A CharacterBody3D with a new capsule. It has no step height, but rides over what its round foot meets at under 45°."
            }
            Self::Quake => "The player of 32 by 56 units, at an inch a unit. It is a box there, and a capsule here.",
        }
    }
}
