//! Finds the ground that a player can get to without a key, and cannot go on from without it.

use std::collections::BTreeMap;

use disjoint::DisjointSet;
use rustc_hash::FxHashMap;

use super::finding::{Finding, FindingKind};
use super::graph::{PlaceId, PlaceKind};
use super::pilot::Pilot;
use super::planner::{Bans, Direction};
use super::regions::RegionId;
use super::routes::Routes;
use super::survey::Survey;
use super::traps::describe_trap;
use super::wiring::Unlocked;
use crate::entity::EntityId;
use crate::text::quoted;

/// A bit for each of the wiring's keys.
type KeySet = u64;

pub struct Stranding {
    /// Any one of them would let the player go on.
    pub left_behind: Vec<EntityId>,
    /// All that a player without them can achieve.
    pub unlocked: Unlocked,
    /// Regions of the routes' map.
    pub regions: Vec<RegionId>,
}

/// The level for a player who has left some keys behind, and has set off all else that can be got to without them.
struct Outlook {
    unlocked: Unlocked,
    /// For each region.
    is_reached: Vec<bool>,
    /// The same, where that has been asked. The player may still fetch the keys.
    goes_on: Vec<Option<bool>>,
}

struct Finder<'a> {
    survey: Survey<'a>,
    routes: &'a Routes,
    way_on: Vec<RegionId>,
    outlooks: FxHashMap<KeySet, Outlook>,
}

pub fn find_strandings(survey: Survey, routes: &Routes) -> Vec<Stranding> {
    let keys = &survey.wiring.keys[..survey.wiring.keys.len().min(KeySet::BITS as usize)];
    let taken: Vec<KeySet> =
        (0..keys.len()).filter(|bit| routes.unlocked.done[keys[*bit] as usize]).map(|bit| 1 << bit).collect();
    let way_on = routes.map.regions_of(routes.way_on(survey).into_iter());
    let mut finder = Finder { survey, routes, way_on, outlooks: FxHashMap::default() };
    let mut stranded: BTreeMap<KeySet, Vec<RegionId>> = BTreeMap::new();
    for (id, region) in routes.map.regions.list.iter().enumerate().filter(|_| !taken.is_empty()) {
        if routes.is_reached(region.places[0]) && survey.graph[region.places[0]].kind != PlaceKind::Ending {
            // Two doors in a row strand a player twice over.
            let mut keys = taken.clone();
            while let Some(missing) = finder.keys_that_strand(id, &keys) {
                stranded.entry(missing).or_default().push(id);
                keys.retain(|key| key & missing == 0);
            }
        }
    }
    let stranding = |(missing, regions): (KeySet, Vec<RegionId>)| Stranding {
        left_behind: finder.keys_in(missing),
        unlocked: finder.outlook(missing).unlocked.clone(),
        regions,
    };
    stranded.into_iter().map(stranding).collect()
}

impl Finder<'_> {
    fn keys_in(&self, set: KeySet) -> Vec<EntityId> {
        (0..KeySet::BITS)
            .zip(&self.survey.wiring.keys)
            .filter(|(bit, _)| set >> bit & 1 != 0)
            .map(|(_, key)| *key)
            .collect()
    }

    /// A smallest set of keys that a player can come to a region without, and cannot go on without.
    fn keys_that_strand(&mut self, region: RegionId, keys: &[KeySet]) -> Option<KeySet> {
        let optional: Vec<KeySet> = keys.iter().copied().filter(|key| self.outlook(*key).is_reached[region]).collect();
        let all: KeySet = optional.iter().sum();
        if all == 0 || self.goes_on(region, all) || !self.goes_on(region, 0) {
            return None;
        }
        // There may be several such sets, and the region may be out of reach without one of them.
        (0..optional.len()).find_map(|first| {
            let in_turn = optional[first..].iter().chain(&optional[..first]);
            let missing = in_turn
                .fold(all, |missing, key| if self.goes_on(region, missing & !key) { missing } else { missing & !key });
            self.outlook(missing).is_reached[region].then_some(missing)
        })
    }

    fn outlook(&mut self, missing: KeySet) -> &mut Outlook {
        let bans = Bans { switches: self.keys_in(missing).into_iter().collect(), ..Bans::default() };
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

    fn goes_on(&mut self, region: RegionId, missing: KeySet) -> bool {
        let (no_bans, way_on) = (Bans::default(), self.way_on.clone());
        let planner = self.routes.planner(self.survey, &no_bans);
        let Outlook { unlocked, goes_on, .. } = self.outlook(missing);
        if let Some(known) = goes_on[region] {
            return known;
        }
        let answer = planner.any_plan(region, unlocked, |region, _| way_on.contains(&region)).is_some();
        // All that leads to a region with a way on has one too, and all that a region with none leads to has none.
        let alike = planner.flood(&[region], unlocked, if answer { Direction::Backward } else { Direction::Forward });
        alike.into_iter().for_each(|other| goes_on[other] = Some(answer));
        answer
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
    let names: Vec<String> = left_behind.iter().map(|key| quoted(&survey.level.entities[*key as usize].name)).collect();
    let outcome = format!("can go on only with {}, which may have been left behind", names.join(" or "));
    let finding = |piece: Vec<usize>| {
        let places = piece.iter().map(|index| &map.regions.list[regions[*index]].places);
        let ground: Vec<PlaceId> = places.clone().flatten().copied().collect();
        let mut finding =
            describe_trap(pilot, FindingKind::Trap, places.max_by_key(|places| places.len())?, &ground, &outcome);
        for witness in finding.spare_witnesses.iter_mut().chain([&mut finding.witness]) {
            witness.left_behind.clone_from(left_behind);
        }
        Some(finding)
    };
    pieces.sets().into_iter().filter_map(finding).collect()
}
