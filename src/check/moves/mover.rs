//! Makes the moves of a search with the real walker, and says where each ends: walks, aimed flights and random moves.
//! `flight.rs`, `swim.rs` and `ride.rs` have the rest.

use std::f32::consts::{PI, TAU};
use std::hash::BuildHasher;

use fastrand::Rng;
use glam::{IVec2, Quat, Vec3};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::aims::{Aim, FlightArc, Waypoint};
use super::driver::{Driver, Mark, STALLED, Trace, WalkEnd};
use super::steering::{Steering, Style};
use crate::check::places::graph::{Footing, Graph, Place, PlaceId, Tape, Travel};
use crate::check::space::gates::{Gate, needs_of_move};
use crate::check::space::heightfield::{Heightfield, Span, SpanReader};
use crate::check::space::layout::Layout;
use crate::check::space::needs::{Need, Needs};
use crate::check::space::settings::{CheckSettings, MAX_FLIGHT_TICKS};
use crate::entity::EntityId;
use crate::sim::rules::Controls;

/// How far a jump runs up to the edge that it takes off from, in cells.
const RUN_UP_CELLS: f32 = 4.0;

/// Each halves the distance from the take-off to the very edge.
const TAKE_OFF_BISECTIONS: u32 = 4;

/// The random flights at a target that a flight has all but touched.
const LOOSE_TRIES: f32 = 40.0;

pub struct Move {
    pub from: PlaceId,
    pub kind: Travel,
    /// `None` for a straight walk.
    pub tape: Option<Tape>,
    pub is_reversible: bool,
    /// With those of the places at both its ends.
    pub needs: Needs,
    /// Of the place where it ends, if that is new.
    pub footing: Footing,
    /// The entities that it has set off.
    pub sensed: SmallVec<[EntityId; 2]>,
    pub end: MoveEnd,
}

#[derive(Clone, Copy)]
pub enum MoveEnd {
    Known(PlaceId),
    New(Place),
    /// The body only has to let go from here. `exit` is where it first had nothing under it.
    Fell {
        last_ground: Vec3,
        exit: Vec3,
    },
    /// `exit` is as for a fall, if a kill volume has caught one.
    Died {
        exit: Option<Vec3>,
    },
    /// The last tick looks as if it broke one of the solver's rules, or the flight has no end.
    Suspect {
        feet: Vec3,
        never_lands: bool,
    },
}

/// All that a move depends on. It does not change during a batch of moves.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub field: &'a Heightfield<'a>,
    pub settings: &'a CheckSettings,
    pub graph: &'a Graph,
    pub gates: &'a [Gate],
    pub layout: &'a Layout,
    /// For each entity, whether an earlier move has set it off.
    pub is_sensed: &'a [bool],
    /// In a search with an eased limit, what the true body reaches.
    pub reached: Option<&'a Graph>,
}

impl World<'_> {
    pub fn is_new(&self, column: IVec2, height: f32) -> bool {
        self.graph.place_in(column, height).is_none() && !self.was_reached(column, height)
    }

    pub fn is_new_at(&self, feet: Vec3) -> bool {
        self.is_new(self.graph.grid.column_of(feet), self.graph.grid.height(feet))
    }

    pub fn was_reached(&self, column: IVec2, height: f32) -> bool {
        self.reached.is_some_and(|reached| reached.place_in(column, height).is_some())
    }
}

pub struct Mover<'a> {
    pub world: World<'a>,
    pub driver: Driver<'a>,
    pub moves: SmallVec<[Move; 1]>,
    pub reader: SpanReader<'a>,
    pub from: PlaceId,
    pub last_ground: Vec3,
    /// While there is nothing under the body, where that began.
    pub exit: Option<Vec3>,
    /// The height of the last floor that the body has been over. An exit is at that height, however high the flight is.
    pub last_floor: f32,
    pub has_hit_its_head: bool,
    /// The landing that is aimed at, which is infinite if there is none, and how near the feet have come to it.
    pub landing: Vec3,
    pub nearest_approach: f32,
}

