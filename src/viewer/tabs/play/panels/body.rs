use std::time::Duration;

use egui::Ui;

use crate::geom::Feature;
use crate::inspect::coloring::Coloring;
use crate::inspect::trace::feature_name;
use crate::level::Level;
use crate::sim::{BodyConfig, Mode};
use crate::text::counted;
use crate::viewer::command::Command;
use crate::viewer::play::{Play, PlayCommand, Player};
use crate::viewer::tints::Tints;
use crate::viewer::view::ViewCommand;
use crate::viewer::widgets::{
    choice, duration, figure, legend, preset_commands, radius_slider, speed_row, switch, table, walker_rows,
};
use crate::{Contact, Solver};

pub const ABOUT: &str = "The camera rides in a body. Sixty times a second the body moves, and is pushed back out of \
                         whatever it has sunk into. That push is what makes it slide.";

const MODES: &[(Mode, &str, &str)] = &[
    (Mode::Fly, "Fly", "A sphere that slides along the level. M changes the mode."),
    (Mode::Walk, "Walk", "A capsule with gravity, which climbs stairs, jumps and crouches. M changes the mode."),
    (Mode::Noclip, "Noclip", "No collision: pass through everything. M changes the mode."),
];

const SOLVERS: &[(Solver, &str, &str)] = &[
    (Solver::Robust, "Robust", "Pushes out of the deepest contact first, and goes on until nothing overlaps."),
    (
        Solver::Classic,
        "Classic",
        "The response of ATI's 2006 SDK: one push from each triangle, in the tree's order. \
         Try it in a sharp corner, on a tiled floor or behind a thin wall.",
    ),
];

pub fn body_panel(ui: &mut Ui, level: &Level, play: &Play, frame_time: Option<Duration>, commands: &mut Vec<Command>) {
    table(ui, "body", 2, |ui| {
        controls(ui, level, play, commands);
        figures(ui, level, &play.player, frame_time);
    });
}

/// `max_slope` is the walker's, in any mode.
pub fn switches(ui: &mut Ui, third_person: bool, tints: &Tints, max_slope: f32, commands: &mut Vec<Command>) {
    let about = "See the body from behind, with the points where it touches and their normals. The key is V.";
    if switch(ui, "Third-person view", about, third_person) {
        commands.push(Command::View(ViewCommand::ToggleThirdPerson));
    }
    let walkable = Coloring::Walkable(max_slope);
    let is_on = matches!(tints.coloring(), Coloring::Walkable(_));
    if switch(ui, "Show walkable ground", walkable.about(), is_on) {
        commands.push(Command::set_coloring(if is_on { Coloring::None } else { walkable }));
    }
    if is_on {
        legend(ui, tints.legend());
    }
}

fn controls(ui: &mut Ui, level: &Level, play: &Play, commands: &mut Vec<Command>) {
    let frame = &level.frame;
    let mut body = play.player.body();
    let mut mode = body.mode();
    if choice(ui, "Mode", "What kind of body moves.", &mut mode, MODES) {
        commands.push(Command::play(PlayCommand::SetMode(mode)));
    }
    match &mut body {
        BodyConfig::Walk(walker) => {
            if let Some(preset) = walker_rows(ui, frame, walker) {
                commands.extend(preset_commands(preset, level));
            }
        }
        BodyConfig::Fly(sphere) | BodyConfig::Noclip(sphere) => {
            choice(ui, "Solver", "How the sphere is pushed out of the level.", &mut sphere.solver, SOLVERS);
            radius_slider(ui, "Half the sphere's width. Its centre stays this far from every wall.", frame, 3, sphere);
        }
    }
    if body != play.player.body() {
        commands.push(Command::play(PlayCommand::SetBody(body)));
    }
    let about = "How fast the keys move the body. The wheel changes it too, and Shift triples it on the ground, unless air control is limited.";
    speed_row(ui, about, play.bodies().speed, commands);
}

fn figures(ui: &mut Ui, level: &Level, player: &Player, frame_time: Option<Duration>) {
    let report = &player.sim.report;
    let about = "What pushed the body in this tick, or in its last one before it came to rest: \
                 the faces, edges or corners of triangles.";
    figure(ui, "Contacts", about, describe_contacts(&player.contacts));
    if player.sim.state.body.mode() == Mode::Walk {
        let ground = match report.ground {
            Some(_) if report.steep_ground.is_some() => "a crease between steep slopes".into(),
            Some(ground) if ground.feature == Feature::Face => {
                format!("a face at {:.1}°", level.slope(ground.triangle))
            }
            Some(_) => "an edge".into(),
            None if report.steep_ground.is_some() => "too steep: it slides".into(),
            None if player.sim.state.grounded => "-".into(),
            None => "in the air".into(),
        };
        figure(ui, "Ground", "What the walker stands on.", ground);
    }
    let about =
        "How often the solver took a contact and moved the body in this tick. A corner needs one for each wall.";
    figure(ui, "Passes", about, format!("{}{}", report.passes, if report.is_stuck { ", does not fit" } else { "" }));
    let about = "How long the collision of one tick takes. A browser's clock is too coarse to tell.";
    figure(ui, "Move time", about, player.move_time.map_or("-".into(), duration));
    let about = "How long a frame takes, with any wait for the screen. No frames are drawn while nothing changes.";
    figure(ui, "Frame time", about, frame_time.map_or("-".into(), duration));
}

/// As in "2 faces, 1 edge".
fn describe_contacts(contacts: &[Contact]) -> String {
    let mut counts = Vec::new();
    for feature in [Feature::Face, Feature::Edge, Feature::Corner] {
        let count = contacts.iter().filter(|contact| contact.feature == feature).count();
        if count > 0 {
            counts.push(counted(count, feature_name(feature)));
        }
    }
    if counts.is_empty() { "none".into() } else { counts.join(", ") }
}
