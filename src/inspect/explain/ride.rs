//! How a walker stays on a platform: in each tick the platform moves, carries the body, and then the body moves.

use glam::Vec3;

use super::wording::{number, rounded_length};
use super::{Explanation, Step, StepEvent, Subject};
use crate::level::Level;
use crate::sim::{BodyConfig, Input, Sim, State, WalkerConfig};

const PLATFORM: usize = 0;
const CARRY: usize = 2;
const OWN_MOVE: usize = 3;

/// Slow enough for the move of one tick to be seen.
const LESSON_TICK_RATE: f32 = 8.0;
const TICKS: usize = 18;

/// The walker is let go at `from`, and asks for no move.
pub fn explain_ride(level: &Level, from: Vec3, walker: WalkerConfig, is_carried: bool) -> Explanation {
    let mut sim = Sim::new(State::at(from, BodyConfig::Walk(walker)), LESSON_TICK_RATE);
    sim.is_carried = is_carried;
    (0..TICKS).for_each(|_| sim.tick(level, &Input::default(), &mut ()));
    sim.state.level = level.first_state();
    // The platform begins with a rest.
    sim.tick(level, &Input::default(), &mut ());
    let platform = sim.report.ground.and_then(|ground| level.mover_of(ground.triangle)).or(level.movers().next());
    let platform_at =
        |state: &State| platform.map_or(Vec3::ZERO, |(id, mover)| mover.motion.pose(id, &state.level).translation);
    let length = |units: f32| rounded_length(level, units);

    let (start, mut steps, mut ticks_in_the_air) = (sim.state.clone(), Vec::new(), 0);
    for tick in 1..=TICKS {
        let before = sim.state.clone();
        sim.tick(level, &Input::default(), &mut ());
        ticks_in_the_air += usize::from(!sim.state.grounded);
        let left_behind = State { position: before.position, ..sim.state.clone() };
        let carried = State { position: before.position + sim.report.ride.carried, ..sim.state.clone() };
        let mut add = |line, sentence, formula, states: [&State; 2]| {
            let event = StepEvent::Moved(states.map(State::clone).into());
            steps.push(Step {
                sentence,
                formula,
                line: Some(line),
                stack: vec![format!("tick {tick}")],
                node: None,
                event,
            });
        };
        let shift = platform_at(&sim.state).distance(platform_at(&before));
        let sentence = format!("The platform moves by {}. Collision alone never pulls a body after it.", length(shift));
        add(PLATFORM, sentence, format!("shift = {}", number(shift)), [&left_behind, &left_behind]);
        if sim.report.ride.carrier.is_some() {
            let carry = sim.report.ride.carried.length();
            let sentence = format!("The body stood on it, so it is taken along by {}.", length(carry));
            add(
                CARRY,
                sentence,
                format!("feet = new pose × old pose⁻¹ × feet, a move of {}", number(carry)),
                [&left_behind, &carried],
            );
        }
        let own = sim.state.position.distance(carried.position);
        let sentence = match (sim.state.grounded, own > 0.01 * walker.size().radius) {
            (true, false) => "The body finds its ground under it, and stays.".into(),
            (true, true) => format!("The body has nothing under it, and falls by {} onto ground.", length(own)),
            (false, _) => format!("The body has nothing under it, and falls by {}.", length(own)),
        };
        add(OWN_MOVE, sentence, format!("own move = {}", number(own)), [&carried, &sim.state]);
    }
    let lag = (sim.state.position - start.position).distance(platform_at(&sim.state));
    let sentence = format!(
        "In all, the body ends {} from its place on the platform, and is in the air in {ticks_in_the_air} of {TICKS} ticks.",
        length(lag)
    );
    steps.push(Step { event: StepEvent::Moved([sim.state.clone(), sim.state].into()), ..Step::note(sentence) });
    let carry = if is_carried { "    move the body with it" } else { "    (nothing)" };
    let code = vec!["move the platform", "if the body stood on it:", carry, "make the body's own move"];
    Explanation { steps, subject: Subject::Walk, code, stack_title: "so far" }
}
