//! The tab that runs a check of the level, and shows the reached ground and the findings from above.

mod answer;
mod overview;
mod panels;
mod state;
#[cfg(test)]
mod tests;
mod visit;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use glam::{UVec2, Vec3};

use self::state::{CheckState, place_of, subject_at};
use super::tab::{FrameInfo, Tab, TabContext, TabKind, TabScene, TabView};
use crate::inspect::body::draw_body;
use crate::inspect::cutaway::Cutaway;
use crate::inspect::draw::DrawList;
use crate::inspect::findings::{draw_extent, draw_findings, draw_marker, draw_quiet_marker, draw_route, ground_colors};
use crate::inspect::palette;
use crate::level::{Frame, Level};
use crate::render::Camera;
use crate::text::printable;
use crate::viewer::command::Command;
use crate::viewer::document::{ChangeKind, Document, LevelChange};
use crate::viewer::keys::{Steering, SteeringKeys};
use crate::viewer::level_check::{CheckStart, LevelCheckCommand};
use crate::viewer::play::Play;
use crate::viewer::shortcuts::Shortcut;
use crate::viewer::tab_command::{CheckCommand, MouseEvent, Pointer, Subject, TabCommand, TabId};
use crate::viewer::tints::Tints;

pub static KIND: TabKind = TabKind {
    name: "Check",
    about: "Find whether the level can be finished, and where the player can go, fall out or be trapped. The key is K.",
    held_controls: &[
        ("Drag", "Circle around"),
        ("Wheel", "Zoom in on the pointer"),
        ("W A S D, arrows", "Move the view"),
        ("Click", "Select a marker or a point"),
    ],
    shortcuts: &[
        Shortcut::once(
            &["Enter"],
            "Check again, from the spawn",
            Command::level_check(LevelCheckCommand::Start(CheckStart::Spawn)),
        ),
        Shortcut::once(&["N"], "The next finding", Command::check(CheckCommand::NextFinding)),
        Shortcut::once(&["V"], "Watch the way to the selection", Command::check(CheckCommand::Watch)),
        Shortcut::once(&["T"], "Try the selection on foot", Command::check(CheckCommand::TryIt)),
        Shortcut::once(&["R", "Home"], "Show all the reached ground", Command::check(CheckCommand::ShowAll)),
        Shortcut::once(&["F"], "The same, from straight above", Command::check(CheckCommand::ShowAllFromAbove)),
        Shortcut::once(&["X"], "Cut away what is over the storey", Command::check(CheckCommand::ToggleCut)),
    ],
    steering_keys: SteeringKeys::All,
    open: |context| {
        if context.check.is_idle() {
            context.check.apply(LevelCheckCommand::Start(CheckStart::Spawn), context.document, context.play.bodies());
        }
        Box::new(CheckTab { state: CheckState::new(context.document, context.check) })
    },
};

/// Of more goals or starts than this, only those that need attention have labels.
const MAX_PLAIN_LABELS: usize = 6;

pub struct CheckTab {
    state: CheckState,
}

impl CheckTab {
    fn apply_own(&mut self, command: CheckCommand, context: &mut TabContext) {
        let level = &context.document.level;
        let report = context.check.result().map(|result| &result.report);
        let CheckState { overview, selected, awaited, .. } = &mut self.state;
        match command {
            CheckCommand::Show(subject) => {
                selected.ask(Some(subject), level, context.check);
                let exit = if let Subject::Exit(index) = subject {
                    report.and_then(|report| report.exits.get(index))
                } else {
                    None
                };
                if exit.is_some_and(|exit| exit.is_reached()) {
                    overview.show_all();
                } else if let Some(place) = place_of(subject, level, context.check) {
                    let extent = match (subject, report) {
                        (Subject::Finding(index), Some(report)) => &report.findings[index].ground[..],
                        _ => &[],
                    };
                    overview.show_spot(level, context.check.ground().map(Arc::as_ref), place, extent);
                }
            }
            CheckCommand::ShowWhenChecked(point) => *awaited = Some(point),
            CheckCommand::NextFinding => {
                let order = context.check.result().map(|result| result.listed_findings()).unwrap_or_default();
                let shown = order.iter().position(|index| selected.subject == Some(Subject::Finding(*index)));
                match order.get(shown.map_or(0, |shown| (shown + 1) % order.len())) {
                    Some(&index) => self.apply_own(CheckCommand::Show(Subject::Finding(index)), context),
                    None => context.notices.show_notice("There is no finding to show"),
                }
            }
            CheckCommand::ShowAll => {
                selected.ask(None, level, context.check);
                overview.show_all();
            }
            CheckCommand::ShowAllFromAbove => {
                overview.look_straight_down();
                self.apply_own(CheckCommand::ShowAll, context);
            }
            CheckCommand::SetStorey(height) => {
                overview.storey = height;
                overview.is_cut = true;
            }
            CheckCommand::ToggleWayBack => {
                selected.goes_back ^= true;
                selected.ask(selected.subject, level, context.check);
            }
            CheckCommand::ToggleCut => overview.is_cut ^= true,
            CheckCommand::Watch | CheckCommand::TryIt => self.visit(command == CheckCommand::Watch, context),
        }
    }

