//! Finds the ways through gates that stay open only for a while, or that must be ridden. Each is proved in the running level.

use std::cell::LazyCell;
use std::f32::consts::SQRT_2;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::runner::Runner;
use crate::check::places::graph::{Edge, PlaceId, Travel};
use crate::check::places::regions::{RegionId, Regions};
use crate::check::places::sites::{Deed, Site};
use crate::check::places::survey::{Hop, HopSearch, Passage, Passages, Survey};
use crate::check::space::needs::{MOVING, Need, Needs, StationSet};
use crate::check::space::rules::{ChangeId, Rule, Unlocked};
use crate::entity::{EntityId, LevelState};

/// How many ways from one region into another may fail for one rule.
const MAX_PROOFS: usize = 4;

/// The most timed switches in a row, of which each is set off while the time of the one before runs.
const MAX_CHAIN: usize = 4;

#[derive(Default)]
pub struct PassageFinder {
    pub passages: Passages,
    /// For each rule, how many sites, hops and passages of other rules there were when it was last tried.
    tried: FxHashMap<usize, [usize; 3]>,
    /// Those that the walker has not made in time.
    failed: Vec<Passage>,
}

impl PassageFinder {
    /// `regions` are joined by the moves that are always possible.
    pub fn update(&mut self, survey: Survey, regions: &Regions) {
        let mut at_best = survey.wiring.at_the_start.clone();
        at_best.done.fill(true);
        for change in survey.wiring.rules.iter().flat_map(|rule| &rule.changes) {
            at_best.open[change.gate] |= change.lasting;
        }
        let start = survey.wiring.state_after(survey.level, &[]);
        for _ in 0..MAX_CHAIN {
            let work = self.untried_rules(survey);
            let finder = RuleFinder::new(survey, regions, &self.passages, &start, &at_best);
            let finder = RuleFinder { made: &self.passages.list, failed: &self.failed, ..finder };
            let tried: Vec<(Passage, bool)> =
                work.par_iter().flat_map_iter(|(rule, hops)| finder.passages_of(*rule, hops)).collect();
            if tried.is_empty() {
                break;
            }
            for (passage, is_made) in tried {
                if is_made { self.passages.add(passage) } else { self.failed.push(passage) }
            }
        }
    }

    /// Each rule that has gained something to try, with the hops that it opens for a while.
    fn untried_rules(&mut self, survey: Survey) -> Vec<(usize, Vec<Hop>)> {
        let (gated, mut work) = (gated_hops(survey, &self.passages), Vec::new());
        for (index, rule) in survey.wiring.rules.iter().enumerate() {
            let hops = opened_for_a_while(survey, rule, &gated);
            let others = self.passages.list.iter().filter(|passage| may_lead_through(survey, rule, passage));
            let counts = [survey.sites.of(rule.switch).len(), hops.len(), others.count()];
            if !counts[..2].contains(&0) && self.tried.insert(index, counts) != Some(counts) {
                work.push((index, hops));
            }
        }
        work
    }
}

/// The passages of some rules that the walker still makes in time from `sources`, in a level that is in `state`, and whose gates
/// can be brought to the stations in `unlocked`.
pub fn prove_anew(
    survey: Survey,
    regions: &Regions,
    sources: &[RegionId],
    known: &Passages,
    rules: &[usize],
    state: &LevelState,
    unlocked: &Unlocked,
) -> Vec<Passage> {
    let finder = RuleFinder { sources: Some(sources), ..RuleFinder::new(survey, regions, known, state, unlocked) };
    let gated = LazyCell::new(|| gated_hops(survey, known));
    let of_rule =
        |rule: &usize| finder.passages_of(*rule, &opened_for_a_while(survey, &survey.wiring.rules[*rule], &gated));
    rules.iter().flat_map(of_rule).filter_map(|(passage, is_made)| is_made.then_some(passage)).collect()
}

fn gated_hops(survey: Survey, passages: &Passages) -> Vec<Hop> {
    survey.listed_hops(passages).filter(|hop| !hop.edge.needs.is_empty()).collect()
}

fn opened_for_a_while(survey: Survey, rule: &Rule, gated: &[Hop]) -> Vec<Hop> {
    let first = &survey.wiring.at_the_start;
    let is_opened = |from: PlaceId, need: Need| {
        rule.gives_at_all(need)
            && !rule.gives_for_good(need)
            && !need.is_among(&first.open)
            && !survey.sites.switches_at(from).contains(&rule.switch)
            && !survey.is_met_underfoot(from, need, first)
    };
    gated.iter().filter(|hop| hop.edge.needs.iter().any(|need| is_opened(hop.from, need))).cloned().collect()
}

/// The changes of a rule that last only for a while, and that some hops need.
fn changes_for(rule: &Rule, hops: &[Hop]) -> impl Iterator<Item = ChangeId> {
    let needs = move || hops.iter().flat_map(|hop| hop.edge.needs.iter());
    let needed = rule
        .changes
        .iter()
        .filter(move |change| needs().any(|need| change.gives_at_all(need) && !rule.gives_for_good(need)));
    needed.map(|change| (rule.index, change.gate))
}

