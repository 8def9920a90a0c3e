//! What a tab must do, and what it is given.

use std::any::Any;
use std::time::Duration;

use anyhow::Result;
use glam::{UVec2, Vec3};

use crate::entity::Moment;
use crate::inspect::coloring::Coloring;
use crate::inspect::cutaway::Cutaway;
use crate::inspect::draw::{DrawList, GroundColors};
use crate::inspect::findings::{draw_findings, ground_colors};
use crate::level::Level;
use crate::render::Camera;
use crate::viewer::command::{Command, WorkspaceCommand};
use crate::viewer::document::{Document, LevelChange};
use crate::viewer::keys::{Steering, SteeringKeys};
use crate::viewer::level_check::LevelCheck;
use crate::viewer::notices::Notices;
use crate::viewer::play::Play;
use crate::viewer::sandbox::SandboxHistory;
use crate::viewer::saves::Saves;
use crate::viewer::setup_memory::SetupMemory;
use crate::viewer::shortcuts::Shortcut;
use crate::viewer::tab_command::{Pointer, TabCommand, TabId};
use crate::viewer::tints::{TintLayer, Tints};
use crate::viewer::view::ViewOptions;

/// What is known of a tab before it is opened.
pub struct TabKind {
    pub name: &'static str,
    pub about: &'static str,
    /// For the help panel: the controls that are held or moved, each with what it does.
    pub held_controls: &'static [(&'static str, &'static str)],
    pub shortcuts: &'static [Shortcut],
    pub steering_keys: SteeringKeys,
    pub open: fn(&mut TabContext) -> Box<dyn Tab>,
}

/// The shared parts, for a tab that is carrying out a command.
pub struct TabContext<'a> {
    pub document: &'a Document,
    pub play: &'a mut Play,
    pub tints: &'a mut Tints,
    pub check: &'a mut LevelCheck,
    pub notices: &'a mut Notices,
    pub saves: &'a mut Saves,
    /// What [`Tab::apply`] wants done once it has returned, such as a switch to another tab.
    pub then: Vec<WorkspaceCommand>,
}

/// The shared parts, for a tab that is showing itself.
pub struct TabView<'a> {
    pub document: &'a Document,
    pub play: &'a Play,
    pub tints: &'a Tints,
    pub check: &'a LevelCheck,
    pub sandbox: &'a SandboxHistory,
    pub options: &'a ViewOptions,
}

/// What the panels show of the window itself.
#[derive(Clone, Copy)]
pub struct FrameInfo<'a> {
    pub is_captured: bool,
    pub frame_time: Option<Duration>,
    pub page_address: Option<&'a str>,
    pub memory: &'a SetupMemory,
}

/// What a tab draws over the level.
#[derive(Default)]
pub struct TabScene {
    pub shapes: DrawList,
    /// Walls between the eye and this point are cut away.
    pub focus: Option<Vec3>,
    pub cutaway: Cutaway,
    /// What a check has reached.
    pub ground: Option<GroundColors>,
    /// Where the movers are drawn.
    pub moment: Moment,
}

impl TabScene {
    /// Adds the ground and the findings of the check, if the user has left them on.
    #[must_use]
    pub fn with_check(mut self, TabView { document, check, .. }: &TabView) -> Self {
        if check.is_shown_in_play {
            self.ground = check.ground().map(|ground| ground_colors(ground));
            if let Some(result) = check.result() {
                let (frame, findings) = (&document.level.frame, &result.report.findings);
                draw_findings(frame, findings, |index| result.standing(index), f32::INFINITY, &mut self.shapes);
            }
        }
        self
    }
}

/// Only the active tab is called, except where a method says otherwise. Opening another level closes every tab.
pub trait Tab: Any {
    fn id(&self) -> TabId;

    /// Another tab becomes the active one. Returns whether this tab stays open in the background.
    fn leave(&mut self, context: &mut TabContext) -> bool;

    /// The tab was open in the background, and is the active one again.
    fn reenter(&mut self, _: &mut TabContext) {}

    /// Asked of every open tab. One that answers false has lost what it shows, and is closed.
    fn is_valid(&self, _: &Play) -> bool {
        true
    }

    /// Called on every open tab.
    fn on_level_change(&mut self, _: &LevelChange, _: &mut TabContext) {}

    fn apply(&mut self, command: TabCommand, context: &mut TabContext);

    /// Called in every frame, with the camera that the pointer is seen through.
    fn aim(&mut self, _: &Document, _: &Play, _: &Tints, _: &Camera, _: Pointer) {}

    /// Lets `seconds` pass. Returns whether the steering was used.
    fn advance(&mut self, steering: Steering, seconds: f32, context: &mut TabContext) -> bool;

    /// Takes in the tab's background work that ends within `timeout`.
    fn poll_jobs(&mut self, _: &Document, _timeout: Duration) -> Result<()> {
        Ok(())
    }

    /// Whether the next frame would differ even if the user did nothing.
    fn is_busy(&self, play: &Play, level: &Level) -> bool;

    /// Under an orbit camera the mouse drags the view, and is never captured.
    fn has_orbit_camera(&self) -> bool;

    fn camera(&self, view: &TabView, viewport: UVec2) -> Camera;

    /// Tints to show in place of the colouring.
    fn tint_layer(&self, _: Coloring) -> Option<TintLayer> {
        None
    }

    fn draw(&self, view: &TabView, camera: &Camera) -> TabScene;

    fn panels(&self, ui: &mut egui::Ui, view: &TabView, info: FrameInfo, commands: &mut Vec<Command>);
}
