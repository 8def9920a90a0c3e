//! One possible spawn, judged by the rays that are cast around it.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::level::Level;
use crate::level::probe::{FloorSample, RayBudget, RayHit};

// Lengths here are in metres.
pub const EYE_HEIGHT: f32 = 1.7;
/// Under a low ceiling the eye is lowered, but no further than this.
const MIN_EYE_HEIGHT: f32 = 1.02;
/// The free space that is needed around the eye. It is a little more than the default sphere's radius.
pub const EYE_CLEARANCE: f32 = 0.55;
/// The length of the rays that look for walls and a ceiling.
const RAY_LENGTH: f32 = 60.0;
/// Free space beyond this distance adds nothing to a candidate's score.
const MAX_SCORED_DISTANCE: f32 = 12.0;

/// How far beyond a wall the ground outside is looked at, and by how much its height may differ from the floor's.
const BEYOND_A_WALL: f32 = 0.5;
const SAME_GROUND: f32 = 1.0;

const HEADINGS: usize = 16;
const MAX_FACES_ON_A_RAY: usize = 5;

/// A candidate with floor in less than this fraction of the directions around it is on a ledge or on top of
/// an object, and is rejected.
const MIN_FLOOR_COVERAGE: f32 = 0.4;

/// A surface that is clearer than this, such as a shaft of light, does not look like a floor.
const MIN_FLOOR_OPACITY: f32 = 0.2;

/// A possible spawn point, with what the rays from it hit. Distances are in metres.
pub struct SpawnCandidate<'a> {
    level: &'a Level,
    rays: &'a RayBudget<'a>,
    pub sample: FloorSample,
    pub eye: Vec3,
    eye_height: f32,
    wall_hits: [Option<RayHit>; HEADINGS],
    ceiling_hit: Option<RayHit>,
}

impl<'a> SpawnCandidate<'a> {
    /// Casts the rays around `sample`. Returns `None` if there is no room to stand within `max_push` metres of it.
    pub fn at(level: &'a Level, rays: &'a RayBudget, sample: FloorSample, max_push: f32) -> Option<Self> {
        let (frame, up) = (level.frame, level.frame.up.vector());
        if level.mesh.materials[level.mesh.faces[sample.triangle].material as usize].opacity < MIN_FLOOR_OPACITY {
            return None;
        }
        let mut this = Self {
            level,
            rays,
            sample,
            eye: sample.point,
            eye_height: 0.0,
            wall_hits: [None; HEADINGS],
            ceiling_hit: None,
        };
        this.ceiling_hit = this.raycast(sample.point + up * frame.units(0.02), up, RAY_LENGTH);
        this.eye_height =
            this.ceiling_hit.map_or(EYE_HEIGHT, |ceiling| EYE_HEIGHT.min(ceiling.distance - EYE_CLEARANCE));
        if this.eye_height < MIN_EYE_HEIGHT {
            return None;
        }
        let eye = sample.point + up * frame.units(this.eye_height);
        let push = level.tree.push_sphere(eye, frame.units(EYE_CLEARANCE));
        if push.iterations > 0 && !(push.resolved && frame.metres(push.center.distance(eye)) <= max_push) {
            return None;
        }
        this.eye = push.center;
        this.wall_hits = std::array::from_fn(|i| this.raycast(this.eye, this.heading(i), RAY_LENGTH));
        Some(this)
    }

    fn raycast(&self, from: Vec3, direction: Vec3, metres: f32) -> Option<RayHit> {
        let frame = self.level.frame;
        let hit = self.rays.raycast(from, direction, frame.units(metres))?;
        Some(RayHit { distance: frame.metres(hit.distance), ..hit })
    }

    /// Whether it sees the backs of faces all round and overhead. So it is in a solid, or in a level that is wound inside out.
    pub fn sees_only_backs(&self) -> bool {
        if self.ceiling_hit.is_none_or(|ceiling| ceiling.is_front) {
            return false;
        }
        let backs = (0..HEADINGS).filter(|&i| self.leaves_a_solid(self.heading(i))).count();
        let open = self.wall_hits.iter().filter(|wall| wall.is_none()).count();
        backs > 0 && backs + open >= HEADINGS - 2
    }

    /// Whether a ray goes out through more faces than it has gone in by. So a buttress that reaches into a block does not hide the block.
    fn leaves_a_solid(&self, direction: Vec3) -> bool {
        let mut from = self.eye;
        let mut entered = 0;
        for _ in 0..MAX_FACES_ON_A_RAY {
            let Some(hit) = self.raycast(from, direction, RAY_LENGTH) else { break };
            entered += if hit.is_front { 1 } else { -1 };
            if entered < 0 {
                return true;
            }
            from += direction * self.level.frame.units(hit.distance + 0.001);
        }
        false
    }

