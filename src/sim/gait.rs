//! Whether the walker climbs a ladder, swims or goes on foot in a tick, and what it then asks of the solver.
//!
//! That follows from where the body is and how it moves, so no state says that it is on a ladder or in water.

use glam::{Vec3, vec3};

use super::Input;
use crate::entity::{Effect, Entity, Hull, Liquid};
use crate::level::Level;
use crate::{Capsule, WalkState, Walker, Wish, WorldView};

/// A wish counts as towards a ladder, or away from it, if the cosine between the two is over this.
const TOWARDS: f32 = 0.5;

/// Over this cosine the climb is straight. Nobody aims exactly, and the body would drift off a tall ladder.
const STRAIGHT: f32 = 0.8;

/// A ladder hangs on a wall that is within this many metres of its back.
const MAX_WALL_GAP: f32 = 0.5;

/// Water takes all but 1/e of a fall's speed in this many seconds.
const PLUNGE_SECONDS: f32 = 0.12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gait {
    #[default]
    OnFoot,
    Climbing,
    Swimming,
    /// A jump off a ladder, or out of the water.
    Leaping,
    /// On foot or in the air, in a stream that adds to the wish.
    Blown,
}

/// What the walker's step is given.
pub struct Chosen {
    pub gait: Gait,
    pub state: WalkState,
    pub wish: Wish,
    /// What is left of the fall that has brought a swimmer into the water. It is not above zero.
    pub sinking_speed: f32,
}

struct Chooser<'a> {
    level: &'a Level,
    world: &'a WorldView<'a>,
    walker: &'a Walker,
    state: WalkState,
    wish: Wish,
    seconds: f32,
}

/// `volumes` are the entities that may act on the body.
#[inline]
pub fn choose_gait<'a>(
    level: &Level,
    volumes: impl Iterator<Item = &'a Entity> + Clone,
    world: &WorldView,
    walker: &Walker,
    state: WalkState,
    input: &Input,
    seconds: f32,
) -> Chosen {
    let must_crouch = input.jump && state.grounded && is_too_low_for_a_box(level, world, walker, state.feet);
    let state = WalkState { crouched: state.crouched || must_crouch, ..state };
    let wish = Wish::new(input.velocity).with_jump(input.jump).with_crouch(input.crouch || must_crouch);
    let on_foot = Chosen { gait: Gait::OnFoot, state, wish, sinking_speed: 0.0 };
    if volumes.clone().next().is_none() {
        return on_foot;
    }
    let chooser = Chooser { level, world, walker, state, wish, seconds };
    let capsule @ Capsule { ends: [low, high], .. } = walker.capsule(&state);
    let blow = |entity: &Entity| match entity.behavior.effect {
        Effect::Blow { velocity } if entity.is_touched(capsule, Vec3::ZERO) => Some(chooser.blow(velocity)),
        _ => None,
    };
    let climb = |entity: &Entity| {
        let Effect::Climb { speed, leap_away, leap_up } = entity.behavior.effect else { return None };
        entity.hulls.iter().find_map(|ladder| chooser.climb(ladder, speed, [leap_away, leap_up]))
    };
    let swim = || {
        let depths = volumes.clone().filter_map(|entity| level.depth_in(entity, low.midpoint(high)));
        depths.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(liquid, depth)| chooser.swim(liquid, depth))
    };
    // A body that rises has let go of its ladder, or is on its way out of the water.
    let floating = if state.vertical_speed > 0.0 { None } else { volumes.clone().find_map(climb).or_else(swim) };
    floating.or_else(|| volumes.clone().find_map(blow)).unwrap_or(on_foot)
}

