//! Makes the moves of a search with the real walker: walks, jumps, flights and random sequences.

use fastrand::Rng;
use glam::{IVec3, Vec3};
use smallvec::SmallVec;

use super::graph::{Obstacles, Place};
use super::lookahead::{Below, Lookahead};
use super::moves::{Heading, KeySequence, Keys};
use super::settings::{CheckSettings, MAX_FLIGHT_TICKS};
use crate::level::Level;
use crate::sim::rules::height_over_kill_plane;
use crate::sim::{Sim, State, TICK_RATE};

/// A tick that gains this fraction of the asked distance is free.
const FREE: f32 = 0.99;

/// One that gains less than this is held up. A wall gives one half at 45°, so the two nearest headings count.
const HELD_UP: f32 = 0.55;

/// One that gains less than this ends a walk.
const STALLED: f32 = 0.02;

/// The longest walk, in cells. With an eased limit it must get past the ground that is beside old ground.
const WALK_CELLS: f32 = 2.0;
const EASED_WALK_CELLS: f32 = 4.0;

/// How often the key is let go in one flight, each time in a flight of its own.
const MAX_RELEASES: usize = 3;

/// A flight looks down in each of its first ticks, and then only in every few.
const CLOSE_LOOKS: u16 = 4;
const TICKS_A_LOOK: u16 = 3;

/// A slide is given up after this many patches in a row that are known to lead out of the level.
const REPEATED_PATCHES: usize = 2;

/// A body stands on a face, and not on an edge, if the cosine between the two normals is at least this.
const ON_A_FACE: f32 = 0.99;

pub enum Outcome {
    Landed(Landing),
    /// `exit` is where the body first had nothing under it.
    Fell {
        made: KeySequence,
        last_ground: Vec3,
        exit: Vec3,
    },
    /// The move's last tick looks as if it broke one of the solver's rules.
    Suspect(KeySequence),
}

pub struct Landing {
    pub state: State,
    pub made: KeySequence,
    /// Whether every tick was a free one on the ground, so that the same way can be walked back.
    pub is_reversible: bool,
    pub is_on_a_face: bool,
}

/// What came of the moves from one place.
#[derive(Default)]
pub struct Expansion {
    pub outcomes: SmallVec<[Outcome; 1]>,
    pub obstacles: Obstacles,
    /// The patches of steep ground that were slid over, each with whether that slide left the level.
    pub slopes: Vec<(IVec3, bool)>,
    pub ticks: u64,
}

/// A move under way. A copy of it can go on with other keys.
#[derive(Clone, Copy)]
struct Attempt {
    state: State,
    made: KeySequence,
    last_ground: Vec3,
    /// How long the body has been in the air.
    air_ticks: u16,
    /// While there is nothing under the body, where that began.
    exit: Option<Vec3>,
}

pub struct Mover<'a> {
    ahead: Lookahead<'a>,
    sim: Sim,
    /// The last tick's keys and their direction, which is slow to work out.
    pressed: (Keys, Vec3),
    has_hit_its_head: bool,
    expansion: Expansion,
}

impl<'a> Mover<'a> {
    pub fn new(ahead: Lookahead<'a>) -> Self {
        let sim = Sim::new(ahead.settings.state_at(Vec3::ZERO, false), TICK_RATE);
        Self { ahead, sim, pressed: Default::default(), has_hit_its_head: false, expansion: Expansion::default() }
    }

    /// What has come of the moves since this was last called.
    pub fn take_expansion(&mut self) -> Expansion {
        std::mem::take(&mut self.expansion)
    }

    /// Walks until the body is in a new place, or has gone freely into the next one, or gets no further.
    /// Going on while it slides is what finds a door that is hardly wider than the body.
    pub fn walk(&mut self, place: &Place, heading: Heading, crouch: bool) {
        let keys = Keys { heading: Some(heading), jump: false, crouch };
        let Lookahead { graph, settings, .. } = self.ahead;
        let max_rise = 1.01 * self.step() * settings.walker.size().max_slope.to_radians().tan();
        let next_column = self.ahead.next_column(place.feet, heading).distance(place.feet);
        let mut attempt = self.begin(place);
        let mut is_reversible = true;
        for tick in 1..=self.walk_ticks() {
            let before = attempt;
            let gain = self.tick(&mut attempt, keys);
            let feet = attempt.state.position;
            if !attempt.state.grounded {
                self.expansion.obstacles.off_edge.insert(heading);
                return self.fall_until_landed(attempt, keys);
            }
            is_reversible &= gain > FREE && (feet - before.state.position).dot(graph.up).abs() <= max_rise;
            if gain < HELD_UP && !self.expansion.obstacles.blocked.contains(heading) {
                self.expansion.obstacles.blocked.insert(heading);
                if !crouch
                    && settings.walker.size().can_crouch()
                    && self.tick(&mut { before }, Keys { crouch: true, ..keys }) > gain + 0.1
                {
                    self.expansion.obstacles.overhead.insert(heading);
                }
            }
            let has_arrived = is_reversible && tick as f32 * self.step() >= next_column;
            if gain < STALLED || self.ahead.is_new(feet) || (has_arrived && graph.place_at(feet).is_some()) {
                break;
            }
        }
        self.land(attempt, is_reversible);
    }

