//! Some items of a Quake map are put where only a rocket jump gets. This finds where one would serve.

use glam::Vec3;

use super::arrival::can_touch_goal;
use crate::WalkerSize;
use crate::check::moves::aims::FlightArc;
use crate::check::moves::driver::Driver;
use crate::check::places::graph::PlaceId;
use crate::check::places::survey::Survey;
use crate::check::space::layout::Layout;
use crate::check::space::settings::MAX_FLIGHT_TICKS;
use crate::mesh::Game;
use crate::sim::rules::Controls;

/// A rocket at the feet of a player who has just jumped adds about this speed, in the games' units a second.
const BLAST_SPEED: f32 = 400.0;

const MAX_TAKE_OFFS: usize = 150;

/// The feet of a place from which a rocket jump gets to a point. `None` too in a game with no rockets.
pub fn rocket_jump_to(Survey { level, settings, graph, .. }: Survey, layout: &Layout, goal: Vec3) -> Option<Vec3> {
    level.mesh.collision.game.filter(|game| *game != Game::HalfLife)?;
    let size = settings.walker.size();
    let speed = (2.0 * size.gravity * size.jump_height).sqrt() + BLAST_SPEED;
    let jump_height = speed.powi(2) / (2.0 * size.gravity);
    let arc = FlightArc::of_a_jump(WalkerSize { jump_height, ..size }, settings.speed);
    let is_in_range = |id: &PlaceId| {
        let offset = goal - graph[*id].feet;
        let depth = jump_height + size.height - graph.grid.height(offset);
        depth > 0.0 && graph.grid.flattened(offset).length() < arc.carry(depth)
    };
    let mut take_offs: Vec<PlaceId> = graph.ground_at(&layout.stations).filter(is_in_range).collect();
    take_offs.sort_by_cached_key(|id| graph[*id].feet.distance(goal).to_bits());
    take_offs.truncate(20 * MAX_TAKE_OFFS);

    let mut driver = Driver::new(level, settings, layout);
    let mut gets_there = |id: PlaceId, rises_first: bool| {
        driver.put_at(&graph[id]);
        driver.sim.state.throw(graph.grid.up * speed, graph.grid.up);
        let is_there = |driver: &Driver| can_touch_goal(&layout.world(), graph.grid.up, size, &driver.last(), goal);
        for _ in 0..MAX_FLIGHT_TICKS {
            let is_below =
                driver.sim.state.vertical_speed > 0.0 && graph.grid.height(goal - driver.feet()) > size.height;
            let direction = if rises_first && is_below { Vec3::ZERO } else { driver.towards(goal) };
            driver.tick(Controls { direction, ..Controls::default() });
            if is_there(&driver) || driver.is_grounded() || driver.is_swimming() || driver.has_ended() {
                break;
            }
        }
        if !is_there(&driver) {
            driver.head_for(goal, false);
        }
        is_there(&driver)
    };
    let mut spread = take_offs.iter().step_by(take_offs.len() / MAX_TAKE_OFFS + 1);
    spread.find(|id| gets_there(**id, false) || gets_there(**id, true)).map(|id| graph[*id].feet)
}
