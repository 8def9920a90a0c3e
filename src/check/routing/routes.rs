//! Judges a search's graph as a player would meet it: where a real run can get to, what that takes, and where it can go on from.

use rustc_hash::FxHashMap;

use super::passages::PassageFinder;
use super::planner::{Bans, Planner, RegionMap};
use crate::check::places::graph::PlaceId;
use crate::check::places::regions::{Region, RegionId, Regions};
use crate::check::places::sites::Site;
use crate::check::places::survey::{Hop, Passages, Survey};
use crate::check::places::ways::{WaySearch, Ways};
use crate::check::space::rules::Unlocked;
use crate::entity::{Effect, EntityId};
use crate::geom::Aabb;
use crate::level::Nearby;
use crate::mesh::LiquidKind;

pub struct Routes {
    pub passages: Passages,
    pub map: RegionMap,
    /// All that the player can achieve.
    pub unlocked: Unlocked,
    /// For a player who has achieved all that. Each is made of one or more regions of the map.
    pub regions: Regions,
    /// For each region of the map.
    is_reached: Vec<bool>,
    /// The regions of the map with an exit that can be reached or, if there are none, those with a start.
    pub way_on: Vec<RegionId>,
    pub has_too_many_choices: bool,
}

impl Routes {
    pub fn of(survey: Survey, finder: &mut PassageFinder) -> Self {
        let always = regions_with(survey, &Passages::default(), &survey.wiring.always(survey.level), &[]);
        finder.update(survey, &always);
        let passages = finder.passages.clone();
        let map = RegionMap::new(survey, &passages, always);
        let planner = Planner { survey, passages: &passages, map: &map, bans: &Bans::default() };
        let starts = map.regions_of(0..survey.graph.start_count);
        let (unlocked, at_best) = planner.closure(&starts, survey.wiring.at_the_start.clone());
        let reach = planner.reach(&starts);
        let has_too_many_choices = reach.is_none();
        let is_reached: Vec<bool> =
            reach.unwrap_or_else(|| (0..map.regions.list.len()).map(|region| at_best.contains(&region)).collect());
        let regions = regions_with(survey, &passages, &unlocked, &harmful_places(survey));
        let exits = map.regions_of(survey.graph.exit_places().filter(|exit| is_reached[map.region_of(*exit)]));
        let way_on = if exits.is_empty() { starts } else { exits };
        Self { passages, map, unlocked, regions, is_reached, way_on, has_too_many_choices }
    }

    pub fn planner<'a>(&'a self, survey: Survey<'a>, bans: &'a Bans) -> Planner<'a> {
        Planner { survey, passages: &self.passages, map: &self.map, bans }
    }

    pub fn is_reached(&self, place: PlaceId) -> bool {
        self.is_reached[self.map.region_of(place)]
    }

    pub fn reaches_an_exit(&self, survey: Survey) -> bool {
        survey.graph.exit_places().any(|exit| self.is_reached(exit))
    }

    /// The test of whether a region has a way on.
    pub fn goes_on(&self, survey: Survey) -> fn(&Region) -> bool {
        match self.reaches_an_exit(survey) {
            true => |region| region.can_exit,
            false => |region| region.returns,
        }
    }

    /// The easiest ways. Ground behind a door also takes what the way to its key does.
    pub fn ways(&self, survey: Survey) -> Ways {
        let wiring = survey.wiring;
        let mut sites_at: FxHashMap<PlaceId, Vec<(EntityId, &Site)>> = FxHashMap::default();
        for switch in wiring.switches() {
            survey
                .sites
                .of(switch)
                .iter()
                .for_each(|site| sites_at.entry(site.place).or_default().push((switch, site)));
        }
        let (mut search, mut unlocked) = (WaySearch::new(survey.graph), wiring.at_the_start.clone());
        let mut locked_hops: Vec<Hop> = Vec::new();
        let mut waiting_sites: Vec<(EntityId, &Site)> = Vec::new();
        while let Some(place) = search.add_next() {
            let mut first_new = waiting_sites.len();
            waiting_sites.extend(sites_at.remove(&place).unwrap_or_default());
            let is_due = |(switch, site): &&(EntityId, &Site), unlocked: &Unlocked| {
                wiring.is_worth_it(*switch, unlocked) && survey.are_met(site.place, &site.needs, unlocked)
            };
            let mut hops: Vec<Hop> =
                survey.hops_from(place, &self.passages).filter(|hop| self.is_reached(hop.edge.to)).collect();
            while let Some(&(switch, _)) = waiting_sites[first_new..].iter().find(|site| is_due(site, &unlocked)) {
                wiring.set_off(switch, &mut unlocked);
                hops.append(&mut locked_hops);
                first_new = 0;
            }
            for hop in hops {
                match survey.can_take(&hop, &self.passages, &unlocked) {
                    true => search.offer(hop.from, hop.edge.to, hop.edge.kind),
                    false => locked_hops.push(hop),
                }
            }
        }
        search.ways
    }
}

/// The regions for a player who has achieved so much.
pub fn regions_with(survey: Survey, passages: &Passages, unlocked: &Unlocked, deadly: &[PlaceId]) -> Regions {
    let hops = survey.listed_hops(passages).filter(|hop| survey.can_take(hop, passages, unlocked));
    Regions::of(survey.graph, hops.map(|hop| [hop.from, hop.edge.to]), deadly)
}

/// Whether an entity kills a player who stays in it, though one who passes through lives.
pub fn is_harmful(effect: &Effect) -> bool {
    matches!(effect, Effect::Hurt) || matches!(effect, Effect::Swim(liquid) if liquid.kind == LiquidKind::Slime)
}

pub fn harmful_places(Survey { level, graph, settings, .. }: Survey) -> Vec<PlaceId> {
    if !level.entities.iter().any(|entity| is_harmful(&entity.behavior.effect)) {
        return Vec::new();
    }
    let mut nearby = Nearby::default();
    let is_harmed = |place: &PlaceId| {
        let shin = graph[*place].feet + graph.grid.up * 0.5 * settings.walker.size().radius;
        nearby.find(level, Aabb::around([shin]));
        let mut entities = nearby.ids.iter().map(|id| &level.entities[*id as usize]);
        entities.any(|entity| is_harmful(&entity.behavior.effect) && entity.hulls.contain(shin))
    };
    graph.reached().filter(is_harmed).collect()
}
