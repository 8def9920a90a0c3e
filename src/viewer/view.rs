//! The user's choices of what is shown, which outlast a level.

use super::settings::Settings;
use crate::render::RenderOptions;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ViewCommand {
    SetSettings(Settings),
    TogglePanels,
    ToggleHelp,
    ToggleThirdPerson,
    ToggleWireframe,
    ToggleClay,
    ToggleCollision,
    ToggleFullScreen,
    HideMovementHint,
}

#[derive(Clone, Copy, Debug)]
pub struct ViewOptions {
    /// The only part that is remembered between runs.
    pub settings: Settings,
    pub panels: bool,
    /// A small screenshot has none. It keeps the labels and the pick.
    pub has_room_for_cards: bool,
    pub help: bool,
    pub third_person: bool,
    pub wireframe: bool,
    pub clay: bool,
    /// Whether only what is solid is drawn.
    pub collision: bool,
    /// On until the player has moved for the first time.
    pub movement_hint: bool,
}

impl ViewOptions {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            panels: true,
            has_room_for_cards: true,
            help: false,
            third_person: false,
            wireframe: false,
            clay: false,
            collision: false,
            movement_hint: true,
        }
    }

    pub fn apply(&mut self, command: ViewCommand) {
        match command {
            ViewCommand::SetSettings(settings) => self.settings = settings,
            ViewCommand::TogglePanels => self.panels ^= true,
            ViewCommand::ToggleHelp => self.help ^= true,
            ViewCommand::ToggleThirdPerson => self.third_person ^= true,
            ViewCommand::ToggleWireframe => self.wireframe ^= true,
            ViewCommand::ToggleClay => self.clay ^= true,
            ViewCommand::ToggleCollision => self.collision ^= true,
            ViewCommand::ToggleFullScreen => self.settings.full_screen ^= true,
            ViewCommand::HideMovementHint => self.movement_hint = false,
        }
    }

    pub fn render_options(&self, shows_collision: bool) -> RenderOptions {
        let Settings { shadows, anti_aliasing, ambient_occlusion, edge_lines, exposure, .. } = self.settings;
        RenderOptions {
            shadows,
            anti_aliasing,
            wireframe: self.wireframe,
            ambient_occlusion,
            edge_lines,
            clay: self.clay,
            collision: shows_collision,
            exposure,
        }
    }
}