    fn visit(&mut self, as_a_replay: bool, context: &mut TabContext) {
        let (selected, level) = (&self.state.selected, &context.document.level);
        let place = selected.subject.and_then(|subject| place_of(subject, level, context.check));
        let Some((route, [_, approach])) = selected.route().zip(place) else {
            let advice = match selected.is_busy() {
                true => "The way there is still being worked out",
                false => "Select a finding, or ground that is reached",
            };
            return context.notices.show_notice(advice);
        };
        if as_a_replay {
            visit::watch(route, approach, context);
        } else {
            visit::try_on_foot(route, approach, context);
        }
    }

    fn follow_mouse(&mut self, event: MouseEvent, context: &mut TabContext) {
        let level = &context.document.level;
        self.state.update(level, context.check);
        match (event, self.state.pointed.subject) {
            (MouseEvent::Click, Some(marker @ (Subject::Finding(_) | Subject::Exit(_)))) => {
                self.apply_own(CheckCommand::Show(marker), context)
            }
            (MouseEvent::Click | MouseEvent::RightClick, subject) => {
                self.state.selected.ask(subject, level, context.check)
            }
            (_, subject) => {
                let pointed = subject.and_then(|subject| place_of(subject, level, context.check));
                self.state.overview.follow_mouse(event, &level.frame, pointed.map(|[spot, _]| spot));
            }
        }
    }

    fn draw_answers(&self, TabView { document, check, .. }: &TabView, shapes: &mut DrawList) {
        let (frame, CheckState { selected, pointed, .. }) = (&document.level.frame, &self.state);
        if let Some(route) = pointed.latest_route() {
            draw_route(frame, route, 1.5, shapes);
        }
        if let Some(route) = selected.route() {
            draw_route(frame, route, 3.5, shapes);
        }
        match (selected.subject, check.result()) {
            (Some(subject @ (Subject::Point(_) | Subject::Goal(_))), result) => {
                let Some([point, _]) = place_of(subject, &document.level, check) else { return };
                shapes.dot(point, palette::PICKED, 11.0);
                if let Some(result) = result.filter(|_| selected.reach.is_none()) {
                    let closest = *selected.closest.get_or_init(|| result.report.closest(&document.level, point));
                    draw_nearest(frame, point, closest, shapes);
                }
            }
            (Some(Subject::Exit(index)), Some(result)) => {
                let Some(exit) = result.report.exits.get(index) else { return };
                if let Some(closest) = exit.closest {
                    draw_nearest(frame, exit.position, closest, shapes);
                }
                for (number, step) in (1..).zip(&exit.steps[..exit.steps.len().saturating_sub(1)]) {
                    draw_marker(frame, step.position, format!("Step {number}"), palette::ROUTE, shapes);
                }
            }
            (Some(Subject::Finding(index)), Some(result)) if index < result.report.findings.len() => {
                draw_extent(frame, &result.report.findings[index], result.report.settings.walker.size().radius, shapes)
            }
            _ => {}
        }
    }

