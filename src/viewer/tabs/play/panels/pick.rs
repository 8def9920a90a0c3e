use egui::Ui;

use super::parts::without_middle;
use crate::inspect::pick::{Measurement, Pick};
use crate::level::Level;
use crate::text::{counted, printable, quoted};
use crate::viewer::command::Command;
use crate::viewer::document::{Document, DocumentCommand};
use crate::viewer::tab_command::PickCommand;
use crate::viewer::widgets::{button, figure, table, vector};

pub const ABOUT: &str = "A ray goes from the eye through the crosshair, or through the cursor when that is free. \
                         This is the first triangle that it hits. A right click pins the hit, or a corner \
                         or an edge near it.";

pub const ABOUT_PINS: &str = "Right-click two points to measure between them.";

const MAX_NAME_CHARS: usize = 23;

pub fn pick_panel(ui: &mut Ui, document: &Document, pick: Option<&Pick>, commands: &mut Vec<Command>) {
    let level = &document.level;
    table(ui, "pick", 2, |ui| pick_rows(ui, level, pick));
    let parts_of = |triangle: Option<usize>| {
        let (object, material) = triangle.map_or(("", ""), |triangle| level.names(triangle));
        // Excluding a collider's material would open the whole level.
        let is_a_collider =
            triangle.is_some_and(|triangle| level.mesh.material_of(&level.mesh.faces[triangle]).collider.is_some());
        [("object", object), ("material", if is_a_collider { "" } else { material })]
    };
    let (seen, solid) =
        (parts_of(pick.and_then(Pick::seen_triangle)), parts_of(pick.and_then(|pick| Some(pick.hit?.triangle))));
    ui.horizontal(|ui| {
        let about = "Move to the newest pin, or else to where the pointer last rested. T goes to what is picked now.";
        if button(ui, "Go there", about) {
            commands.push(Command::pick(PickCommand::GoThere));
        }
        let about = "Stop drawing what the pointer last rested on. The Level panel brings it back.";
        if let Some(name) = part_menu(ui, "Hide", about, seen) {
            commands.push(Command::document(DocumentCommand::SetVisible(vec![name], false)));
        }
        let about = "Pass through what the pointer last rested on. The Level panel makes it solid again.";
        if let Some(name) = part_menu(ui, "Not solid", about, solid) {
            commands.push(Command::document(DocumentCommand::SetSolid(vec![name], false)));
        }
    });
}

/// Offers the picked object and its material, and returns the name of the one that was chosen.
fn part_menu(ui: &mut Ui, action: &str, about: &str, parts: [(&str, &str); 2]) -> Option<String> {
    let menu = ui.menu_button(action, |ui| {
        let mut named = parts.into_iter().filter(|(_, name)| !name.is_empty()).peekable();
        if named.peek().is_none() {
            ui.label("Rest the pointer on something that has a name.");
        }
        let clicked = named.filter(|(kind, name)| button(ui, &format!("The {kind} {}", quoted(name)), about));
        clicked.collect::<Vec<_>>().pop().map(|(_, name)| name.to_owned())
    });
    menu.response.on_hover_text(about);
    menu.inner.flatten()
}

pub fn pins_panel(ui: &mut Ui, level: &Level, pins: &[Pick], commands: &mut Vec<Command>) {
    for (number, pin) in (1..).zip(pins) {
        let header = egui::CollapsingHeader::new(format!("Pin {number}")).id_salt((number, pins.len()));
        let rows = |ui: &mut Ui| table(ui, "pin", 2, |ui| pick_rows(ui, level, Some(pin)));
        let shown = header.default_open(pins.len() == 1).show_unindented(ui, rows);
        shown.header_response.on_hover_text("A hit that you right-clicked, shown in purple. The last two stay.");
    }
    if let Some(Measurement { distance, rise, slope, .. }) = Measurement::between(pins, level) {
        // A rise that rounds to nothing would keep its minus sign.
        let (rise, slope) = if rise.abs() < 5e-4 { (0.0, 0.0) } else { (rise, slope) };
        let in_words = |metres| level.frame.length_with_decimals(level.frame.units(metres), 3);
        table(ui, "span", 2, |ui| {
            figure(ui, "Apart", "The straight distance between the two pins.", in_words(distance));
            figure(ui, "Rise", "How much higher the second pin is than the first.", in_words(rise));
            figure(ui, "Slope", "The angle from level of the line between them.", format!("{slope:.1}°"));
        });
    }
    if button(ui, "Clear", "Remove the pins. A right click on the sky does that too.") {
        commands.push(Command::pick(PickCommand::ClearPins));
    }
}

/// A miss has the same rows as a hit, so that the panels below do not jump.
fn pick_rows(ui: &mut Ui, level: &Level, pick: Option<&Pick>) {
    let mut row = |name, about, value: Option<String>| {
        figure(ui, name, about, value.filter(|text| !text.is_empty()).unwrap_or("-".into()));
    };
    let (frame, hit) = (level.frame, pick.and_then(|pick| pick.hit));
    let seen = pick.and_then(Pick::seen_triangle);
    let names = seen.map(|triangle| level.names(triangle));
    let short = |name: &str| without_middle(&printable(name), MAX_NAME_CHARS);
    let distance = pick.zip(hit).map(|(pick, hit)| pick.from.distance(hit.point));
    row("Triangle", "Its number, counted from 0 in the file's order.", seen.map(|triangle| triangle.to_string()));
    row("Object", "The object or group that it belongs to in the file.", names.map(|(object, _)| short(object)));
    row("Material", "The material that it has in the file.", names.map(|(_, material)| short(material)));
    if level.mesh.summary.colliders > 0 || !level.excluded_by_file.is_empty() {
        let solid = hit.map(|hit| match level.names(hit.triangle) {
            _ if Some(hit.triangle) == seen && !level.mesh.hidden.contains(level.names(hit.triangle).1) => {
                "this triangle".into()
            }
            (object, "") => short(object),
            (object, material) => short(&format!("{material}, {object}")),
        });
        row(
            "Solid",
            "What the ray collides with, which may not be what is drawn. The rows below are about that.",
            solid,
        );
    }
    row(
        "Point",
        "Where the ray hits, in the file's own axes and units.",
        hit.map(|hit| vector(frame.in_file(hit.point))),
    );
    row(
        "Normal",
        "The direction straight out of the triangle, on your side.",
        hit.map(|hit| vector(hit.normal.into())),
    );
    row("Slope", "The triangle's angle from level.", hit.map(|hit| format!("{:.1}°", level.slope(hit.triangle))));
    row("Distance", "From the camera to the hit.", distance.map(|units| frame.length_with_decimals(units, 3)));
    row(
        "Tested",
        "The nodes that the ray entered and the triangles that it was tested against. \
         With no tree, it would be tested against every triangle.",
        pick.map(|pick| format!("{}, {}", counted(pick.cost.nodes, "node"), counted(pick.cost.triangles, "triangle"))),
    );
}
