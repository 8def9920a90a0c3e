//! The tab in which the player moves through the level, and picks and pins what it sees.

mod panels;
mod picks;
mod surroundings;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::Result;
use glam::UVec2;

use self::picks::Picks;
use self::surroundings::Surroundings;
use super::tab::{FrameInfo, Tab, TabContext, TabKind, TabScene, TabView};
use crate::entity::EntityId;
use crate::inspect::body::{draw_body, draw_contacts};
use crate::inspect::coloring::Coloring;
use crate::inspect::draw::DrawList;
use crate::inspect::entities::draw_entity;
use crate::inspect::palette;
use crate::inspect::pick::Pick;
use crate::level::Level;
use crate::level::pose_at_hit;
use crate::render::Camera;
use crate::viewer::command::Command;
use crate::viewer::document::{ChangeKind, Document, LevelChange};
use crate::viewer::keys::{Steering, SteeringKeys};
use crate::viewer::play::{Play, PlayCommand, player_camera};
use crate::viewer::shortcuts::Shortcut;
use crate::viewer::tab_command::{MouseEvent, PickCommand, Pointer, TabCommand, TabId};
use crate::viewer::tints::Tints;
use crate::viewer::view::ViewCommand;

pub static KIND: TabKind = TabKind {
    name: "Explore",
    about: "Move through the level. From Inspect, this resumes at the cursor.",
    held_controls: &[
        ("Click", "Capture the mouse, to look around; then the same as F"),
        ("Right button", "Look around, while held"),
        ("Esc", "Free the mouse, to use the panels"),
        ("W A S D, arrows", "Move"),
        ("Space, E", "Up, jump, or let go of a ladder"),
        ("C, Q", "Down, or crouch"),
        ("Shift", "Faster, while held"),
        ("Wheel", "Change the speed"),
        ("Right click", "Pin what is picked; the last two stay"),
    ],
    shortcuts: &[
        Shortcut::once(
            &["R", "Home"],
            "Back to the spawn, and start the level again",
            Command::play(PlayCommand::Respawn),
        ),
        Shortcut::once(&["Enter"], "After an exit, open the next map", Command::play(PlayCommand::OpenNextMap)),
        Shortcut::once(&["F"], "Press or shoot what is in the middle of the view", Command::play(PlayCommand::Use)),
        Shortcut::once(&["T"], "Go to what is picked", Command::pick(PickCommand::GoToPick)),
        Shortcut::once(&["N"], "Plan view", Command::TOGGLE_PLAN),
        Shortcut::once(&["M"], "Fly, walk or noclip", Command::play(PlayCommand::NextMode)),
        Shortcut::once(&["V"], "Third-person view", Command::View(ViewCommand::ToggleThirdPerson)),
    ],
    steering_keys: SteeringKeys::All,
    open: |_| Box::new(PlayTab::default()),
};

#[derive(Default)]
pub struct PlayTab {
    picks: Picks,
    surroundings: Surroundings,
    /// The name whose role the Roles panel shows.
    selected_role: Option<String>,
}

fn go_to(pick: Option<Pick>, TabContext { document, play, notices, .. }: &mut TabContext) {
    let Some(Pick { direction, hit: Some(hit), .. }) = pick else {
        return notices.show_notice("Point at a surface first");
    };
    let pose = pose_at_hit(&document.level, &hit, direction, play.bodies().current().radius());
    play.apply(PlayCommand::GoTo(pose), document, notices);
}

impl Tab for PlayTab {
    fn id(&self) -> TabId {
        TabId::Play
    }

    fn leave(&mut self, _: &mut TabContext) -> bool {
        true
    }

    fn reenter(&mut self, context: &mut TabContext) {
        context.play.resume(&context.document.level);
        context.play.stop_spectating(context.document, context.notices);
    }

