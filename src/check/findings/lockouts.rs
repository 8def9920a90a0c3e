//! Finds the steps that cost a player the way on: a door shuts for good, a chance that comes once is wasted, a key is spent, or
//! something that is needed is removed.
//!
//! In a plan, what a player has only grows. So each step that may take something away is made in the real entities, and a new
//! plan is asked for from what is then left. Losses can add up, as when two doors lead to one room. Every set of them would be
//! too many, so it tries each one, each two, and one run that takes as many as it can. Keys are spent in every order.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::losses::{Lockout, Loss, Situation};
use crate::check::places::graph::{PlaceId, PlaceKind};
use crate::check::places::regions::RegionId;
use crate::check::places::survey::Survey;
use crate::check::routing::passages::prove_anew;
use crate::check::routing::planner::{Bans, Direction, Errand, MAX_CHOICES, Planner};
use crate::check::routing::routes::Routes;
use crate::check::space::needs::Need;
use crate::check::space::rules::{Change, Rule, Unlocked};
use crate::entity::EntityId;
use crate::task::yield_now;

/// If the pilot cannot play one run into a lockout, it tries this many others.
const SPARE_RUNS: usize = 3;

#[derive(Default)]
pub struct Lockouts {
    pub list: Vec<Lockout>,
    pub is_over_the_limit: bool,
}

/// Setting off a switch that may take something away.
#[derive(Clone, Copy)]
struct Risk {
    switch: EntityId,
    /// Whether it is set off while it still does nothing.
    is_early: bool,
}

/// What comes of taking a risk.
enum Outcome {
    Lockout(Lockout),
    /// The player can still go on, but perhaps not after another loss.
    Setback(Situation),
}

/// After which of a situation's setbacks more losses are tried. After a spent key they always are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branching {
    EverySetback,
    OneSetback,
    OnlyKeys,
}

struct Finder<'a> {
    survey: Survey<'a>,
    planner: Planner<'a>,
    way_on: &'a [RegionId],
}

pub async fn find_lockouts(survey: Survey<'_>, routes: &Routes) -> Lockouts {
    let (Survey { level, wiring, graph, .. }, no_bans) = (survey, Bans::default());
    let finder = Finder { survey, planner: routes.planner(survey, &no_bans), way_on: &routes.way_on };
    let needs = routes.map.needs(survey);
    let is_real = |risk: &Risk| {
        let can_cost = |rule| wiring.can_be_wasted(rule) || (!risk.is_early && may_take_away(survey, rule, &needs));
        wiring.rules_of(risk.switch).any(can_cost)
    };
    let risks = wiring.switches().flat_map(|switch| [false, true].map(|is_early| Risk { switch, is_early }));
    let risks: Vec<Risk> = risks.filter(is_real).collect();

    let state = wiring.state_after(level, &[]);
    let at_a_start =
        |region| Situation { errands: Vec::new(), region, state: state.clone(), unlocked: wiring.at_the_start.clone() };
    let starts = routes.map.regions_of(0..graph.start_count);
    let mut pending: VecDeque<_> =
        starts.into_iter().map(|region| (at_a_start(region), Branching::EverySetback)).collect();
    let (mut found, mut tried) = (Lockouts::default(), Vec::new());
    while let Some((situation, branching)) = pending.pop_front() {
        let key = (situation.region, situation.unlocked.clone(), branching);
        if tried.contains(&key) {
            continue;
        } else if tried.len() == MAX_CHOICES {
            return Lockouts { is_over_the_limit: true, ..found };
        }
        tried.push(key);
        let outcomes: Vec<Outcome> =
            risks.par_iter().flat_map_iter(|risk| finder.outcomes(&situation, *risk)).collect();
        let mut setbacks = Vec::new();
        for outcome in outcomes {
            match outcome {
                Outcome::Setback(next) => setbacks.push(next),
                Outcome::Lockout(lockout) => found.add(lockout),
            }
        }
        pending.extend(finder.worth_following(&situation, setbacks, branching));
        yield_now().await;
    }
    found
}

impl Lockouts {
    fn add(&mut self, lockout: Lockout) {
        match self.list.iter_mut().find(|known| (known.loss, known.core) == (lockout.loss, lockout.core)) {
            Some(known) if known.spare_runs.len() < SPARE_RUNS => known.spare_runs.push(lockout.situation.errands),
            Some(_) => {}
            None => self.list.push(lockout),
        }
    }
}

fn spends_a_key(survey: Survey, switch: EntityId) -> bool {
    survey.level.entities[switch as usize].behavior.need.as_ref().is_some_and(|need| need.is_spent)
}

