//! One tick run again under an observer, as rows of what the solver did, which can be drawn and paired with a ghost's.

mod row;

use glam::{DVec3, Vec3};

pub use row::{TraceEvent, TraceRow, contact_label, feature_name};

use self::row::TABLE_HEADER;
use super::body::draw_body;
use super::draw::{Color, DrawList};
use super::palette;
use crate::Contact;
use crate::body::{Phase, StepUpResult, WalkObserver};
use crate::bsp::SearchObserver;
use crate::level::Level;
use crate::sim::judge::{MAX_PENETRATION, Tolerances};
use crate::sim::surroundings::{Surroundings, Touch, crossed_between, rounding_error};
use crate::sim::{Input, Mode, Sim, State};
use crate::solver::{IGNORED_OVERLAP, SolverObserver, StepKind};

/// Two positions differ once they are this many radii apart.
const SAME_PLACE: f32 = 0.002;

#[derive(Clone, Debug)]
pub struct Trace {
    pub rows: Vec<TraceRow>,
    pub before: State,
    pub after: State,
    /// Where the body would end the tick if nothing were in its way.
    pub wish: Vec3,
    /// The body's latest position during the recording. The next row starts from here.
    position: Vec3,
    start: Vec3,
}

impl SearchObserver for Trace {}

impl SolverObserver for Trace {
    fn gathered(&mut self, triangles: impl Iterator<Item = u32>) {
        let mut triangles: Vec<usize> = triangles.map(|index| index as usize).collect();
        triangles.sort_unstable();
        triangles.dedup();
        if !triangles.is_empty() {
            self.add(TraceEvent::Gather(triangles), self.position);
        }
    }

    fn ridden(&mut self, from: DVec3, carried: DVec3, to: DVec3) {
        self.position = from.as_vec3();
        for (event, to) in [(TraceEvent::Carry, from + carried), (TraceEvent::MoverPush, to)] {
            if to.as_vec3().distance(self.position) > IGNORED_OVERLAP as f32 * self.before.body.radius() {
                self.add(event, to.as_vec3());
            }
        }
        self.position = to.as_vec3();
    }

    fn push_started(&mut self, position: DVec3) {
        if position.as_vec3() != self.position {
            self.add(TraceEvent::Wish, position.as_vec3());
        }
    }

    fn pass(&mut self, contact: &Contact, depth: f64, position: DVec3) {
        self.add(TraceEvent::Pass { contact: *contact, depth: depth as f32 }, position.as_vec3());
    }

    fn step(&mut self, from: DVec3, to: DVec3, kind: StepKind) {
        self.position = from.as_vec3();
        self.add(TraceEvent::Step(kind), to.as_vec3());
    }
}

impl WalkObserver for Trace {
    fn phase(&mut self, phase: Phase, from: DVec3, wish: DVec3) {
        self.position = from.as_vec3();
        if phase != Phase::Depenetrate {
            self.rows.push(TraceRow { event: TraceEvent::Phase(phase), from: self.position, to: wish.as_vec3() });
        }
    }

    fn cast(&mut self, to: DVec3, is_stopped: bool) {
        self.add(TraceEvent::Cast { is_stopped, touch: None }, to.as_vec3());
    }

    fn started_over(&mut self) {
        // A wedged body takes hundreds of passes, which would hide the try that counts.
        self.rows.clear();
        self.position = self.start;
        self.add(TraceEvent::MoverWaits, self.start);
    }

    fn step_up(&mut self, result: StepUpResult) {
        self.add(TraceEvent::StepUp(result), self.position);
    }
}

impl Trace {
    /// Runs `sim` for one tick. The last row is always the tick's end.
    pub fn of(mut sim: Sim, level: &Level, input: &Input) -> Self {
        let mut trace = Self::before_move(&sim, level, input);
        sim.tick(level, input, &mut trace);
        trace.after = sim.state.clone();
        for event in &sim.report.events {
            trace.add(TraceEvent::Entity(*event), sim.state.lower_center(level.frame.up.vector()));
        }
        trace.find_what_stopped_casts(level);
        let deepest_sound = MAX_PENETRATION * sim.state.body.radius() + rounding_error(&sim.state);
        trace.finish(level, -deepest_sound)
    }

