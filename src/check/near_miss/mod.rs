//! Ground that is out of reach, but would not be with one of the walker's limits eased a little.

mod eased_search;

use glam::Vec3;
use rustc_hash::FxHashSet;
use strum::VariantArray;

use self::eased_search::{EasedSearch, Seed, seeds_for};
use super::graph::{Graph, PlaceId};
use super::limit::{Limit, describe_obstacle};
use super::search::Search;
use super::{Finding, FindingKind, Monitor, Witness};
use crate::geom::Aabb;
use crate::sim::{BodyConfig, Sim, State, TICK_RATE};

/// The most that a limit is eased, as a fraction of itself.
const MAX_EASING: f32 = 0.2;

/// Each halves the doubt about the easing that is needed. Six leave 0.3% of the limit.
const BISECTIONS: u32 = 6;

/// Less ground than this many square metres is not reported.
const MIN_AREA: f32 = 2.0;

/// The search beyond the obstacles stops at this many places, or at a quarter of the true search's if that is more.
const MAX_PLACES: usize = 20_000;

/// The search for each bisection stops at this many.
const MAX_BISECTION_PLACES: usize = 1500;

/// The true body has been stopped once it is this many radii from the eased one.
const LEFT_BEHIND: f32 = 0.6;

/// Ground that two limits open is compared in boxes of one column, and this many cells high.
const STOREY_CELLS: f32 = 4.0;

/// A near miss, and where the true body could stand beyond it.
struct NearMiss {
    finding: Finding,
    easing: f32,
    ground: Vec<Vec3>,
}

/// The ticks that this takes are added to the search's.
pub async fn find_near_misses(
    search: &mut Search<'_>,
    report_progress: impl Fn(f64),
    monitor: &Monitor,
) -> Vec<Finding> {
    let mut misses = Vec::new();
    let mut ticks = 0;
    for (done, &limit) in Limit::VARIANTS.iter().enumerate() {
        report_progress(done as f64 / Limit::VARIANTS.len() as f64);
        let size = search.settings.walker.size();
        if limit.eased(size, MAX_EASING) == size {
            continue;
        }
        let seeds = seeds_for(search, limit).await;
        let Some(widest) = EasedSearch::run(search, limit, MAX_EASING, seeds, max_places(search), monitor).await else {
            continue;
        };
        ticks += widest.ticks;
        for region in widest.regions() {
            let ground = widest.true_ground_in(&region);
            if search.level.frame.square_metres(widest.graph.area_of(&ground)) >= MIN_AREA {
                misses.extend(narrow_down(search, &widest, &region, monitor, &mut ticks).await);
            }
        }
    }
    search.ticks += ticks;
    without_repeats(misses, &search.graph)
}

fn max_places(search: &Search) -> usize {
    MAX_PLACES.max(search.graph.places.len() / 4)
}

/// Bisects for the least easing that opens some of `region`. What lies behind a second, harder obstacle
/// is reported once the first is gone.
async fn narrow_down(
    search: &Search<'_>,
    widest: &EasedSearch,
    region: &[PlaceId],
    monitor: &Monitor,
    ticks: &mut u64,
) -> Option<NearMiss> {
    let frame = &search.level.frame;
    let part_of_region = |trial: &EasedSearch| -> Vec<PlaceId> {
        let is_in_region = |feet| widest.graph.place_near(feet).is_some_and(|id| region.binary_search(&id).is_ok());
        trial.found().filter(|&id| is_in_region(trial.graph[id].feet)).collect()
    };
    let mut seeds: Vec<Seed> = widest.seeds_into(region);
    let (mut fails, mut serves) = (0.0, MAX_EASING);
    for _ in 0..BISECTIONS {
        let easing = f32::midpoint(fails, serves);
        let max_places = (2 * region.len()).min(MAX_BISECTION_PLACES);
        let trial = EasedSearch::run(search, widest.limit, easing, seeds.clone(), max_places, monitor).await?;
        *ticks += trial.ticks;
        let found = part_of_region(&trial);
        if frame.square_metres(trial.graph.area_of(&trial.true_ground_in(&found))) >= MIN_AREA {
            serves = easing;
            seeds = trial.seeds_into(&trial.found().collect::<Vec<_>>());
        } else {
            fails = easing;
        }
    }
    let least = EasedSearch::run(search, widest.limit, serves, seeds, max_places(search), monitor).await?;
    *ticks += least.ticks;
    let found = part_of_region(&least);
    let ground = least.true_ground_in(&found);
    let finding = finding(search, &least, &ground, least.is_cut_short(&found))?;
    Some(NearMiss { finding, easing: serves, ground: ground.iter().map(|&id| least.graph[id].feet).collect() })
}

