use egui::Ui;

use super::walker::walker_rows;
use super::widgets::{choice, duration, figure, legend, ratio_slider, slider, switch, table};
use crate::geom::Feature;
use crate::inspect::coloring::Coloring;
use crate::sim::Mode;
use crate::viewer::command::{Command, Switch};
use crate::viewer::player::SPEED;
use crate::viewer::session::Session;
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

pub fn body_panel(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    table(ui, "body", 2, |ui| {
        controls(ui, session, commands);
        figures(ui, session);
    });
    let about = "See the body from behind, with the points where it touches and their normals. The key is V.";
    if switch(ui, "Third-person view", about, session.shown.third_person) {
        commands.push(Command::Toggle(Switch::ThirdPerson));
    }
    let is_on = matches!(session.coloring, Coloring::Walkable(_));
    if switch(ui, "Show walkable ground", Coloring::Walkable(0.0).about(), is_on) {
        let limit = session.setup_for(Mode::Walk).size.max_slope;
        commands.push(Command::SetColoring(if is_on { Coloring::None } else { Coloring::Walkable(limit) }));
    }
    if is_on {
        legend(ui, &session.painting.legend);
    }
}

fn controls(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    let (frame, mut setup, mut speed) = (session.level.frame, session.player.setup(), session.player.speed);
    let mut mode = setup.mode;
    if choice(ui, "Mode", "What kind of body moves.", &mut mode, MODES) {
        commands.push(Command::SetMode(mode));
    }
    if setup.mode == Mode::Walk {
        walker_rows(ui, &frame, &mut setup.size);
    } else {
        choice(ui, "Solver", "How the sphere is pushed out of the level.", &mut setup.solver, SOLVERS);
        let mut radius = frame.metres(setup.size.radius);
        let about = "Half the sphere's width. Its centre stays this far from every wall.";
        if slider(ui, "Radius", about, ratio_slider(&mut radius, 0.05..=3.0, " m").max_decimals(3)).changed() {
            setup.size.radius = frame.units(radius);
        }
    }
    if setup != session.player.setup() {
        commands.push(Command::SetBody(setup));
    }
    let about = "How fast the keys move the body. The wheel changes it too, and Shift triples it.";
    if slider(ui, "Speed", about, ratio_slider(&mut speed, SPEED, " m/s").max_decimals(1)).changed() && speed > 0.0 {
        commands.push(Command::SetSpeed(speed));
    }
}

fn figures(ui: &mut Ui, session: &Session) {
    let report = &session.player.sim.report;
    figure(
        ui,
        "Contacts",
        "What pushed the body in this tick, or in its last one before it came to rest: the faces, edges or corners of triangles.",
        contacts(&session.player.contacts),
    );
    if session.player.sim.state.setup.mode == Mode::Walk {
        let slope = report.ground.map(|ground| (ground.feature, session.level.slope(ground.triangle)));
        figure(
            ui,
            "Ground",
            "What the walker stands on.",
            slope.map_or("in the air".into(), |(feature, slope)| {
                if feature == Feature::Face { format!("a face at {slope:.1}°") } else { "an edge".into() }
            }),
        );
    }
    let about =
        "How often the solver took a contact and moved the body in this tick. A corner needs one for each wall.";
    figure(ui, "Passes", about, format!("{}{}", report.passes, if report.is_stuck { ", does not fit" } else { "" }));
    figure(
        ui,
        "Move time",
        "How long the collision of one tick takes.",
        session.player.move_time.map_or("-".into(), duration),
    );
    let about = "How long a frame takes, with any wait for the screen. No frames are drawn while nothing changes.";
    figure(ui, "Frame time", about, session.frame_time.map_or("-".into(), duration));
}

fn contacts(contacts: &[Contact]) -> String {
    let kinds = [Feature::Face, Feature::Edge, Feature::Corner];
    let counted = kinds.into_iter().filter_map(|feature| {
        let count = contacts.iter().filter(|contact| contact.feature == feature).count();
        (count > 0).then(|| crate::text::counted(count, crate::inspect::trace::feature_name(feature)))
    });
    counted.reduce(|all, next| format!("{all}, {next}")).unwrap_or("none".into())
}