impl<'a> Mover<'a> {
    pub fn new(world: World<'a>) -> Self {
        Self {
            world,
            driver: Driver::new(world.field.level, world.settings, world.layout),
            moves: SmallVec::new(),
            reader: world.field.reader(world.layout),
            from: 0,
            last_ground: Vec3::ZERO,
            exit: None,
            last_floor: 0.0,
            has_hit_its_head: false,
            landing: Vec3::INFINITY,
            nearest_approach: f32::INFINITY,
        }
    }

    pub fn begin(&mut self, from: PlaceId) {
        let place = &self.world.graph[from];
        self.driver.put_at(place);
        self.from = from;
        self.last_ground = place.feet;
        self.exit = None;
    }

    /// Walks from a place into the column beside it, upright if it can.
    pub fn walk(&mut self, from: PlaceId, offset: IVec2) {
        let (graph, size) = (self.world.graph, self.driver.size);
        let (column, feet) = (graph[from].column + offset, graph.grid.height(graph[from].feet));
        let run = graph.grid.flattened(graph.grid.point(column, feet) - graph[from].feet).length();
        let max_rise = size.step_height + run * size.max_slope.to_radians().tan() + FlightArc::catch(&size);
        // The inside of a thick slab is a span too, which ends at the feet.
        let can_be_entered = |span: &&Span| {
            span.floor <= feet + max_rise
                && span.ceiling > feet + 0.5 * size.radius
                && span.ceiling - size.crouch_height() >= span.floor.max(feet - max_rise) - size.radius
        };
        let Some(&span) = self.reader.spans(column).iter().rfind(can_be_entered) else { return };
        if self.world.reached.is_some() && !self.may_be_missed_ground(column, &span) {
            return;
        }
        let height_of = |id: PlaceId| graph.grid.height(graph[id].feet);
        let is_beside =
            |id: &PlaceId| (height_of(*id) - feet).abs() <= max_rise && height_of(*id) > span.floor - size.radius;
        let known = graph.in_column(column).filter(is_beside).last();
        if known
            .is_some_and(|known| graph.edges_but_beside(from).any(|edge| edge.to == known && edge.kind == Travel::Walk))
        {
            return;
        }
        for crouch in [false, true] {
            self.begin(from);
            if self.walk_into(column, &span, known, crouch)
                || !size.can_crouch()
                || span.ceiling > feet + max_rise + size.height
            {
                break;
            }
        }
    }

    fn may_be_missed_ground(&self, column: IVec2, span: &Span) -> bool {
        f64::from(span.upward) >= self.driver.size.walkable_cosine() && !self.world.was_reached(column, span.floor)
    }

    /// Returns whether the body has got there, or has fallen on the way.
    fn walk_into(&mut self, column: IVec2, span: &Span, known: Option<PlaceId>, crouch: bool) -> bool {
        let (graph, size) = (self.world.graph, self.driver.size);
        let target = known.map_or(graph.grid.point(column, 0.0), |known| graph[known].feet);
        let end = self.driver.walk_towards(target, crouch);
        if end == WalkEnd::Airborne {
            self.step_off(target, span, crouch);
            return true;
        }
        let (feet, crouched) = (self.driver.feet(), self.driver.sim.state.crouched);
        let height = graph.grid.height(feet);
        let distance = self.driver.flat_offset_to(target).length();
        let is_below_a_kerb =
            distance > 0.1 * size.radius && span.upward > 0.999 && height < span.floor - FlightArc::catch(&size);
        let place = match known.or_else(|| graph.place_in(column, height)) {
            Some(known) if self.driver.is_at(graph[known].feet) => MoveEnd::Known(known),
            None if distance < size.radius && !is_below_a_kerb => MoveEnd::New(Place::new(feet, column, crouched)),
            _ => {
                self.note_suspects();
                return false;
            }
        };
        // A hindered walk at the place itself may take another way than the walk at its column did.
        let is_plain = known.is_some() || distance < 0.01 * size.radius;
        let tape = (!is_plain).then(|| self.driver.tape[..].into());
        self.push(place, tape, end == WalkEnd::Free);
        true
    }

