//! Finding room for a body near the eye, when the mode changes or the player is moved.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{BodyConfig, Input, Mode, Sim, State, TICK_RATE};
use crate::entity::LevelState;
use crate::geom::Aabb;
use crate::level::{Level, raycast};

const HEADINGS: usize = 8;

/// How far around the eye room is looked for, in radii.
const RINGS: [f32; 4] = [1.0, 2.0, 4.0, 8.0];

/// A walker crouches if that saves it from being pushed by this many radii.
const CROUCH_GAIN: f32 = 0.1;

/// The body at the place nearest to `eye` where it fits and is not shut inside a solid.
///
/// `spawn` is an eye that is known to be in the open.
pub fn find_room(level: &Level, state: &LevelState, body: BodyConfig, eye: Vec3, spawn: Vec3) -> Option<State> {
    if body.mode() == Mode::Noclip {
        return Some(State::at(eye, body).in_level(state.clone()));
    }
    // In a level whose faces are flipped, the open air looks like the inside of a solid.
    let has_solids = exits_from_solid(level, spawn).is_none();
    let exits = |point| exits_from_solid(level, point).filter(|_| has_solids);
    let radius = body.radius();
    let mut candidates: Vec<Vec3> = match exits(eye) {
        Some(exits) => exits.into_iter().map(|exit| eye + exit + exit.normalize_or_zero() * radius).collect(),
        None => {
            let ring = |ring: f32| directions(level).map(move |direction| eye + direction * ring * radius);
            let in_sight =
                RINGS.into_iter().flat_map(ring).filter(|point| level.still_tree.intersect(eye, *point).is_none());
            std::iter::once(eye).chain(in_sight).collect()
        }
    };
    candidates.sort_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye)));
    let up = level.frame.up.vector();
    let mut fitted = candidates.into_iter().filter_map(|eye| fit(level, &state.paused(), body, eye));
    let State { position, crouched, .. } = fitted.find(|state| exits(state.lower_center(up)).is_none())?;
    Some(State { crouched, ..State::at(position, body) }.in_level(state.clone()))
}

/// Horizontal directions all round, and up.
fn directions(level: &Level) -> impl Iterator<Item = Vec3> {
    (0..HEADINGS)
        .map(|i| level.frame.direction(i as f32 / HEADINGS as f32 * TAU + 0.01, 0.0))
        .chain([level.frame.up.vector()])
}

pub fn is_inside_a_solid(level: &Level, point: Vec3) -> bool {
    exits_from_solid(level, point).is_some()
}

/// If `point` is inside a solid, the vectors from it to the solid's surface.
///
/// A point is taken to be inside if the rays from it hit the backs of triangles.
fn exits_from_solid(level: &Level, point: Vec3) -> Option<Vec<Vec3>> {
    let reach = level.bounds().min.distance(level.bounds().max);
    let exit_along = |direction| {
        let hit = raycast(&level.still_tree, point, direction, reach)?;
        (!hit.is_front).then(|| direction * hit.distance)
    };
    let exits: Vec<Vec3> = directions(level).filter_map(exit_along).collect();
    // One ray may hit a front, where another solid lies flush against this one.
    (exits.len() >= HEADINGS).then_some(exits)
}

/// The body with its eye as near to `eye` as the floor allows, pushed out of the level.
fn fit(level: &Level, state: &LevelState, body: BodyConfig, eye: Vec3) -> Option<State> {
    let up = level.frame.up.vector();
    let eye_height = State::at(eye, body).eye_height();
    let floor =
        level.query(state, Aabb::around([eye]).grown(eye_height), |world| world.intersect(eye, eye - up * eye_height));
    let over_floor = floor.map_or(eye_height, |floor| floor.t * eye_height);
    let robust = body.map_sphere(|mut sphere| {
        sphere.solver = crate::Solver::Robust;
        sphere
    });
    pushed_clear(level, crouched_if_needed(level, State::at(eye - up * over_floor, robust).in_level(state.clone())))
}

/// The body at `position`. A walker is crouched if it has no room to stand there, as under a table.
pub fn at_rest(level: &Level, body: BodyConfig, position: Vec3) -> State {
    crouched_if_needed(level, State::at(position, body))
}

fn crouched_if_needed(level: &Level, standing: State) -> State {
    let State { body, position, .. } = standing;
    let crouched = State { crouched: true, ..standing.clone() };
    let push = |state: &State| {
        pushed_clear(level, state.clone()).map_or(f32::INFINITY, |clear| clear.position.distance(position))
    };
    let must_crouch = body.mode() == Mode::Walk && push(&crouched) + CROUCH_GAIN * body.radius() < push(&standing);
    if must_crouch { crouched } else { standing }
}

/// The body after a tick in which it asks for no move. `None` if it does not fit.
fn pushed_clear(level: &Level, state: State) -> Option<State> {
    let mut sim = Sim::new(state, TICK_RATE);
    sim.tick(level, &Input { crouch: sim.state.crouched, ..Input::default() }, &mut ());
    (!sim.report.is_stuck).then_some(sim.state)
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::level::find_spawn;
    use crate::sim::Bodies;

    #[test]
    fn body_is_put_outside_a_solid_and_a_walker_on_the_floor_under_a_low_eye() {
        let level = Level::built_in("courtyard");
        let room = |mode, eye| {
            let found = find_room(
                &level,
                &LevelState::default(),
                Bodies::default_for(&level.frame).for_mode(mode),
                level.frame.local(eye),
                find_spawn(&level).eye,
            );
            level.frame.in_file(found.unwrap().position)
        };
        // A pier of the bridge is 1.8 m by 3.5 m and 1.6 m high, so the sphere would fit inside it.
        for mode in [Mode::Fly, Mode::Walk] {
            let position = room(mode, dvec3(5.25, 0.8, -8.0));
            assert!((position.x - 5.25).abs() > 1.2, "{position} is still in the pier");
            assert!((position.z + 8.0).abs() < 0.1, "{position} is not by the nearest side");
        }
        assert!(room(Mode::Walk, dvec3(0.0, 0.5, 17.0)).abs_diff_eq(dvec3(0.0, 0.0, 17.0), 1e-4));
    }
}