    /// Runs up to the obstacle if there is one, and jumps. If the head meets something, it tries again crouched.
    pub fn jump(&mut self, place: &Place, heading: Heading) {
        let run = Keys { heading: Some(heading), ..Keys::default() };
        let mut take_off = self.begin(place);
        if place.obstacles.any().contains(heading) {
            for _ in 0..self.walk_ticks() {
                let mut next = take_off;
                if self.tick(&mut next, run) < HELD_UP || !next.state.grounded {
                    break;
                }
                take_off = next;
            }
        }
        for crouch in [false, true] {
            let mut attempt = take_off;
            let keys = Keys { jump: true, crouch, ..run };
            self.has_hit_its_head = false;
            self.tick(&mut attempt, keys);
            self.fall_until_landed(attempt, keys.held());
            if !self.has_hit_its_head {
                break;
            }
        }
    }

    /// A few steps, perhaps a jump, and a turn in the air, all at random.
    pub fn wander(&mut self, place: &Place, rng: &mut Rng) {
        let can_jump = self.ahead.settings.walker.size().jump_height > 0.0;
        let crouch = rng.f32() < 0.25 && self.ahead.settings.walker.size().can_crouch();
        let mut random_keys = |jumps: f32| {
            let heading = (rng.f32() < 0.85).then(|| Heading(rng.u8(..)));
            let keys = Keys { heading, jump: can_jump && rng.f32() < jumps, crouch };
            (keys, rng.u32(1..=4) * rng.u32(1..=10))
        };
        let mut attempt = self.begin(place);
        for (keys, ticks) in [random_keys(0.0), random_keys(0.7)] {
            self.tick(&mut attempt, keys);
            for _ in 1..ticks {
                self.look_down(&mut attempt);
                self.tick(&mut attempt, keys.held());
            }
        }
        self.fall_until_landed(attempt, random_keys(0.0).0);
    }

    /// Holds `keys` until the body lands or leaves the level.
    fn fall_until_landed(&mut self, attempt: Attempt, keys: Keys) {
        let mut patches = Vec::new();
        let has_left = self.follow_flight(attempt, keys, &mut patches);
        self.expansion.slopes.extend(patches.into_iter().map(|patch| (patch, has_left)));
    }

    /// Over anything that may be worth landing on, a copy of the flight lets go. `patches` collects the
    /// steep ground that the body slides over. Returns whether the body leaves the level, or would as
    /// earlier ones have, whose falls are on record.
    fn follow_flight(&mut self, mut attempt: Attempt, keys: Keys, patches: &mut Vec<IVec3>) -> bool {
        let Lookahead { level, graph, settings, .. } = self.ahead;
        let mut releases = SmallVec::<[Vec3; MAX_RELEASES]>::new();
        for _ in 0..MAX_FLIGHT_TICKS {
            let feet = attempt.state.position;
            if attempt.state.grounded {
                self.land(attempt, false);
                return false;
            }
            let was_over_the_void = attempt.exit.is_some();
            let below = self.look_down(&mut attempt);
            let falls_straight = keys.heading.is_none() && attempt.state.air_velocity == Vec3::ZERO;
            let falls_freely = falls_straight && below == Some(Below::Void) && self.ahead.falls_freely(feet);
            if falls_freely || attempt.state.has_fallen_out(level) {
                attempt.made.push(keys, ticks_to_leave(level, settings, &attempt.state));
                let Attempt { made, last_ground, exit, .. } = attempt;
                self.expansion.outcomes.push(Outcome::Fell { made, last_ground, exit: exit.unwrap_or(feet) });
                return true;
            }
            let is_worth_a_release = match below {
                Some(Below::Wanted) => true,
                Some(Below::Steep) => self.ahead.is_exploring(),
                Some(Below::Void) => self.ahead.is_exploring() && !was_over_the_void,
                Some(Below::Unwanted) | None => false,
            };
            let is_apart = releases.last().is_none_or(|last| graph.horizontal(feet - *last).length() >= graph.cell);
            let can_release = keys.heading.is_some() && attempt.made.has_room() && releases.len() < MAX_RELEASES;
            if is_worth_a_release && is_apart && can_release {
                releases.push(feet);
                self.fall_until_landed(attempt, Keys { heading: None, ..keys });
            }
            self.tick(&mut attempt, keys);
            self.has_hit_its_head = self.has_hit_its_head || self.could_duck_under_a_contact();
            if self.sim.report.is_stuck {
                return false;
            }
            if self.repeats_a_fall(patches) {
                return true;
            }
        }
        false
    }

