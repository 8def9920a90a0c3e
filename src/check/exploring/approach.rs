//! Moves that are aimed at an entity. Flights are only aimed at ground, so they miss what hangs in the air or on a wall.

use glam::Vec3;
use rayon::prelude::*;

use super::search::Search;
use crate::check::moves::aims::FlightArc;
use crate::check::moves::driver::Driver;
use crate::check::moves::flight::steer_at;
use crate::check::moves::mover::Mover;
use crate::check::places::graph::{PlaceId, PlaceKind};
use crate::check::places::sites::has_sites;
use crate::entity::{Effect, Entity, EntityId, Sensor};
use crate::geom::Aabb;
use crate::sim::rules::Controls;

/// An entity is approached from the nearest so many places, and from as many that are spread over the next few hundred.
const NEAREST: usize = 5;
const CANDIDATES: usize = 400;

impl Search<'_> {
    pub async fn approach_entities(&mut self, sources: &[PlaceId]) {
        let level = self.field.level;
        self.sites.survey(level, &self.settings, self.wiring, &self.graph);
        let targets: Vec<&Entity> = level
            .entities
            .with_ids()
            .filter(|(id, entity)| self.is_untried(*id, entity))
            .map(|(_, entity)| entity)
            .collect();
        let hulls = targets.par_iter().flat_map_iter(|entity| entity.hulls.iter());
        let tasks: Vec<(PlaceId, Vec3)> = hulls.flat_map_iter(|hull| self.approaches(hull.bounds, sources)).collect();
        self.run(&tasks, |mover, (from, point)| mover.approach(*from, *point)).await;
    }

    fn is_untried(&self, id: EntityId, entity: &Entity) -> bool {
        match entity.behavior.effect {
            Effect::Climb { .. } | Effect::Blow { .. } => true,
            Effect::Swim(_) | Effect::Kill | Effect::Hurt => false,
            _ if !matches!(entity.behavior.sensor, Sensor::Touch | Sensor::Enter) => false,
            // A door or a button has two sides, and a place that touches it lies against it only by luck.
            _ if has_sites(self.field.level, self.wiring, id) => entity.mover.is_some() || self.sites.of(id).is_empty(),
            _ => !self.is_sensed[id as usize],
        }
    }

    /// Some places from which a jump might get into a box, each with a point to make for.
    fn approaches(&self, bounds: Aabb, sources: &[PlaceId]) -> Vec<(PlaceId, Vec3)> {
        let (graph, size) = (&self.graph, self.settings.walker.size());
        let arc = FlightArc::of_a_jump(size, self.settings.speed);
        let center = |id: PlaceId| graph[id].feet + graph.grid.up * size.height / 2.0;
        let nearest = |id: PlaceId| center(id).clamp(bounds.min, bounds.max);
        let is_in_range = |id: &PlaceId| {
            let depth = graph.grid.height(graph[*id].feet - bounds.min) + size.jump_height + size.height;
            graph[*id].kind != PlaceKind::Ending
                && depth >= 0.0
                && graph.grid.flattened(nearest(*id) - center(*id)).length() <= arc.carry(depth) + size.radius
        };
        let mut ids: Vec<PlaceId> = sources.iter().copied().filter(is_in_range).collect();
        ids.sort_by_cached_key(|id| center(*id).distance(nearest(*id)).to_bits());
        ids.truncate(CANDIDATES);
        let is_in_sight = |id: &PlaceId| {
            let is_clear = |eye: Vec3| self.layout.world().intersect(eye, nearest(*id).lerp(eye, 0.01)).is_none();
            is_clear(center(*id)) || is_clear(center(*id) + graph.grid.up * size.jump_height)
        };
        ids.retain(is_in_sight);
        let picks = ids.iter().take(NEAREST).chain(ids.iter().skip(NEAREST).step_by(ids.len() / NEAREST + 1));
        picks
            .zip([0.2, 1.0].into_iter().cycle())
            .map(|(id, share)| (*id, nearest(*id).lerp(bounds.center(), share)))
            .collect()
    }
}

impl Mover<'_> {
    /// Walks or swims at a point, and perhaps jumps at it: at once, or after a run to the edge.
    fn approach(&mut self, from: PlaceId, point: Vec3) {
        let size = self.driver.size;
        let run = |driver: &Driver| Controls { direction: driver.towards(point), ..Controls::default() };
        self.begin(from);
        self.driver.head_for(point - self.world.graph.grid.up * size.height / 2.0, false);
        self.fly(false, steer_at(point, 3.0));
        for runs_up in [false, true] {
            self.begin(from);
            if self.driver.is_grounded() && size.jump_height > 0.0 && (!runs_up || self.run_to_the_edge(run, true)) {
                self.last_ground = self.driver.feet();
                self.driver.tick(Controls { jump: true, ..run(&self.driver) });
                self.fly(false, steer_at(point, 3.0));
            }
        }
    }
}