/// A game's player is a box. It cannot stand where a ceiling is over one of its corners, though a round head can. That
/// matters where a jump from a crouch is lower.
fn is_too_low_for_a_box(level: &Level, world: &WorldView, walker: &Walker, feet: Vec3) -> bool {
    let (size, up) = (walker.size(), walker.up());
    let is_under_a_ceiling = |corner: Vec3| {
        let foot = feet + corner * 0.98 * size.radius;
        let hit = world.intersect(foot + up * size.crouch_height(), foot + up * size.height);
        // A ray that starts inside a wall meets the wall's top from behind.
        hit.is_some_and(|hit| level.tree.triangles()[hit.triangle].normal().dot(up) < 0.0)
    };
    let corners = [vec3(1.0, 1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(-1.0, 1.0, 0.0), vec3(-1.0, -1.0, 0.0)];
    level.mesh.collision.game.is_some()
        && size.crouch_jump_height < size.jump_height
        && corners.into_iter().any(is_under_a_ceiling)
}

impl Chooser<'_> {
    fn floating(&self, gait: Gait, velocity: Vec3) -> Chosen {
        Chosen { gait, state: self.state, wish: Wish { velocity, floats: true, ..self.wish }, sinking_speed: 0.0 }
    }

    fn leaping(&self, state: WalkState) -> Chosen {
        Chosen { gait: Gait::Leaping, state, wish: self.wish, sinking_speed: 0.0 }
    }

    fn level_wish(&self) -> Vec3 {
        self.wish.velocity.reject_from_normalized(self.walker.up())
    }

    fn blow(&self, velocity: Vec3) -> Chosen {
        let (mut state, mut wish, up) = (self.state, self.wish, self.walker.up());
        let (lift, sideways) = (velocity.dot(up), velocity.reject_from_normalized(up));
        if state.grounded && lift <= self.walker.size().gravity {
            wish.velocity += sideways;
        } else {
            state.grounded = false;
            state.vertical_speed += lift * self.seconds;
            state.momentum = if sideways == Vec3::ZERO { state.momentum } else { sideways };
        }
        Chosen { gait: Gait::Blown, state, wish, sinking_speed: 0.0 }
    }

    fn climb(&self, ladder: &Hull, speed: f32, [leap_away, leap_up]: [f32; 2]) -> Option<Chosen> {
        let (state, up) = (self.state, self.walker.up());
        // The body holds on until its feet are over the top, though its round foot is clear before that.
        let capsule @ Capsule { ends: [_, head], radius } = self.walker.capsule(&state);
        let (to_the_top, step) = ((ladder.bounds.max - state.feet).dot(up), self.walker.size().step_height);
        let is_over_the_top = to_the_top <= 0.01 * radius;
        let lowest = if is_over_the_top { state.feet - up * step } else { state.feet };
        if to_the_top < -step || !ladder.is_touched(Capsule { ends: [lowest, head], radius: 1.05 * radius }, Vec3::ZERO)
        {
            return None;
        }
        let (towards, has_a_wall) = self.direction_to(ladder);
        // A ladder may end a step under its ledge.
        if is_over_the_top && (state.grounded || self.world.cast_capsule(capsule, towards * 0.1 * radius).is_none()) {
            return None;
        }
        let wish = self.level_wish();
        let heading = wish.normalize_or_zero().dot(towards);
        let is_flying_off = state.momentum.dot(towards) < -0.1 * speed;
        if is_flying_off || (state.grounded && (heading <= TOWARDS || self.wish.jump)) {
            return None;
        }
        if self.wish.jump {
            return Some(self.leaping(self.walker.launch(state, up * leap_up - towards * leap_away)));
        }
        let rise = if heading.abs() > TOWARDS { speed * heading.signum() } else { 0.0 };
        let wish = if heading.abs() > STRAIGHT { towards * wish.dot(towards) } else { wish };
        // With no wall to hold it, the body would walk through the ladder.
        let may_go_on = heading > 0.0 && (has_a_wall || to_the_top < radius);
        let level = if may_go_on { wish } else { wish.reject_from_normalized(towards) };
        Some(self.floating(Gait::Climbing, level + up * rise))
    }

    /// The direction that leads into a ladder, and whether there is a wall behind it.
    fn direction_to(&self, ladder: &Hull) -> (Vec3, bool) {
        let (up, middle) = (self.walker.up(), ladder.bounds.center());
        let own_side = |axis: Vec3| if (self.state.feet - middle).dot(axis) > 0.0 { -axis } else { axis };
        let has_a_wall = |axis: Vec3, side: Vec3| {
            let corners = ladder.surface.triangles().iter().flat_map(|face| face.corners);
            let half_depth = corners.map(|corner| (corner - middle).dot(axis)).fold(0.0, f32::max);
            // It starts a little in front, since a flat ladder may lie in its wall's own plane.
            let from = middle - own_side(axis) * 0.05 * self.walker.size().radius;
            self.world.intersect(from, from + side * (half_depth + self.level.frame.units(MAX_WALL_GAP))).is_some()
        };
        // A volume that is deeper than it is wide has its wall along the other axis.
        let facing = ladder.facing(up);
        let mut sides =
            [facing, facing.cross(up)].into_iter().flat_map(|axis| [(axis, own_side(axis)), (axis, -own_side(axis))]);
        let wall = sides.find(|(axis, side)| has_a_wall(*axis, *side)).map(|(_, side)| side);
        (wall.unwrap_or(own_side(facing)), wall.is_some())
    }

    /// The middle of the body is `depth` under the surface.
    fn swim(&self, liquid: Liquid, depth: f32) -> Chosen {
        let (size, up) = (self.walker.size(), self.walker.up());
        if let Some(height) = self.rim_ahead(depth, liquid.max_rim) {
            let speed = (2.0 * size.gravity * (height + 0.5 * size.radius)).sqrt();
            return self
                .leaping(WalkState { air_velocity: self.level_wish(), ..self.walker.launch(self.state, up * speed) });
        }
        // A swimmer stays at the surface, and does not bob out of it.
        let to_the_surface = (depth - 0.1 * size.radius).max(0.0) / self.seconds;
        let sinking_speed = self.state.vertical_speed * (-self.seconds / PLUNGE_SECONDS).exp();
        let sinking_speed = if -sinking_speed * self.seconds > 0.001 * size.radius { sinking_speed } else { 0.0 };
        let is_idle = self.wish.velocity == Vec3::ZERO;
        let rise = if is_idle { -liquid.sinking_speed } else { liquid.speed_factor * self.wish.velocity.dot(up) };
        let velocity = liquid.speed_factor * self.level_wish() + up * (rise.min(to_the_surface) + sinking_speed);
        Chosen { sinking_speed, ..self.floating(Gait::Swimming, velocity) }
    }

    /// How far over the feet the rim is that a swimmer at the surface presses against, if it can climb out there.
    fn rim_ahead(&self, depth: f32, max_rim: f32) -> Option<f32> {
        let (size, up) = (self.walker.size(), self.walker.up());
        let capsule @ Capsule { ends: [low, high], radius } = self.walker.capsule(&self.state);
        let ahead = self
            .level_wish()
            .try_normalize()
            .filter(|_| depth < size.height / 2.0 && self.wish.velocity.dot(up) > -self.level_wish().length())?;
        let wall = self.world.cast_capsule(capsule, ahead * 0.1 * radius)?;
        let is_walkable = |normal: Vec3| f64::from(normal.dot(up)) >= size.walkable_cosine();
        let into_the_wall =
            -wall.normal.reject_from_normalized(up).try_normalize().filter(|_| !is_walkable(wall.normal))?;

        let over_the_rim = low.midpoint(high) + up * (depth + max_rim + 0.01 * radius);
        let beyond = over_the_rim + into_the_wall * 1.2 * radius;
        let at_the_feet = beyond - up * (beyond - self.state.feet).dot(up);
        let rim = self.world.intersect(beyond, at_the_feet).filter(|rim| is_walkable(rim.normal))?;
        let is_open = into_the_wall.dot(ahead) > TOWARDS && self.world.intersect(over_the_rim, beyond).is_none();
        is_open.then(|| (rim.point - self.state.feet).dot(up))
    }
}
