use egui::Ui;
use egui_plot::{GridMark, Line, Plot, Points};

use super::Wishes;
use crate::inspect::palette;
use crate::inspect::sweep::{MEASURES, WEIGHTS, verdict};
use crate::viewer::command::Command;
use crate::viewer::session::{Session, Study};
use crate::viewer::ui::widgets::color32;

fn ratio(position: f64) -> String {
    WEIGHTS.get(position.round() as usize).map(|(cut, unbalance)| format!("{cut}:{unbalance}")).unwrap_or_default()
}

/// One plot for each measure, over the weights. A click builds the tree of the nearest point.
pub fn plots(ui: &mut Ui, session: &Session, study: &Study, height: f32, wishes: &mut Wishes) {
    if study.samples.is_empty() {
        return drop(ui.label("Click Sweep, and the plots appear here."));
    }
    ui.strong(format!("{} Click a point to use that tree. The large one is in use.", verdict(&study.samples)));
    ui.columns(MEASURES.len(), |columns| {
        for (ui, (name, _, value)) in columns.iter_mut().zip(MEASURES) {
            let points: Vec<[f64; 2]> =
                (0..).zip(&study.samples).map(|(x, sample)| [f64::from(x), value(sample)]).collect();
            let in_use =
                points.iter().zip(&study.samples).filter(|(_, sample)| sample.options == session.level.tree.options());
            ui.label(name);
            let plot = (Plot::new(name).height(height - 20.0).include_y(0.0))
                .allow_drag(false)
                .allow_zoom(false)
                .allow_scroll(false)
                .allow_boxed_zoom(false)
                .allow_axis_zoom_drag(false)
                .x_grid_spacer(|_| [0.0, 4.0, 8.0].map(|value| GridMark { value, step_size: 4.0 }).to_vec())
                .x_axis_formatter(|mark, _| ratio(mark.value))
                .set_margin_fraction(egui::vec2(0.12, 0.1))
                .show_x(false)
                .show_y(false);
            let shown = plot.show(ui, |plot| {
                plot.line(Line::new("", points.clone()).color(color32(palette::FRONT)));
                plot.points(Points::new("", points.clone()).radius(3.0).color(color32(palette::FRONT)));
                plot.points(
                    Points::new("", in_use.map(|(point, _)| *point).collect::<Vec<_>>())
                        .radius(6.0)
                        .color(color32(palette::BACK)),
                );
                plot.pointer_coordinate().map(|at| at.x.clamp(0.0, points.len() as f64 - 1.0))
            });
            if let Some(x) = shown.inner {
                let sample = &study.samples[x.round() as usize];
                let response = shown.response.on_hover_text_at_pointer(format!("{}: {}", ratio(x), value(sample)));
                wishes.commands.extend(response.clicked().then_some(Command::Rebuild(sample.options)));
            }
        }
    });
}
