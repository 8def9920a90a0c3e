//! The history as plots over time, with a cursor to drag.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::inspect::palette;
use crate::level::Level;
use crate::text::{counted, length};
use crate::viewer::session::{Rewind, RewindCommand, RewindOptions};
use crate::viewer::ui::widgets::{CANVAS, bottom_bar, button, color32};

const LANE_HEIGHT: f32 = 30.0;
const MARKS_HEIGHT: f32 = 12.0;
const NAME_WIDTH: f32 = 190.0;

/// The ticks in view.
pub struct Zoom {
    first: f32,
    count: f32,
}

impl Default for Zoom {
    fn default() -> Self {
        Self { first: 0.0, count: 900.0 }
    }
}

impl Zoom {
    /// Keeps the cursor in view, and the view within the history.
    fn follow(&mut self, tick: usize, length: usize) -> Range<usize> {
        self.count = self.count.clamp(20.0, (length as f32).max(900.0));
        let count = self.count.min(length as f32);
        self.first = self.first.clamp(tick as f32 + 1.0 - count, tick as f32).clamp(0.0, length as f32 - count);
        self.first as usize..((self.first + count).ceil() as usize).min(length)
    }
}

/// Returns how far down the view the timeline starts.
pub fn timeline(
    ui: &Ui,
    level: &Level,
    rewind: &Rewind,
    zoom: &mut Zoom,
    options: &mut RewindOptions,
    asked: &mut Vec<RewindCommand>,
) -> f32 {
    bottom_bar(ui, "timeline", |ui| {
        ui.horizontal(|ui| transport(ui, rewind, options, asked));
        let lanes = 3 + usize::from(rewind.comparison.is_some());
        let size = vec2(ui.available_width(), MARKS_HEIGHT + lanes as f32 * LANE_HEIGHT);
        let (response, painter) = ui.allocate_painter(size, Sense::click_and_drag());
        let plot = Plot {
            area: response.rect.with_min_x(response.rect.left() + NAME_WIDTH),
            ticks: zoom.follow(rewind.tick, rewind.history.len()),
            painter,
        };
        plot.draw(ui, level, rewind);
        if response.hovered() {
            let factor = (-0.005 * ui.input(|input| input.smooth_scroll_delta.y)).exp();
            zoom.count = zoom.count.min(rewind.history.len() as f32 / factor.min(1.0)) * factor;
            zoom.first = rewind.tick as f32 - (rewind.tick as f32 - zoom.first) * factor;
        }
        asked.extend(response.interact_pointer_pos().map(|pointer| RewindCommand::Seek(plot.tick_at(pointer.x))));
        response.on_hover_text(
            "Drag to move the cursor, and use the wheel to zoom. Orange flags are ticks that look wrong.",
        );
    })
}

fn transport(ui: &mut Ui, rewind: &Rewind, options: &mut RewindOptions, asked: &mut Vec<RewindCommand>) {
    for (name, about, command) in [
        ("<", "One tick back. The key is the left arrow.", RewindCommand::StepTicks(-1)),
        (
            if rewind.is_playing { "Stop" } else { "Play" },
            "Play the history. The key is Space.",
            RewindCommand::TogglePlay,
        ),
        (">", "One tick on. The key is the right arrow.", RewindCommand::StepTicks(1)),
        ("Next mark", "Go to the next tick that looks wrong. The key is N.", RewindCommand::NextMark),
    ] {
        asked.extend(button(ui, name, about).then_some(command));
    }
    for (speed, name) in [(0.05, "1/20"), (0.25, "1/4"), (1.0, "1×")] {
        ui.selectable_value(&mut options.play_speed, speed, name)
            .on_hover_text("How fast it plays, against real time.");
    }
    let (mut number, count) = (rewind.tick + 1, rewind.history.len());
    ui.spacing_mut().slider_width = (ui.available_width() - 420.0).max(40.0);
    if ui
        .add(egui::Slider::new(&mut number, 1..=count).prefix("tick "))
        .on_hover_text("The cursor, in the whole history.")
        .changed()
    {
        asked.push(RewindCommand::Seek(number - 1));
    }
    ui.label(format!("of {count}, at {:.2} s", number as f32 / rewind.history.tick_rate));
    match &rewind.review {
        Some(job) => ui.label(format!("checking: {:.0}%", 100.0 * job.loading.building.fraction())),
        None => ui.strong(format!(
            "{} marked",
            counted(rewind.vitals.iter().filter(|tick| tick.marks.any()).count(), "tick")
        )),
    };
}

struct Plot {
    painter: Painter,
    area: Rect,
    ticks: Range<usize>,
}

type Series<'a> = (&'a dyn Fn(usize) -> Option<f32>, Color32, f32);

