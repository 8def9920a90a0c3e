//! Finds the ground that a player can get to without a key or a switch, and cannot go on from without it.

use std::collections::BTreeMap;

use disjoint::DisjointSet;
use rustc_hash::FxHashMap;

use super::finding::{Finding, FindingKind};
use super::traps::describe_trap;
use crate::check::places::graph::{PlaceId, PlaceKind};
use crate::check::places::regions::RegionId;
use crate::check::places::survey::Survey;
use crate::check::routing::itinerary::describe_switch;
use crate::check::routing::pilot::Pilot;
use crate::check::routing::planner::Bans;
use crate::check::routing::routes::Routes;
use crate::check::space::rules::Unlocked;
use crate::entity::EntityId;
use crate::text::quoted;

/// A bit for each of a finder's switches. A key is a switch too.
type SwitchSet = u64;

pub struct Stranding {
    /// Any one of them would let the player go on.
    pub left_behind: Vec<EntityId>,
    /// All that a player without them can achieve.
    pub unlocked: Unlocked,
    /// Regions of the routes' map.
    pub regions: Vec<RegionId>,
}

/// The level for a player who has left some switches behind, and has set off all else that can be got to without them.
struct Outlook {
    unlocked: Unlocked,
    /// For each region.
    is_reached: Vec<bool>,
    /// For each region, whether it has a way on, which may go back for those switches. `None` until that has been asked.
    goes_on: Vec<Option<bool>>,
}

struct Finder<'a> {
    survey: Survey<'a>,
    routes: &'a Routes,
    switches: &'a [EntityId],
    outlooks: FxHashMap<SwitchSet, Outlook>,
}

pub fn find_strandings(survey: Survey, routes: &Routes) -> Vec<Stranding> {
    let mut switches: Vec<EntityId> =
        survey.wiring.switches().filter(|id| routes.unlocked.done[*id as usize]).collect();
    // Only switches in one set are tried together, so the keys share the first.
    switches.sort_by_key(|id| !survey.wiring.keys.contains(id));
    switches.chunks(SwitchSet::BITS as usize).flat_map(|switches| strandings_by(survey, routes, switches)).collect()
}

fn strandings_by(survey: Survey, routes: &Routes, switches: &[EntityId]) -> Vec<Stranding> {
    let mut finder = Finder { survey, routes, switches, outlooks: FxHashMap::default() };
    let mut stranded: BTreeMap<SwitchSet, Vec<RegionId>> = BTreeMap::new();
    for (id, region) in routes.map.regions.list.iter().enumerate() {
        if routes.is_reached(region.places[0]) && survey.graph[region.places[0]].kind != PlaceKind::Ending {
            // Two doors in a row strand a player twice over.
            let mut untried: Vec<SwitchSet> = (0..switches.len()).map(|bit| 1 << bit).collect();
            while let Some(missing) = finder.switches_that_strand(id, &untried) {
                stranded.entry(missing).or_default().push(id);
                untried.retain(|switch| switch & missing == 0);
            }
        }
    }
    let stranding = |(missing, regions): (SwitchSet, Vec<RegionId>)| Stranding {
        left_behind: finder.switches_in(missing),
        unlocked: finder.outlook(missing).unlocked.clone(),
        regions,
    };
    stranded.into_iter().map(stranding).collect()
}

impl Finder<'_> {
    fn switches_in(&self, set: SwitchSet) -> Vec<EntityId> {
        (0..SwitchSet::BITS)
            .zip(self.switches)
            .filter(|(bit, _)| set >> bit & 1 != 0)
            .map(|(_, switch)| *switch)
            .collect()
    }

    /// A smallest set of switches that a player can come to a region without, and cannot go on without.
    fn switches_that_strand(&mut self, region: RegionId, switches: &[SwitchSet]) -> Option<SwitchSet> {
        let optional: Vec<SwitchSet> =
            switches.iter().copied().filter(|switch| self.outlook(*switch).is_reached[region]).collect();
        let all: SwitchSet = optional.iter().sum();
        if all == 0 || self.goes_on(region, all) || !self.goes_on(region, 0) {
            return None;
        }
        // There may be several such sets, and the region may be out of reach without one of them.
        (0..optional.len()).find_map(|first| {
            let in_turn = optional[first..].iter().chain(&optional[..first]);
            let missing =
                in_turn.fold(
                    all,
                    |missing, switch| if self.goes_on(region, missing & !switch) { missing } else { missing & !switch },
                );
            self.outlook(missing).is_reached[region].then_some(missing)
        })
    }

    fn outlook(&mut self, missing: SwitchSet) -> &mut Outlook {
        let bans = Bans { switches: self.switches_in(missing).into_iter().collect(), ..Bans::default() };
        let (survey, map) = (self.survey, &self.routes.map);
        self.outlooks.entry(missing).or_insert_with(|| {
            let starts = map.regions_of(0..survey.graph.start_count);
            let (unlocked, reached) =
                self.routes.planner(survey, &bans).closure(&starts, survey.wiring.at_the_start.clone());
            let mut is_reached = vec![false; map.regions.list.len()];
            reached.into_iter().for_each(|region| is_reached[region] = true);
            Outlook { unlocked, is_reached, goes_on: vec![None; map.regions.list.len()] }
        })
    }

    fn goes_on(&mut self, region: RegionId, missing: SwitchSet) -> bool {
        let (no_bans, way_on) = (Bans::default(), &self.routes.way_on);
        let planner = self.routes.planner(self.survey, &no_bans);
        let Outlook { unlocked, goes_on, .. } = self.outlook(missing);
        planner.leads_to(way_on, region, unlocked, goes_on)
    }
}

/// A trap for each piece of ground that moves join.
pub fn describe_stranding(pilot: &Pilot, Stranding { left_behind, regions, .. }: &Stranding) -> Vec<Finding> {
    let (survey, map) = (pilot.survey, &pilot.routes.map);
    let mut pieces = DisjointSet::with_len(regions.len());
    for (from, edge) in survey.graph.listed_edges() {
        if let [Ok(a), Ok(b)] = [from, edge.to].map(|place| regions.binary_search(&map.region_of(place))) {
            pieces.join(a, b);
        }
    }
    let entities = left_behind.iter().map(|id| &survey.level.entities[*id as usize]);
    let outcome = if left_behind.iter().all(|id| survey.wiring.keys.contains(id)) {
        let names = entities.map(|key| quoted(&key.name)).collect::<Vec<_>>();
        format!("can go on only with {}, which may have been left behind", names.join(" or "))
    } else {
        let deeds = entities.map(describe_switch).collect::<Vec<_>>();
        format!("can go on only after a step that may have been skipped: {}", deeds.join(" or "))
    };
    let finding = |piece: Vec<usize>| {
        let places = piece.iter().map(|index| &map.regions.list[regions[*index]].places);
        let ground: Vec<PlaceId> = places.clone().flatten().copied().collect();
        let mut finding =
            describe_trap(pilot, FindingKind::Trap, places.max_by_key(|places| places.len())?, &ground, &outcome);
        for witness in finding.spare_witnesses.iter_mut().chain([&mut finding.witness]) {
            witness.left_behind.clone_from(left_behind);
        }
        let advice =
            "Give the player a way back to the key or the switch, or put that where nobody gets here without it.";
        Some(Finding { own_advice: Some(advice), ..finding })
    };
    pieces.sets().into_iter().filter_map(finding).collect()
}
