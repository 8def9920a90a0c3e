//! One tick of walking. Positions here are the centre of the capsule's lower ball.

use glam::DVec3;

use super::ground::{Ground, LANDING_GAP, RESTING_GAP};
use super::{WalkState, WalkerSize, Wish};
use crate::body::slide::{MAX_STEP, MAX_STEPS, Slide};
use crate::bsp::{Contact, IGNORED_OVERLAP, Observer, Phase, Shape, Verdict, Walls};

/// A pace that gets this share of its way has not been held up.
const FULL_PROGRESS: f64 = 0.999;

/// A ledge may be higher than the step height by this many radii, for rounding.
const STEP_SLACK: f64 = 0.002;

/// The lifts that are tried, as shares of the highest. The lower ones get under a lintel.
const LIFTS: [f64; 5] = [1.0, 0.5, 0.25, 0.1, 0.03];

/// A contact whose normal points down by less than this is a wall that leans over, and no ceiling.
const LEANING_WALL: f64 = 0.35;

/// How often a drop backs away from what it has caught on and tries again, until it has undone its pace.
const MAX_SLIPS: u32 = 12;

/// With this cosine, all but level ground is a wall.
const ONLY_LEVEL: f64 = 0.9999;

pub struct Legs<'a, O> {
    /// Its contacts are those of the attempt that is being tried.
    pub slide: Slide<'a, O>,
    pub size: &'a WalkerSize,
    pub up: DVec3,
    /// The contacts of the attempts that were taken.
    pub kept: &'a mut Vec<Contact>,
}

/// Where an attempt ends.
#[derive(Clone, Copy)]
struct Footing {
    position: DVec3,
    ground: Option<Ground>,
}

/// An attempt to get from `ground` onto an obstacle that is so high over the feet.
#[derive(Clone, Copy)]
struct Climb {
    from: DVec3,
    ground: Ground,
    obstacle: f64,
}

/// The share of `way` that an attempt has covered.
fn progress(from: DVec3, at: &Footing, way: DVec3) -> f64 {
    (at.position - from).dot(way) / way.length_squared()
}

