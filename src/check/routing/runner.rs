//! Takes the real walker along hops of the graph in the running level. It waits for doors and lifts by trying again.

use glam::Vec3;

use crate::Isometry;
use crate::check::moves::driver::{ADRIFT, Driver, Mark, STALLED, WalkEnd};
use crate::check::places::graph::{Edge, PlaceId, PlaceKind, Travel};
use crate::check::places::sites::{Deed, Site};
use crate::check::places::survey::{Hop, Passage, Passages, Survey};
use crate::check::space::gates::{Gate, carried};
use crate::check::space::rules::Rule;
use crate::check::space::settings::MAX_FLIGHT_TICKS;
use crate::entity::{EntityId, LevelState, Phase};
use crate::geom::Aabb;
use crate::sim::TICK_RATE;
use crate::sim::rules::Controls;
use crate::sim::sensors::SIGHTS_A_TICK;

/// The most places that one straight walk stands in for.
const MAX_SHORTCUT: usize = 256;

const MAX_HOP_TICKS: usize = 40;
const CREEP_STEPS: u32 = 64;

/// A move that a gate has spoiled is tried again after this many ticks.
const RETRY_TICKS: usize = 6;

/// A gate is waited for until its signal has come and it has gone round once, and for this many seconds more.
const EXTRA_WAIT: f64 = 10.0;
/// No wait is longer than this many seconds.
const MAX_WAIT: f64 = 300.0;

/// A player takes aim for this many ticks.
const AIMING_TICKS: usize = 15;
/// A button counts as just pressed for this many seconds.
const JUST_PRESSED: f64 = 0.5;

pub struct Runner<'a> {
    pub survey: Survey<'a>,
    pub driver: Driver<'a>,
    pub at: PlaceId,
    /// A move that sets off one of these has failed.
    pub avoided: &'a [EntityId],
    /// The switches that it has gone to on purpose.
    pub visited: Vec<EntityId>,
    /// By the level's clock. Nothing is waited for beyond it.
    deadline: f64,
}

impl<'a> Runner<'a> {
    pub fn new(survey: Survey<'a>, at: PlaceId, state: LevelState) -> Self {
        let mut driver = Driver::in_state(survey.level, survey.settings, state);
        driver.put_at(&survey.graph[at]);
        driver.inputs = Some(Vec::new());
        Self { survey, driver, at, avoided: &[], visited: Vec::new(), deadline: f64::INFINITY }
    }

    pub fn level_state(&self) -> &LevelState {
        &self.driver.sim.state.level
    }