    /// Goes on with a walk that has left the ground.
    fn step_off(&mut self, target: Vec3, span: &Span, crouch: bool) {
        let (grid, radius) = (self.world.graph.grid, self.driver.size.radius);
        let edge = self.driver.mark();
        let level_with_the_edge = grid.height(edge.state.position) - radius;
        self.last_ground = edge.state.position;
        self.fly(crouch, |driver| (grid.height(driver.feet()) > level_with_the_edge).then(|| driver.towards(target)));
        // Steering carries the body across a hole that is hardly wider than itself.
        if self.driver.is_grounded()
            && span.floor < level_with_the_edge
            && grid.height(self.driver.feet()) > level_with_the_edge
        {
            self.driver.rewind(&edge);
            self.fly(crouch, |_| None);
        }
    }

    /// Tries the ways of flying an aim, until one ends where `is_wanted` says. If all have only just missed, it goes on at random.
    pub fn fly_at(&mut self, aim: &Aim, jumps: bool, is_wanted: impl Fn(&MoveEnd) -> bool) {
        (self.landing, self.nearest_approach) = (aim.landing.unwrap_or(Vec3::INFINITY), f32::INFINITY);
        if !self.fly_each_style(aim, jumps, &is_wanted) && jumps && self.world.reached.is_none() {
            self.fly_at_random(aim, is_wanted);
        }
        self.landing = Vec3::INFINITY;
    }

    fn fly_at_random(&mut self, aim: &Aim, is_wanted: impl Fn(&MoveEnd) -> bool) {
        let mut rng = Rng::with_seed(FxBuildHasher.hash_one((aim.target, self.world.graph[aim.from].column)));
        let mut tries = 0.0;
        // The nearer the best flight has come, the more tries the aim is worth.
        while tries < LOOSE_TRIES * (1.0 - self.nearest_approach / (4.0 * self.driver.size.radius)) {
            tries += 1.0;
            let earlier_moves = self.moves.len();
            self.fly_loosely(aim, &mut rng);
            if self.moves[earlier_moves..].iter().any(|made| is_wanted(&made.end)) {
                return;
            }
        }
    }

    /// Returns whether a flight has ended where it is wanted.
    fn fly_each_style(&mut self, aim: &Aim, jumps: bool, is_wanted: impl Fn(&MoveEnd) -> bool) -> bool {
        let (grid, size) = (self.world.graph.grid, self.driver.size);
        // Under a ledge that the body drops past, there may be height enough to spare.
        let is_low = |at: &Waypoint| at.span.ceiling - size.height < grid.height(at.feet) - aim.spare_height.max(0.0);
        let is_low = aim.path.iter().any(is_low);
        for crouch in [false, true].into_iter().take(1 + usize::from(is_low && size.can_crouch())) {
            self.has_hit_its_head = false;
            for style in [Style::Straight, Style::Turning, Style::Timed, Style::Late] {
                self.begin(aim.from);
                let is_of_use = style != Style::Late || (jumps && self.has_hit_its_head);
                let Some(steering) = Steering::new(&self.driver, &self.world.layout.world(), &grid, aim, style, crouch)
                    .filter(|_| is_of_use)
                else {
                    continue;
                };
                let runs_up: &[bool] = if jumps && style != Style::Late { &[true, false] } else { &[!jumps] };
                for &runs_up in runs_up {
                    let earlier_moves = self.moves.len();
                    self.begin(aim.from);
                    let has_taken_off = self.leap(steering.clone(), jumps, runs_up, crouch);
                    if self.moves[earlier_moves..].iter().any(|made| is_wanted(&made.end)) {
                        return true;
                    }
                    // Where a long jump from the very edge fails, one from further back does too.
                    if has_taken_off && aim.is_long() {
                        break;
                    }
                }
            }
        }
        false
    }