/// Whether a rule's passage may lead through `inner`. It may not if `inner` passes the same gate, since the rule is then not needed.
fn may_lead_through(survey: Survey, rule: &Rule, inner: &Passage) -> bool {
    // A path may squeeze by where the rule's own button has sunk.
    let mut opened = rule.changes.iter().filter(|change| survey.wiring.gates[change.gate].entity != rule.switch);
    opened.all(|change| inner.relies_on.iter().all(|(_, gate)| *gate != change.gate))
}

struct RuleFinder<'a> {
    survey: Survey<'a>,
    regions: &'a Regions,
    /// The regions whose sites may be used, if not all.
    sources: Option<&'a [RegionId]>,
    known: &'a Passages,
    /// The earlier proofs, which count towards the limit.
    made: &'a [Passage],
    failed: &'a [Passage],
    /// The level before a proof.
    state: &'a LevelState,
    /// With every lasting change that the player can make.
    at_best: &'a Unlocked,
    /// With every passing one too.
    ever_open: Vec<StationSet>,
}

impl<'a> RuleFinder<'a> {
    fn new(
        survey: Survey<'a>,
        regions: &'a Regions,
        known: &'a Passages,
        state: &'a LevelState,
        at_best: &'a Unlocked,
    ) -> Self {
        let mut ever_open = at_best.open.clone();
        for change in survey.wiring.rules.iter().flat_map(|rule| rule.changes_left(at_best)) {
            ever_open[change.gate] |= change.passing;
        }
        Self { survey, regions, sources: None, known, made: &[], failed: &[], state, at_best, ever_open }
    }

    /// Each comes with whether the walker makes it. A search leads to each gate from the nearest site alone, which may be on a
    /// perch that is hard to get to. So the largest region with a site has a search of its own.
    fn passages_of(&self, index: usize, opened: &[Hop]) -> Vec<(Passage, bool)> {
        let sites = self.usable_sites(&self.survey.wiring.rules[index]);
        let region_of = |site: &Site| self.regions.of_place(site.place);
        let largest =
            sites.iter().filter_map(|site| region_of(site)).max_by_key(|id| self.regions.list[*id].places.len());
        let (in_largest, others): (Vec<&Site>, _) = sites.into_iter().partition(|site| region_of(site) == largest);
        [in_largest, others]
            .iter()
            .filter(|sites| !sites.is_empty())
            .flat_map(|sites| self.passages_from(index, sites, opened))
            .collect()
    }

    /// At most one from each region with a site into each region behind the gate is made.
    fn passages_from(&self, index: usize, sites: &[&Site], opened: &[Hop]) -> Vec<(Passage, bool)> {
        let (survey, rule, mut unlocked) = (self.survey, &self.survey.wiring.rules[index], self.at_best.clone());
        let sites: FxHashMap<PlaceId, &Site> = sites.iter().map(|site| (site.end(), *site)).collect();
        rule.changes_left(self.at_best).for_each(|change| unlocked.open[change.gate] |= change.passing & !MOVING);
        let mut waiting: FxHashMap<PlaceId, Vec<&Hop>> = FxHashMap::default();
        opened.iter().for_each(|hop| waiting.entry(hop.from).or_default().push(hop));

        // A way through another timed gate is known only later, and gets tries of its own.
        let kind_of = |passage: &Passage| {
            let ends = [passage.site.place, passage.edge.to].map(|place| self.regions.of_place(place).unwrap_or(0));
            (ends, passage.inner_rules.is_empty())
        };
        let mut tries: FxHashMap<([RegionId; 2], bool), usize> = FxHashMap::default();
        for (passages, count) in [(self.made, MAX_PROOFS), (self.failed, 1)] {
            passages
                .iter()
                .filter(|passage| passage.rule == index)
                .for_each(|passage| *tries.entry(kind_of(passage)).or_default() += count);
        }
        let mut downstream: FxHashMap<RegionId, FxHashSet<RegionId>> = FxHashMap::default();
        let (mut search, mut found) = (HopSearch::new(survey.graph, sites.keys().copied()), Vec::new());
        // A way along the grid is longer than the walker's.
        let max_length = (rule.seconds as f32 + 1.0) * survey.settings.speed * SQRT_2;
        while let Some((from, _)) = search.pop().filter(|(_, length)| *length <= max_length && !waiting.is_empty()) {
            for hop in waiting.remove(&from).unwrap_or_default() {
                let hops = [search.way_to(from), vec![hop.clone()]].concat();
                let mut passage = self.passage(index, sites[&hops[0].from], hops);
                let kind @ ([first, last], _) = kind_of(&passage);
                let is_needless =
                    downstream.entry(first).or_insert_with(|| self.regions.downstream(first)).contains(&last);
                let (count, is_possible) = (tries.entry(kind).or_default(), self.can_be_met(&passage.edge.needs));
                if !is_needless && is_possible && *count < MAX_PROOFS {
                    let is_made = self.prove(&mut passage);
                    *count += if is_made { MAX_PROOFS } else { 1 };
                    found.push((passage, is_made));
                }
            }
            let can_take = |hop: &Hop| {
                hop.passage.is_none_or(|inner| may_lead_through(survey, rule, &self.known.list[inner]))
                    && survey.can_take(hop, self.known, &unlocked)
            };
            for hop in survey.hops_from(from, self.known).filter(can_take) {
                let length = survey.length_of(&hop);
                search.offer(hop, length, 0.0);
            }
        }
        found
    }

