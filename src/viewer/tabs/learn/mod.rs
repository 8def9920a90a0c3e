//! The tab that explores the tree, steps through its build and its queries, and holds the lessons and the sandbox.

mod files;
mod framing;
mod panels;
#[cfg(test)]
mod sandbox_tests;
mod scene;
mod state;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::Result;
use glam::{UVec2, Vec3};

use self::files::LearnFiles;
use self::state::LearnState;
use super::tab::{FrameInfo, Tab, TabContext, TabKind, TabScene, TabView};
use crate::entity::Moment;
use crate::inspect::coloring::Coloring;
use crate::inspect::pick::Pick;
use crate::level::{Level, Pose};
use crate::render::Camera;
use crate::viewer::command::Command;
use crate::viewer::document::{Document, LevelChange};
use crate::viewer::keys::{Steering, SteeringKeys};
use crate::viewer::lessons::{OpenLesson, Tool};
use crate::viewer::play::{Play, PlayCommand, player_camera};
use crate::viewer::shortcuts::Shortcut;
use crate::viewer::tab_command::{LearnCommand, LearnOptions, MouseEvent, Pointer, TabCommand, TabId};
use crate::viewer::tints::{TintLayer, Tints};

pub static KIND: TabKind = TabKind {
    name: "Learn",
    about: "Explore the tree, step through its build and its queries, take the lessons, and draw walls. The key is L.",
    held_controls: &[
        ("Drag", "Circle around"),
        ("Wheel", "Zoom"),
        ("W A S D", "Move yourself"),
        ("Click", "Select the node"),
        ("Drag a gap", "Resize the panes"),
        ("Ctrl+Z, Ctrl+Y", "Undo and redo a wall or a pick"),
    ],
    shortcuts: &[
        Shortcut::repeating(&["Left", "PageUp"], "One step back", Command::learn(LearnCommand::StepBy(-1))),
        Shortcut::repeating(&["Right", "PageDown"], "One step on", Command::learn(LearnCommand::StepBy(1))),
        Shortcut::once(&["Space"], "Play or pause the steps", Command::learn(LearnCommand::TogglePlay)),
        Shortcut::once(&["Up"], "The parent node", Command::learn(LearnCommand::GoToParent)),
        Shortcut::once(&["F"], "The front child", Command::learn(LearnCommand::GoToFront)),
        Shortcut::once(&["B"], "The back child", Command::learn(LearnCommand::GoToBack)),
    ],
    steering_keys: SteeringKeys::AllButArrowsAndSpace,
    open: |context| Box::new(LearnTab::open(context, None)),
};

pub struct LearnTab {
    pub state: LearnState,
    files: LearnFiles,
}

impl LearnTab {
    fn open(context: &mut TabContext, lesson: Option<OpenLesson>) -> Self {
        let level = &context.document.level;
        context.tints.set_coloring(level, Coloring::None);
        Self {
            state: LearnState::new(level, player_pose(context.play, level), lesson),
            files: LearnFiles::new(level, context.saves),
        }
    }

    fn apply_own(&mut self, command: LearnCommand, context: &mut TabContext) {
        let (state, level) = (&mut self.state, &context.document.level);
        let node = state.current_node();
        match command {
            LearnCommand::BeginLesson(lesson) => self.begin_lesson(lesson, context),
            LearnCommand::Set(options) => state.set_options(level, *options),
            LearnCommand::Restore(progress) => state.restore(level, progress),
            LearnCommand::ShowPicks(picks) => state.set_options(level, LearnOptions { picks, ..state.options.clone() }),
            LearnCommand::ResetQuery => state.reset_query(level),
            LearnCommand::Hover(node) => state.hover(node),
            // The other tools show no selected node, and a stray key must not leave them.
            LearnCommand::GoToParent | LearnCommand::GoToFront | LearnCommand::GoToBack
                if !matches!(state.options.tool, Tool::Nodes | Tool::Build) => {}
            LearnCommand::GoToParent => state.select(level, state.navigator.parent(node)),
            LearnCommand::GoToFront => state.select(level, level.tree.node(node).front),
            LearnCommand::GoToBack => state.select(level, level.tree.node(node).back),
            LearnCommand::Seek(step) => {
                state.pause();
                state.seek(level, step);
            }
            LearnCommand::StepBy(by) => {
                state.pause();
                state.step_by(level, by);
            }
            LearnCommand::TogglePlay => state.toggle_play(level),
            LearnCommand::TryPlane => state.try_plane(level),
            LearnCommand::Sweep(builder) => state.start_sweep(level, builder),
            LearnCommand::CancelSweep => state.sweep_job = None,
            LearnCommand::SaveDot(path) => self.files.save_dot(level, path, context.saves),
            LearnCommand::SaveSandbox(path) => self.files.save_sandbox(level, path, context.saves),
        }
    }

    fn begin_lesson(&mut self, lesson: OpenLesson, context: &mut TabContext) {
        // Some built-in scenes have no floor. A level from a file keeps the body that is remembered for it.
        if context.document.level.source.file().is_none() {
            context.play.spectate(context.document, context.notices);
        }
        *self = Self::open(context, Some(lesson));
    }

    fn follow_mouse(&mut self, event: MouseEvent, context: &mut TabContext) {
        let level = &context.document.level;
        match event {
            MouseEvent::Click | MouseEvent::RightClick => self.state.select(level, self.state.hovered),
            MouseEvent::Wheel(notches) if !self.has_orbit_camera() => {
                context.play.apply(PlayCommand::ScrollSpeed(notches), context.document, context.notices)
            }
            _ => self.state.framing.orbit.follow_mouse(event, &level.frame),
        }
    }

