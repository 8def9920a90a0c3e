//! What the user asks for when opening a level.

use super::{Source, Switches, Viewpoint};
use crate::entity::Roles;
use crate::formats::{CollisionRules, ReadOptions};
use crate::mesh::{GameMode, Up};
use crate::{BuildOptions, Builder};

/// A level to open, with the user's options for it. Those options override what the file states.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LevelRequest {
    pub source: Source,
    pub up: Option<Up>,
    pub scale: Option<f64>,
    /// Assume Y up and metres where neither the user nor the file gives them, instead of guessing.
    pub never_guess: bool,
    pub tree: TreeChoice,
    pub collision: Option<CollisionRules>,
    /// Whether the body is Godot's, which makes [`CollisionRules::Godot`] the default.
    pub is_for_godot: bool,
    pub game_mode: Option<GameMode>,
    /// What the user has made solid or not solid, in the window or in a setup.
    pub solid_switches: Switches,
    /// Further names to exclude, as a user types them: in any letter case, and either a whole name or one
    /// part of it.
    pub exclude: Vec<String>,
    /// Names, typed in the same way, that are solid even if the file does not mean them to be.
    pub solid: Vec<String>,
    /// The spawn, in place of the one that would be found.
    pub start: Option<Viewpoint>,
    /// Those of a setup or a recording.
    pub roles: Roles,
    /// Whether a role that is wrong is only warned of. The window must open a level while it is being edited.
    pub forgives_roles: bool,
}

impl LevelRequest {
    pub fn new(source: Source) -> Self {
        Self { source, ..Self::default() }
    }

    pub fn read_options(&self) -> ReadOptions {
        let usual = if self.is_for_godot { CollisionRules::Godot } else { CollisionRules::Auto };
        ReadOptions { collision: self.collision.unwrap_or(usual), game_mode: self.game_mode }
    }
}

/// The build options that the user has set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TreeChoice {
    pub builder: Option<Builder>,
    pub cut_weight: Option<f32>,
    pub unbalance_weight: Option<f32>,
}

impl TreeChoice {
    /// `options`, with each value that the user has set replaced.
    pub fn applied_to(self, options: BuildOptions) -> BuildOptions {
        options.with_builder(self.builder.unwrap_or(options.builder)).with_weights(
            self.cut_weight.unwrap_or(options.cut_weight),
            self.unbalance_weight.unwrap_or(options.unbalance_weight),
        )
    }
}
