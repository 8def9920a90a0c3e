//! What it means to get to a goal or a forbidden place.

use glam::Vec3;

use super::aims::FlightArc;
use super::driver::Driver;
use super::graph::{Graph, PlaceId};
use super::pilot::{Finale, Pilot, Witness};
use super::search::Fall;
use super::settings::MAX_FLIGHT_TICKS;
use super::targets::{Object, Spot};
use crate::WalkerSize;
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::rules::Controls;

/// A goal is reached from up to this many radii sideways.
const GOAL_REACH: f32 = 2.0;

impl Spot {
    /// The ways to get to this spot as a goal: to stand near a point, on a floor, or beside a smaller object.
    pub(super) fn witnesses_as_a_goal(&self, pilot: &Pilot) -> Vec<Witness> {
        let Some(object) = &self.object else { return witnesses_near(pilot, pilot.level.frame.local(self.position)) };
        let reach = GOAL_REACH * pilot.settings.walker.size().radius;
        object.witnesses(pilot, |id| {
            object.is_under(pilot, id)
                || (!object.is_a_floor
                    && object.is_within(axis_of_place(pilot, id), reach)
                    && object.is_seen(pilot, id))
        })
    }

    /// The same for a forbidden spot: to stand on an object or, if that is not solid, to get into it.
    pub(super) fn witnesses_as_forbidden(&self, pilot: &Pilot, falls: &[Fall]) -> Vec<Witness> {
        match &self.object {
            Some(object) if object.is_solid => object.witnesses(pilot, |id| object.is_under(pilot, id)),
            Some(object) => {
                let radius = pilot.settings.walker.size().radius;
                let stands = object.witnesses(pilot, |id| object.is_within(axis_of_place(pilot, id), radius));
                if stands.is_empty() {
                    [object.known_flights_through(pilot, falls), object.flights_into(pilot)].concat()
                } else {
                    stands
                }
            }
            None => self.witnesses_as_a_goal(pilot),
        }
    }
}

impl Object {
    fn witnesses(&self, pilot: &Pilot, is_there: impl Fn(PlaceId) -> bool) -> Vec<Witness> {
        let near = self.bounds.grown(pilot.settings.walker.size().height);
        let is_near = |id: &PlaceId| near.encloses(Aabb::around([pilot.graph[*id].feet]));
        let places = pilot.graph.ids().filter(is_near).filter(|id| is_there(*id));
        places.map(|place| Witness { place, finale: Finale::Stand }).collect()
    }

    fn owns(&self, level: &Level, triangle: usize) -> bool {
        level.mesh.faces[triangle].object == self.number
    }

    fn is_under(&self, pilot: &Pilot, id: PlaceId) -> bool {
        let (radius, up) = (pilot.settings.walker.size().radius, pilot.graph.grid.up);
        let center = pilot.graph[id].feet + up * radius;
        // Another object's floor may lie in the same plane, so every triangle that bears the body counts.
        let bears_the_body = |index: &u32| {
            let nearest = pilot.level.tree.triangles()[*index as usize].precise().nearest(center.into());
            nearest.distance < 1.01 * f64::from(radius) && nearest.normal.dot(up.into()) > 0.5
        };
        let near = pilot.level.paused_tree.triangles_near(Aabb::around([center]).grown(1.01 * radius));
        near.iter().any(|index| self.owns(pilot.level, *index as usize) && bears_the_body(index))
    }

    /// Whether the body's axis comes within about `distance` of the hull.
    fn is_within(&self, [low, high]: [Vec3; 2], distance: f32) -> bool {
        let grown = self.bounds.grown(distance);
        let sides = Vec3::AXES.into_iter().flat_map(|axis| [(axis, grown.max), (-axis, grown.min)]);
        let past_the_bounds = sides.map(|(normal, corner)| [low, high].map(|end| (end - corner).dot(normal)));
        let past_the_hull = self.planes.iter().map(|plane| [low, high].map(|end| plane.distance(end) - distance));
        let (mut enter, mut leave) = (0.0f32, 1.0f32);
        for [from, to] in past_the_bounds.chain(past_the_hull) {
            match (from > 0.0, to > 0.0) {
                (true, true) => return false,
                (true, false) => enter = enter.max(from / (from - to)),
                (false, true) => leave = leave.min(from / (from - to)),
                (false, false) => {}
            }
        }
        enter <= leave
    }

    /// The jumps, drops and falls of the search that pass through the hull.
    fn known_flights_through(&self, pilot: &Pilot, falls: &[Fall]) -> Vec<Witness> {
        let graph = pilot.graph;
        let edges = graph
            .ids()
            .flat_map(|id| graph.edges_but_beside(id).filter_map(move |edge| Some((id, edge.tape.as_ref()?))));
        let mut driver = Driver::new(pilot.level, pilot.settings);
        let mut witnesses = Vec::new();
        for (place, tape) in edges.chain(falls.iter().map(|fall| (fall.from, &fall.tape))) {
            let feet = graph[place].feet;
            let distance = graph.grid.flattened(feet.clamp(self.bounds.min, self.bounds.max) - feet).length();
            if distance > tape.len() as f32 * driver.stride() + 2.0 * driver.size.radius {
                continue;
            }
            driver.stand(feet, graph[place].crouched);
            let let_go = Controls { crouch: tape.last().is_some_and(|last| last.crouch), ..Controls::default() };
            for controls in tape.iter().copied().chain(std::iter::repeat_n(let_go, MAX_FLIGHT_TICKS)) {
                driver.tick(controls);
                if self.holds(&driver) {
                    witnesses.push(Witness { place, finale: Finale::Play(driver.tape.as_slice().into()) });
                    break;
                }
                if driver.tape.len() >= tape.len()
                    && (driver.is_grounded() || driver.sim.state.has_fallen_out(pilot.level))
                {
                    break;
                }
            }
        }
        witnesses
    }

