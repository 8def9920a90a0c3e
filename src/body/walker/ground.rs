//! What holds a body up. There are four kinds of [`Support`], and nothing else is ground.

use glam::DVec3;

use super::capsule::{CapsuleMover, Limits, STEP_SLACK};
use super::observer::{Phase, WalkObserver};
use crate::WorldView;
use crate::geom::Feature;
use crate::solver::{Contact, StepLimit};

/// How far over its ground, in radii, a body that stood in the last tick may be. This covers the
/// rounding of its position to `f32`.
pub const RESTING_GAP: f64 = 0.005;

/// How far over its ground, in radii, a body may be right after a cast or a push has put it there.
pub const LANDING_GAP: f64 = 3e-4;

/// A contact whose normal has less of up than this is a wall, and bears no weight.
pub const MIN_UPWARD: f64 = 0.03;

/// The radius, in the body's radii, of the ball that looks for a step's top. A shallower tread is no foothold.
const TOE_RADIUS: f64 = 0.15;

/// How far beyond a steep contact that ball is dropped, in the body's radii. The places are close enough
/// together that one of them meets the top of any ridge within 45°.
const TOE_REACHES: [f64; 4] = [0.0, 0.2, 0.4, 0.6];

/// How far in front of an edge, in its own radii, that ball is dropped to find the base. It just clears an upright face.
const BASE_REACH: f64 = 1.05;

/// How far a drop slides off an edge before it falls straight again, in radii. The tangent of an edge leads away
/// from the edge, and a longer slide would sail over the stair below. Down a face, it slides to the rim at once.
const DROP_SLIDE: f64 = 0.2;

/// A shorter slide is only what rounding has left of a drop's depth.
const MIN_DROP_SLIDE: f64 = 1e-9;

/// How often a drop may touch something that is not ground.
const MAX_DROP_TOUCHES: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// One contact within the slope limit.
    Walkable,
    /// Several steep contacts, whose crease is within the slope limit.
    Crease,
    /// A steep contact just under a walkable top, as on the edge of a stair. It only holds a body
    /// that [has ground below](has_ground_below).
    Step,
    /// A steep contact with no top in reach. It only holds a body that is [stepping down](step_down) past it.
    Bank,
}

#[derive(Clone, Copy, Debug)]
pub struct Ground {
    pub support: Support,
    pub contact: Contact,
    /// The direction in which the ground pushes the body.
    pub normal: DVec3,
    /// A point of the surface that is stood on. On a step, it is on the top.
    pub point: DVec3,
    /// That surface's upward normal.
    surface: DVec3,
}

impl Ground {
    /// How far the ground falls over the horizontal move `delta`, if it goes on as it is, but no steeper than the limit.
    pub fn descent(&self, delta: DVec3, limits: &Limits) -> f64 {
        let steepest = limits.gradient * delta.length();
        (delta.dot(self.normal) / self.normal.dot(limits.up).max(limits.cosine)).clamp(-steepest, steepest)
    }

    pub fn step_limit(&self, height: f64, up: DVec3) -> StepLimit {
        StepLimit { point: self.point + up * height, surface: self.surface }
    }

    /// Whether this ground is more than a step over `from`.
    pub fn is_too_high_from(&self, from: &Self, world: &WorldView, limits: &Limits) -> bool {
        let limit = from.step_limit(limits.step, limits.up);
        // The round foot first touches a ramp some way up, so a ramp is measured where it passes under the old ground.
        let is_ramp = match self.support {
            Support::Walkable => self.contact.feature == Feature::Face,
            Support::Crease => true,
            Support::Step | Support::Bank => false,
        };
        let passes_under_the_limit = is_ramp && (limit.point - self.point).dot(self.surface) >= 0.0;
        if limit.is_below(self.point, limits.up) {
            return !passes_under_the_limit;
        }
        // On a ramp that leads down to a kerb, the round foot stands well above the kerb's base.
        let is_high_over_the_ramp = (self.point - limit.point).dot(limit.surface) > 0.0;
        let faces_the_ramp =
            from.support != Support::Step && limits.horizontal(self.normal).dot(from.point - self.point) > 0.0;
        !is_ramp && is_high_over_the_ramp && faces_the_ramp && !self.has_ground_at_its_base(world, limits)
    }