/// Whether a rule spends a key, removes something, or leaves a gate for good where one of `needs` is not met.
fn may_take_away(survey: Survey, rule: &Rule, needs: &FxHashSet<Need>) -> bool {
    let is_lost = |change: &Change| {
        let mut own = needs.iter().filter(|need| need.gate() == change.gate);
        match change.lasting {
            0 => change.works_once && own.any(|need| !need.is_among(&survey.wiring.at_the_start.open)),
            lasting => own.any(|need| need.stations & lasting == 0),
        }
    };
    // The removal of a door or a bridge is one of the rule's changes, and is judged as such. Any other removal may matter.
    let is_more_than_a_change = |id: &EntityId| {
        let is_changed = rule.changes.iter().any(|change| survey.wiring.gates[change.gate].entity == *id);
        !is_changed || (*id != rule.switch && survey.wiring.is_a_switch(*id))
    };
    spends_a_key(survey, rule.switch)
        || rule.removes.iter().any(is_more_than_a_change)
        || rule.changes.iter().any(is_lost)
}

impl Finder<'_> {
    fn ahead(&self, region: RegionId, unlocked: &Unlocked) -> Vec<RegionId> {
        self.planner.flood(&[region], unlocked, Direction::Forward)
    }

    fn places(&self, region: RegionId) -> &[PlaceId] {
        &self.planner.map.regions.list[region].places
    }

    fn has_a_way_on(&self, region: RegionId, unlocked: &Unlocked) -> bool {
        self.planner.has_a_plan(region, self.way_on, unlocked)
    }

    fn after(&self, situation: &Situation, errands: &[Errand]) -> Situation {
        let Survey { level, wiring, .. } = self.survey;
        let switches: Vec<EntityId> = errands.iter().map(|errand| errand.switch).collect();
        let state = wiring.rest_after(level, &situation.state, &switches);
        Situation {
            errands: [&situation.errands, errands].concat(),
            region: errands.last().map_or(situation.region, |errand| errand.to),
            unlocked: wiring.prospects_in(level, &state),
            state,
        }
    }

    /// The long run goes on by the setback that leaves the most within reach, so it takes one-way steps last.
    fn worth_following(
        &self,
        from: &Situation,
        mut setbacks: Vec<Situation>,
        branching: Branching,
    ) -> Vec<(Situation, Branching)> {
        let last_switch = |next: &Situation| next.errands[next.errands.len() - 1].switch;
        setbacks.retain(|next| from.errands.iter().all(|errand| errand.switch != last_switch(next)));
        let within_reach = |next: &Situation| self.planner.closure(&[next.region], next.unlocked.clone()).1.len();
        let candidates = if branching == Branching::OnlyKeys { 0 } else { setbacks.len() };
        let chosen = (0..candidates).max_by_key(|index| within_reach(&setbacks[*index]));
        let with_its_branching = |(index, next): (usize, Situation)| match chosen == Some(index) {
            true => Some((next, Branching::OneSetback)),
            false if branching == Branching::EverySetback || spends_a_key(self.survey, last_switch(&next)) => {
                Some((next, Branching::OnlyKeys))
            }
            false => None,
        };
        setbacks.into_iter().enumerate().filter_map(with_its_branching).collect()
    }

    /// Sets a switch off from each region where that can be done, after as few other errands as it takes to get there.
    fn outcomes(&self, situation: &Situation, Risk { switch, is_early }: Risk) -> Vec<Outcome> {
        let bans = Bans { switches: FxHashSet::from_iter([switch]), ..Bans::default() };
        let (planner, mut outcomes) = (Planner { bans: &bans, ..self.planner }, Vec::new());
        let mut tried: FxHashSet<Errand> = FxHashSet::default();
        let acts = |rule: &Rule| !rule.changes.is_empty() || !rule.removes.is_empty();
        loop {
            let untried = |region, unlocked: &Unlocked| -> Vec<Errand> {
                let is_ready = || self.survey.wiring.rules_of(switch).any(|rule| rule.is_ready(unlocked) && acts(rule));
                let errands = planner.errands_at(region, unlocked);
                errands
                    .filter(|errand| errand.switch == switch && !tried.contains(errand) && is_ready() != is_early)
                    .collect()
            };
            let is_goal = |region, unlocked: &Unlocked| !untried(region, unlocked).is_empty();
            let Some(plan) = planner.plan(situation.region, &situation.unlocked, is_goal) else { return outcomes };
            let before = self.after(situation, &plan);
            let ahead = self.ahead(before.region, &before.unlocked);
            let errands: Vec<Errand> = ahead.into_iter().flat_map(|region| untried(region, &before.unlocked)).collect();
            // An errand of the plan has cut the way to the switch. That errand is tried as a loss of its own.
            if errands.is_empty() {
                return outcomes;
            }
            outcomes.extend(self.outcomes_of(&before, &errands));
            tried.extend(errands);
        }
    }

    /// The errands are all for one switch, and can be run at once.
    fn outcomes_of(&self, before: &Situation, errands: &[Errand]) -> Vec<Outcome> {
        let (wiring, after) = (self.survey.wiring, self.after(before, &errands[..1]));
        if after.unlocked == before.unlocked {
            return Vec::new();
        }
        // What the player would have if the switch only gave, as it does in a plan.
        let mut lossless = before.unlocked.clone();
        wiring.set_off(errands[0].switch, &mut lossless);
        let (mut outcomes, mut covered) = (Vec::new(), FxHashSet::default());
        for errand in errands {
            if covered.contains(&errand.to) {
                continue;
            }
            let errands = [&before.errands[..], &[*errand]].concat();
            let situation = Situation { errands, region: errand.to, ..after.clone() };
            let ahead = self.ahead(errand.to, &after.unlocked);
            let regions = self.locked_out_among(&ahead, &situation, &lossless);
            covered.extend(ahead);
            if !regions.contains(&errand.to) {
                outcomes.push(Outcome::Setback(situation.clone()));
            }
            if let Some(core) = regions.iter().copied().max_by_key(|region| self.places(*region).len())
                && let Some(loss) = Loss::blame(self.survey, &before.state, &situation, &lossless, |unlocked| {
                    self.has_a_way_on(core, unlocked)
                })
            {
                outcomes.push(Outcome::Lockout(Lockout { situation, loss, regions, core, spare_runs: Vec::new() }));
            }
        }
        outcomes
    }

    /// Those that have no way on, but would have one with `lossless`. In order.
    fn locked_out_among(&self, regions: &[RegionId], situation: &Situation, lossless: &Unlocked) -> Vec<RegionId> {
        let (graph, unlocked) = (self.survey.graph, &situation.unlocked);
        let retain = |regions: &mut Vec<RegionId>, goals: &[RegionId], unlocked: &Unlocked, wanted| {
            let mut known = vec![None; self.planner.map.regions.list.len()];
            regions.retain(|region| self.planner.leads_to(goals, *region, unlocked, &mut known) == wanted);
        };
        let can_stand_in = |region: &RegionId| {
            let place = self.places(*region)[0];
            graph[place].kind != PlaceKind::Ending
                && graph.footing(place).needs.iter().all(|need| need.is_among(&unlocked.open))
        };
        let mut stuck: Vec<RegionId> = regions.iter().copied().filter(can_stand_in).collect();
        retain(&mut stuck, self.way_on, unlocked, false);
        let lossless = self.with_timed_gates_open(&stuck, lossless);
        retain(&mut stuck, self.way_on, &lossless, true);
        let rescues = self.rescues_in(&stuck, situation);
        retain(&mut stuck, &rescues, unlocked, false);
        stuck.sort_unstable();
        stuck
    }

    /// Those of `stuck` that have a way on which no plan knows of. No rule says that a second press opens a toggled door again.
    /// And a passage is proved along one path, which a loss may block though another is free.
    fn rescues_in(&self, stuck: &[RegionId], situation: &Situation) -> Vec<RegionId> {
        let (Planner { passages, map, .. }, unlocked) = (self.planner, &situation.unlocked);
        let mut after_switch: FxHashMap<EntityId, Unlocked> = FxHashMap::default();
        let helps = |errand: &Errand| {
            let after = after_switch.entry(errand.switch).or_insert_with(|| self.after(situation, &[*errand]).unlocked);
            self.has_a_way_on(errand.to, after)
        };
        let errands = stuck.iter().flat_map(|region| self.planner.errands_at(*region, unlocked));
        let mut goals: Vec<RegionId> = errands.filter(helps).map(|errand| errand.from).collect();
        goals.extend(self.way_on);

        let at_best = self.planner.closure(stuck, unlocked.clone()).0;
        let in_time = self.with_timed_gates_open(stuck, &at_best);
        let rules = self.timed_rules(stuck, &at_best);
        let mut detours = prove_anew(self.survey, &map.regions, stuck, passages, &rules, &situation.state, &at_best);
        detours.retain(|detour| self.survey.are_met(detour.site.place, &detour.edge.needs, &in_time));
        // One detour may lead to the next.
        while let Some(index) =
            detours.iter().position(|detour| self.planner.has_a_plan(map.region_of(detour.edge.to), &goals, unlocked))
        {
            goals.push(map.region_of(detours.swap_remove(index).site.place));
        }
        goals
    }

    /// The rules that still work, and that have ever let the walker from one of `regions` through a gate in time.
    fn timed_rules(&self, regions: &[RegionId], unlocked: &Unlocked) -> Vec<usize> {
        let (Planner { passages, map, .. }, rules) = (self.planner, &self.survey.wiring.rules);
        let from_here = passages.list.iter().filter(|passage| regions.contains(&map.region_of(passage.site.place)));
        let mut found: Vec<usize> =
            from_here.map(|passage| passage.rule).filter(|rule| rules[*rule].is_ready(unlocked)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    fn with_timed_gates_open(&self, regions: &[RegionId], unlocked: &Unlocked) -> Unlocked {
        let mut in_time = unlocked.clone();
        for rule in self.timed_rules(regions, unlocked) {
            self.survey.wiring.rules[rule]
                .changes_left(unlocked)
                .for_each(|change| in_time.open[change.gate] |= change.passing);
        }
        in_time
    }
}