impl<O: Observer> Legs<'_, O> {
    /// The next state, its ground, and whether the capsule fits.
    pub fn tick(mut self, state: WalkState, wish: Wish, seconds: f64) -> (WalkState, Option<Contact>, bool) {
        let (up, radius) = (self.up, self.slide.radius);
        let way = self.level(wish.velocity.as_dvec3() * seconds).clamp_length_max(self.longest_move());
        let start = state.feet.as_dvec3() + up * radius;
        let mut crouched = wish.crouch || state.crouched;
        // A slope adds to the way, and so does a jump or a fall.
        let distance = 1.5 * way.length() + f64::from(state.vertical_speed).abs() * seconds;
        self.slide.pusher.begin(self.slide.tree, start, self.shape(crouched), distance, self.slide.observer);
        self.slide.observer.phase(Phase::Free, start, start);
        let Some(position) = self.slide.push_out(start) else {
            // It sinks as far as it can, at the speed that a fall has after a tenth of a second.
            let aside = self.slide.squeeze(start, way);
            let sinking = (0.1 * f64::from(self.size.gravity) * seconds).min(self.longest_move());
            let feet = (self.slide.squeeze(aside, -up * sinking) - up * radius).as_vec3();
            self.keep_contacts();
            return (WalkState { crouched, ..WalkState::at(feet) }, None, false);
        };
        self.keep_contacts();
        if crouched && !wish.crouch {
            crouched = !self.stand_up(position);
        }

        let mut at =
            Footing { position, ground: if state.grounded { self.ground(position, RESTING_GAP) } else { None } };
        let mut vertical_speed = f64::from(state.vertical_speed);
        if wish.jump && self.size.jump_height > 0.0 && at.ground.take().is_some() {
            vertical_speed = (2.0 * f64::from(self.size.gravity) * f64::from(self.size.jump_height)).sqrt();
        }
        if at.ground.is_some() {
            (at, vertical_speed) = (self.walk(at, way), 0.0);
        } else {
            let aside = self.sideways(at.position, way, self.size.walkable_cosine());
            (at, vertical_speed) = self.fall(aside, vertical_speed, seconds);
        }
        self.keep_contacts();
        let feet = (at.position - up * radius).as_vec3();
        let state = WalkState { feet, vertical_speed: vertical_speed as f32, grounded: at.ground.is_some(), crouched };
        (state, at.ground.map(|ground| ground.contact), true)
    }

    fn shape(&self, crouched: bool) -> Shape {
        let radius = self.slide.radius;
        Shape { radius, axis: self.up * (f64::from(self.size.height_when(crouched)) - 2.0 * radius) }
    }

    /// Returns whether there was room.
    fn stand_up(&mut self, position: DVec3) -> bool {
        let growth = f64::from(self.size.height - self.size.crouch_height());
        let has_room = self.cast(Phase::Trial, position, growth - IGNORED_OVERLAP * self.slide.radius).is_none();
        if has_room {
            self.slide.pusher.reshape(self.slide.tree, position, self.shape(false), self.slide.observer);
        }
        has_room
    }

    /// Goes in paces, so that it meets each stair whatever the speed and the tick rate.
    fn walk(&mut self, mut at: Footing, way: DVec3) -> Footing {
        let paces = (way.length() / (MAX_STEP * self.slide.radius)).ceil();
        for _ in 0..paces as u32 {
            at = match at.ground {
                Some(ground) => self.pace(at.position, ground, way / paces),
                None => Footing {
                    position: self.sideways(at.position, way / paces, self.size.walkable_cosine()),
                    ground: None,
                },
            };
            self.keep_contacts();
        }
        at
    }

    /// Slides along the ground and, if something low holds that up, tries to step over it.
    fn pace(&mut self, from: DVec3, ground: Ground, way: DVec3) -> Footing {
        let mut plain = self.slide_and_drop(from, from, way, self.size.walkable_cosine(), None);
        // The round foot rolls onto a low ledge by itself, even where the step height is lower still.
        if plain.ground.is_some_and(|new| {
            self.is_too_high(&new, &ground) && !new.is_ramp_from(&ground, self.up, self.highest_ledge())
        }) {
            self.slide.observer.verdict(Verdict::TooHigh);
            self.slide.contacts.clear();
            plain = self.slide_and_drop(from, from, way, ONLY_LEVEL, None);
        }
        // A wall touches the ball at its equator. What can be climbed is under that, or within a step of the ground.
        let highest =
            (self.height_over_feet(&ground.contact, from) + self.highest_ledge()).max(0.99 * self.slide.radius);
        let heights = self.slide.contacts.iter().map(|contact| self.height_over_feet(contact, from));
        let obstacle = heights.filter(|height| *height <= highest).reduce(f64::max);
        match obstacle {
            Some(obstacle) if progress(from, &plain, way) < FULL_PROGRESS => {
                self.climb(Climb { from, ground, obstacle }, way, plain)
            }
            _ => plain,
        }
    }

    /// Tries ever lower lifts while the head hits something. Returns the best attempt, which may be `plain`.
    fn climb(&mut self, climb @ Climb { from, ground, .. }: Climb, way: DVec3, plain: Footing) -> Footing {
        // The contacts of the best attempt so far wait at the end of `kept`.
        let (mut best, kept_before) = (plain, self.kept.len());
        self.kept.append(self.slide.contacts);
        for share in LIFTS {
            let lifted = self.lift(from, share * (f64::from(self.size.step_height) + self.slide.radius));
            let stepped = self.slide_and_drop(from, lifted, way, self.size.walkable_cosine(), Some(climb));
            let verdict = match stepped.ground {
                None => Verdict::NoGround,
                Some(new) if self.is_too_high(&new, &ground) => Verdict::TooHigh,
                Some(_) if progress(from, &stepped, way) <= progress(from, &best, way) + (1.0 - FULL_PROGRESS) => {
                    Verdict::NoFurther
                }
                Some(_) => Verdict::Taken,
            };
            self.slide.observer.verdict(verdict);
            let shoulder = self.slide.pusher.shape.axis.length() + self.slide.radius;
            let hit_its_head =
                self.slide.contacts.iter().any(|contact| self.height_over_feet(contact, from) > shoulder);
            if verdict == Verdict::Taken {
                best = stepped;
                self.kept.truncate(kept_before);
                self.kept.append(self.slide.contacts);
            }
            self.slide.contacts.clear();
            if !hit_its_head {
                break;
            }
        }
        best
    }

    fn height_over_feet(&self, contact: &Contact, position: DVec3) -> f64 {
        (contact.point.as_dvec3() - position).dot(self.up) + self.slide.radius
    }

    /// Straight up as far as there is room, or along a wall that leans over the body.
    fn lift(&mut self, from: DVec3, height: f64) -> DVec3 {
        let Some(room) = self.cast(Phase::Lift, from, height) else { return from + self.up * height };
        let stopped = from + self.up * room;
        match self.steep_holder(stopped, -self.up, LEANING_WALL) {
            Some(_) => self.glide(Phase::Lift, stopped, self.up * (height - room), None),
            None => stopped,
        }
    }

    /// The normal of what holds the body back most against `holding`, if its share of that is under `cosine`.
    fn steep_holder(&mut self, position: DVec3, holding: DVec3, cosine: f64) -> Option<DVec3> {
        let touches =
            self.slide.pusher.touches(self.slide.tree, position, LANDING_GAP * self.slide.radius, self.slide.observer);
        let normals = touches.map(|touch| touch.contact.normal.as_dvec3());
        normals.max_by(|a, b| a.dot(holding).total_cmp(&b.dot(holding))).filter(|normal| normal.dot(holding) < cosine)
    }

    fn is_too_high(&self, new: &Ground, old: &Ground) -> bool {
        new.rise_over(old, self.up) > self.highest_ledge()
    }

    /// Whether this is too high, and is not the obstacle that the climb is for.
    fn overshoots(&self, climb: &Climb, landing: &Ground) -> bool {
        let is_other =
            self.height_over_feet(&landing.contact, climb.from) > climb.obstacle + STEP_SLACK * self.slide.radius;
        is_other && self.is_too_high(landing, &climb.ground)
    }

    fn highest_ledge(&self) -> f64 {
        f64::from(self.size.step_height) + STEP_SLACK * self.slide.radius
    }

    /// Slides from `lifted`, then drops to the ground if that is within a step of where it was.
    fn slide_and_drop(
        &mut self,
        from: DVec3,
        lifted: DVec3,
        way: DVec3,
        walkable: f64,
        climb: Option<Climb>,
    ) -> Footing {
        let aside = self.sideways(lifted, way, walkable);
        let (radius, slope) = (self.slide.radius, f64::from(self.size.max_slope).to_radians().tan());
        let reach = f64::from(self.size.step_height).max(slope * way.length()) + RESTING_GAP * radius;
        let dropped = self.drop(aside, (aside - from).dot(self.up).max(0.0) + reach, way.length(), climb);
        let is_thrown = |at: &Footing| self.level(at.position - from).length() > way.length() + STEP_SLACK * radius;
        dropped.filter(|at| !is_thrown(at)).unwrap_or(Footing { position: aside, ground: None })
    }

    /// `None` if there is no ground within `depth`.
    fn drop(&mut self, from: DVec3, depth: f64, pace: f64, climb: Option<Climb>) -> Option<Footing> {
        let (up, mut position) = (self.up, from);
        for _ in 0..MAX_SLIPS {
            position -= up * self.cast(Phase::Drop, position, (from - position).dot(up).min(depth) - depth)?;
            // The cast can stop short of the ground: on a steep bank, on a high ledge beside a stair,
            // or on the stair after the next.
            let wall = match self.ground(position, LANDING_GAP) {
                Some(ground) if climb.is_some_and(|climb| self.overshoots(&climb, &ground)) => {
                    ground.contact.normal.as_dvec3()
                }
                Some(ground) => return Some(Footing { position, ground: Some(ground) }),
                None => self.steep_holder(position, up, self.size.walkable_cosine())?,
            };
            position = self.sideways(
                position,
                self.level(wall).normalize_or_zero() * pace / f64::from(MAX_SLIPS - 2),
                self.size.walkable_cosine(),
            );
        }
        None
    }

    /// Moves by the tick's mean vertical speed, which makes a jump as high at any tick rate.
    fn fall(&mut self, from: DVec3, speed: f64, seconds: f64) -> (Footing, f64) {
        let next_speed = speed - f64::from(self.size.gravity) * seconds;
        let rise = (speed.midpoint(next_speed) * seconds).clamp(-self.longest_move(), self.longest_move());
        if rise > 0.0 {
            let position = self.glide(Phase::Rise, from, self.up * rise, None);
            let hit_a_ceiling = (position - from).dot(self.up) < rise / 2.0;
            return (Footing { position, ground: None }, if hit_a_ceiling { next_speed.min(0.0) } else { next_speed });
        }
        // A cast lands on a slope without the skid that a slide would add.
        let Some(fallen) = self.cast(Phase::Fall, from, rise) else {
            return (Footing { position: from + self.up * rise, ground: None }, next_speed);
        };
        let mut position = from - self.up * fallen;
        let ground = self.ground(position, LANDING_GAP).or_else(|| {
            position = self.glide(Phase::Fall, position, self.up * (rise + fallen), None);
            self.ground(position, LANDING_GAP)
        });
        (Footing { position, ground }, if ground.is_some() { 0.0 } else { next_speed })
    }

    /// What is steeper than `walkable`, a cosine, acts as an upright wall and so lifts nothing.
    fn sideways(&mut self, from: DVec3, way: DVec3, walkable: f64) -> DVec3 {
        self.glide(Phase::Sideways, from, way, Some(Walls { up: self.up, walkable }))
    }

    pub(super) fn glide(&mut self, phase: Phase, from: DVec3, way: DVec3, walls: Option<Walls>) -> DVec3 {
        if way == DVec3::ZERO {
            return from;
        }
        self.slide.observer.phase(phase, from, from + way);
        self.slide.pusher.walls = walls;
        self.slide.glide(from, way)
    }

    /// How far the body gets up, or down for a negative `rise`, if something stops it.
    fn cast(&mut self, phase: Phase, from: DVec3, rise: f64) -> Option<f64> {
        let direction = if rise > 0.0 { self.up } else { -self.up };
        self.slide.observer.phase(phase, from, from + self.up * rise);
        let stop = self.slide.pusher.cast(self.slide.tree, from, direction, rise.abs(), self.slide.observer);
        self.slide.observer.cast(from + direction * stop.unwrap_or(rise.abs()), stop.is_some());
        stop
    }

    fn level(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }

    fn longest_move(&self) -> f64 {
        MAX_STEPS * MAX_STEP * self.slide.radius
    }

    /// Takes over the attempt's contacts, and keeps the latest for each triangle.
    fn keep_contacts(&mut self) {
        self.kept.append(self.slide.contacts);
        let mut index = 0;
        while let Some(contact) = self.kept.get(index) {
            if self.kept[index + 1..].iter().any(|later| later.triangle == contact.triangle) {
                self.kept.remove(index);
            } else {
                index += 1;
            }
        }
    }
}
