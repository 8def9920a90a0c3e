//! The default characters of some engines, in metres.

use strum::{IntoStaticStr, VariantArray};

use crate::WalkerSize;
use crate::level::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub(crate) enum Preset {
    #[strum(serialize = "default")]
    Default,
    Unity,
    Unreal,
    Godot,
    Quake,
}

impl Preset {
    /// The player that a level was made for, if its format tells.
    pub fn of_level(level: &Level) -> Option<Self> {
        level.mesh.is_quake_map.then_some(Self::Quake)
    }

    /// `docs/commands.md` names the source of each value.
    pub fn size(self) -> WalkerSize {
        let [radius, height, step_height, max_slope, jump_height, gravity] = match self {
            Self::Default => return WalkerSize::default(),
            Self::Unity => [0.58, 2.16, 0.3, 45.0, 1.2, 15.0],
            Self::Unreal => [0.34, 1.76, 0.45, 44.765, 0.9, 9.8],
            Self::Godot => [0.5, 2.0, 0.146, 45.0, 1.033, 9.8],
            Self::Quake => [0.4064, 1.4224, 0.4572, 45.57, 1.157, 20.32],
        };
        WalkerSize { radius, height, step_height, max_slope, jump_height, gravity }
    }

    /// In metres a second.
    pub fn speed(self) -> f32 {
        match self {
            Self::Default | Self::Unity => 4.0,
            Self::Unreal => 6.0,
            Self::Godot => 5.0,
            Self::Quake => 8.128,
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::Default => "This program's own walker.",
            Self::Unity => {
                "A new CharacterController with its skin of 0.08 m, and the speed, jump and gravity of the Starter Assets."
            }
            Self::Unreal => "A new Character: it walks at 600 cm/s, jumps at 420 cm/s, and steps up 45 cm.",
            Self::Godot => {
                "A CharacterBody3D with a new capsule and the template script. It has no step height, but rides over \
                 what its round foot meets at under 45°."
            }
            Self::Quake => "The player of 32 by 56 units, at an inch a unit. It is a box there, and a capsule here.",
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3, vec2};

    use super::*;
    use crate::testing::fast_tree;
    use crate::{WalkState, Walker, Wish, scenes};

    const SECONDS: f32 = 1e-3;

    #[test]
    fn running_jump_carries_as_far_as_in_the_engine() {
        // Twice the take-off speed over the gravity, times the running speed, from each engine's own numbers.
        let carries = [
            (Preset::Quake, 2.0 * 270.0 / 800.0 * 320.0 * 0.0254),
            (Preset::Unreal, 2.0 * 420.0 / 980.0 * 600.0 * 0.01),
            (Preset::Godot, 2.0 * 4.5 / 9.8 * 5.0),
            (Preset::Unity, 2.0 * 6.0 / 15.0 * 4.0),
        ];
        let tree = fast_tree(&scenes::floor(1));
        for (preset, expected) in carries {
            let mut walker = Walker::new(preset.size(), Vec3::Y).unwrap();
            let wish = Wish::new(Vec3::X * preset.speed()).with_jump(true);
            let start = WalkState { grounded: true, ..WalkState::default() };
            let mut flight = (0..2000).scan(start, |state, _| {
                *state = walker.step(&tree, *state, wish, SECONDS).state;
                Some(*state)
            });
            let carry = flight.find(|state| state.grounded).unwrap().feet.x;
            assert!((carry - expected).abs() < 0.01, "{preset:?} carries {carry} m, and not {expected}");
        }
    }

    #[test]
    fn unity_needs_room_for_its_skin() {
        for (width, height, fits) in [(1.04, 3.0, false), (3.0, 2.05, false), (1.2, 2.2, true)] {
            let lintel = scenes::grid(vec2(-4.0, height).extend(0.0), Vec3::X * 8.0, Vec3::Y, 1);
            let tree = fast_tree(&[scenes::slot(width), lintel].concat());
            let mut walker = Walker::new(Preset::Unity.size(), Vec3::Y).unwrap();
            let step = |state, _| walker.step(&tree, state, Wish::new(Vec3::NEG_Z * 2.0), 1.0 / 60.0).state;
            let end = (0..120).fold(WalkState::at(Vec2::ZERO.extend(2.0)), step);
            assert_eq!(end.feet.z < 0.0, fits, "a door of {width} by {height} m");
        }
    }
}