    /// If a hop fails, the body stays at its first place, and the hop is returned.
    pub fn follow<'b>(&mut self, mut way: &'b [Hop], passages: &Passages) -> Result<(), &'b Hop> {
        while let [hop, rest @ ..] = way {
            let is_like_it = |other: &&Hop| other.edge.kind == hop.edge.kind && other.passage.is_none();
            let is_straight = matches!(hop.edge.kind, Travel::Walk | Travel::Swim);
            let straight = way.iter().take(if is_straight { MAX_SHORTCUT } else { 0 }).take_while(is_like_it).count();
            let mut lengths =
                std::iter::successors(Some(straight), |length| Some(length * 2 / 3)).take_while(|length| *length > 1);
            let shortcut = lengths.find(|length| self.attempt(|runner| runner.go_straight_to(way[length - 1].edge.to)));
            let rides_on = rest.first().is_some_and(|next| next.edge.kind == Travel::Ride && next.passage.is_none());
            let has_arrived = shortcut.is_some()
                || match hop.passage {
                    Some(index) => {
                        let passage = &passages.list[index];
                        self.pass(passage, passages) || self.pass_afresh(passage, passages)
                    }
                    // Only the last leg of a ride is waited for. The mover may have passed the others during a walk on it.
                    None if hop.edge.kind == Travel::Ride && rides_on && self.is_aboard(hop.edge.to) => true,
                    None => self.take(hop.from, &hop.edge),
                };
            if !has_arrived {
                return Err(hop);
            }
            let length = shortcut.unwrap_or(1);
            self.at = way[length - 1].edge.to;
            way = &way[length..];
        }
        Ok(())
    }

    pub fn pass(&mut self, passage: &Passage, passages: &Passages) -> bool {
        let rule = &self.survey.wiring.rules[passage.rule];
        let outer_deadline = self.deadline;
        let has_passed = self.attempt(|runner| {
            runner.count_up(rule, &passage.site);
            let is_set_off = runner.set_off(rule.switch, &passage.site);
            runner.deadline = runner.level_state().clock + rule.seconds + JUST_PRESSED;
            is_set_off && runner.follow(&passage.hops, passages).is_ok()
        });
        self.deadline = outer_deadline;
        has_passed
    }

    /// The walk to a site may have set its switch off too early. So the body steps back until the gates are at rest.
    fn pass_afresh(&mut self, passage: &Passage, passages: &Passages) -> bool {
        let (switch, site) = (self.survey.wiring.rules[passage.rule].switch, self.at);
        // Inside another passage there is no time to wait.
        if self.deadline.is_finite() {
            return false;
        }
        let Some(aside) = self.survey.place_clear_of(switch, site) else { return false };
        self.attempt(|runner| {
            runner.step_to(aside)
                && runner.wait_for_the_gates()
                && runner.step_to(site)
                && runner.pass(passage, passages)
        })
    }

    fn step_to(&mut self, place: PlaceId) -> bool {
        self.at = place;
        self.go_straight_to(place)
    }

    /// Sets a rule's switch off until its counter needs only one more.
    pub fn count_up(&mut self, rule: &Rule, site: &Site) {
        if !rule.after.contains(&rule.switch) {
            return;
        }
        let (Survey { level, wiring, .. }, end) = (self.survey, self.level_state().clock + MAX_WAIT);
        while self.level_state().clock < end
            && wiring.is_still_counting(level, self.level_state(), rule)
            && self.attempt(|runner| runner.set_off(rule.switch, site) && runner.step_to(site.place))
        {}
        // The latest press must not be taken for the next.
        self.wait((JUST_PRESSED as f32 * TICK_RATE) as usize + 1);
    }

    /// The body is at the site's place.
    pub fn set_off(&mut self, switch: EntityId, site: &Site) -> bool {
        let level = self.survey.level;
        let entity = &level.entities[switch as usize];
        let has_worked = |runner: &Self, mark: &Mark| {
            let state = runner.level_state();
            let is_fresh =
                state.record(switch).is_some_and(|record| record.time >= mark.state.level.clock - JUST_PRESSED);
            let is_busy =
                entity.mover.as_ref().is_some_and(|mover| mover.motion.is_under_way(switch, state)) && !is_fresh;
            !is_busy && runner.driver.sensed_since(mark).any(|id| id == switch)
        };
        let look_at = |runner: &mut Self, point: Vec3, uses| {
            let eye = runner.driver.sim.state.eye(level.frame.up.vector());
            runner.driver.glance((point - eye).normalize_or(Vec3::X), uses);
        };
        let act = |runner: &mut Self| {
            let before = runner.driver.mark();
            match &site.deed {
                Deed::Stand => runner.wait(1),
                Deed::Face(look) => runner.driver.glance(*look, false),
                Deed::See(point) => {
                    for _ in 0..=level.entities.watched.len() / SIGHTS_A_TICK {
                        if runner.level_state().record(switch).is_none() {
                            look_at(runner, *point, false);
                        }
                    }
                    return runner.level_state().record(switch).is_some();
                }
                Deed::Use(point) => {
                    runner.wait(AIMING_TICKS);
                    look_at(runner, *point, true);
                }
                Deed::Cross(edge) => return runner.take_now(edge) && has_worked(runner, &before),
            }
            has_worked(runner, &before)
        };
        let target = match site.deed {
            Deed::See(point) | Deed::Use(point) => point,
            _ => self.survey.graph[site.end()].feet,
        };
        let has_worked = self.keep_trying(target, act);
        if has_worked {
            self.at = site.end();
            self.visited.push(switch);
        }
        has_worked
    }

    /// Takes `act` back unless it succeeds.
    fn attempt(&mut self, act: impl FnOnce(&mut Self) -> bool) -> bool {
        let (before, at, visited) = (self.driver.mark(), self.at, self.visited.len());
        let has_worked = act(self) && !self.driver.sensed_since(&before).any(|id| self.avoided.contains(&id));
        if !has_worked {
            self.driver.rewind(&before);
            self.at = at;
            self.visited.truncate(visited);
        }
        has_worked
    }

    /// Tries `act` from the present place, and again whenever a gate between here and `target` has moved.
    pub fn keep_trying(&mut self, target: Vec3, act: impl Fn(&mut Self) -> bool) -> bool {
        if self.attempt(&act) {
            return true;
        }
        let (level, size) = (self.survey.level, self.driver.size);
        let region = Aabb::around([self.driver.feet(), self.survey.graph[self.at].feet, target])
            .grown(size.height + size.jump_height);
        let gates: Vec<&Gate> = self.survey.wiring.gates.iter().filter(|gate| gate.bounds.overlaps(region)).collect();
        let poses = |state: &LevelState| -> Vec<(Isometry, u8)> {
            gates.iter().map(|gate| (gate.pose_in(level, state), gate.station_in(level, state))).collect()
        };
        let end = self.level_state().clock + gates.iter().map(|gate| self.patience(gate)).fold(0.0, f64::max);
        self.attempt(|runner| {
            let mut tried = poses(runner.level_state());
            while runner.level_state().clock < end.min(runner.deadline) && !runner.driver.has_ended() {
                runner.wait(RETRY_TICKS);
                let state = runner.level_state();
                let is_moving = !state.signals().is_empty() || gates.iter().any(|gate| gate.is_under_way(level, state));
                let has_moved = std::mem::replace(&mut tried, poses(state)) != tried;
                if has_moved && runner.attempt(|runner| runner.go_straight_to(runner.at) && act(runner)) {
                    return true;
                }
                if !is_moving {
                    break;
                }
            }
            false
        })
    }

    /// Waits until each gate that comes to rest has done so. Returns whether the body is then still at its place.
    pub fn wait_for_the_gates(&mut self) -> bool {
        let (Survey { level, wiring, graph, .. }, end) = (self.survey, self.level_state().clock + MAX_WAIT);
        let settled = wiring.rest_after(level, self.level_state(), &[]);
        let is_unsettled = |state: &LevelState| {
            let mut resting = wiring.gates.iter().filter(|gate| !gate.is_under_way(level, &settled));
            resting.any(|gate| {
                gate.is_under_way(level, state) || gate.station_in(level, state) != gate.station_in(level, &settled)
            })
        };
        while is_unsettled(self.level_state()) && self.level_state().clock < end && !self.driver.has_ended() {
            self.wait(RETRY_TICKS);
        }
        !self.driver.has_ended() && self.driver.feet().distance(graph[self.at].feet) < self.driver.size.radius
    }

    fn patience(&self, gate: &Gate) -> f64 {
        (self.survey.wiring.delay_of(gate.entity) + gate.cycle_seconds + EXTRA_WAIT).min(MAX_WAIT)
    }

    fn wait(&mut self, ticks: usize) {
        let (feet, crouch) = (self.driver.feet(), self.driver.sim.state.crouched);
        for _ in 0..ticks {
            // A swimmer would sink.
            let is_afloat = self.driver.is_swimming() && self.survey.graph[self.at].kind == PlaceKind::Afloat;
            let direction = if is_afloat { self.driver.swimming_towards(feet) } else { Vec3::ZERO };
            self.driver.tick(Controls { direction, crouch, ..Controls::default() });
        }
    }

    fn carrier_of(&self, place: PlaceId) -> Option<(&'a Gate, u8)> {
        self.survey.graph.footing(place).carrier.map(|(gate, station)| (&self.survey.wiring.gates[gate], station))
    }

    /// Whether a place is on the same gate as the present one.
    fn is_aboard(&self, place: PlaceId) -> bool {
        let [own, other] = [self.at, place].map(|place| self.carrier_of(place).map(|(gate, _)| gate.entity));
        own.is_some() && own == other
    }

    /// A place on a mover moves with it.
    fn position_of(&self, place: PlaceId) -> Vec3 {
        let feet = self.survey.graph[place].feet;
        self.carrier_of(place).map_or(feet, |(gate, station)| {
            carried(feet, gate.stations[station as usize].pose, gate.pose_in(self.survey.level, self.level_state()))
        })
    }

    fn go_straight_to(&mut self, place: PlaceId) -> bool {
        let crouch = self.survey.graph[place].crouched && self.driver.sim.state.crouched;
        match self.survey.graph[place].kind {
            PlaceKind::Ending => false,
            _ if self.carrier_of(place).is_some() || self.driver.last().carrier.is_some() => self.chase(place, crouch),
            _ => self.driver.try_to_reach(self.survey.graph[place].feet, crouch),
        }
    }

    /// Steers for a place until the body stands there, while either of them may be carried.
    fn chase(&mut self, place: PlaceId, crouch: bool) -> bool {
        let (radius, mut nearest, mut stalls) = (self.driver.size.radius, f32::INFINITY, 0);
        for _ in 0..MAX_FLIGHT_TICKS {
            let target = self.position_of(place);
            let (is_swimming, gap) = (self.driver.is_swimming(), target.distance(self.driver.feet()));
            let is_held = is_swimming || self.driver.is_grounded();
            let distance = if is_swimming { gap } else { self.driver.flat_offset_to(target).length() };
            stalls = if distance < nearest - STALLED * nearest.min(self.driver.stride()) { 0 } else { stalls + 1 };
            nearest = nearest.min(distance);
            let is_stalled = stalls > if self.driver.is_grounded() { 1 } else { MAX_HOP_TICKS };
            if (is_held && distance < 0.05 * ADRIFT * radius)
                || is_stalled
                || self.driver.has_ended()
                || self.driver.is_thrown()
            {
                return is_held && gap < 2.0 * ADRIFT * radius;
            }
            let direction =
                if is_swimming { self.driver.swimming_towards(target) } else { self.driver.towards(target) };
            self.driver.tick(Controls { direction, crouch, ..Controls::default() });
        }
        false
    }

    fn take(&mut self, from: PlaceId, edge: &Edge) -> bool {
        debug_assert_eq!(from, self.at);
        if edge.kind == Travel::Ride {
            return self.attempt(|runner| runner.ride(edge.to));
        }
        let graph = self.survey.graph;
        self.keep_trying(graph[if edge.to == graph.death() { from } else { edge.to }].feet, |runner| {
            runner.take_now(edge)
        })
    }

    fn take_now(&mut self, edge: &Edge) -> bool {
        let to = &self.survey.graph[edge.to];
        if edge.kind == Travel::Ride {
            return self.ride(edge.to);
        } else if to.kind != PlaceKind::Ending && self.carrier_of(edge.to).is_none() {
            return take(&mut self.driver, edge, to.feet);
        }
        let tape = edge.tape.as_deref().unwrap_or_default();
        let last =
            tape.last().copied().unwrap_or(Controls { crouch: edge.kind == Travel::Crouch, ..Controls::default() });
        if to.kind != PlaceKind::Ending {
            self.driver.play(tape);
            return self.chase(edge.to, last.crouch);
        }
        self.driver.play(&[tape, &[last; MAX_HOP_TICKS]].concat());
        self.has_ended_at(edge.to)
    }

    fn has_ended_at(&self, ending: PlaceId) -> bool {
        let (graph, state) = (self.survey.graph, self.level_state());
        match graph.exit_places().zip(&graph.exits).find(|(place, _)| *place == ending) {
            Some((_, exit)) => state.phase == Phase::Exited && state.record(*exit).is_some(),
            None => state.phase == Phase::Died,
        }
    }

    /// Stands on a mover until it has brought the body to a place.
    fn ride(&mut self, to: PlaceId) -> bool {
        let Some((gate, _)) = self.carrier_of(self.at) else { return false };
        let (level, place) = (self.survey.level, self.survey.graph[to]);
        let end = self.level_state().clock + self.patience(gate);
        while self.level_state().clock < end {
            self.wait(1);
            let state = self.level_state();
            let is_over = state.signals().is_empty() && !gate.is_under_way(level, state);
            if self.driver.has_ended() {
                return self.has_ended_at(to);
            } else if let Some((_, station)) = self.carrier_of(to).filter(|_| self.is_aboard(to)) {
                // Where it does not stop, the next move must be tried from a little before the station on.
                let stops_there = !gate.stations[station as usize].is_midway && !gate.loops;
                let is_there = self.position_of(to).distance(place.feet) < ADRIFT * self.driver.size.radius;
                if gate.station_in(level, state) == station && (is_there || !stops_there || is_over) {
                    return self.chase(to, place.crouched);
                }
            } else if self.driver.last().carrier != Some(gate.entity)
                && self.attempt(|runner| runner.go_straight_to(to))
            {
                return true;
            }
            if is_over && self.driver.is_grounded() {
                break;
            }
        }
        false
    }
}

