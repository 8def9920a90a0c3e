//! The current storey from above: its walls, its reached ground and the markers.

use egui::{Ui, vec2};
use glam::Vec3;

use crate::check::{Access, GroundMap};
use crate::geom::Aabb;
use crate::inspect::cutaway::STOREY_HEIGHT;
use crate::inspect::findings::{Standing, route_points};
use crate::inspect::palette;
use crate::level::{Frame, Level};
use crate::viewer::command::Command;
use crate::viewer::level_check::LevelCheck;
use crate::viewer::tab_command::{CheckCommand, Subject};
use crate::viewer::tabs::check::overview::square_around;
use crate::viewer::tabs::check::state::CheckState;
use crate::viewer::widgets::{MapCamera, MapCanvas, button, color32, height_slider, legend, switch};

pub const ABOUT: &str = "One storey from above. Lower ground and the markers of other storeys are dim. \
                         Drag to pan, scroll to zoom, and click to go there.";

const SIDE: f32 = 222.0;

/// The width in metres that is shown before there is any reached ground.
const FIRST_WIDTH: f32 = 50.0;

/// The ground is drawn in squares of this many points.
const GRAIN: f32 = 2.0;

#[derive(Clone, Default)]
pub struct PlanView {
    camera: Option<MapCamera>,
    /// The middle and the width that `camera` was chosen for.
    square: (Vec3, f32),
}

pub fn plan_panel(
    ui: &mut Ui,
    level: &Level,
    state: &CheckState,
    check: &LevelCheck,
    view: &mut PlanView,
    commands: &mut Vec<Command>,
) {
    let (frame, overview) = (level.frame, &state.overview);
    let square =
        check.ground().map_or((overview.focus, frame.units(FIRST_WIDTH)), |ground| square_around(&frame, ground));
    if view.square != square {
        *view = PlanView { camera: None, square };
    }
    let camera = view.camera.get_or_insert(MapCamera { center: square.0, zoom: SIDE / (1.08 * square.1) });
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = SIDE;
        let set = |height| commands.push(Command::check(CheckCommand::SetStorey(height)));
        let slider = height_slider(&frame, heights(level, check), overview.storey, set).vertical().show_value(false);
        ui.add(slider).on_hover_text("The height of the storey's floor. What is over the storey is cut away.");
        draw(&MapCanvas::new(ui, vec2(SIDE, SIDE), frame, camera), &frame, state, check, commands);
    });
    ui.horizontal(|ui| {
        let about = "Leave out all that is over this storey, and not only the roofs. The key is X.";
        if switch(ui, "Cut above this storey", about, overview.is_cut) {
            commands.push(Command::check(CheckCommand::ToggleCut));
        }
        if button(ui, "Show all", "Frame all the reached ground. The key is R, and F does so from straight above.") {
            view.camera = None;
            commands.push(Command::check(CheckCommand::ShowAll));
        }
    });
    if let Some(ground) = check.ground() {
        let entry = |access: &Access| (palette::of_access(*access), access.title().into());
        legend(ui, &ground.accesses.iter().map(entry).collect::<Vec<_>>());
    }
}

/// A box from the lowest reached ground to the highest, or else the level's.
fn heights(level: &Level, check: &LevelCheck) -> Aabb {
    let at = |metres: f32| level.frame.up.vector() * level.frame.units(metres);
    check.ground().map_or(level.bounds(), |ground| Aabb::around([at(ground.heights[0] - 0.5), at(ground.heights[1])]))
}

fn draw(canvas: &MapCanvas, frame: &Frame, state: &CheckState, check: &LevelCheck, commands: &mut Vec<Command>) {
    let floor = frame.metres(state.overview.storey);
    let fade = |color, height: f32| {
        color32(color).gamma_multiply(if (height - floor).abs() < STOREY_HEIGHT { 1.0 } else { 0.4 })
    };
    let under = |ground: &GroundMap, point: Vec3| ground.under((frame.world() * point).with_y(floor + STOREY_HEIGHT));
    if let Some(ground) = check.ground() {
        canvas.paint(GRAIN, |point| {
            under(ground, point).map(|(height, access)| fade(palette::of_access(access), height))
        });
    }
    canvas.walls(&state.walls);
    for pair in state.selected.route().map(|route| route_points(frame, route)).unwrap_or_default().windows(2) {
        canvas.line([pair[0], pair[1]], 2.0, color32(palette::ROUTE));
    }

    let mut clicked = canvas.hovered_point(state.overview.storey).filter(|_| canvas.response.clicked()).map(|point| {
        let height = check.ground().and_then(|ground| under(ground, point)).map_or(floor, |(height, _)| height);
        Subject::Point(frame.in_file(point + frame.up.vector() * frame.units(height - floor)))
    });
    let mut layout = canvas.label_layout();
    let mut badge = |point: Vec3, text: &str, color, subject| {
        if canvas.badge(&mut layout, point, text, fade(color, (frame.world() * point).y)) {
            clicked = Some(subject);
        }
    };
    if let Some(result) = check.result() {
        let report = &result.report;
        for (index, finding) in report.findings.iter().enumerate() {
            let standing = result.standing(index);
            let text = if standing == Standing::Accepted { String::new() } else { (index + 1).to_string() };
            badge(finding.position, &text, standing.color(finding), Subject::Finding(index));
        }
        for (index, exit) in report.exits.iter().enumerate() {
            badge(exit.position, "E", palette::EXIT, Subject::Exit(index));
        }
        for (index, start) in report.settings.starts.iter().enumerate() {
            let text = if index == 0 { "S" } else { "" };
            badge(start.position, text, palette::WHITE, Subject::Point(frame.in_file(start.position)));
        }
    }
    for (index, goal) in check.answers.spots.iter().enumerate() {
        let is_missed = check.result().is_some() && goal.reach.is_none();
        let (text, color) =
            if is_missed { (format!("G{}", index + 1), palette::LOST) } else { (String::new(), palette::GOAL) };
        badge(frame.local(goal.spot.position), &text, color, Subject::Goal(index));
    }
    commands.extend(clicked.map(|subject| Command::check(CheckCommand::Show(subject))));
}