    /// Those that matter most come first, and so get the best places for their labels. None is over the height `ceiling`.
    fn draw_markers(&self, TabView { document, check, .. }: &TabView, ceiling: f32, shapes: &mut DrawList) {
        let (level, frame) = (&document.level, &document.level.frame);
        let is_shown = |point: Vec3| point.dot(frame.up.vector()) <= ceiling;
        if let Some(result) = check.result() {
            let (report, starts) = (&result.report, &result.report.settings.starts);
            draw_findings(frame, &report.findings, |index| result.standing(index), ceiling, shapes);
            for exit in report.exits.iter().filter(|exit| is_shown(exit.position)) {
                draw_marker(frame, exit.position, "Exit".into(), palette::EXIT, shapes);
            }
            for start in starts.iter().filter(|start| is_shown(start.position)) {
                draw_body(level, start, palette::WHITE, shapes);
                if starts.len() <= MAX_PLAIN_LABELS {
                    draw_marker(frame, start.position, "Start".into(), palette::WHITE, shapes);
                }
            }
        }
        for (index, goal) in check.answers.spots.iter().enumerate() {
            let foot = frame.local(goal.spot.position);
            let is_missed = check.result().is_some() && goal.reach.is_none();
            let is_chosen = [&self.state.selected, &self.state.pointed]
                .map(|answer| answer.subject)
                .contains(&Some(Subject::Goal(index)));
            let name = goal.spot.name.as_deref().map_or("Goal".into(), printable);
            let color = if is_missed { palette::LOST } else { palette::GOAL };
            if is_shown(foot) && (is_missed || is_chosen || check.answers.spots.len() <= MAX_PLAIN_LABELS) {
                draw_marker(frame, foot, format!("G{}  {name}", index + 1), color, shapes);
            } else if is_shown(foot) {
                draw_quiet_marker(frame, foot, color, shapes);
            }
        }
    }
}

fn draw_nearest(frame: &Frame, target: Vec3, closest: Vec3, shapes: &mut DrawList) {
    shapes.line(target, closest, palette::UNREACHED, 2.0);
    draw_marker(frame, closest, "Nearest".into(), palette::UNREACHED, shapes);
}

impl Tab for CheckTab {
    fn id(&self) -> TabId {
        TabId::Check
    }

    fn leave(&mut self, _: &mut TabContext) -> bool {
        true
    }

    fn on_level_change(&mut self, change: &LevelChange, context: &mut TabContext) {
        let (old, new) = (&change.old.frame, &context.document.level.frame);
        if change.kind == ChangeKind::Reframed {
            self.state = CheckState::new(context.document, context.check);
        } else {
            self.state.overview.shift(new.local(old.origin), new);
            self.state.slice_again();
        }
    }

    fn apply(&mut self, command: TabCommand, context: &mut TabContext) {
        match command {
            TabCommand::Check(command) => {
                self.state.update(&context.document.level, context.check);
                self.apply_own(command, context);
            }
            TabCommand::Mouse(event) => self.follow_mouse(event, context),
            _ => {}
        }
    }

    fn aim(&mut self, _: &Document, _: &Play, _: &Tints, camera: &Camera, pointer: Pointer) {
        self.state.aim(camera, pointer);
    }

    fn advance(&mut self, steering: Steering, seconds: f32, context: &mut TabContext) -> bool {
        let level = &context.document.level;
        self.state.overview.advance(steering, seconds, &level.frame, context.check.ground().map(Arc::as_ref));
        self.state.update(level, context.check);
        if let Some(result) = context.check.result()
            && let Some(point) = self.state.awaited.take()
        {
            let subject = subject_at(point, level, &result.report);
            log::debug!("showing {subject:?}");
            self.apply_own(CheckCommand::Show(subject), context);
        }
        true
    }

    fn poll_jobs(&mut self, _: &Document, timeout: Duration) -> Result<()> {
        self.state.poll_jobs(timeout)
    }

    fn is_busy(&self, _: &Play, _: &Level) -> bool {
        self.state.is_busy()
    }

    fn has_orbit_camera(&self) -> bool {
        true
    }

    fn camera(&self, view: &TabView, viewport: UVec2) -> Camera {
        self.state.overview.camera(view.document.level.frame, viewport)
    }

    fn draw(&self, view: &TabView, _: &Camera) -> TabScene {
        let (level, check) = (&view.document.level, view.check);
        let mut shapes = DrawList::default();
        self.draw_answers(view, &mut shapes);
        let cutaway = self.state.overview.cutaway(&level.frame);
        self.draw_markers(view, if let Cutaway::Above(height) = cutaway { height } else { f32::INFINITY }, &mut shapes);
        TabScene {
            shapes,
            focus: None,
            cutaway,
            ground: check.ground().map(|ground| ground_colors(ground)),
            ..TabScene::default()
        }
    }

    fn panels(&self, ui: &mut egui::Ui, view: &TabView, _: FrameInfo, commands: &mut Vec<Command>) {
        panels::show(ui, &self.state, view, commands);
    }
}