    /// Whether there is walkable ground just in front of this edge, within a step under its top.
    fn has_ground_at_its_base(&self, world: &WorldView, limits: &Limits) -> bool {
        let toe_radius = TOE_RADIUS * limits.radius;
        let outwards = limits.horizontal(self.normal).normalize_or_zero();
        let edge = self.contact.point.as_dvec3();
        let top =
            edge + limits.up * ((self.point - edge).dot(limits.up) + toe_radius) + outwards * BASE_REACH * toe_radius;
        let hit = world.cast_sphere_precisely(top, top - limits.up * limits.step, toe_radius);
        let Some(base) = hit.map(|hit| hit.nearest).filter(|base| limits.is_walkable(base.normal)) else {
            return false;
        };
        // A ramp goes on down between the ball and the kerb.
        (self.point - limits.up * limits.step - base.point).dot(base.normal) <= 0.0
    }
}

/// A body on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub position: DVec3,
    pub ground: Ground,
}

/// What supports a body at `position`, among the contacts within `gap` radii.
pub fn find_support<O: WalkObserver>(mover: &mut CapsuleMover<O>, position: DVec3, gap: f64) -> Option<Ground> {
    let limits = mover.limits;
    let manifold = mover.touch(position, gap);
    let lowest = *manifold.contacts().first()?;
    let contact = lowest.rounded();
    let normal = lowest.nearest.normal;
    if limits.is_walkable(normal) {
        let surface = walkable_surface(lowest.face_normal, limits);
        return Some(Ground { support: Support::Walkable, contact, normal, point: lowest.nearest.point, surface });
    }
    let normal = (limits.up + manifold.fall_line(limits.up)).normalize_or_zero();
    let manifold = &mover.buffers.manifold;
    let mut bearing = manifold.contacts().iter().take_while(|steep| steep.nearest.normal.dot(limits.up) > MIN_UPWARD);
    if limits.is_walkable(normal) {
        // Edges alone, as in the inner corner of a ledge, make no ramp. They are as high as they are.
        let is_ramp = bearing.any(|steep| steep.nearest.feature == Feature::Face);
        let (point, surface) =
            if is_ramp { (position - normal * limits.radius, normal) } else { (lowest.nearest.point, limits.up) };
        return Some(Ground { support: Support::Crease, contact, normal, point, surface });
    }
    bearing.find_map(|steep| as_step(mover, steep.rounded()))
}

/// What supports a body that was on the ground in the last tick.
pub fn support_at_rest<O: WalkObserver>(mover: &mut CapsuleMover<O>, position: DVec3) -> Option<Ground> {
    find_support(mover, position, RESTING_GAP).or_else(|| {
        let ground = as_bank(mover, position)?;
        has_ground_under_feet(mover, &Standing { position, ground }).then_some(ground)
    })
}

/// Lets the body straight down onto the edge or the steep face that lies between it and ground within a step.
///
/// The round foot has to move clear of that before it can reach the ground, which may take several ticks.
pub fn step_down<O: WalkObserver>(
    mover: &mut CapsuleMover<O>,
    old_ground: &Ground,
    from: DVec3,
    depth: f64,
) -> Option<Standing> {
    let up = mover.limits.up;
    let position = from - up * mover.cast(Phase::Drop, from, -up, depth)?;
    let support = find_support(mover, position, LANDING_GAP);
    let ground = match support {
        // The next tick would take it for the body's ground, and go on up from there.
        Some(ground) if ground.is_too_high_from(old_ground, mover.slide.world, mover.limits) => return None,
        Some(ground) => ground,
        None => as_bank(mover, position)?,
    };
    Some(Standing { position, ground })
}

/// Call after a search for support at `position`, which leaves the contacts there in the manifold.
fn as_bank<O: WalkObserver>(mover: &CapsuleMover<O>, position: DVec3) -> Option<Ground> {
    let Limits { up, radius, .. } = *mover.limits;
    let steep = mover.buffers.manifold.contacts().first().filter(|steep| steep.nearest.normal.dot(up) > MIN_UPWARD)?;
    // The next step is measured from the feet, since the contact is no place to stand.
    let point = position - up * radius;
    Some(Ground { support: Support::Bank, contact: steep.rounded(), normal: steep.nearest.normal, point, surface: up })
}

/// The step that a steep contact is part of, if a walkable top lies just above and beyond the contact.
///
/// A small ball is dropped there. That finds the tread of a stair, whether its nose is sharp, bevelled
/// or round, and the top of a rail that has no level face.
pub fn as_step<O: WalkObserver>(mover: &CapsuleMover<O>, contact: Contact) -> Option<Ground> {
    let (limits, world) = (mover.limits, mover.slide.world);
    let normal = contact.normal.as_dvec3();
    let inwards = -limits.horizontal(normal).try_normalize()?;
    let toe_radius = TOE_RADIUS * limits.radius;
    for reach in TOE_REACHES {
        let lowest = contact.point.as_dvec3() + inwards * reach * limits.radius;
        let highest = lowest + limits.up * (limits.step + toe_radius);
        // A ball that starts in something is at a wall, and a floor that runs on behind a wall is no tread.
        let hit = mover.slide.solver.query.cast_ball(world, highest, lowest, toe_radius).filter(|hit| hit.t > 0.0)?;
        if limits.is_walkable(hit.nearest.normal) {
            let surface = walkable_surface(world.triangle(hit.triangle).normal, limits);
            return Some(Ground { support: Support::Step, contact, normal, point: hit.nearest.point, surface });
        }
    }
    None
}