    /// The move of another engine's body, from where `sim` is to `after`.
    pub fn of_logged(sim: &Sim, level: &Level, input: &Input, after: State) -> Self {
        let mut trace = Self { after: after.clone(), ..Self::before_move(sim, level, input) };
        let end = after.lower_center(level.frame.up.vector());
        trace.add(TraceEvent::Logged, end);
        if let Some(hit) = crossed_between(level, &trace.before, &after) {
            trace.add(TraceEvent::crossing(hit), end);
        }
        trace.finish(level, after.body.radius())
    }

    fn before_move(sim: &Sim, level: &Level, input: &Input) -> Self {
        let up = level.frame.up.vector();
        let before = sim.state.before_move(input, up);
        let start = before.lower_center(up);
        let is_walker = before.body.mode() == Mode::Walk;
        let velocity = if is_walker { input.velocity.reject_from_normalized(up) } else { input.velocity };
        Self {
            rows: Vec::new(),
            after: before.clone(),
            before,
            wish: start + velocity / sim.tick_rate,
            position: start,
            start,
        }
    }

    /// Adds a row for the nearest triangle, if its gap is under `max_gap`, and the last row.
    fn finish(mut self, level: &Level, max_gap: f32) -> Self {
        let [start, end] = [&self.before, &self.after].map(|state| state.lower_center(level.frame.up.vector()));
        if self.after.body.mode() != Mode::Noclip
            && let Some(Touch { contact, gap }) = Surroundings::default().nearest(level, &self.after, max_gap)
        {
            self.rows.push(TraceRow { event: TraceEvent::Nearest { contact, gap }, from: end, to: end });
        }
        self.rows.push(TraceRow { event: TraceEvent::End, from: start, to: end });
        self
    }

    /// The solver's cast gives only a distance. What stopped it is the surface there that it would reach first.
    fn find_what_stopped_casts(&mut self, level: &Level) {
        let (lift, mut surroundings, mut direction) = (self.lift(level), Surroundings::default(), Vec3::ZERO);
        for TraceRow { event, from, to } in &mut self.rows {
            match event {
                TraceEvent::Phase(_) => direction = *to - *from,
                TraceEvent::Cast { is_stopped: true, touch } => {
                    let state = State { position: *to - lift, ..self.after.clone() };
                    let surfaces = surroundings.surfaces(level, &state, Tolerances::OWN.skin * state.body.radius());
                    let facing = surfaces.iter().filter(|surface| surface.contact.normal.dot(direction) < 0.0);
                    let to_go = |surface: &&Touch| surface.gap.max(0.0) / -surface.contact.normal.dot(direction);
                    *touch = facing.min_by(|a, b| to_go(a).total_cmp(&to_go(b))).map(|surface| surface.contact);
                }
                _ => {}
            }
        }
    }

    /// From the body's position, which is a walker's feet, to the point that the rows follow.
    pub fn lift(&self, level: &Level) -> Vec3 {
        State::at(Vec3::ZERO, self.after.body).lower_center(level.frame.up.vector())
    }

    /// Every row at full precision, for a spreadsheet. Its positions are those that `replay` prints.
    pub fn table(&self, level: &Level) -> String {
        let lines = self.rows.iter().map(|row| row.numbers(level, self.lift(level)));
        lines.fold(TABLE_HEADER.to_owned(), |all, line| all + "\n" + &line)
    }

    fn add(&mut self, event: TraceEvent, to: Vec3) {
        self.rows.push(TraceRow { event, from: self.position, to });
        self.position = to;
    }
}

/// The index of a row in each trace.
pub type RowPair = [Option<usize>; 2];

/// Which triangles a search gathers depends on the tree, and changes no result.
fn is_gather(trace: &Trace, row: usize) -> bool {
    matches!(trace.rows[row].event, TraceEvent::Gather(_))
}

/// In order, except that a gather is never paired with another kind of row, and the two last rows are a pair.
pub fn pair_rows(traces: [&Trace; 2]) -> Vec<RowPair> {
    let last = traces.map(|trace| trace.rows.len() - 1);
    let mut next = [0, 0];
    let mut pairs = Vec::new();
    while next != last {
        let mut pair = [0, 1].map(|side| (next[side] < last[side]).then_some(next[side]));
        let gathers = [0, 1].map(|side| pair[side].filter(|row| is_gather(traces[side], *row)));
        if gathers != [None, None] {
            pair = gathers;
        }
        next = [0, 1].map(|side| next[side] + usize::from(pair[side].is_some()));
        pairs.push(pair);
    }
    pairs.push(last.map(Some));
    pairs
}

