//! What it means to get to a goal or a forbidden place.

use glam::Vec3;

use crate::check::exploring::search::Fall;
use crate::check::moves::aims::FlightArc;
use crate::check::moves::driver::{Driver, Trace};
use crate::check::places::graph::{Graph, PlaceId, PlaceKind};
use crate::check::places::sites::Sites;
use crate::check::routing::pilot::{Finale, Witness};
use crate::check::space::gates::{Gate, carried};
use crate::check::space::layout::Layout;
use crate::check::space::settings::{CheckSettings, MAX_FLIGHT_TICKS};
use crate::check::space::targets::{Object, Spot};
use crate::entity::{Effect, Entity};
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::rules::Controls;
use crate::{Bsp, Isometry, WalkerSize, WorldView};

/// A goal is reached from up to this many radii sideways.
const GOAL_REACH: f32 = 2.0;

/// The ground that a search has reached.
pub(in crate::check) struct Reached<'a> {
    pub level: &'a Level,
    pub settings: &'a CheckSettings,
    pub graph: &'a Graph,
    pub sites: &'a Sites,
    pub gates: &'a [Gate],
    /// With the doors open that can be opened.
    pub layout: &'a Layout,
}

impl Reached<'_> {
    /// The places that a move can be made from in the layout.
    fn take_offs(&self) -> impl Iterator<Item = PlaceId> {
        self.graph.ground_at(&self.layout.stations)
    }
}

impl Spot {
    /// The ways to get to this spot as a goal: to stand near a point, on a floor, or beside a smaller object.
    pub(in crate::check) fn witnesses_as_a_goal(&self, reached: &Reached) -> Vec<Witness> {
        let Some(object) = &self.object else {
            let (graph, point) = (reached.graph, reached.level.frame.local(self.position));
            let mut witnesses = witnesses_near(reached, point);
            let stands_on_it = |witness: &Witness| graph.is_at_height(witness.place, graph.grid.height(point));
            if self.is_ground && witnesses.iter().any(stands_on_it) {
                witnesses.retain(stands_on_it);
            }
            return witnesses;
        };
        let reach = GOAL_REACH * reached.settings.walker.size().radius;
        object.witnesses(reached, |id| {
            object.is_under(reached, id)
                || (!object.is_a_floor
                    && object.is_within(axis_of_place(reached, id), reach)
                    && object.is_seen(reached, id))
        })
    }

    /// The same for a forbidden spot: to stand on an object or, if that is not solid, to get into it.
    pub(in crate::check) fn witnesses_as_forbidden(&self, reached: &Reached, falls: &[Fall]) -> Vec<Witness> {
        match &self.object {
            Some(object) if object.is_solid => object.witnesses(reached, |id| object.is_under(reached, id)),
            Some(object) => {
                let radius = reached.settings.walker.size().radius;
                let stands = object.witnesses(reached, |id| object.is_within(axis_of_place(reached, id), radius));
                if stands.is_empty() {
                    [object.known_flights_through(reached, falls), object.flights_into(reached)].concat()
                } else {
                    stands
                }
            }
            None => self.witnesses_as_a_goal(reached),
        }
    }
}

impl Object {
    fn witnesses(&self, reached: &Reached, is_there: impl Fn(PlaceId) -> bool) -> Vec<Witness> {
        let near = self.bounds.grown(reached.settings.walker.size().height);
        let is_near = |id: &PlaceId| near.contains(reached.graph[*id].feet);
        let places = reached.graph.reached().filter(is_near).filter(|id| is_there(*id));
        places.map(|place| Witness::new(place, Finale::Stand)).collect()
    }

    fn owns(&self, level: &Level, triangle: usize) -> bool {
        level.mesh.faces[triangle].object == self.number
    }

