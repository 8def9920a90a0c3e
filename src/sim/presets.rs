//! The default characters of some engines, in metres.

use strum::{IntoStaticStr, VariantArray};

use crate::level::Level;
use crate::mesh::Game;
use crate::{Crouch, WalkerSize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Preset {
    Default,
    Unity,
    Unreal,
    UnrealThirdPerson,
    Godot,
    Quake,
    Quake3,
    HalfLife,
}

impl Preset {
    /// The player that a level was made for, if its format tells.
    pub fn of_level(level: &Level) -> Option<Self> {
        level.mesh.collision.game.map(|game| match game {
            Game::Quake => Self::Quake,
            Game::Quake3 => Self::Quake3,
            Game::HalfLife => Self::HalfLife,
        })
    }

    /// `docs/commands.md` names the source of each value.
    pub fn size(self) -> WalkerSize {
        let [radius, height, step_height, max_slope, jump_height, gravity] = match self {
            Self::Default => return WalkerSize::default(),
            Self::Unity => [0.58, 2.16, 0.3, 45.0, 1.2, 15.0],
            Self::Unreal => [0.34, 1.76, 0.45, 44.765, 0.9, 9.8],
            Self::UnrealThirdPerson => [0.42, 1.92, 0.45, 44.765, 1.276, 9.8],
            Self::Godot => [0.5, 2.0, 0.146, 45.0, 1.072, 9.8],
            // These three are boxes in their games. A jump is the game's highest ledge, less what the round foot adds.
            Self::Quake => [0.4064, 1.4224, 0.4572, 45.57, 0.9982, 20.32],
            Self::Quake3 => [0.381, 1.4224, 0.4572, 45.57, 1.4884, 20.32],
            // No one arc has both the height and the length of a crouch jump. This one has its length.
            Self::HalfLife => [0.4064, 1.8288, 0.4572, 45.57, 1.3589, 20.32],
        };
        let crouch = match self {
            Self::Quake3 => Crouch::To(1.016),
            Self::HalfLife => Crouch::To(0.9144),
            _ => Crouch::Never,
        };
        let air_acceleration = match self {
            Self::Unreal => 1.024,
            Self::UnrealThirdPerson => 7.168,
            Self::Quake3 => 8.128,
            _ => f32::INFINITY,
        };
        // Half-Life's player gains 18 units by crouching in the air, which one who is already crouched cannot.
        let crouch_jump_height = if self == Self::HalfLife { 1.021 } else { f32::INFINITY };
        WalkerSize {
            radius,
            height,
            step_height,
            max_slope,
            jump_height,
            crouch_jump_height,
            gravity,
            crouch,
            air_acceleration,
        }
    }

    /// In metres a second.
    pub fn speed(self) -> f32 {
        match self {
            Self::Default => 4.0,
            Self::Godot | Self::UnrealThirdPerson => 5.0,
            Self::Unity | Self::Unreal => 6.0,
            Self::Quake | Self::Quake3 | Self::HalfLife => 8.128,
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::Default => "This program's own walker.",
            Self::Unity => {
                "A new CharacterController with its skin of 0.08 m, and the sprint, jump and gravity of the Starter Assets."
            }
            Self::Unreal => "A new Character: it walks at 600 cm/s, jumps at 420 cm/s, and hardly steers in the air.",
            Self::UnrealThirdPerson => "The third-person template: it walks at 500 cm/s, and jumps at 500 cm/s.",
            Self::Godot => {
                "A CharacterBody3D with a new capsule and the template script. It has no step height, but rides over \
                 what its round foot meets at under 45°."
            }
            Self::Quake => "The player of 32 by 56 units, who mounts 44 and cannot crouch.",
            Self::Quake3 => {
                "The player of 30 by 56 units, who mounts 63, crouches to 40, and steers slowly in the air."
            }
            Self::HalfLife => {
                "The player of 32 by 72 units, who mounts 58 by crouching in the air, and crouches to 36."
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3, vec2, vec3};

    use super::*;
    use crate::geom::Triangle;
    use crate::testing::{cuboid, fast_tree};
    use crate::{WalkState, Walker, Wish, scenes};

    const SECONDS: f32 = 1e-3;

    #[test]
    fn running_jump_carries_as_far_as_in_the_engine() {
        // Twice the take-off speed over the gravity, times the running speed, from each engine's own numbers.
        let carries = [
            (Preset::UnrealThirdPerson, 2.0 * 500.0 / 980.0 * 500.0 * 0.01),
            (Preset::Unreal, 2.0 * 420.0 / 980.0 * 600.0 * 0.01),
            // Godot's template applies no gravity in the tick of the jump, which is worth half a tick's more speed.
            (Preset::Godot, 2.0 * (4.5 + 9.8 / 120.0) / 9.8 * 5.0),
            (Preset::Unity, 2.0 * 6.0 / 15.0 * 6.0),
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

    /// Where the preset is after running along X for two seconds.
    fn run(preset: Preset, obstacle: &[Triangle], wish: Wish) -> Vec3 {
        let tree = fast_tree(&[&scenes::floor(1), obstacle].concat());
        let mut walker = Walker::new(preset.size(), Vec3::Y).unwrap();
        let step = |state, _| walker.step(&tree, state, wish, 1.0 / 60.0).state;
        (0..120).fold(WalkState { grounded: true, ..WalkState::at(Vec3::NEG_X) }, step).feet
    }

    #[test]
    fn players_of_the_maps_mount_and_pass_what_their_games_allow() {
        let block = |bottom: f32, top: f32| cuboid(vec3(0.0, bottom * 0.0254, -5.0), vec3(40.0, top * 0.0254, 5.0));
        for (preset, ledge, opening) in
            [(Preset::Quake, 44.0, 56.0), (Preset::Quake3, 63.0, 40.0), (Preset::HalfLife, 58.0, 36.0)]
        {
            let wish = Wish::new(Vec3::X * preset.speed());
            let mounts = |height| run(preset, &block(0.0, height), wish.with_jump(true)).x > 0.0;
            assert_eq!([mounts(ledge), mounts(ledge + 1.0)], [true, false], "{preset:?}");
            let passes = |height| run(preset, &block(height, 200.0), wish.with_crouch(true)).x > 0.0;
            assert_eq!([passes(opening + 0.1), passes(opening - 0.5)], [true, false], "{preset:?}");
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
