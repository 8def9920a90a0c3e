//! The history as plots over time, with a cursor to drag.

use egui::{Color32, Slider, Stroke, Ui};

use crate::inspect::palette;
use crate::level::Level;
use crate::sim::Mode;
use crate::sim::checker::TickStats;
use crate::text::{counted, length};
use crate::viewer::tab_command::{InspectCommand, InspectOptions};
use crate::viewer::tabs::inspect::review::Review;
use crate::viewer::widgets::{Lane, Series, TimelinePlot, TimelineZoom, bottom_bar, button, color32, switch};

/// Returns how far down the view the timeline starts.
pub fn timeline(
    ui: &Ui,
    level: &Level,
    review: &Review,
    zoom: &mut TimelineZoom,
    options: &mut InspectOptions,
    commands: &mut Vec<InspectCommand>,
) -> f32 {
    bottom_bar(ui, "timeline", |ui| {
        ui.horizontal(|ui| {
            transport_buttons(ui, review.is_playing, &mut options.play_speed, commands);
            let about = "Let Next mark also stop where the body was held up, rightly or not.";
            options.stops_at_hold_ups ^= switch(ui, "Hold-ups", about, options.stops_at_hold_ups);
            cursor_slider(ui, review, commands);
        });
        let tick = review.cursor.tick;
        let lanes = lanes(level, review);
        let plot = TimelinePlot::new(ui, lanes.len(), zoom, tick, review.history.len());
        lanes.iter().enumerate().for_each(|(index, lane)| plot.lane(ui, index, lane));
        if let Some(tick) = review.comparison.as_ref().and_then(|comparison| comparison.parts_at) {
            plot.vertical_line(tick as f32, Stroke::new(1.5, color32(palette::GHOST)));
        }
        let verdict = |tick: usize| review.stats.get(tick).map(|stats| stats.verdict).unwrap_or_default();
        plot.flags(Color32::GRAY, |tick| options.stops_at_hold_ups && verdict(tick).is_held_up);
        plot.flags(color32(palette::NOTE), |tick| verdict(tick).marks.any());
        plot.flags(color32(palette::CONTACT), |tick| verdict(tick).faults.any());
        plot.dim_outside(ui, &review.options.range);
        plot.vertical_line(tick as f32 + 0.5, Stroke::new(2.0, Color32::from_gray(200)));
        if let Some(tick) = plot.pressed_tick() {
            commands.push(InspectCommand::Seek(tick));
        }
        let about =
            "Drag to move the cursor, and use the wheel to zoom. Orange flags are faults, and yellow ones notes.";
        plot.response.on_hover_text(about);
    })
}

fn transport_buttons(ui: &mut Ui, is_playing: bool, play_speed: &mut f32, commands: &mut Vec<InspectCommand>) {
    for (name, about, command) in [
        ("<", "One tick back. The key is the left arrow.", InspectCommand::StepTicks(-1)),
        (if is_playing { "Stop" } else { "Play" }, "Play the history. The key is Space.", InspectCommand::TogglePlay),
        (">", "One tick on. The key is the right arrow.", InspectCommand::StepTicks(1)),
        ("Next mark", "Go to the next tick that looks wrong. The key is N.", InspectCommand::NextMark),
    ] {
        if button(ui, name, about) {
            commands.push(command);
        }
    }
    for (speed, name) in [(0.05, "1/20"), (0.25, "1/4"), (1.0, "1×")] {
        ui.selectable_value(play_speed, speed, name).on_hover_text("How fast it plays, against real time.");
    }
}

fn cursor_slider(ui: &mut Ui, review: &Review, commands: &mut Vec<InspectCommand>) {
    let (history, tick) = (&review.history, review.cursor.tick);
    let [first, last, mut number] = [0, history.len() - 1, tick].map(|tick| history.number(tick));
    ui.spacing_mut().slider_width = (ui.available_width() - 420.0).max(40.0);
    let response = ui.add(Slider::new(&mut number, first..=last).prefix(format!("{} ", history.noun())));
    if response.on_hover_text("The cursor, in the whole history.").changed() {
        commands.push(InspectCommand::Seek(number - first));
    }
    ui.label(format!("of {last}, at {:.2} s", history.time(tick)));
    if let Some(job) = &review.stats_job {
        ui.label(format!("checking: {:.0}%", 100.0 * job.progress().fraction()));
    } else {
        let marked = review.stats.iter().filter(|stats| stats.verdict.marks.any()).count();
        ui.strong(format!("{} marked", counted(marked, history.noun())));
    }
}

fn lanes<'a>(level: &'a Level, review: &'a Review) -> Vec<Lane<'a>> {
    let Review { history, cursor, comparison, .. } = review;
    let metres = |units| level.frame.metres(units);
    let now = review.stats.get(cursor.tick).copied().unwrap_or_default();
    let of_stats = |color, width, value: fn(&TickStats) -> f32| {
        Series::new(color, width, move |tick| review.stats.get(tick).map(value))
    };
    let [body, contact] = [palette::BODY, palette::CONTACT].map(color32);
    let up = level.frame.up.vector();
    let height = level.frame.rounded_in_file(cursor.trace.after.position).dot(up.into());

    let mut lanes = vec![
        Lane::from_zero(
            format!("speed {:.2} of {:.2} m/s asked", metres(now.verdict.speed), metres(now.verdict.asked_speed)),
            vec![
                of_stats(color32(palette::WISH), 1.0, |stats| stats.verdict.asked_speed),
                of_stats(body, 2.0, |stats| stats.verdict.speed),
            ],
        ),
        Lane {
            name: format!("height {height}"),
            series: vec![Series::new(body, 2.0, move |tick| Some(history.after(tick).position.dot(up)))],
            min_span: Some(0.1 * cursor.trace.after.body.radius()),
        },
    ];
    if cursor.trace.after.body.mode() == Mode::Walk {
        let name = if cursor.trace.after.grounded { "on the ground" } else { "in the air" };
        let grounded = Series::new(color32(palette::GROUND), 2.0, |tick| Some(f32::from(history.after(tick).grounded)));
        lanes.push(Lane::from_zero(name.into(), vec![grounded]));
    }
    if history.logged.is_some() {
        let depth = of_stats(contact, 2.0, |stats| (-stats.verdict.gap).max(0.0));
        let name = format!(
            "{} {}",
            if now.verdict.gap < 0.0 { "inside by" } else { "clear by" },
            length(metres(now.verdict.gap.abs()))
        );
        lanes.push(Lane::from_zero(name, vec![depth]));
    } else {
        let depth = of_stats(contact, 2.0, |stats| stats.depth);
        lanes.push(Lane::from_zero(format!("depth before push {}", length(metres(now.depth))), vec![depth]));
        let passes = of_stats(Color32::GRAY, 2.0, |stats| stats.passes as f32);
        lanes.push(Lane::from_zero(format!("passes {}", now.passes), vec![passes]));
    }
    if let Some(comparison) = comparison {
        let apart = length(metres(comparison.distance(cursor.tick).unwrap_or(0.0)));
        let distance = Series::new(color32(palette::GHOST), 2.0, |tick| comparison.distance(tick));
        lanes.push(Lane::from_zero(format!("ghost apart by {apart}"), vec![distance]));
    }
    lanes
}