    /// Returns false if the run-up has met no edge.
    fn leap(&mut self, mut steering: Steering, jump: bool, runs_up: bool, crouch: bool) -> bool {
        let grid = self.world.graph.grid;
        let mut controls = |driver: &Driver, jump| Controls {
            direction: steering.direction(driver, &grid, jump).unwrap_or_default(),
            jump,
            crouch,
            sprint: false,
        };
        if runs_up && !self.run_to_the_edge(|driver| controls(driver, false), jump) {
            return false;
        }
        self.last_ground = self.driver.feet();
        if jump {
            self.driver.tick(controls(&self.driver, true));
        }
        self.fly(crouch, |driver| steering.direction(driver, &grid, false));
        true
    }

    /// Flies an aim with another take-off, a swerve and another landing, all at random.
    fn fly_loosely(&mut self, aim: &Aim, rng: &mut Rng) {
        let (grid, frame, size) = (self.world.graph.grid, self.driver.level.frame, self.driver.size);
        let turned = |direction, angle: f32| Quat::from_axis_angle(grid.up, angle) * direction;
        let beside = frame.direction(rng.f32() * TAU, 0.0) * rng.f32() * size.radius;
        let aim = Aim { landing: aim.landing.map(|landing| landing + beside), ..aim.clone() };
        self.begin(aim.from);
        let is_low = aim.path.iter().any(|at| at.span.ceiling - size.height < grid.height(at.feet));
        let crouch = is_low && size.can_crouch() && rng.bool();
        let style = [Style::Straight, Style::Turning, Style::Timed, Style::Late][rng.usize(..4)];
        let styled = |style| Steering::new(&self.driver, &self.world.layout.world(), &grid, &aim, style, crouch);
        let Some(mut steering) = styled(style).or_else(|| styled(Style::Straight)) else { return };

        let ahead = self.driver.flat_offset_to(aim.landing.unwrap_or(self.last_ground)).normalize_or_zero();
        let run_up = Controls { direction: turned(ahead, (rng.f32() - 0.5) * PI), crouch, ..Controls::default() };
        let standing = self.driver.mark();
        if !self.run_to_the_edge(|_| run_up, true) {
            self.driver.rewind(&standing);
            for _ in 0..rng.u32(..6) {
                self.driver.tick(run_up);
            }
        }
        self.last_ground = self.driver.feet();
        let (swerve, mut swerve_ticks) = ((rng.f32() - 0.5) * PI * rng.f32(), rng.u32(..24));
        let mut steer = |driver: &Driver, is_taking_off| {
            swerve_ticks = swerve_ticks.saturating_sub(1);
            let direction = steering.direction(driver, &grid, is_taking_off)?;
            Some(if swerve_ticks > 0 { turned(direction, swerve) } else { direction })
        };
        let direction = steer(&self.driver, true).unwrap_or_default();
        self.driver.tick(Controls { direction, jump: true, crouch, sprint: false });
        self.fly(crouch, |driver| steer(driver, false));
    }

    /// Returns whether there was an edge. With `stops_short`, the body is then on the very last of the ground.
    pub fn run_to_the_edge(&mut self, mut controls: impl FnMut(&Driver) -> Controls, stops_short: bool) -> bool {
        let driver = &mut self.driver;
        let (start, run_up) = (driver.feet(), RUN_UP_CELLS * self.world.graph.grid.cell);
        for _ in 0..MAX_FLIGHT_TICKS {
            let (before, mut held): (Mark, _) = (driver.mark(), controls(driver));
            driver.tick(held);
            if driver.is_grounded() {
                let is_stalled = driver.flat_offset_to(before.state.position).length() < STALLED * driver.stride();
                if is_stalled || driver.flat_offset_to(start).length() > run_up {
                    return false;
                }
                continue;
            }
            if stops_short {
                driver.rewind(&before);
                for _ in 0..TAKE_OFF_BISECTIONS {
                    let before = driver.mark();
                    held.direction /= 2.0;
                    driver.tick(held);
                    if !driver.is_grounded() {
                        driver.rewind(&before);
                    }
                }
            }
            return true;
        }
        false
    }

