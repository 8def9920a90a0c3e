use egui::{ComboBox, DragValue, Ui};

use super::parts::{part_list, warning_list};
use crate::formats::CollisionRules;
use crate::level::{Basis, Frame, UNITS, unit_name};
use crate::mesh::{Game, GameMode, Up};
use crate::names::Named;
use crate::text::{counted, grouped};
use crate::viewer::command::Command;
use crate::viewer::document::{Document, DocumentCommand};
use crate::viewer::widgets::{choice, figure, table};

pub const ABOUT: &str =
    "What is in the level, and how it stands. If it lies on its side or you feel like an ant, fix that here.";

const AXES: &[(Up, &str, &str)] = &[
    (Up::Y, "Y", "Y is up in glTF, Unity, Godot and Maya."),
    (Up::Z, "Z", "Z is up in Blender, 3ds Max, Unreal, Quake and most CAD programs."),
];

const RULES: [(CollisionRules, &str, &str); 3] = [
    (CollisionRules::Auto, "Auto", "What the level's engine would collide with."),
    (CollisionRules::All, "All", "Every triangle of the file is solid."),
    (
        CollisionRules::Godot,
        "Godot",
        "As Auto, and a name that ends in _col has Godot's suffix, though it could be a column.",
    ),
];

pub fn level_panel(ui: &mut Ui, document: &Document, commands: &mut Vec<Command>) {
    let (level, summary) = (&document.level, document.level.mesh.summary);
    table(ui, "level", 2, |ui| {
        figure(ui, "Name", &level.source.to_string(), level.source.title());
        let size = (level.frame.world() * (summary.max - summary.min).as_vec3()).abs();
        let decimals = usize::from(size.max_element() < 100.0) + usize::from(size.max_element() < 1.0);
        let size = format!("{:.decimals$} × {:.decimals$} × {:.decimals$} m", size.x, size.z, size.y);
        figure(ui, "Size", "Width, depth and height, in metres.", size);
        if level.frame.shows_units() {
            let units = (level.frame.up.upright() * (summary.max - summary.min).as_vec3()).abs();
            figure(
                ui,
                "In units",
                "The same in the file's own units.",
                format!("{:.0} × {:.0} × {:.0}", units.x, units.z, units.y),
            );
        }
        figure(ui, "Triangles", "The file's own, whether or not they are solid.", grouped(summary.kept));
        if summary.skipped > 0 {
            let about = "A triangle is skipped if it has no area, or a corner that is not a number.";
            figure(ui, "Skipped", about, grouped(summary.skipped));
        }
        frame_rows(ui, document.wanted_frame(), commands);
        collision_rows(ui, document, commands);
        if summary.colliders > 0 {
            figure(
                ui,
                "Colliders",
                "The triangles of the hulls and shapes, which are solid and not drawn.",
                grouped(summary.colliders),
            );
        }
    });
    ui.label(format!("Solid: {}", level.describe_collision()))
        .on_hover_text("The file's conventions that were found. U shows what is solid.");
    if let Some(classes) = level.map.describe_unknown_classes() {
        ui.label(format!("Not understood: {classes}"))
            .on_hover_text("Entities of these classes do nothing here. That is no fault of the map.");
    }
    part_list(ui, "object", &level.mesh.objects, document, commands);
    part_list(ui, "material", &document.parts.material_names, document, commands);
    warning_list(ui, &document.warnings);
}

fn collision_rows(ui: &mut Ui, document: &Document, commands: &mut Vec<Command>) {
    let collision = &document.level.mesh.collision;
    let mut rules = document.wanted_read_options().collision;
    let offered =
        if collision.has_doubtful_suffixes || rules == CollisionRules::Godot { &RULES[..] } else { &RULES[..2] };
    if document.level.source.file().is_some()
        && choice(ui, "Collision", "How it is decided what is solid.", &mut rules, offered)
    {
        commands.push(Command::document(DocumentCommand::SetCollision(rules)));
    }
    let Some(game) = collision.game else { return };
    let about = "A map has some walls, doors and items only in some modes.";
    let label = ui.label("Game mode").on_hover_text(about);
    let current = document.wanted_read_options().game_mode.or(collision.game_mode);
    let is_offered = |mode: &GameMode| match game {
        Game::Quake => mode.is_single_player() || *mode == GameMode::Deathmatch,
        Game::HalfLife => matches!(mode, GameMode::Normal | GameMode::Deathmatch),
        Game::Quake3 => !matches!(mode, GameMode::Easy | GameMode::Hard),
    };
    let menu = ComboBox::from_id_salt("game mode").selected_text(current.map_or("every mode", GameMode::name)).show_ui(
        ui,
        |ui| {
            for mode in GameMode::all().filter(is_offered) {
                if ui.selectable_label(Some(mode) == current, mode.name()).on_hover_text(about).clicked() {
                    commands.push(Command::document(DocumentCommand::SetGameMode(mode)));
                }
            }
        },
    );
    menu.response.labelled_by(label.id).on_hover_text(about);
    ui.end_row();
}

/// What is worth opening the Level panel for. It shows while that is folded too.
pub fn cautions(ui: &mut Ui, Document { level, warnings, .. }: &Document) {
    if !warnings.is_empty() {
        ui.colored_label(ui.visuals().warn_fg_color, counted(warnings.len(), "warning"))
            .on_hover_text("They are listed at the end of the Level panel.");
    }
    let guessed = match (level.up_basis, level.scale_basis) {
        (Basis::Guessed, Basis::Guessed) => "up axis and unit",
        (Basis::Guessed, _) => "up axis",
        (_, Basis::Guessed) => "unit",
        _ => return,
    };
    ui.colored_label(ui.visuals().warn_fg_color, format!("Guessed: {guessed}"))
        .on_hover_text("The file does not say. The guess comes from its floors, stairs, doors, head room and size.");
}

fn frame_rows(ui: &mut Ui, frame: Frame, commands: &mut Vec<Command>) {
    let (mut up, mut scale) = (frame.up, frame.scale);
    if choice(ui, "Up", "The file's axis that points up.", &mut up, AXES) {
        commands.push(Command::document(DocumentCommand::SetUp(up)));
    }
    let about = "How long one of the file's units is.";
    let label = ui.label("Unit").on_hover_text(about);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let name = unit_name(scale);
        let menu = ComboBox::from_id_salt("unit").width(80.0).selected_text(name).show_ui(ui, |ui| {
            for (name, unit) in UNITS {
                ui.selectable_value(&mut scale, unit, name).on_hover_text(format!("{unit} m"));
            }
        });
        menu.response.labelled_by(label.id).on_hover_text(about);
        let typed = DragValue::new(&mut scale)
            .speed(0)
            .custom_formatter(|metres, _| metres.to_string())
            .update_while_editing(false);
        ui.add(typed).labelled_by(label.id).on_hover_text("The unit in metres. Click to type any length.");
    });
    ui.end_row();
    if scale != frame.scale {
        commands.push(Command::document(DocumentCommand::SetScale(scale)));
    }
}