    fn is_under(&self, reached: &Reached, id: PlaceId) -> bool {
        let (radius, up) = (reached.settings.walker.size().radius, reached.graph.grid.up);
        let center = reached.graph[id].feet + up * radius;
        // Another object's floor may lie in the same plane, so every triangle that bears the body counts.
        let bears_the_body = |tree: &Bsp, pose: Isometry| {
            let center = carried(center, pose, Isometry::IDENTITY);
            tree.triangles_near(Aabb::around([center]).grown(1.01 * radius)).into_iter().any(|index| {
                let nearest = tree.triangles()[index as usize].precise().nearest(center.into());
                self.owns(reached.level, index as usize)
                    && nearest.distance < 1.01 * f64::from(radius)
                    && nearest.normal.dot(up.into()) > 0.5
            })
        };
        let is_carried_by_it = |(gate, station): (usize, u8)| {
            let gate = &reached.gates[gate];
            gate.mover(reached.level)
                .is_some_and(|mover| bears_the_body(mover.collider.tree(), gate.stations[station as usize].pose))
        };
        bears_the_body(&reached.level.still_tree, Isometry::IDENTITY)
            || reached.graph.footing(id).carrier.is_some_and(is_carried_by_it)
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
    fn known_flights_through(&self, reached: &Reached, falls: &[Fall]) -> Vec<Witness> {
        let graph = reached.graph;
        let edges = reached
            .take_offs()
            .flat_map(|id| graph.edges_but_beside(id).filter_map(move |edge| Some((id, edge.tape.as_ref()?))));
        let mut driver = Driver::new(reached.level, reached.settings, reached.layout);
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
                    witnesses.push(Witness::new(place, Finale::Play(driver.tape.as_slice().into())));
                    break;
                }
                if driver.tape.len() >= tape.len()
                    && (driver.is_grounded() || driver.has_ended() || driver.sim.state.has_fallen_out(reached.level))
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
    fn flights_into(&self, reached: &Reached) -> Vec<Witness> {
        let (size, grid) = (reached.settings.walker.size(), reached.graph.grid);
        let flight = FlightArc::of_a_jump(size, reached.settings.speed);
        let bottom = grid.height(self.bounds.min).min(grid.height(self.bounds.max)) - size.height;
        let mut driver = Driver::new(reached.level, reached.settings, reached.layout);
        let mut witnesses = Vec::new();
        for place in reached.take_offs() {
            let feet = reached.graph[place].feet;
            let nearest = feet.clamp(self.bounds.min, self.bounds.max);
            let depth = grid.height(feet) + size.jump_height - bottom;
            if depth < 0.0 || grid.flattened(nearest - feet).length() > flight.carry(depth) + size.radius {
                continue;
            }
            for target in [nearest, self.bounds.center()] {
                driver.stand(feet, reached.graph[place].crouched);
                if self.is_jumped_into(&mut driver, target) {
                    witnesses.push(Witness::new(place, Finale::Play(driver.tape.as_slice().into())));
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
            if driver.is_grounded() || driver.has_ended() || driver.sim.state.has_fallen_out(driver.level) {
                break;
            }
        }
        false
    }

    fn is_seen(&self, reached: &Reached, id: PlaceId) -> bool {
        let [low, high] = axis_of_place(reached, id);
        [low, low.midpoint(high), high].into_iter().any(|eye| {
            let hit = reached.layout.world().intersect(eye, self.bounds.center());
            let is_in_the_hull = |point: Vec3| self.planes.iter().all(|plane| plane.distance(point) < 0.0);
            hit.is_none_or(|hit| self.owns(reached.level, hit.triangle) || is_in_the_hull(hit.point))
        })
    }
}

/// The two ends of the body's axis.
fn axis(size: WalkerSize, up: Vec3, feet: Vec3, crouched: bool) -> [Vec3; 2] {
    [size.radius, size.height_when(crouched) - size.radius].map(|height| feet + up * height)
}

fn axis_of_place(reached: &Reached, id: PlaceId) -> [Vec3; 2] {
    axis(reached.settings.walker.size(), reached.graph.grid.up, reached.graph[id].feet, reached.graph[id].crouched)
}

fn witnesses_near(reached: &Reached, goal: Vec3) -> Vec<Witness> {
    let (graph, size, world) = (reached.graph, reached.settings.walker.size(), reached.layout.world());
    let reach = (GOAL_REACH * size.radius / graph.grid.cell).ceil() as i32 + 1;
    let is_near = |id: &PlaceId| {
        graph[*id].kind == PlaceKind::Afloat || graph.grid.height(goal - graph[*id].feet).abs() < 2.0 * size.height
    };
    let near = || graph.columns_around(goal, reach).flat_map(|column| graph.all_in_column(column)).filter(is_near);
    let mut driver = Driver::new(reached.level, reached.settings, reached.layout);
    let mut touches_it = |id: &PlaceId, heads_for_it: bool| {
        driver.put_at(&graph[*id]);
        if heads_for_it {
            driver.head_for(goal, graph[*id].crouched);
        }
        (driver.is_grounded() || driver.is_swimming())
            && can_touch_goal(&world, graph.grid.up, size, &driver.last(), goal)
    };
    let mut witnesses: Vec<Witness> =
        near().filter(|id| touches_it(id, false)).map(|place| Witness::new(place, Finale::Stand)).collect();
    // No place lies in the very corner of a room, or halfway down a pool.
    if witnesses.is_empty() {
        witnesses
            .extend(near().filter(|id| touches_it(id, true)).map(|place| Witness::new(place, Finale::HeadFor(goal))));
    }
    if witnesses.is_empty() {
        witnesses.extend(witnesses_of_an_item(reached, goal));
    }
    witnesses
}

/// The ways to take a map's item that is over a point. One that hangs in the air is taken in a jump.
fn witnesses_of_an_item<'a>(reached: &'a Reached, point: Vec3) -> impl Iterator<Item = Witness> + 'a {
    let (grid, radius) = (reached.graph.grid, reached.settings.walker.size().radius);
    let is_over_it = move |entity: &Entity| {
        matches!(entity.behavior.effect, Effect::Take { .. })
            && grid.flattened(entity.rest_bounds.center() - point).length() < 0.01 * radius
            && grid.height(entity.rest_bounds.max - point) > 0.0
    };
    let items = reached.level.entities.with_ids().filter(move |(_, entity)| is_over_it(entity));
    let lowest = items.min_by(|a, b| grid.height(a.1.rest_bounds.min).total_cmp(&grid.height(b.1.rest_bounds.min)));
    lowest.into_iter().flat_map(|(id, _)| {
        let sites = reached.sites.of(id).iter();
        sites.map(move |site| Witness::new(site.place, Finale::SetOff(id, site.clone())).needing(site.needs.clone()))
    })
}

/// Whether the goal is near enough sideways, between a radius below the feet and the top of the head, and behind no wall.
pub(in crate::check) fn can_touch_goal(
    world: &WorldView,
    up: Vec3,
    size: WalkerSize,
    &Trace { feet, crouched, .. }: &Trace,
    goal: Vec3,
) -> bool {
    let (height, top) = ((goal - feet).dot(up), size.height_when(crouched));
    // A goal on the floor is lifted off it, so that the floor itself is not between.
    let lifted = goal + up * ((-height).max(0.0) + 0.05 * size.radius);
    let on_the_axis = feet + up * (height + size.radius).clamp(size.radius, top - size.radius);
    (goal - feet).reject_from_normalized(up).length() <= GOAL_REACH * size.radius
        && (-size.radius..=top).contains(&height)
        && world.intersect(on_the_axis, lifted).is_none()
}