/// A face's normal, turned upwards. The top edge of a steep face counts as level.
fn walkable_surface(face: DVec3, limits: &Limits) -> DVec3 {
    let upward = face * face.dot(limits.up).signum();
    if limits.is_walkable(upward) { upward } else { limits.up }
}

/// Whether a support that was found really holds the body.
pub fn holds<O: WalkObserver>(mover: &mut CapsuleMover<O>, standing: &Standing) -> bool {
    standing.ground.support != Support::Step || has_ground_below(mover, standing)
}

/// Whether the body would come down on other ground within a step, if it rolled off its contact.
/// That is what tells a stair from a ledge.
pub fn has_ground_below<O: WalkObserver>(mover: &mut CapsuleMover<O>, standing: &Standing) -> bool {
    is_within_a_step_of_ground(mover, standing, standing.ground.point)
}

/// As [`has_ground_below`], but the step is measured from the feet, which hang lower than an edge that they are on.
pub fn has_ground_under_feet<O: WalkObserver>(mover: &mut CapsuleMover<O>, standing: &Standing) -> bool {
    let Limits { up, radius, .. } = *mover.limits;
    let sag = (standing.ground.point - standing.position).dot(up) + radius;
    is_within_a_step_of_ground(mover, standing, standing.ground.point - up * sag)
}

/// Whether the body would come down within a step under `top`, if it rolled off its contact.
fn is_within_a_step_of_ground<O: WalkObserver>(mover: &mut CapsuleMover<O>, standing: &Standing, top: DVec3) -> bool {
    let Standing { position, ground } = *standing;
    let Limits { up, radius, step, gradient, .. } = *mover.limits;
    let outwards = mover.limits.horizontal(ground.normal);
    let distance = radius * (1.0 + STEP_SLACK - outwards.length());
    let contact_height = ground.contact.point.as_dvec3().dot(up);
    let below = mover.probe(|mover| {
        let clear = mover.slide_along_walls(Phase::Trial, position, outwards.normalize_or_zero() * distance, None);
        drop_to_ground(mover, clear, step + radius * gradient.max(1.0), |_, below| {
            below.ground.support != Support::Step || below.ground.point.dot(up) < contact_height - STEP_SLACK * radius
        })
    });
    // A wide body passes several shallow stairs as it rolls off one, so a slope of 45° is allowed too.
    below.is_some_and(|below| !below.ground.step_limit(step.max(distance), up).is_below(top, up))
}

/// Lowers the body by up to `depth`, to the first support that `accepts` takes. It slides along
/// everything else, as a sideways move slides along walls.
pub fn drop_to_ground<'a, O: WalkObserver>(
    mover: &mut CapsuleMover<'a, O>,
    from: DVec3,
    depth: f64,
    mut accepts: impl FnMut(&mut CapsuleMover<'a, O>, &Standing) -> bool,
) -> Option<Standing> {
    let Limits { up, radius, .. } = *mover.limits;
    let world = mover.slide.world;
    let depth_left = |position: DVec3| (depth - (from - position).dot(up)).max(0.0);
    let mut position = from - up * mover.cast(Phase::Drop, from, -up, depth)?;
    for _ in 0..MAX_DROP_TOUCHES {
        let ground = find_support(mover, position, LANDING_GAP);
        if let Some(ground) = ground
            && accepts(mover, &Standing { position, ground })
        {
            return Some(Standing { position, ground });
        }
        // A support that was turned down may have probed elsewhere, and left other contacts in the manifold.
        let manifold = if ground.is_some() { mover.touch(position, LANDING_GAP) } else { &mut mover.buffers.manifold };
        let downhill = manifold.fall_line(up).try_normalize()?;
        let straight = manifold.distance_along_faces(world, downhill).max(DROP_SLIDE * radius);
        let length = straight.min(depth_left(position) / -downhill.dot(up));
        if length <= MIN_DROP_SLIDE * radius {
            return None;
        }
        if let Some(distance) = mover.cast(Phase::Drop, position, downhill, length) {
            position += downhill * distance;
        } else {
            position += downhill * length;
            position -= up * mover.cast(Phase::Drop, position, -up, depth_left(position))?;
        }
    }
    None
}
