//! Finds the ways through gates that stay open only for a while, or that must be ridden. Each is proved in the running level.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Edge, PlaceId, Travel};
use super::needs::{MOVING, Need, Needs};
use super::regions::{RegionId, Regions};
use super::runner::Runner;
use super::sites::{Deed, Site};
use super::survey::{Hop, HopSearch, Passage, Passages, Survey};
use super::wiring::{Rule, Unlocked};

/// How many ways from one region into another may fail for one rule.
const MAX_PROOFS: usize = 4;

#[derive(Default)]
pub struct PassageFinder {
    pub passages: Passages,
    /// For each rule, how many sites and edges it had when it was last tried.
    tried: FxHashMap<usize, [usize; 2]>,
    /// Those that the walker has not made in time.
    failed: Vec<Passage>,
}

impl PassageFinder {
    /// `regions` are joined by the moves that are always possible.
    pub fn update(&mut self, survey: Survey, regions: &Regions) {
        let wiring = survey.wiring;
        let mut at_best = wiring.at_the_start.clone();
        wiring
            .rules
            .iter()
            .flat_map(|rule| &rule.changes)
            .for_each(|change| at_best.open[change.gate] |= change.lasting);
        at_best.done.fill(true);

        let is_unmet = |from: PlaceId, need: Need| {
            !need.is_among(&wiring.at_the_start.open) && !survey.is_met_underfoot(from, need, &wiring.at_the_start)
        };
        let gated: Vec<(PlaceId, &Edge)> =
            survey.graph.listed_edges().filter(|(_, edge)| !edge.needs.is_empty()).collect();
        let mut work = Vec::new();
        for (index, rule) in wiring.rules.iter().enumerate() {
            let is_opened = |from: PlaceId, need: Need| {
                let is_underfoot = survey.sites.switches_at(from).contains(&rule.switch);
                rule.gives_at_all(need) && !rule.gives_for_good(need) && !is_underfoot && is_unmet(from, need)
            };
            let edges: Vec<_> = gated
                .iter()
                .copied()
                .filter(|(from, edge)| edge.needs.iter().any(|need| is_opened(*from, need)))
                .collect();
            let counts = [survey.sites.of(rule.switch).len(), edges.len()];
            if !counts.contains(&0) && self.tried.insert(index, counts) != Some(counts) {
                work.push((index, edges));
            }
        }
        let finder = RuleFinder { survey, regions, known: &self.passages, failed: &self.failed, at_best: &at_best };
        let tried: Vec<(Passage, bool)> =
            work.par_iter().flat_map_iter(|(rule, edges)| finder.passages_of(*rule, edges)).collect();
        for (passage, is_made) in tried {
            if is_made { self.passages.add(passage) } else { self.failed.push(passage) }
        }
    }
}

struct RuleFinder<'a> {
    survey: Survey<'a>,
    regions: &'a Regions,
    known: &'a Passages,
    failed: &'a [Passage],
    /// With every lasting change.
    at_best: &'a Unlocked,
}

