//! Giving an object a role, and setting its fields.

use egui::{Button, ComboBox, DragValue, ScrollArea, Ui};
use glam::DVec3;

use crate::entity::{Role, RoleField, RoleKind, Target};
use crate::inspect::pick::Pick;
use crate::level::Level;
use crate::mesh::without_note;
use crate::names::Named;
use crate::text::{printable, quoted};
use crate::viewer::command::Command;
use crate::viewer::document::{Document, DocumentCommand};
use crate::viewer::tabs::play::picks::Picks;
use crate::viewer::widgets::{button, table, vector, with_draft};

pub const ABOUT: &str = "What moves or acts: doors, lifts, keys, water, exits and more. A role comes from an object's \
                         custom properties, or is given here and kept in the setup.";

const LIST_HEIGHT: f32 = 110.0;
const MAX_SUGGESTIONS: usize = 4;

/// How far a new lift or platform rises, in metres.
const FIRST_RISE: f32 = 3.0;

/// The role that is being edited, and the one that it was made from. It is applied when a number is let go.
#[derive(Clone, Default)]
struct Draft {
    of: (String, Role),
    role: Role,
}

pub fn roles_panel(
    ui: &mut Ui,
    document: &Document,
    picks: &Picks,
    selected: Option<&str>,
    commands: &mut Vec<Command>,
) {
    let level = &document.level;
    let select = |name: Option<&str>| Command::select_role(name.map(String::from));
    let pin = picks.pins.last().and_then(|pin| pin.hit).map(|hit| level.frame.rounded_in_file(hit.point));
    let destination = pin.unwrap_or_else(|| level.frame.rounded_in_file(level.ground_under(document.spawn.eye)));

    let picked = picks.current.as_ref().and_then(Pick::seen_triangle).and_then(|triangle| name_of(level, triangle));
    let text =
        picked.map_or("Rest the pointer on an object".into(), |name| format!("Set the role of {}", quoted(name)));
    let response = ui.add_enabled(picked.is_some(), Button::new(text).truncate());
    let about = "Edit the role of what the pointer last rested on.";
    if response.on_hover_text(about).on_disabled_hover_text(about).clicked() {
        commands.push(select(picked));
    }
    let row_height = ui.spacing().interact_size.y;
    ScrollArea::vertical().max_height(LIST_HEIGHT).id_salt("roles").show_rows(
        ui,
        row_height,
        level.assignments.len(),
        |ui, rows| {
            for assignment in &level.assignments[rows] {
                let is_selected = selected == Some(&assignment.name);
                let text = format!("{}: {}", printable(&assignment.name), assignment.role.role.name());
                let row = ui.add(Button::selectable(is_selected, text).truncate());
                if row.on_hover_text("Edit its role, and see where it leads.").clicked() {
                    commands.push(select(Some(&*assignment.name).filter(|_| !is_selected)));
                }
            }
        },
    );
    for (name, kind) in document.parts.suggested_roles.iter().take(MAX_SUGGESTIONS) {
        let accept = Button::new(format!("Make {} a {}", quoted(name), kind.name())).truncate();
        if ui.add(accept).on_hover_text("Its name suggests this role. A name alone never gives one.").clicked() {
            commands.extend([set_role(name, first_role(*kind, destination)), select(Some(name))]);
        }
    }
    let Some(name) = selected else { return };
    let in_use = level.assignments.iter().find(|assignment| assignment.name == name);
    let of = (name.to_owned(), in_use.map(|assignment| assignment.role.clone()).unwrap_or_default());
    ui.separator();
    ui.add(egui::Label::new(egui::RichText::new(printable(name)).strong()).truncate());
    with_draft(ui, &level.source, |ui, draft: &mut Draft| {
        if draft.of != of {
            *draft = Draft { role: of.1.clone(), of };
        }
        let mut editor = Editor { level, name, pin, destination, is_done: false };
        table(ui, "role", 2, |ui| editor.rows(ui, &mut draft.role));
        if editor.is_done && draft.role != draft.of.1 {
            commands.push(set_role(name, std::mem::replace(&mut draft.role, draft.of.1.clone())));
        }
    });
}

fn set_role(name: &str, role: Role) -> Command {
    Command::document(DocumentCommand::SetRole(name.into(), role))
}

/// The name that has a triangle's role or, if it has none, of its object.
fn name_of(level: &Level, triangle: usize) -> Option<&str> {
    let entity = level
        .mesh
        .entity_of(triangle)
        .filter(|id| *id as usize >= level.map.blueprints.len())
        .map(|id| &*level.entities[id as usize].name);
    entity.or(Some(without_note(level.names(triangle).0))).filter(|name| !name.is_empty())
}

/// With the fields that it cannot do without.
fn first_role(kind: RoleKind, destination: DVec3) -> Role {
    let rise = matches!(kind, RoleKind::Lift | RoleKind::Platform).then_some(FIRST_RISE);
    let to = matches!(kind, RoleKind::Teleporter | RoleKind::Launcher).then_some(Target::Point(destination));
    Role { role: kind, rise, to, ..Role::default() }
}

struct Editor<'a> {
    level: &'a Level,
    name: &'a str,
    pin: Option<DVec3>,
    /// The pin, or else the spawn.
    destination: DVec3,
    /// Whether an edit has been finished in this frame.
    is_done: bool,
}