    /// What is under a body in the air. It notes where the void begins. Returns `None` in the ticks in which it does not look.
    fn look_down(&self, attempt: &mut Attempt) -> Option<Below> {
        // A hole that is hardly wider than the body is only under it for a tick, right after its edge.
        let is_due = attempt.air_ticks < CLOSE_LOOKS || attempt.air_ticks.is_multiple_of(TICKS_A_LOOK);
        if attempt.state.grounded || !is_due {
            return None;
        }
        let center = attempt.state.lower_center(self.ahead.graph.up);
        let below = self.ahead.below(center, false);
        if below == Below::Void {
            attempt.exit.get_or_insert(attempt.state.position);
        } else {
            // A body that only brushes the far side of a chasm is still over the same void.
            attempt.exit.take_if(|_| self.ahead.has_anything_under(center));
        }
        Some(below)
    }

    /// Whether the body has been sliding down steep ground from which every earlier slide has left the level.
    fn repeats_a_fall(&self, patches: &mut Vec<IVec3>) -> bool {
        let patch = self.ahead.graph.patch_of(self.sim.state.position);
        if self.sim.report.steep_ground.is_none() || self.sim.state.grounded || patches.last() == Some(&patch) {
            return false;
        }
        patches.push(patch);
        let latest = patches.last_chunk::<REPEATED_PATCHES>();
        latest.is_some_and(|latest| latest.iter().all(|patch| self.ahead.slope_leads_out(*patch) == Some(true)))
    }

    /// Whether the last tick touched the part of the body that crouching takes away, with the way open below that.
    fn could_duck_under_a_contact(&self) -> bool {
        let Lookahead { level, graph, settings, .. } = self.ahead;
        let size = settings.walker.size();
        let crouched_head = self.sim.state.position + graph.up * (size.crouch_height() - size.radius);
        let ahead = self.pressed.1 * 2.0 * size.radius;
        size.can_crouch()
            && self.sim.report.contacts.iter().any(|contact| (contact.point - crouched_head).dot(graph.up) > 0.0)
            && ahead != Vec3::ZERO
            && level.tree.intersect(crouched_head, crouched_head + ahead).is_none()
    }

    fn begin(&self, place: &Place) -> Attempt {
        let state = self.ahead.settings.state_at(place.feet, place.crouched);
        Attempt { state, made: KeySequence::default(), last_ground: place.feet, air_ticks: 0, exit: None }
    }

    /// Returns the fraction of the asked distance that the body has gained along its heading.
    fn tick(&mut self, attempt: &mut Attempt, keys: Keys) -> f32 {
        let Lookahead { level, settings, graph, .. } = self.ahead;
        if self.pressed.0 != keys {
            self.pressed = (keys, keys.direction(&level.frame));
        }
        let before = attempt.state;
        self.sim.state = before;
        let input = self.sim.input_for(keys.controls(&self.sim, self.pressed.1), settings.speed);
        self.sim.tick(level, &input, &mut ());
        self.expansion.ticks += 1;
        attempt.state = self.sim.state;
        attempt.made.push(keys, 1);
        attempt.air_ticks += 1;
        if attempt.state.grounded {
            attempt.last_ground = attempt.state.position;
            attempt.air_ticks = 0;
            attempt.exit = None;
        }
        let moved = (attempt.state.position - before.position).reject_from_normalized(graph.up);
        let is_thrown = before.grounded && attempt.state.grounded && moved.length() > self.step() + 0.01 * graph.cell;
        if is_thrown || self.sim.report.is_stuck {
            self.expansion.outcomes.push(Outcome::Suspect(attempt.made));
        }
        moved.dot(input.velocity) / (settings.speed * self.step())
    }

    fn land(&mut self, Attempt { state, made, .. }: Attempt, is_reversible: bool) {
        let face = |triangle: usize| self.ahead.level.tree.triangles()[triangle].normal();
        let ground = self.sim.report.ground.filter(|_| is_reversible);
        let is_on_a_face = ground.is_some_and(|ground| ground.normal.dot(face(ground.triangle)).abs() > ON_A_FACE);
        self.expansion.outcomes.push(Outcome::Landed(Landing { state, made, is_reversible, is_on_a_face }));
    }

    /// The distance that is asked for in one tick.
    fn step(&self) -> f32 {
        self.ahead.settings.speed / TICK_RATE
    }

    fn walk_ticks(&self) -> u16 {
        let cells = if self.ahead.reached.is_some() { EASED_WALK_CELLS } else { WALK_CELLS };
        ((cells * self.ahead.graph.cell / self.step()).ceil() as u16).clamp(1, MAX_FLIGHT_TICKS)
    }
}

/// How many ticks of free fall take a body out of the level, with one to spare.
fn ticks_to_leave(level: &Level, settings: &CheckSettings, state: &State) -> u16 {
    let depth = height_over_kill_plane(level, state.position);
    let (speed, gravity) = (state.vertical_speed, settings.walker.size().gravity);
    let seconds = (speed + (speed * speed + 2.0 * gravity * depth).max(0.0).sqrt()) / gravity;
    (seconds * TICK_RATE + 2.0).max(1.0) as u16
}
