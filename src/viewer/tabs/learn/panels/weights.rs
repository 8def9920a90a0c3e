//! The plots of a sweep over the build weights.

use egui::{FontId, Frame, Ui};
use egui_plot::{AxisHints, GridMark, Line, Plot, Points, VLine};

use crate::BuildOptions;
use crate::inspect::palette;
use crate::sweep::{MEASURES, Sample, WEIGHTS, least_work};
use crate::viewer::command::Command;
use crate::viewer::document::DocumentCommand;
use crate::viewer::widgets::{CanvasColors, color32};

pub const LEGEND: &str = "Across is cut weight : unbalance weight. The green line marks the least work, \
                          and the large point is in use. Click a point to use its tree.";

const COLUMNS: usize = 3;

/// A plot that is narrower than this, in points, names only every other ratio.
const WIDE_PLOT: f32 = 310.0;

/// One plot for each measure, over the weights. A click builds the tree of the nearest point.
pub fn plots(ui: &mut Ui, samples: &[Sample], in_use: BuildOptions, commands: &mut Vec<Command>) {
    let (in_use, best) = (samples.iter().position(|sample| sample.options == in_use), least_work(samples));
    Frame::new().fill(CanvasColors::of(ui).background()).corner_radius(4).inner_margin(8).show(ui, |ui| {
        let height = ui.available_height() / MEASURES.len().div_ceil(COLUMNS) as f32;
        ui.columns(COLUMNS, |columns| {
            for (index, (name, _, value)) in MEASURES.into_iter().enumerate() {
                let values: Vec<f64> = samples.iter().map(value).collect();
                if let Some(index) = plot(&mut columns[index % COLUMNS], name, &values, in_use, best, height) {
                    commands.push(Command::document(DocumentCommand::Rebuild(samples[index].options)));
                }
            }
        });
    });
}

/// Returns the index of the value that was clicked.
fn plot(
    ui: &mut Ui,
    name: &str,
    values: &[f64],
    in_use: Option<usize>,
    best: Option<usize>,
    height: f32,
) -> Option<usize> {
    let points: Vec<[f64; 2]> = values.iter().enumerate().map(|(index, &value)| [index as f64, value]).collect();
    let ink = |color| CanvasColors::of(ui).ink(color32(color));
    let [line_color, in_use_color, best_color] = [palette::FRONT, palette::BACK, palette::YOU].map(ink);
    let readable = |axis: AxisHints<'static>| {
        axis.label_spacing(8.0..=9.0)
            .tick_label_color(ui.visuals().text_color())
            .tick_label_font(FontId::proportional(12.0))
    };
    let x_axis = readable(AxisHints::new_x()).formatter(|mark, _| weights_label(mark.value.round() as usize));
    let y_axis = readable(AxisHints::new_y()).min_thickness(36.0);
    let step = if ui.available_width() < WIDE_PLOT { 2 } else { 1 };
    let marks = move |_| {
        (0..WEIGHTS.len()).step_by(step).map(|at| GridMark { value: at as f64, step_size: step as f64 }).collect()
    };
    let top = values.iter().copied().fold(0.0, f64::max);
    ui.strong(name);
    let plot = Plot::new(name)
        .height(height - 22.0)
        .include_y(0.0)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .x_grid_spacer(marks)
        .y_grid_spacer(move |_| round_marks(top))
        .custom_x_axes(vec![x_axis])
        .custom_y_axes(vec![y_axis])
        .set_margin_fraction(egui::vec2(0.08, 0.1))
        .show_x(false)
        .show_y(false);
    let shown = plot.show(ui, |plot| {
        if let Some(index) = best {
            plot.vline(VLine::new("", index as f64).width(3.0).color(best_color));
        }
        plot.line(Line::new("", points.clone()).color(line_color));
        plot.points(Points::new("", points.clone()).radius(3.0).color(line_color));
        if let Some(index) = in_use {
            plot.points(Points::new("", vec![points[index]]).radius(6.0).color(in_use_color));
        }
        plot.pointer_coordinate()
    });
    let nearest = (shown.inner?.x.round() as usize).min(values.len() - 1);
    let response = shown.response.on_hover_text_at_pointer(format!("{}: {}", weights_label(nearest), values[nearest]));
    response.clicked().then_some(nearest)
}

/// From zero to `top` in two to five round steps. The plot's own marks are powers of ten, of which a low plot may show none.
fn round_marks(top: f64) -> Vec<GridMark> {
    let power = 10f64.powf((top.max(0.01) / 2.0).log10().floor());
    let step_size = [5.0, 2.0].map(|factor| factor * power).into_iter().find(|step| 2.0 * step <= top).unwrap_or(power);
    let marks = (0..=5).map(|index| GridMark { value: f64::from(index) * step_size, step_size });
    marks.filter(|mark| mark.value <= top).collect()
}

fn weights_label(index: usize) -> String {
    WEIGHTS.get(index).map(|(cut, unbalance)| format!("{cut}:{unbalance}")).unwrap_or_default()
}