    fn holds(&self, driver: &Driver) -> bool {
        let up = driver.level.frame.up.vector();
        self.is_within(axis(driver.size, up, driver.feet(), driver.sim.state.crouched), driver.size.radius)
    }

    /// The straight jumps that pass through the hull, from each place in range.
    fn flights_into(&self, pilot: &Pilot) -> Vec<Witness> {
        let (size, grid) = (pilot.settings.walker.size(), pilot.graph.grid);
        let flight = FlightArc { size, speed: pilot.settings.speed, jumps: true, max_length: f32::MAX };
        let bottom = grid.height(self.bounds.min).min(grid.height(self.bounds.max)) - size.height;
        let mut driver = Driver::new(pilot.level, pilot.settings);
        let mut witnesses = Vec::new();
        for place in pilot.graph.ids() {
            let feet = pilot.graph[place].feet;
            let nearest = feet.clamp(self.bounds.min, self.bounds.max);
            let depth = grid.height(feet) + size.jump_height - bottom;
            if depth < 0.0 || grid.flattened(nearest - feet).length() > flight.carry(depth) + size.radius {
                continue;
            }
            for target in [nearest, self.bounds.center()] {
                driver.stand(feet, pilot.graph[place].crouched);
                if self.is_jumped_into(&mut driver, target) {
                    witnesses.push(Witness { place, finale: Finale::Play(driver.tape.as_slice().into()) });
                    break;
                }
            }
        }
        witnesses
    }

    fn is_jumped_into(&self, driver: &mut Driver, target: Vec3) -> bool {
        for tick in 0..MAX_FLIGHT_TICKS {
            driver.tick(Controls { direction: driver.towards(target), jump: tick == 0, ..Controls::default() });
            if self.holds(driver) {
                return true;
            }
            if driver.is_grounded() || driver.sim.state.has_fallen_out(driver.level) {
                break;
            }
        }
        false
    }

    fn is_seen(&self, pilot: &Pilot, id: PlaceId) -> bool {
        let [low, high] = axis_of_place(pilot, id);
        [low, low.midpoint(high), high].into_iter().any(|eye| {
            let hit = pilot.level.paused_tree.intersect(eye, self.bounds.center());
            let is_in_the_hull = |point: Vec3| self.planes.iter().all(|plane| plane.distance(point) < 0.0);
            hit.is_none_or(|hit| self.owns(pilot.level, hit.triangle) || is_in_the_hull(hit.point))
        })
    }
}

/// The two ends of the body's axis.
fn axis(size: WalkerSize, up: Vec3, feet: Vec3, crouched: bool) -> [Vec3; 2] {
    [size.radius, size.height_when(crouched) - size.radius].map(|height| feet + up * height)
}

fn axis_of_place(pilot: &Pilot, id: PlaceId) -> [Vec3; 2] {
    axis(pilot.settings.walker.size(), pilot.graph.grid.up, pilot.graph[id].feet, pilot.graph[id].crouched)
}

fn witnesses_near(pilot: &Pilot, goal: Vec3) -> Vec<Witness> {
    let (graph, size): (&Graph, _) = (pilot.graph, pilot.settings.walker.size());
    let reach = (GOAL_REACH * size.radius / graph.grid.cell).ceil() as i32 + 1;
    let near =
        || graph.around(goal, reach).filter(|id| graph.grid.height(goal - graph[*id].feet).abs() < 2.0 * size.height);
    let stands = near().filter(|id| can_touch_goal(pilot.level, size, graph[*id].feet, graph[*id].crouched, goal));
    let mut witnesses: Vec<Witness> = stands.map(|place| Witness { place, finale: Finale::Stand }).collect();
    // No place lies in the very corner of a room.
    if witnesses.is_empty() {
        let mut driver = Driver::new(pilot.level, pilot.settings);
        let gets_there = |id: &PlaceId| {
            driver.stand(graph[*id].feet, graph[*id].crouched);
            driver.walk_towards(goal, graph[*id].crouched);
            driver.is_grounded() && can_touch_goal(pilot.level, size, driver.feet(), driver.sim.state.crouched, goal)
        };
        witnesses.extend(near().filter(gets_there).map(|place| Witness { place, finale: Finale::WalkTowards(goal) }));
    }
    witnesses
}

/// Whether the goal is near enough sideways, between a radius below the feet and the top of the head, and behind no wall.
fn can_touch_goal(level: &Level, size: WalkerSize, feet: Vec3, crouched: bool, goal: Vec3) -> bool {
    let up = level.frame.up.vector();
    let (height, top) = ((goal - feet).dot(up), size.height_when(crouched));
    // A goal on the floor is lifted off it, so that the floor itself is not between.
    let lifted = goal + up * ((-height).max(0.0) + 0.05 * size.radius);
    let on_the_axis = feet + up * (height + size.radius).clamp(size.radius, top - size.radius);
    (goal - feet).reject_from_normalized(up).length() <= GOAL_REACH * size.radius
        && (-size.radius..=top).contains(&height)
        && level.paused_tree.intersect(on_the_axis, lifted).is_none()
}