/// The index of the first pair whose rows do something else, or end elsewhere.
pub fn first_difference([ours, theirs]: [&Trace; 2], pairs: &[RowPair]) -> Option<usize> {
    pairs.iter().position(|pair| match *pair {
        [Some(row), _] if is_gather(ours, row) => false,
        [_, Some(row)] if is_gather(theirs, row) => false,
        [Some(a), Some(b)] => {
            let (a, b) = (&ours.rows[a], &theirs.rows[b]);
            a.title() != b.title() || a.to.distance(b.to) > SAME_PLACE * ours.after.body.radius()
        }
        _ => true,
    })
}

impl Trace {
    /// Arrows are drawn `exaggeration` times as long as the moves that they stand for.
    pub fn draw(&self, level: &Level, row: usize, exaggeration: f32, color: Color, list: &mut DrawList) {
        let up = level.frame.up.vector();
        let radius = self.after.body.radius();
        let TraceRow { event, from, to } = &self.rows[row];
        let start = self.before.lower_center(up);
        let end = self.after.lower_center(up);
        let mut arrow = |tail: Vec3, offset: Vec3, color| list.arrow(tail, tail + offset * exaggeration, color);
        arrow(start, self.wish - start, palette::WISH);
        arrow(*from, *to - *from, palette::WHITE);
        if let Some((contact, depth)) = event.contact().zip(event.depth()) {
            arrow(contact.point - contact.normal * depth * exaggeration, contact.normal * depth, palette::CONTACT);
        }
        list.dot(start + (self.wish - start) * exaggeration, palette::WISH, 7.0);
        list.dot(end, color, 9.0);
        // For a pass, draw the body where it was before the push, still inside the wall.
        let shown = if matches!(event, TraceEvent::Pass { .. }) { *from } else { *to };
        draw_body(level, &State { position: self.after.position + shown - end, ..self.after.clone() }, color, list);

        let triangle = |index: usize| &level.tree.triangles()[index];
        let gathered = self.rows[..=row]
            .iter()
            .rev()
            .find_map(|row| if let TraceEvent::Gather(all) = &row.event { Some(all) } else { None });
        if let Some(gathered) = gathered {
            let strength = if matches!(event, TraceEvent::Gather(_)) { 0.4 } else { 0.0 };
            for &index in gathered {
                list.highlight(index, triangle(index), palette::GATHERED, strength);
            }
        }
        if let Some(contact) = event.contact() {
            list.highlight(contact.triangle, triangle(contact.triangle), palette::TOUCHED, 0.45);
            list.square(contact.point, contact.normal, 0.7 * radius, palette::CONTACT);
            list.dot(contact.point, palette::CONTACT, 10.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::sim::Bodies;

    fn titles(scene: &str, mode: Mode, start: DVec3, velocity: Vec3) -> Vec<String> {
        let level = Level::built_in(scene);
        let state = State {
            grounded: true,
            ..State::at(level.frame.local(start), Bodies::default_for(&level.frame).for_mode(mode))
        };
        let mut sim = Sim::new(state, 60.0);
        let input = Input { velocity, ..Input::default() };
        let trace = Trace::of(sim.clone(), &level, &input);
        sim.tick(&level, &input, &mut ());
        assert_eq!(trace.after, sim.state);
        for line in trace.table(&level).lines() {
            assert_eq!(line.split('\t').count(), TABLE_HEADER.split('\t').count(), "{line}");
        }
        assert!(
            !trace.rows.iter().any(|row| row.event == TraceEvent::Cast { is_stopped: true, touch: None }),
            "{trace:?}"
        );
        trace.rows.iter().map(TraceRow::title).collect()
    }

    #[test]
    fn trace_of_a_corner_has_a_pass_for_each_wall() {
        let titles = titles("acute-corner", Mode::Fly, dvec3(0.0, 2.0, 2.41), Vec3::NEG_Z * 3.0);
        assert_eq!(titles, ["gather 2", "wish", "pass: face 2", "pass: face 5", "step", "end of tick"]);
    }

    #[test]
    fn trace_of_a_stair_has_the_lift_slide_and_drop() {
        let mut titles = titles("stairs", Mode::Walk, dvec3(-0.31, 0.0, 1.0), Vec3::X * 3.0);
        titles.retain(|title| title.starts_with(char::is_uppercase) || title.starts_with("step up"));
        assert_eq!(titles, ["SIDEWAYS", "DROP", "LIFT", "SIDEWAYS", "DROP", "TRIAL", "TRIAL", "step up: taken"]);
    }
}