impl Plot {
    fn x(&self, tick: f32) -> f32 {
        self.area.left() + self.area.width() * (tick - self.ticks.start as f32) / self.ticks.len() as f32
    }

    fn tick_at(&self, x: f32) -> usize {
        (self.ticks.start as f32 + (x - self.area.left()) / self.area.width() * self.ticks.len() as f32) as usize
    }

    /// The ticks in view, in runs no narrower than a point.
    fn columns(&self) -> impl Iterator<Item = Range<usize>> {
        let each = (self.ticks.len() as f32 / self.area.width().max(1.0)).ceil() as usize;
        self.ticks.clone().step_by(each).map(move |first| first..(first + each).min(self.ticks.end))
    }

    fn draw(&self, ui: &Ui, level: &Level, rewind: &Rewind) {
        let vitals = |tick: usize| rewind.vitals.get(tick);
        let (now, metres) = (vitals(rewind.tick).copied().unwrap_or_default(), |units| level.frame.metres(units));
        let [wish, body, contact, ghost] =
            [palette::WISH, palette::BODY, palette::CONTACT, palette::GHOST].map(color32);
        let speeds: [Series; 2] =
            [(&|t| Some(vitals(t)?.asked_speed), wish, 1.0), (&|t| Some(vitals(t)?.speed), body, 2.0)];
        self.lane(
            ui,
            0,
            format!("speed {:.2} of {:.2} m/s asked", metres(now.speed), metres(now.asked_speed)),
            &speeds,
        );
        self.lane(
            ui,
            1,
            format!("depth before push {}", length(metres(now.depth))),
            &[(&|t| Some(vitals(t)?.depth), contact, 2.0)],
        );
        self.lane(
            ui,
            2,
            format!("passes {}", now.passes),
            &[(&|t| Some(vitals(t)?.passes as f32), Color32::GRAY, 2.0)],
        );
        if let Some(comparison) = &rewind.comparison {
            let apart = length(metres(comparison.distance(rewind.tick).unwrap_or(0.0)));
            self.lane(ui, 3, format!("ghost apart by {apart}"), &[(&|tick| comparison.distance(tick), ghost, 2.0)]);
            comparison.parts_at.into_iter().for_each(|tick| self.upright(tick as f32, Stroke::new(1.5, ghost)));
        }
        for column in
            self.columns().filter(|column| column.clone().any(|tick| vitals(tick).is_some_and(|tick| tick.marks.any())))
        {
            let (left, right) = (self.x(column.start as f32), self.x(column.end as f32));
            let flag = Rect::from_x_y_ranges(
                left..=right.max(left + 3.0),
                self.area.top()..=self.area.top() + MARKS_HEIGHT - 3.0,
            );
            self.painter.rect_filled(flag, 0, contact);
        }
        let range = &rewind.options.range;
        for outside in
            [self.area.with_max_x(self.x(range.start as f32)), self.area.with_min_x(self.x(range.end as f32))]
        {
            self.painter.rect_filled(outside.intersect(self.area), 0, ui.visuals().window_fill.gamma_multiply(0.65));
        }
        self.upright(rewind.tick as f32 + 0.5, Stroke::new(2.0, Color32::from_gray(200)));
    }

    fn upright(&self, tick: f32, stroke: Stroke) {
        self.painter.with_clip_rect(self.area.expand(1.0)).vline(self.x(tick), self.area.y_range(), stroke);
    }

    /// Each lane is scaled to the most that is in view. A narrow column shows its peak.
    fn lane(&self, ui: &Ui, index: usize, name: String, all: &[Series]) {
        let top = self.area.top() + MARKS_HEIGHT + index as f32 * LANE_HEIGHT;
        let lane = self.area.with_min_y(top).with_max_y(top + LANE_HEIGHT - 3.0);
        self.painter.rect_filled(lane, 2, CANVAS);
        let at = pos2(lane.left() - NAME_WIDTH, lane.center().y);
        self.painter.text(at, Align2::LEFT_CENTER, name, FontId::proportional(13.0), ui.visuals().text_color());
        let most =
            all.iter().flat_map(|(value, ..)| self.ticks.clone().filter_map(value)).fold(f32::MIN_POSITIVE, f32::max);
        for (value, color, width) in all {
            let steps = self.columns().filter_map(|column| {
                let y = lane.bottom()
                    - 2.0
                    - (lane.height() - 4.0) * column.clone().filter_map(value).reduce(f32::max)? / most;
                Some([column.start, column.end].map(|tick| pos2(self.x(tick as f32), y)))
            });
            let mut points: Vec<_> = steps.flatten().collect();
            points.dedup_by(|a, b| a.distance(*b) < 0.5);
            self.painter.add(Shape::line(points, Stroke::new(*width, *color)));
        }
    }
}
