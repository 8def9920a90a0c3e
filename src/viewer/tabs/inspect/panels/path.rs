use egui::{ComboBox, DragValue, Label, RichText, Slider, SliderClamping, Ui};

use crate::level::{Frame, Level};
use crate::sim::{BodyConfig, Mode};
use crate::task::TaskProgress;
use crate::text::printable;
use crate::verify::{Anchor, Axes, PathFit, PathSettings};
use crate::viewer::tab_command::InspectCommand;
use crate::viewer::tabs::inspect::path::OpenPath;
use crate::viewer::widgets::{
    all_start_open, button, choice, progress_with_cancel, radius_slider, slider, table, walker_rows,
};

pub const ABOUT: &str = "A path that a game has logged, judged as `bspwalk verify` judges it.";

/// The path that is open, and the progress of one that is being read or judged.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    pub open: Option<&'a OpenPath>,
    pub progress: Option<&'a TaskProgress>,
}

/// `body` is that of the sample under the cursor.
pub fn path_panel(ui: &mut Ui, level: &Level, body: BodyConfig, log: Log, commands: &mut Vec<InspectCommand>) {
    if let Some(path) = log.open {
        let mut settings = path.settings;
        ui.horizontal(|ui| {
            if button(ui, "Close", "Close the path, and inspect your own ticks again.") {
                commands.push(InspectCommand::ClosePath);
            }
            let name = printable(&path.file.file_name().unwrap_or_default().to_string_lossy());
            ui.add(Label::new(RichText::new(name).strong()).truncate());
        });
        for remark in &path.remarks {
            ui.label(RichText::new(remark).size(11.0));
        }
        if let Some(advice) = path.advice {
            ui.colored_label(ui.visuals().warn_fg_color, format!("{advice}."));
            if let Some((better, _)) = advice.better
                && button(ui, "Use that", "Take this anchor, these axes and this scale.")
            {
                settings.options.set_fit(better);
            }
        }
        let mut fit = settings.options.fit();
        table(ui, "fit", 2, |ui| fit_rows(ui, &mut fit));
        settings.options.set_fit(fit);
        let header = egui::CollapsingHeader::new("Its body").default_open(all_start_open(ui));
        let shown = header
            .show_unindented(ui, |ui| table(ui, "logged body", 2, |ui| body_rows(ui, level, body, &mut settings)));
        shown.header_response.on_hover_text("The shape that the game's controller moves, and how much it is let off.");
        if settings != path.settings {
            commands.push(InspectCommand::SetPath(settings));
        }
    }
    if log.progress.is_some_and(|progress| progress_with_cancel(ui, progress.fraction(), "Stop, and close the path.")) {
        commands.push(InspectCommand::ClosePath);
    }
}

fn fit_rows(ui: &mut Ui, fit: &mut PathFit) {
    let anchors = [
        (Anchor::Feet, "Feet", "The capsule's lowest point."),
        (Anchor::Center, "Centre", "The capsule's middle, as in Unreal."),
        (Anchor::Eye, "Eye", "A camera at 92% of the height."),
    ];
    choice(ui, "Anchor", "The point of a walker that was logged.", &mut fit.anchor, &anchors);

    let about = "The path's axis for each of the level's x, y and z.";
    ui.label("Axes").on_hover_text(about);
    ui.horizontal(|ui| (0..3).for_each(|axis| axis_menu(ui, axis, &mut fit.axes, about)));
    ui.end_row();

    let about = "The level's units in one of the path's, such as 0.01 for a path in centimetres and a level in metres.";
    let label = ui.label("Scale").on_hover_text(about);
    let speed = 0.01 * fit.scale;
    let field =
        DragValue::new(&mut fit.scale).range(PathFit::SCALES).speed(speed).max_decimals(9).update_while_editing(false);
    ui.add(field).labelled_by(label.id).on_hover_text(about);
    ui.end_row();
}

/// Choosing an axis that another of the level's has swaps the two.
fn axis_menu(ui: &mut Ui, of_level: usize, axes: &mut Axes, about: &str) {
    let menu = ComboBox::from_id_salt(("axis", of_level)).width(44.0).selected_text(Axes::name(axes.0[of_level]));
    let shown = menu.show_ui(ui, |ui| {
        for option in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            if ui.selectable_label(axes.0[of_level] == option, Axes::name(option)).clicked() {
                let holder = axes.0.iter().position(|(axis, _)| *axis == option.0).unwrap_or(of_level);
                axes.0.swap(of_level, holder);
                axes.0[of_level] = option;
            }
        }
    });
    shown.response.on_hover_text(about);
}

fn body_rows(ui: &mut Ui, level @ Level { frame, .. }: &Level, shown: BodyConfig, settings: &mut PathSettings) {
    // The sample under the cursor has the new body only once the path has been judged again.
    let shown = if settings.is_mode_chosen || shown.mode() == Mode::Walk { settings.bodies.current() } else { shown };
    let (mut mode, mut body) = (shown.mode(), shown);
    let shapes = [(Mode::Walk, "Capsule", "It walks."), (Mode::Fly, "Sphere", "It flies.")];
    if choice(ui, "Shape", "What the game moves. A choice here wins over the log's own `mode`.", &mut mode, &shapes) {
        body = settings.bodies.for_mode(mode);
    }
    match &mut body {
        BodyConfig::Walk(walker) => _ = walker_rows(ui, frame, walker),
        BodyConfig::Fly(sphere) | BodyConfig::Noclip(sphere) => {
            _ = radius_slider(ui, "The sphere's radius.", frame, 3, sphere)
        }
    }
    if body != shown {
        settings.is_mode_chosen |= body.mode() != Mode::Walk || shown.mode() != Mode::Walk;
        settings.bodies.select(body);
    }
    let about = "The widest gap that the controller keeps from what it touches.";
    length_row(ui, "Skin", about, frame, settings.skin(level, body), &mut settings.options.skin);
    let about = "How deep the body may sink. Until you set it, the log's rounding is added.";
    length_row(ui, "Tolerance", about, frame, settings.tolerance(level, body), &mut settings.options.tolerance);
}

/// `shown` is in the file's units.
fn length_row(ui: &mut Ui, name: &str, about: &str, frame: &Frame, shown: f32, chosen: &mut Option<f32>) {
    let mut metres = frame.metres(shown);
    let widget = Slider::new(&mut metres, 0.0..=0.2).clamping(SliderClamping::Edits).suffix(" m").max_decimals(4);
    if slider(ui, name, about, widget).changed() {
        *chosen = Some(metres);
    }
}
