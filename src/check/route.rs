//! Turns a chain of moves into the ticks of a recording, straightened where the walker bears that out.

use glam::Vec3;

use super::graph::{Graph, Place, PlaceId};
use super::moves::KeySequence;
use super::{CheckSettings, Effort};
use crate::level::Level;
use crate::sim::history::History;
use crate::sim::{BodyConfig, Input, Sim, State, TICK_RATE, WalkerConfig};

/// A body that is within this many cells of a place has arrived there.
const ARRIVED: f32 = 0.01;

/// The most places that one straight walk stands in for.
const MAX_SHORTCUT: usize = 256;

/// The way to show a claim: go to a place, perhaps change the body, and make some more moves.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    pub(super) place: PlaceId,
    pub(super) body: Option<WalkerConfig>,
    pub(super) moves: Vec<KeySequence>,
}

/// The ticks from the start to the end of `witness`.
pub fn route(level: &Level, settings: &CheckSettings, graph: &Graph, witness: &Witness) -> History {
    let mut way: Vec<&Place> = graph.ancestry(witness.place).map(|id| &graph[id]).collect();
    way.reverse();
    let mut exact = Run::new(level, settings);
    way.iter().for_each(|place| exact.make(place.made, None));
    exact.finish(witness);

    // A straight walk ends very near its place, but not at the same bits, and a later move may magnify that.
    let straight = Run::new(level, settings).straightened(&way).map(|mut run| {
        run.finish(witness);
        run
    });
    let ends_alike = |run: &Run| {
        let [end, wanted] = [run, &exact].map(|run| run.sim.state);
        (end.has_fallen_out(level) && wanted.has_fallen_out(level))
            || (end.grounded && wanted.grounded && run.is_at(wanted.position))
    };
    straight.filter(ends_alike).unwrap_or(exact).into_history()
}

struct Run<'a> {
    level: &'a Level,
    settings: &'a CheckSettings,
    sim: Sim,
    ticks: Vec<(Input, State)>,
}

impl<'a> Run<'a> {
    fn new(level: &'a Level, settings: &'a CheckSettings) -> Self {
        Self { level, settings, sim: Sim::new(settings.start_state(), TICK_RATE), ticks: Vec::new() }
    }

    fn tick(&mut self, input: Input) {
        self.sim.tick(self.level, &input, &mut ());
        self.ticks.push((input, self.sim.state));
    }

    /// `body` takes effect in the move's first tick.
    fn make(&mut self, made: KeySequence, mut body: Option<WalkerConfig>) {
        for keys in made.ticks() {
            let input = keys.input(&self.sim, &self.level.frame, self.settings.speed);
            self.tick(Input { body: body.take().map(BodyConfig::Walk), ..input });
        }
    }

    fn finish(&mut self, witness: &Witness) {
        let mut body = witness.body;
        witness.moves.iter().for_each(|made| self.make(*made, body.take()));
        if self.ticks.is_empty() {
            self.tick(Input::default());
        }
    }

    fn is_at(&self, feet: Vec3) -> bool {
        self.sim.state.position.distance(feet) < ARRIVED * self.settings.cell()
    }

    /// Goes along `way`, each time to the furthest place that a straight walk gets to. `None` if the body gets lost.
    fn straightened(mut self, mut way: &[&Place]) -> Option<Self> {
        while let [_, next, ..] = way {
            let walks = way[1..].iter().take(MAX_SHORTCUT).take_while(|place| place.made.effort() == Effort::Walk);
            let lengths = std::iter::successors(Some(walks.count()), |length| Some(length * 2 / 3));
            let shortcut = lengths.take_while(|length| *length > 1).find(|length| self.walk_straight_to(way[*length]));
            if shortcut.is_none() {
                self.make(next.made, None);
                if !self.is_at(next.feet) {
                    return None;
                }
            }
            way = &way[shortcut.unwrap_or(1)..];
        }
        Some(self)
    }

    /// Takes the walk back unless it arrives without leaving the ground.
    fn walk_straight_to(&mut self, place: &Place) -> bool {
        let (before, ticks_before) = (self.sim.state, self.ticks.len());
        let up = self.level.frame.up.vector();
        let rest = |state: &State| (place.feet - state.position).reject_from_normalized(up);
        let step = self.settings.speed / TICK_RATE;
        let count = (rest(&before).length() / step).floor();
        let velocity = rest(&before).normalize_or_zero() * self.settings.speed;
        let mut is_on_course = true;
        for done in 1..=count as u32 {
            self.tick(Input { velocity, ..Input::default() });
            is_on_course =
                self.sim.state.grounded && rest(&self.sim.state).length() < (count + 1.5 - done as f32) * step;
            if !is_on_course {
                break;
            }
        }
        if is_on_course {
            let velocity = (rest(&self.sim.state) * TICK_RATE).clamp_length_max(self.settings.speed);
            self.tick(Input { velocity, ..Input::default() });
        }
        let has_arrived =
            self.sim.state.grounded && self.sim.state.crouched == place.crouched && self.is_at(place.feet);
        if !has_arrived {
            self.sim.state = before;
            self.ticks.truncate(ticks_before);
        }
        has_arrived
    }

    fn into_history(self) -> History {
        History::of_ticks(self.settings.start_state(), TICK_RATE, self.ticks)
    }
}