    /// Whether it is shut in, and the ground outside its walls is level with its floor and faces down. An exporter that
    /// mirrors an axis turns every face round, so that a block on the ground looks like a room with no door.
    pub fn is_in_a_mirrored_block(&self) -> bool {
        let (frame, up) = (self.level.frame, self.level.frame.up.vector());
        let faces_it = |hit: &Option<RayHit>| hit.is_some_and(|hit| hit.is_front);
        let has_flipped_ground_outside = |&i: &usize| {
            let outside = self.eye + self.heading(i) * frame.units(self.free_distance(i) + BEYOND_A_WALL);
            let ground = self.raycast(outside, -up, self.eye_height + SAME_GROUND);
            ground.is_some_and(|ground| !ground.is_front && ground.distance > self.eye_height - SAME_GROUND)
        };
        faces_it(&self.ceiling_hit)
            && self.wall_hits.iter().filter(|wall| faces_it(wall)).count() >= HEADINGS * 3 / 4
            && (0..HEADINGS).filter(has_flipped_ground_outside).count() >= HEADINGS / 2
    }

    pub fn sees_a_wall(&self) -> bool {
        self.wall_hits.iter().flatten().any(|wall| wall.is_front)
    }

    /// Whether no wall that it sees reaches past the plane of another, as in a plain block and unlike in most rooms.
    pub fn is_in_a_convex_space(&self) -> bool {
        let walls = || (0..HEADINGS).filter_map(|i| Some((self.heading(i), self.wall_hits[i]?)));
        walls().all(|(_, wall)| {
            let triangle = self.level.tree.triangles()[wall.triangle];
            let beyond = |point: Vec3| self.level.frame.metres((point - triangle.corners[0]).dot(triangle.normal()));
            walls().all(|(heading, other)| beyond(self.eye + heading * self.level.frame.units(other.distance)) < 0.01)
        })
    }

    fn heading(&self, i: usize) -> Vec3 {
        self.level.frame.direction(i as f32 / HEADINGS as f32 * TAU, 0.0)
    }

    fn free_distance(&self, i: usize) -> f32 {
        self.wall_hits[i % HEADINGS].map_or(RAY_LENGTH, |wall| wall.distance)
    }

    /// The fraction of the headings in which a short walk meets more floor or a wall, and not a drop.
    fn floor_coverage(&self) -> f32 {
        let frame = self.level.frame;
        let is_safe = |&i: &usize| {
            let distance = [1.0, 3.0][i % 2];
            let over = self.eye + self.heading(i) * frame.units(distance);
            self.free_distance(i) < distance
                || self.raycast(over, -frame.up.vector(), self.eye_height + 0.25 * distance).is_some()
        };
        (0..HEADINGS).filter(is_safe).count() as f32 / HEADINGS as f32
    }

    /// Whether the candidate has a ceiling, and walls that face it in most directions.
    pub fn is_enclosed(&self) -> bool {
        self.sample.faces_up
            && self.ceiling_hit.is_some()
            && self.wall_hits.iter().flatten().filter(|wall| wall.is_front).count() >= HEADINGS * 3 / 4
    }

    /// How good a spawn this is, from 0 to about 1. `None` if there is too little floor around it.
    pub fn score(&self) -> Option<f32> {
        let coverage = self.floor_coverage();
        if coverage < MIN_FLOOR_COVERAGE {
            return None;
        }
        let distances = || (0..HEADINGS).map(|i| self.free_distance(i));
        let openness = distances().map(|distance| distance.min(MAX_SCORED_DISTANCE)).sum::<f32>()
            / (HEADINGS as f32 * MAX_SCORED_DISTANCE);
        let wall_clearance = distances().fold(2.0, f32::min) / 2.0;
        let hits = || self.wall_hits.iter().chain([&self.ceiling_hit]).flatten();
        // Few rays hit anything from a rooftop, so this favours places that are indoors or among walls.
        let enclosure = hits().count() as f32 / (HEADINGS + 1) as f32;
        // Inside a solid object, the floor faces the eye but the walls face away. In a real room the two
        // agree, even if the whole level is wound inside out.
        let agreeing = hits().filter(|hit| hit.is_front == self.sample.faces_up).count();
        let agreement = (agreeing + 1) as f32 / (hits().count() + 1) as f32;
        let winding = if self.sample.faces_up { 1.0 } else { 0.25 };
        let head_room = (self.eye_height / EYE_HEIGHT).powi(6);
        Some(
            head_room
                * coverage.powi(2)
                * openness
                * wall_clearance
                * (0.05 + enclosure.powi(2))
                * agreement.powi(3)
                * winding,
        )
    }

    /// The heading with the longest view that ends on a surface. A heading that hits nothing counts as a view
    /// of medium length, and as a longer one the more it points towards `middle`.
    pub fn best_heading(&self, middle: Vec3) -> Vec3 {
        let inwards = (middle - self.eye).normalize_or_zero();
        let depth = |i: usize| match self.wall_hits[i % HEADINGS] {
            Some(wall) => wall.distance.min(3.0 * MAX_SCORED_DISTANCE).sqrt(),
            None => MAX_SCORED_DISTANCE.sqrt() * (1.0 + 0.5 * self.heading(i).dot(inwards)),
        };
        let smoothed_depth = |i: usize| depth(i + HEADINGS - 1) + 2.0 * depth(i) + depth(i + 1);
        self.heading((0..HEADINGS).max_by(|&a, &b| smoothed_depth(a).total_cmp(&smoothed_depth(b))).unwrap_or(0))
    }
}