    fn on_level_change(&mut self, change: &LevelChange, context: &mut TabContext) {
        self.surroundings.on_level_change();
        match change.kind {
            ChangeKind::Rebuilt => self.picks.cast_again(context.document),
            ChangeKind::Reloaded => self.picks.follow_reload(&change.old.frame, &context.document.level),
            ChangeKind::Replaced | ChangeKind::Reframed => {}
        }
    }

    fn apply(&mut self, command: TabCommand, context: &mut TabContext) {
        match command {
            TabCommand::Pick(PickCommand::GoThere) => {
                go_to(self.picks.pins.last().copied().or(self.picks.current), context)
            }
            TabCommand::Pick(PickCommand::GoToPick) => go_to(self.picks.current, context),
            TabCommand::Pick(PickCommand::ClearPins) => self.picks.pins.clear(),
            TabCommand::SelectRole(name) => self.selected_role = name,
            TabCommand::TogglePlan => self.surroundings.shows_plan ^= true,
            TabCommand::Mouse(MouseEvent::Click) => {
                context.play.apply(PlayCommand::Use, context.document, context.notices)
            }
            TabCommand::Mouse(MouseEvent::RightClick) => self.picks.pin(&context.document.level),
            TabCommand::Mouse(MouseEvent::Wheel(notches)) => {
                context.play.apply(PlayCommand::ScrollSpeed(notches), context.document, context.notices)
            }
            _ => {}
        }
    }

    fn aim(&mut self, document: &Document, play: &Play, tints: &Tints, camera: &Camera, pointer: Pointer) {
        self.picks.level_state = play.player.sim.state.level.clone();
        self.picks.aim(document, tints.shows_collision(), camera, pointer);
    }

    fn advance(&mut self, steering: Steering, seconds: f32, context: &mut TabContext) -> bool {
        let has_ticked = context.play.advance(steering, seconds, context.document, context.notices);
        self.picks.advance(seconds);
        self.surroundings.update(&context.document.level, &context.play.player);
        has_ticked
    }

    fn poll_jobs(&mut self, _: &Document, timeout: Duration) -> Result<()> {
        self.surroundings.poll_jobs(timeout)
    }

    fn is_busy(&self, play: &Play, level: &Level) -> bool {
        !play.is_at_rest(level) || self.picks.is_settling() || self.surroundings.is_busy()
    }

    fn has_orbit_camera(&self) -> bool {
        false
    }

    fn camera(&self, view: &TabView, viewport: UVec2) -> Camera {
        player_camera(view.play, &view.document.level, view.options, viewport)
    }

    fn draw(&self, view: &TabView, camera: &Camera) -> TabScene {
        let TabView { document, play, tints, options, .. } = view;
        let level = &document.level;
        let mut shapes = DrawList::default();
        if let Some(ghost) = &play.ghost {
            ghost.draw(&mut shapes);
        }
        if options.panels {
            self.picks.draw(level, camera, &mut shapes);
            let selected = level.entities.iter().position(|entity| Some(&entity.name) == self.selected_role.as_ref());
            if let Some(id) = selected.filter(|_| !options.collision) {
                draw_entity(level, &self.picks.level_state, id as EntityId, true, &mut shapes);
            }
        }
        if options.third_person {
            let sim = &play.player.sim;
            draw_body(level, &play.shown(level).state, palette::BODY, &mut shapes);
            draw_contacts(level, &play.player.contacts, sim.report.ground, sim.state.body.radius(), &mut shapes);
        }
        // The highlights would hide the colouring of the very floor that is stood on.
        if tints.coloring() != Coloring::None {
            shapes.highlights.clear();
        }
        TabScene { shapes, moment: play.moment(), ..TabScene::default() }.with_check(view)
    }

    fn panels(&self, ui: &mut egui::Ui, view: &TabView, info: FrameInfo, commands: &mut Vec<Command>) {
        panels::show(ui, &self.picks, &self.surroundings, self.selected_role.as_deref(), view, info, commands);
    }
}
