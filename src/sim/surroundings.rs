//! What is around a body at one position, measured without moving it.

use glam::{DVec3, IVec3, Vec3};

use super::State;
use crate::Contact;
use crate::entity::LevelState;
use crate::level::{Level, Nearby};
use crate::solver::{BodyQuery, Shape};
use crate::world::bounds_of_segment;

/// A point that is within this many radii of a plane lies in it.
const IN_PLANE: f64 = 1e-4;

/// A triangle near the body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    pub contact: Contact,
    /// From the body's surface to the triangle. It is negative where they overlap.
    pub gap: f32,
}

/// Keeps its buffers from one query to the next.
#[derive(Default)]
pub struct Surroundings {
    query: BodyQuery,
    entities: Nearby,
    touches: Vec<Touch>,
    nearby: Vec<crate::solver::PreciseContact>,
}

impl Surroundings {
    /// The triangle that is nearest to the body, if it is within `max_gap` of its surface.
    pub fn nearest(&mut self, level: &Level, state: &State, max_gap: f32) -> Option<Touch> {
        let shape = self.gather(level, state, max_gap);
        let nearest = self.nearby.iter().min_by(|a, b| a.nearest.distance.total_cmp(&b.nearest.distance))?;
        Some(Touch { contact: nearest.rounded(), gap: (nearest.nearest.distance - shape.radius) as f32 })
    }

    /// The surfaces within `max_gap` of the body's, nearest first.
    ///
    /// A point in or behind a nearer contact's plane is left out. So a flat floor gives one touch
    /// however it is tiled, and the next tile's edge is not taken for an obstacle.
    pub fn surfaces(&mut self, level: &Level, state: &State, max_gap: f32) -> &[Touch] {
        let shape = self.gather(level, state, max_gap);
        let slack = IN_PLANE * shape.radius + f64::from(rounding_error(state));
        self.nearby.sort_by(|a, b| b.nearest.distance.total_cmp(&a.nearest.distance));
        self.touches.clear();
        while let Some(next) = self.nearby.pop() {
            let plane = next.nearest;
            self.touches.push(Touch { contact: next.rounded(), gap: (plane.distance - shape.radius) as f32 });
            self.nearby.retain(|other| (other.nearest.point - plane.point).dot(plane.normal) > slack);
        }
        &self.touches
    }

    /// Whether something within `skin` of the body holds it up from below.
    pub fn is_supported(&mut self, level: &Level, state: &State, skin: f32) -> bool {
        let up = level.frame.up.vector();
        self.surfaces(level, state, skin).iter().any(|touch| touch.contact.normal.dot(up) > 0.01)
    }

    /// Every triangle within `max_gap` of the body's surface, by its index.
    pub fn triangles(&mut self, level: &Level, state: &State, max_gap: f32) -> impl Iterator<Item = usize> {
        self.gather(level, state, max_gap);
        self.nearby.iter().map(|contact| contact.id.index as usize)
    }

    /// The first triangle that a centre crosses on one of these ways. One that starts on a wall leaves it, and does not cross it.
    pub fn first_crossed(
        &mut self,
        level: &Level,
        state: &LevelState,
        mut ways: impl Iterator<Item = [Vec3; 2]>,
    ) -> Option<crate::Hit> {
        ways.find_map(|[from, to]| {
            self.entities.find(level, bounds_of_segment(from.into(), to.into(), 0.0));
            self.entities.pose(level, state, state);
            self.entities.view(level, state).intersect(from, to).filter(|hit| hit.t > 0.0)
        })
    }

    fn gather(&mut self, level: &Level, state: &State, max_gap: f32) -> Shape {
        let (center, shape) = shape_of(level, state);
        self.entities
            .find(level, bounds_of_segment(center, center + shape.axis, shape.radius + f64::from(max_gap.max(0.0))));
        self.entities.pose(level, &state.level, &state.level);
        let world = self.entities.view(level, &state.level);
        self.query.begin(&world, center, shape, 0.0, &mut ());
        self.nearby.clear();
        self.nearby.extend(self.query.contacts(&world, center, max_gap.into(), &mut ()));
        shape
    }
}

/// The first triangle that the centre of either of the body's balls crosses on the straight line between two states.
pub fn crossed_between(level: &Level, before: &State, after: &State) -> Option<crate::Hit> {
    let up = level.frame.up.vector();
    let [lower, upper] =
        [State::lower_center, State::upper_center].map(|center| [center(before, up), center(after, up)]);
    let ways = [Some(lower), (before.crouched == after.crouched).then_some(upper)];
    Surroundings::default().first_crossed(level, &after.level, ways.into_iter().flatten())
}

/// How far the rounding of its position to `f32` can move a body.
pub fn rounding_error(state: &State) -> f32 {
    2.0 * f32::EPSILON * state.position.abs().max_element()
}

/// The gap from the body's surface to the nearest of all triangles, with no use of the tree.
pub fn true_gap(level: &Level, state: &State) -> f32 {
    let (center, Shape { radius, axis }) = shape_of(level, state);
    let triangles = level.tree.solid_triangles().filter_map(|(index, _)| level.posed_triangle(&state.level, index));
    let distances = triangles.map(|triangle| triangle.nearest_to_segment(center, axis).distance);
    (distances.fold(f64::INFINITY, f64::min) - radius) as f32
}

/// The centre of the body's lowest ball, and the body's shape.
fn shape_of(level: &Level, state: &State) -> (DVec3, Shape) {
    let up = level.frame.up.vector();
    let center = state.lower_center(up);
    let axis = state.upper_center(up) - center;
    (center.into(), Shape { radius: state.body.radius().into(), axis: axis.into() })
}

/// A cube of a grid, and the 26 that touch it.
pub fn cubes_around(cube: IVec3) -> impl Iterator<Item = IVec3> {
    (0..27).map(move |index| cube.saturating_add(IVec3::new(index % 3, index / 3 % 3, index / 9) - 1))
}