impl RuleFinder<'_> {
    /// At most one from each region with a site into each region behind the gate is made. Each comes with whether it is.
    fn passages_of(&self, index: usize, edges: &[(PlaceId, &Edge)]) -> Vec<(Passage, bool)> {
        let (survey, rule) = (self.survey, &self.survey.wiring.rules[index]);
        let mut unlocked = self.at_best.clone();
        rule.changes.iter().for_each(|change| unlocked.open[change.gate] |= change.passing & !MOVING);
        let usable = survey
            .sites
            .of(rule.switch)
            .iter()
            .rev()
            .filter(|site| survey.are_met(site.place, &site.needs, self.at_best));
        let sites: FxHashMap<PlaceId, &Site> = usable.map(|site| (site.end(), site)).collect();
        let mut waiting: FxHashMap<PlaceId, Vec<&Edge>> = FxHashMap::default();
        edges.iter().for_each(|(from, edge)| waiting.entry(*from).or_default().push(edge));

        let ends = |passage: &Passage| [passage.site.place, passage.edge.to].map(|place| self.regions.of_place(place));
        let own = self.known.list.iter().filter(|passage| passage.rule == index);
        let mut joined: FxHashSet<[Option<RegionId>; 2]> = own.map(ends).collect();
        let mut proofs: FxHashMap<[Option<RegionId>; 2], usize> = FxHashMap::default();
        self.failed
            .iter()
            .filter(|passage| passage.rule == index)
            .for_each(|passage| *proofs.entry(ends(passage)).or_default() += 1);
        let (mut search, no_passages, mut found) =
            (HopSearch::new(survey.graph, sites.keys().copied()), Passages::default(), Vec::new());
        let mut downstream: FxHashMap<RegionId, FxHashSet<RegionId>> = FxHashMap::default();
        let max_length = (rule.seconds as f32 + 1.0) * survey.settings.speed * std::f32::consts::SQRT_2;
        while let Some((from, _)) = search.pop().filter(|(_, length)| *length <= max_length && !waiting.is_empty()) {
            for edge in waiting.remove(&from).unwrap_or_default() {
                let mut hops = search.way_to(from);
                hops.push(Hop { from, edge: edge.clone(), passage: None });
                let passage = self.passage(index, sites[&hops[0].from], hops);
                let [first, last] = ends(&passage);
                let is_needless = first.zip(last).is_some_and(|(first, last)| {
                    downstream.entry(first).or_insert_with(|| self.regions.downstream(first)).contains(&last)
                });
                if !is_needless
                    && !joined.contains(&[first, last])
                    && passage.edge.needs.iter().all(|need| need.is_among(&self.at_best.open))
                {
                    let count = proofs.entry([first, last]).or_default();
                    *count += 1;
                    if *count <= MAX_PROOFS {
                        let is_made = self.is_made_in_time(rule, &passage);
                        joined.extend(is_made.then_some([first, last]));
                        found.push((passage, is_made));
                    }
                }
            }
            for hop in survey.hops_from(from, &no_passages).filter(|hop| survey.can_take(hop, &no_passages, &unlocked))
            {
                let length = survey.length_of(&hop);
                search.offer(hop, length, 0.0);
            }
        }
        found
    }

    fn passage(&self, index: usize, site: &Site, hops: Vec<Hop>) -> Passage {
        let (survey, rule) = (self.survey, &self.survey.wiring.rules[index]);
        let of_hops = hops.iter().flat_map(|hop| hop.edge.needs.iter().map(|need| (hop.from, need)));
        let unmet = of_hops.filter(|(from, need)| {
            !rule.gives_at_all(*need) && !survey.is_met_underfoot(*from, *need, &survey.wiring.at_the_start)
        });
        let needs: Needs = unmet.map(|(_, need)| need).chain(site.needs.iter()).collect();
        let of_the_deed = if let Deed::Cross(edge) = &site.deed { edge.kind } else { Travel::Walk };
        let kind = hops.iter().map(|hop| hop.edge.kind).fold(of_the_deed, Travel::max);
        let edge = Edge { to: hops[hops.len() - 1].edge.to, kind, needs, tape: None };
        Passage { rule: index, site: site.clone(), hops, edge }
    }

    fn is_made_in_time(&self, rule: &Rule, passage: &Passage) -> bool {
        let Survey { level, wiring, graph, .. } = self.survey;
        let mut state = wiring.state_after(level, &rule.after);
        for need in passage.edge.needs.iter().chain(graph.footing(passage.site.place).needs.iter()) {
            let gate = &wiring.gates[need.gate()];
            let stations = need.stations & !MOVING;
            if stations != 0 && stations >> gate.station_in(level, &state) & 1 == 0 && !gate.is_under_way(level, &state)
            {
                gate.hold(level, stations.trailing_zeros() as u8, &mut state);
            }
        }
        Runner::new(self.survey, passage.site.place, state).pass(passage)
    }
}