/// `ground` is what the eased search has opened.
fn finding(search: &Search, beyond: &EasedSearch, ground: &[PlaceId], is_cut_short: bool) -> Option<Finding> {
    let (witness, landing) = beyond.witness(ground)?;
    let (limit, eased, frame) = (beyond.limit, witness.body?.size(), &search.level.frame);
    let approach = search.graph[witness.place].feet;
    // The feet hang below an edge that the round foot has caught.
    let foothold = search.level.tree.closest_point(landing + search.graph.up * eased.radius, 2.0 * eased.radius)?.point;
    let obstacle = describe_obstacle(frame, limit, search.settings.walker.size(), eased, foothold - approach);
    let setting = limit.setting(search.settings.walker.size());
    let area = beyond.graph.area_of(ground);
    let more = if is_cut_short { " or more" } else { "" };
    Some(Finding {
        kind: FindingKind::NearMiss,
        position: where_the_true_body_stops(search, &witness).filter(|_| limit != Limit::JumpHeight).unwrap_or(landing),
        approach,
        extent: Aabb::around(ground.iter().map(|&id| beyond.graph[id].feet)),
        area: Some(area),
        span: None,
        eased: Some((setting, setting.get(eased))),
        summary: format!("{obstacle} Beyond it lie {}{more}.", crate::text::area(frame.square_metres(area))),
        witness,
    })
}

/// Makes the witness's moves with both bodies, and returns where the eased one leaves the true one behind.
fn where_the_true_body_stops(search: &Search, witness: &Witness) -> Option<Vec3> {
    let Search { level, settings, graph, .. } = search;
    let start = settings.state_at(graph[witness.place].feet, graph[witness.place].crouched);
    let mut stopped = Sim::new(start, TICK_RATE);
    let mut eased = Sim::new(State { body: BodyConfig::Walk(witness.body?), ..start }, TICK_RATE);
    witness.moves.iter().flat_map(|made| made.ticks()).find_map(|keys| {
        let input = keys.input(&eased, &level.frame, settings.speed);
        stopped.tick(level, &input, &mut ());
        eased.tick(level, &input, &mut ());
        let lead = graph.horizontal(eased.state.position - stopped.state.position).length();
        (lead > LEFT_BEHIND * graph.cell).then_some(eased.state.position)
    })
}

/// Where several limits open the same ground, the one that needs the least easing is kept.
fn without_repeats(mut misses: Vec<NearMiss>, graph: &Graph) -> Vec<Finding> {
    misses.sort_by(|a, b| a.easing.total_cmp(&b.easing));
    let cell_of =
        |feet: &Vec3| graph.column_of(*feet).extend((feet.dot(graph.up) / (STOREY_CELLS * graph.cell)).floor() as i32);
    let mut listed = FxHashSet::default();
    misses.retain(|NearMiss { ground, .. }| {
        let is_new = 2 * ground.iter().filter(|feet| listed.contains(&cell_of(feet))).count() < ground.len();
        if is_new {
            listed.extend(ground.iter().map(cell_of));
        }
        is_new
    });
    misses.into_iter().map(|miss| miss.finding).collect()
}