impl Editor<'_> {
    fn rows(&mut self, ui: &mut Ui, role: &mut Role) {
        let kinds = RoleKind::all().map(|kind| (kind, kind.name().into()));
        if let Some(kind) = self.menu(ui, "Role", "What it is. With none, it is plain level.", role.role.name(), kinds)
        {
            *role = if kind == role.role { role.clone() } else { first_role(kind, self.destination) };
        }
        for field in role.role.fields() {
            match field {
                RoleField::Rise => self.rise_row(ui, role),
                RoleField::To => self.destination_row(ui, role),
                RoleField::Speed => {
                    role.speed =
                        self.number(ui, ("Speed", "How fast it goes.", " m/s"), role.speed(), 0.1).or(role.speed)
                }
                RoleField::Wait => {
                    role.wait = self.number(ui, ("Wait", "How long it rests.", " s"), role.wait(), 0.0).or(role.wait)
                }
                RoleField::Turn => {
                    let words = ("Turn", "How fast it turns about its middle, counter-clockwise from above.", "°/s");
                    role.turn = self.number(ui, words, role.turn.unwrap_or(0.0), -720.0).or(role.turn);
                }
                RoleField::Needs => self.needs_row(ui, role),
            }
        }
    }

    fn rise_row(&mut self, ui: &mut Ui, role: &mut Role) {
        if role.role == RoleKind::Launcher {
            let words = ("Rise", "How far the flight goes over its higher end.", " m");
            role.rise = self.number(ui, words, role.launch_rise(), 0.1).or(role.rise);
            return;
        }
        let (frame, up) = (self.level.frame, self.level.frame.up.vector());
        let entity = self.level.entities.iter().rfind(|entity| entity.name == self.name);
        let mover = entity.and_then(|entity| entity.mover.as_ref());
        let rise = role.rise.unwrap_or(mover.map_or(0.0, |mover| frame.metres(mover.motion.travel().dot(up))));
        let mut new_rise = self.number(ui, ("Rise", "How far it goes straight up, or down.", " m"), rise, -1000.0);
        if let Some((pin, entity)) = self.pin.zip(entity) {
            ui.label("");
            if button(ui, "Up to the pin", "Rise until its top is level with the newest pin.") {
                new_rise = Some(frame.metres((frame.local(pin) - entity.rest_bounds.max).dot(up)));
                self.is_done = true;
            }
            ui.end_row();
        }
        if new_rise.is_some() {
            (role.rise, role.to) = (new_rise, None);
        }
    }

    fn destination_row(&mut self, ui: &mut Ui, role: &mut Role) {
        let about = "Where it leads. Right-click a place to pin it, and then click here.";
        ui.label("To").on_hover_text(about);
        let text = match (&role.to, self.pin) {
            (to, Some(pin)) if *to != Some(Target::Point(pin)) => "To the pin".into(),
            (Some(Target::Point(point)), _) => vector(*point),
            (Some(Target::Name(name) | Target::NamedPoint { name, .. }), _) => printable(name),
            (None, _) => "Right-click a place".into(),
        };
        let response = ui.add_enabled(self.pin.is_some(), Button::new(text).truncate());
        if response.on_hover_text(about).on_disabled_hover_text(about).clicked() {
            role.to = self.pin.map(Target::Point);
            role.rise = role.rise.filter(|_| role.role == RoleKind::Launcher);
            self.is_done = true;
        }
        ui.end_row();
    }

    fn needs_row(&mut self, ui: &mut Ui, role: &mut Role) {
        let keys = self.level.assignments.iter().filter(|assignment| assignment.role.role == RoleKind::Key);
        let options = std::iter::once((None, "no key".into()))
            .chain(keys.map(|key| (Some(key.name.clone()), printable(&key.name))));
        let current = role.needs.as_deref().map_or("no key".into(), printable);
        if let Some(key) = self.menu(ui, "Needs", "The key without which it does not move.", &current, options) {
            role.needs = key;
        }
    }

    fn menu<T>(
        &mut self,
        ui: &mut Ui,
        name: &str,
        about: &str,
        current: &str,
        options: impl Iterator<Item = (T, String)>,
    ) -> Option<T> {
        let label = ui.label(name).on_hover_text(about);
        let menu = ComboBox::from_id_salt(name).selected_text(current).truncate().height(400.0).show_ui(ui, |ui| {
            let mut chosen = None;
            for (value, text) in options {
                if ui.selectable_label(text == current, &text).clicked() {
                    chosen = Some(value);
                }
            }
            chosen
        });
        menu.response.labelled_by(label.id).on_hover_text(about);
        ui.end_row();
        let chosen = menu.inner.flatten();
        self.is_done |= chosen.is_some();
        chosen
    }

    /// Returns the new value, if it has been changed.
    fn number(
        &mut self,
        ui: &mut Ui,
        (name, about, unit): (&str, &str, &str),
        mut value: f32,
        least: f32,
    ) -> Option<f32> {
        let label = ui.label(name).on_hover_text(about);
        let field = DragValue::new(&mut value)
            .speed(0.05)
            .range(least..=1000.0)
            .clamp_existing_to_range(false)
            .max_decimals(2)
            .suffix(unit);
        let response = ui.add(field.update_while_editing(false)).labelled_by(label.id).on_hover_text(about);
        ui.end_row();
        self.is_done |= response.drag_stopped() || (response.changed() && !response.dragged());
        response.changed().then_some(value)
    }
}