    fn can_be_met(&self, needs: &Needs) -> bool {
        needs.iter().all(|need| need.is_among(&self.ever_open))
    }

    /// Sites that another timed gate must bring into sight are only used if there are no others.
    fn usable_sites(&self, rule: &Rule) -> Vec<&Site> {
        let is_a_source = |site: &&Site| {
            self.sources
                .is_none_or(|sources| self.regions.of_place(site.place).is_some_and(|own| sources.contains(&own)))
        };
        let sites = || self.survey.sites.of(rule.switch).iter().rev().filter(is_a_source);
        let is_plain = |site: &Site| self.survey.are_met(site.place, &site.needs, self.at_best);
        let has_plain_ones = sites().any(is_plain);
        let usable = sites().filter(|site| if has_plain_ones { is_plain(site) } else { self.can_be_met(&site.needs) });
        let mut usable: Vec<&Site> = usable.filter(|site| self.works(rule, site)).collect();
        let is_clear = |site: &Site| !self.is_swept_by(rule.switch, site.place);
        let region_of = |site: &Site| self.regions.of_place(site.place);
        let with_clear_ones: FxHashSet<_> =
            usable.iter().filter(|site| is_clear(site)).map(|site| region_of(site)).collect();
        usable.retain(|site| is_clear(site) || !with_clear_ones.contains(&region_of(site)));
        usable
    }

    /// Whether a switch moves through a place. It may then push away a walker who comes there.
    fn is_swept_by(&self, switch: EntityId, place: PlaceId) -> bool {
        let (footing, gates) = (self.survey.graph.footing(place), &self.survey.wiring.gates);
        footing.carrier.is_none() && footing.needs.iter().any(|need| gates[need.gate()].entity == switch)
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
        let inner = || hops.iter().filter_map(|hop| Some(&self.known.list[hop.passage?]));
        let inner_rules = inner().flat_map(|inner| inner.inner_rules.iter().copied().chain([inner.rule])).collect();
        let relies_on = changes_for(rule, &hops).chain(inner().flat_map(|inner| inner.relies_on.clone())).collect();
        Passage { rule: index, inner_rules, site: site.clone(), hops, edge, relies_on }
    }

    /// Returns whether the walker makes it in time. Notes the other switches that may have helped.
    fn prove(&self, passage: &mut Passage) -> bool {
        let wiring = self.survey.wiring;
        let rules = passage.inner_rules.iter().chain([&passage.rule]).map(|rule| &wiring.rules[*rule]);
        let earlier: Vec<EntityId> = rules.flat_map(|rule| rule.after.iter().copied()).collect();
        let mut runner = self.runner_at(&earlier, &passage.site, &passage.edge.needs);
        let start = runner.driver.mark();
        let is_made = runner.pass(passage, self.known);
        let others = runner.driver.sensed_since(&start).filter(|id| *id != wiring.rules[passage.rule].switch);
        let helping = others.flat_map(|id| wiring.rules_of(id)).flat_map(|rule| changes_for(rule, &passage.hops));
        passage.relies_on.extend(helping);
        passage.relies_on.sort_unstable();
        passage.relies_on.dedup();
        is_made
    }

    /// A move that grazed a switch in the search may miss it in the running level. If nearest, it would use up all the proofs.
    fn works(&self, rule: &Rule, site: &Site) -> bool {
        !matches!(site.deed, Deed::Cross(_))
            || self.runner_at(&rule.after, site, &site.needs).set_off(rule.switch, site)
    }

    /// The switches `earlier` have been set off, and each gate is where `needs` wants it.
    fn runner_at(&self, earlier: &[EntityId], site: &Site, needs: &Needs) -> Runner<'a> {
        let Survey { level, wiring, graph, .. } = self.survey;
        let earlier: Vec<EntityId> = earlier.iter().copied().filter(|id| self.state.record(*id).is_none()).collect();
        let mut state = wiring.rest_after(level, self.state, &earlier);
        for need in needs.iter().chain(graph.footing(site.place).needs.iter()) {
            let (gate, stations) = (&wiring.gates[need.gate()], need.stations & !MOVING);
            if stations != 0 && stations >> gate.station_in(level, &state) & 1 == 0 && !gate.is_under_way(level, &state)
            {
                gate.hold(level, stations.trailing_zeros() as u8, &mut state);
            }
        }
        Runner::new(self.survey, site.place, state)
    }
}
