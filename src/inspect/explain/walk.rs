//! How a walker gets up a stair: the slides, lifts and drops of each tick.

use glam::Vec3;

use super::wording::{number, rounded_length};
use super::{Explanation, Step, StepEvent, Subject};
use crate::body::{Phase, StepUpResult};
use crate::inspect::trace::{Trace, TraceEvent, TraceRow};
use crate::level::Level;
use crate::sim::{BodyConfig, Input, Sim, State, WalkerConfig};

const CODE: &[&str] = &[
    "slide forward",
    "drop by up to a step",
    "if something low held it up:",
    "    go back, and lift",
    "    slide forward",
    "    drop by up to a step",
    "    keep that if it is better",
];
const SLIDE: usize = 0;
const DROP: usize = 1;
const LIFT: usize = 3;
const SLIDE_LIFTED: usize = 4;
const DROP_LIFTED: usize = 5;
const COMPARE: usize = 6;

/// A tick's move, in radii. It is just under one of the walker's substeps, and long enough to see.
const STRIDE: f32 = 0.38;
const LESSON_TICK_RATE: f32 = 20.0;
const MAX_TICKS: f32 = 60.0;

/// The walker starts on the ground under `from`, and asks for the way to `to`.
pub fn explain_walk(level: &Level, from: Vec3, to: Vec3, walker: WalkerConfig) -> Explanation {
    let (up, size) = (level.frame.up.vector(), walker.size());
    let way = (to - from).reject_from_normalized(up);
    let input =
        Input { velocity: way.normalize_or_zero() * STRIDE * size.radius * LESSON_TICK_RATE, ..Input::default() };
    let top = from + up * size.height;
    let ground = level.tree.cast_sphere(top, top - up * 3.0 * size.height, size.radius);
    let feet = ground.map_or(from, |hit| top - up * (3.0 * size.height * hit.t + size.radius));
    let mut sim = Sim::new(State::at(feet, BodyConfig::Walk(walker)), LESSON_TICK_RATE);
    sim.tick(level, &Input::default(), &mut ());

    let start = sim.state.position;
    let mut steps = Vec::new();
    for tick in 1..=(way.length() / (STRIDE * size.radius)).ceil().min(MAX_TICKS) as usize {
        let trace = Trace::of(sim.clone(), level, &input);
        steps.extend(steps_of_tick(level, &trace, size.step_height, tick));
        sim.tick(level, &input, &mut ());
    }
    let moved = sim.state.position - start;
    let [along, rise, asked] = [moved.reject_from_normalized(up).length(), moved.dot(up), way.length()]
        .map(|units| rounded_length(level, units));
    let sentence = format!("In all, the walker gets {along} further and {rise} higher, on a way of {asked}.");
    steps.push(Step { event: StepEvent::Moved([sim.state.clone(), sim.state].into()), ..Step::note(sentence) });
    Explanation { steps, subject: Subject::Walk, code: CODE.to_vec(), stack_title: "so far" }
}

/// A step for each phase that moves the body, and for each verdict on a lift.
fn steps_of_tick(level: &Level, trace: &Trace, step_height: f32, tick: usize) -> Vec<Step> {
    let state_at = |center: Vec3| State { position: center - trace.lift(level), ..trace.after.clone() };
    let starts_group =
        |row: &TraceRow| matches!(row.event, TraceEvent::Phase(_) | TraceEvent::StepUp(_) | TraceEvent::End);
    let up = level.frame.up.vector();
    let (mut steps, mut stack, mut is_lifted) = (Vec::new(), vec![format!("tick {tick}")], false);
    let mut center = trace.before.lower_center(up);
    let mut before_lift = center;
    for rows in trace.rows.chunk_by(|_, next| !starts_group(next)) {
        let first = &rows[0];
        let mut from = first.from;
        let mut to = rows[1..].last().map_or(from, |last| last.to);
        let [asked, moved] = [first.from.distance(first.to), from.distance(to)];
        let [asked_text, moved_text] = [asked, moved].map(|units| rounded_length(level, units));
        let (name, line, sentence, formula) = match first.event {
            TraceEvent::Phase(Phase::Sideways) => (
                "slide",
                if is_lifted { SLIDE_LIFTED } else { SLIDE },
                format!("It slides forward by {moved_text}, of the {asked_text} that it asks for."),
                format!("moved / asked = {} / {}", number(moved), number(asked)),
            ),
            TraceEvent::Phase(Phase::Drop) => (
                "drop",
                if is_lifted { DROP_LIFTED } else { DROP },
                format!("It feels for the ground below, and drops by {moved_text}."),
                format!("drop = {}, step height = {}", number(moved), number(step_height)),
            ),
            TraceEvent::Phase(Phase::Lift) => {
                is_lifted = true;
                before_lift = center;
                let sentence = format!("It was held up. So it goes back, and lifts by {moved_text} to clear the edge.");
                ("lift", LIFT, sentence, format!("lift = {}, step height = {}", number(moved), number(step_height)))
            }
            TraceEvent::Phase(Phase::Fall) => {
                ("fall", DROP, format!("It has no ground, and falls by {moved_text}."), String::new())
            }
            TraceEvent::StepUp(result) => {
                is_lifted = false;
                from = center;
                to = if result == StepUpResult::Taken { center } else { before_lift };
                let ahead = (center - before_lift).reject_from_normalized(up).length();
                ("compare", COMPARE, first.sentence(level), format!("with the lift, it gets {} further", number(ahead)))
            }
            _ => continue,
        };
        center = to;
        stack.push(name.into());
        let event = StepEvent::Moved([from, to].map(state_at).into());
        steps.push(Step { sentence, formula, line: Some(line), stack: stack.clone(), node: None, event });
    }
    steps
}