    /// While exploring, a colouring of the whole level takes the place of the node's two sides.
    fn shows_sides(&self, coloring: Coloring) -> bool {
        coloring == Coloring::None || self.state.options.tool != Tool::Nodes
    }

    /// The point that the camera circles. `None` in first person.
    fn orbit_center(&self, view: &TabView) -> Option<Vec3> {
        let player = || view.play.shown(&view.document.level).eye;
        self.has_orbit_camera().then(|| self.state.framing.center.unwrap_or_else(player))
    }
}

impl Tab for LearnTab {
    fn id(&self) -> TabId {
        TabId::Learn
    }

    /// Only a lesson or a sandbox is worth keeping, since all else starts from where the player is.
    fn leave(&mut self, context: &mut TabContext) -> bool {
        context.tints.set_coloring(&context.document.level, Coloring::None);
        self.state.sweep_job = None;
        self.state.pause();
        self.state.lesson.is_some() || context.document.level.floor_plan().is_some()
    }

    fn reenter(&mut self, context: &mut TabContext) {
        context.tints.set_coloring(&context.document.level, Coloring::None);
    }

    fn on_level_change(&mut self, change: &LevelChange, context: &mut TabContext) {
        let (state, level) = (&mut self.state, &context.document.level);
        let is_same_sandbox = level.floor_plan().is_some() && change.old.floor_plan().is_some();
        if is_same_sandbox && change.old.floor_plan() != level.floor_plan() {
            state.options.picks.clear();
            state.samples.clear();
            state.sweep_job = None;
        }
        if is_same_sandbox || change.is_only_the_tree(level) {
            return state.adopt_tree(level);
        }
        let tool = state.options.tool;
        *state = LearnState::new(level, player_pose(context.play, level), state.lesson.take());
        if state.offers(level, tool) {
            state.set_options(level, LearnOptions { tool, ..state.options.clone() });
        }
    }

    fn apply(&mut self, command: TabCommand, context: &mut TabContext) {
        match command {
            TabCommand::Learn(command) => self.apply_own(command, context),
            TabCommand::Mouse(event) => self.follow_mouse(event, context),
            _ => {}
        }
    }

    /// Hovers the node that holds what the pointer is over. Over a panel, the panel says what is hovered.
    fn aim(&mut self, Document { level, .. }: &Document, _: &Play, _: &Tints, camera: &Camera, pointer: Pointer) {
        let aims = match pointer {
            Pointer::Captured | Pointer::OverScene(_) => true,
            Pointer::OverPanel(_) => false,
            Pointer::OutsideWindow => !self.has_orbit_camera(),
        };
        if aims && self.state.options.tool == Tool::Nodes {
            let hit = Pick::cast(level, camera.eye, camera.direction_through(pointer.position())).hit;
            let node = hit.and_then(|hit| self.state.navigator.node_hit(camera.eye, camera.eye.lerp(hit.point, 1.001)));
            self.state.hover(node);
        }
    }

    fn advance(&mut self, steering: Steering, seconds: f32, context: &mut TabContext) -> bool {
        // Under an orbit camera, the keys move the player along the camera's heading.
        if self.has_orbit_camera() {
            context.play.player.yaw = self.state.framing.orbit.yaw;
            context.play.player.pitch = 0.0;
        }
        self.files.refresh(context.saves);
        self.state.advance(&context.document.level, seconds);
        context.play.advance(steering, seconds, context.document, context.notices)
    }

    fn poll_jobs(&mut self, document: &Document, timeout: Duration) -> Result<()> {
        self.state.poll_jobs(&document.level, timeout)
    }

    fn is_busy(&self, play: &Play, level: &Level) -> bool {
        self.state.is_busy() || !play.is_at_rest(level)
    }

    fn has_orbit_camera(&self) -> bool {
        !self.state.options.is_first_person || self.state.options.tool != Tool::Nodes
    }

    fn camera(&self, view: &TabView, viewport: UVec2) -> Camera {
        let level = &view.document.level;
        match self.orbit_center(view) {
            Some(center) => {
                self.state.framing.orbit.camera_within(self.state.options.scene_area, center, level.frame, viewport)
            }
            None => player_camera(view.play, level, view.options, viewport),
        }
    }

    fn tint_layer(&self, coloring: Coloring) -> Option<TintLayer> {
        self.shows_sides(coloring).then(|| self.state.tint_layer())
    }

    fn draw(&self, view: &TabView, _: &Camera) -> TabScene {
        let (state, level) = (&self.state, &view.document.level);
        let tool = state.options.tool;
        let marks_player = matches!(tool, Tool::Nodes | Tool::Draw) && self.has_orbit_camera();
        let eye = marks_player.then(|| view.play.shown(level).eye);
        let shapes = scene::draw(state, level, self.shows_sides(view.tints.coloring()), eye);
        // A small scene is seen whole, and none of its few walls may be cut away.
        let cuts_walls_away = state.framing.center.is_none() || tool == Tool::Flight;
        let moment = if self.has_orbit_camera() { Moment::at(&state.level_state()) } else { view.play.moment() };
        TabScene { shapes, moment, focus: self.orbit_center(view).filter(|_| cuts_walls_away), ..TabScene::default() }
    }

    fn panels(&self, ui: &mut egui::Ui, view: &TabView, _: FrameInfo, commands: &mut Vec<Command>) {
        panels::show(ui, &self.state, &self.files, view, commands);
    }
}

fn player_pose(play: &Play, level: &Level) -> Pose {
    Pose { forward: level.frame.direction(play.player.yaw, 0.0), ..play.player.pose(level) }
}