    /// A few steps, perhaps a jump, and turns in the air, all at random.
    pub fn wander(&mut self, from: PlaceId, rng: &mut Rng) {
        let (frame, size) = (self.driver.level.frame, self.driver.size);
        let crouch = rng.f32() < 0.25 && size.can_crouch();
        let jump = rng.f32() < 0.8 && size.jump_height > 0.0;
        let mut next_leg = || {
            let direction = frame.direction(rng.f32() * TAU, 0.0) * f32::from(rng.f32() < 0.9);
            (direction, rng.u32(1..=6) * rng.u32(1..=10))
        };
        self.begin(from);
        let (mut direction, mut ticks) = next_leg();
        for _ in 0..ticks / 4 {
            self.last_ground = self.driver.feet();
            self.driver.tick(Controls { direction, crouch, ..Controls::default() });
            if !self.driver.is_grounded() {
                break;
            }
        }
        if self.driver.is_grounded() {
            self.driver.tick(Controls { direction, crouch, jump, sprint: false });
        }
        let mut turns_left = 2;
        self.fly(crouch, |_| {
            if ticks == 0 && turns_left > 0 {
                (direction, ticks) = next_leg();
                turns_left -= 1;
            }
            ticks = ticks.checked_sub(1)?;
            Some(direction)
        });
    }

    pub fn push_with_tape(&mut self, end: MoveEnd) {
        self.push(end, Some(self.driver.tape[..].into()), false);
    }

    pub fn push(&mut self, end: MoveEnd, tape: Option<Tape>, is_reversible: bool) {
        self.note_suspects();
        let (World { graph, gates, layout, .. }, driver) = (self.world, &self.driver);
        let mut sensed: SmallVec<[EntityId; 2]> = SmallVec::new();
        for (_, id) in &driver.sensed {
            if !sensed.contains(id) {
                sensed.push(*id);
            }
        }
        let footing = match end {
            MoveEnd::New(_) => footing_of(driver, gates, layout),
            MoveEnd::Known(known) => graph.footing(known).clone(),
            _ => Footing::default(),
        };
        // In three ticks a body moves by less than its own size.
        let is_needed =
            |(tick, trace): &(usize, &Trace)| tick % 3 == 0 || trace.carrier.is_some() || *tick == driver.tape.len();
        let way = driver.trail.iter().enumerate().filter(is_needed).map(|(_, trace)| driver.presence(trace));
        let needs = needs_of_move(driver.level, gates, &layout.stations, way, &sensed);
        let needs = needs.and(&footing.needs).and(&graph.footing(self.from).needs);
        let kind = driver.trail.iter().map(|trace| trace.travel).max().unwrap_or_default();
        self.moves.push(Move { from: self.from, kind, tape, is_reversible, needs, footing, sensed, end });
    }

    pub fn note_suspects(&mut self) {
        if let Some(&ticks) = self.driver.suspect_ticks.first() {
            self.driver.suspect_ticks.clear();
            self.push(
                MoveEnd::Suspect { feet: self.driver.trail[ticks].feet, never_lands: false },
                Some(self.driver.tape[..ticks].into()),
                false,
            );
        }
    }
}

/// Of the place where a driver's body is.
pub fn footing_of(driver: &Driver, gates: &[Gate], layout: &Layout) -> Footing {
    let (body, ground) = driver.presence(&driver.last());
    let mut at_their_stations = gates.iter().zip(layout.stations.iter().copied()).enumerate();
    let carrier = at_their_stations
        .find(|(_, (gate, station))| ground == Some(gate.entity) || gate.bears(driver.level, *station, body))
        .map(|(id, (_, station))| (id, station));
    let on_it =
        carrier.filter(|(id, _)| gates[*id].stations.len() > 1).map(|(id, station)| Need::new(id, 1 << station));
    let needs = needs_of_move(driver.level, gates, &layout.stations, [(body, None)].into_iter(), &[]);
    Footing { needs: needs.and(&on_it.into_iter().collect()), carrier, layout: 0 }
}