/// Returns whether the edge has led to `end`. If not, it is taken back.
pub fn take(driver: &mut Driver, edge: &Edge, end: Vec3) -> bool {
    let before = driver.mark();
    let tape = edge.tape.as_deref().unwrap_or_default();
    driver.play(tape);
    let crouch = tape
        .last()
        .map_or(edge.kind == Travel::Crouch || (driver.is_swimming() && driver.sim.state.crouched), |last| last.crouch);
    let after_the_tape = driver.mark();
    let has_arrived = hop_to(driver, end, crouch) || {
        driver.rewind(&after_the_tape);
        driver.is_grounded() && creep_to(driver, end, crouch)
    };
    if !has_arrived {
        driver.rewind(&before);
    }
    has_arrived
}

/// The body began a hair away from where the search's did, so it may land later, or hop where that one walked.
fn hop_to(driver: &mut Driver, end: Vec3, crouch: bool) -> bool {
    driver.head_for(end, crouch);
    for _ in 0..MAX_HOP_TICKS {
        if !(driver.is_grounded() || driver.is_swimming() || driver.has_ended()) {
            driver.tick(Controls { direction: driver.towards(end), crouch, ..Controls::default() });
        }
    }
    driver.try_to_reach(end, crouch)
}

/// A slow body rolls round an edge that a running one leaves.
fn creep_to(driver: &mut Driver, end: Vec3, crouch: bool) -> bool {
    let from = driver.feet();
    let mut points = (1..=CREEP_STEPS).map(|step| from.lerp(end, step as f32 / CREEP_STEPS as f32));
    points.all(|point| driver.walk_towards(point, crouch) != WalkEnd::Airborne) && driver.is_at(end)
}
