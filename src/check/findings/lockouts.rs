//! Finds the steps that cost a player the way on: a door shuts for good, a switch that works once is wasted, or a key is spent.
//!
//! In a plan, what a player has only grows. So each step that may take something away is made in the real entities, and a new
//! plan is asked for from what is then left. Losses can add up, as when two doors lead to one room. Every set of them would be
//! too many, so it tries each one, each two, and one run that takes as many as it can. Keys are spent in every order.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::finding::{Finding, FindingKind};
use crate::check::places::graph::{PlaceId, PlaceKind};
use crate::check::places::regions::RegionId;
use crate::check::places::survey::Survey;
use crate::check::routing::itinerary::describe_switch;
use crate::check::routing::pilot::{Finale, Pilot, Witness};
use crate::check::routing::planner::{Bans, Direction, Errand, MAX_CHOICES, Planner};
use crate::check::routing::routes::{Routes, harmful_places};
use crate::check::space::needs::Need;
use crate::check::space::wiring::{Change, Rule, Unlocked};
use crate::entity::{EntityId, LevelState};
use crate::task::yield_now;
use crate::text::{area, quoted};

/// A lost key dooms the whole level. So a finding covers only this many metres around its spot, and accepting it hides no other.
const FINDING_RADIUS: f32 = 5.0;

/// If the pilot cannot play one run into a lockout, it tries this many others.
const SPARE_RUNS: usize = 3;

/// A player who has just run some errands, in a level that has come to rest.
#[derive(Clone)]
pub struct Situation {
    errands: Vec<Errand>,
    region: RegionId,
    pub state: LevelState,
    pub unlocked: Unlocked,
}

pub struct Lockout {
    /// Its last errand is to blame.
    pub situation: Situation,
    loss: Loss,
    /// The regions that the player can then get to, and that only the loss leaves with no way on. In order.
    pub regions: Vec<RegionId>,
    /// The one of them with the most places.
    core: RegionId,
    spare_runs: Vec<Vec<Errand>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    /// It has moved or vanished for good.
    Gate(EntityId),
    /// The gate was open for a while, and the switch works only once.
    Chance(EntityId),
    Key {
        key: EntityId,
        door: EntityId,
    },
    /// The switch works only once, and it was too early to move the gate.
    TooEarly(EntityId),
    /// A key, a switch or a relay is taken out of the level.
    Removed(EntityId),
}

#[derive(Default)]
pub struct Lockouts {
    pub list: Vec<Lockout>,
    pub is_over_the_limit: bool,
}

#[derive(Clone, Copy)]
struct Step {
    switch: EntityId,
    /// Whether it is set off while it still does nothing.
    is_early: bool,
}

/// What comes of one step.
enum Outcome {
    Lockout(Lockout),
    /// The player can still go on, but perhaps not after another loss.
    Setback(Situation),
}

/// Which of a situation's setbacks are followed, besides the spent keys.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Follow {
    All,
    One,
    None,
}

struct Finder<'a> {
    survey: Survey<'a>,
    planner: Planner<'a>,
    way_on: Vec<RegionId>,
}

pub async fn find_lockouts(survey: Survey<'_>, routes: &Routes) -> Lockouts {
    let (Survey { level, wiring, graph, .. }, no_bans) = (survey, Bans::default());
    let way_on = routes.map.regions_of(routes.way_on(survey).into_iter());
    let finder = Finder { survey, planner: routes.planner(survey, &no_bans), way_on };
    let needs = routes.map.needs(survey);
    let is_risky = |step: &Step| match step.is_early {
        true => wiring.rules_of(step.switch).any(|rule| wiring.can_be_wasted(rule)),
        false => {
            wiring.rules_of(step.switch).any(|rule| may_take_away(survey, rule, &needs) || wiring.can_be_wasted(rule))
        }
    };
    let steps = wiring.switches().flat_map(|switch| [false, true].map(|is_early| Step { switch, is_early }));
    let risky: Vec<Step> = steps.filter(is_risky).collect();

    let state = wiring.state_after(level, &[]);
    let at_a_start =
        |region| Situation { errands: Vec::new(), region, state: state.clone(), unlocked: wiring.at_the_start.clone() };
    let starts = routes.map.regions_of(0..graph.start_count);
    let mut pending: VecDeque<_> = starts.into_iter().map(|region| (at_a_start(region), Follow::All)).collect();
    let (mut found, mut tried) = (Lockouts::default(), Vec::new());
    while let Some((situation, follow)) = pending.pop_front() {
        let key = (situation.region, situation.unlocked.clone(), follow);
        if tried.contains(&key) {
            continue;
        } else if tried.len() == MAX_CHOICES {
            return Lockouts { is_over_the_limit: true, ..found };
        }
        tried.push(key);
        let outcomes: Vec<Outcome> =
            risky.par_iter().flat_map_iter(|step| finder.outcomes(&situation, *step)).collect();
        let mut setbacks = Vec::new();
        for outcome in outcomes {
            match outcome {
                Outcome::Setback(next) => setbacks.push(next),
                Outcome::Lockout(lockout) => found.add(lockout),
            }
        }
        pending.extend(finder.worth_following(&situation, setbacks, follow));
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
            0 => rule.works_once && own.any(|need| !need.is_among(&survey.wiring.at_the_start.open)),
            lasting => own.any(|need| need.stations & lasting == 0),
        }
    };
    spends_a_key(survey, rule.switch) || rule.removes.is_some() || rule.changes.iter().any(is_lost)
}

impl Finder<'_> {
    fn ahead(&self, region: RegionId, unlocked: &Unlocked) -> Vec<RegionId> {
        self.planner.flood(&[region], unlocked, Direction::Forward)
    }

    fn places(&self, region: RegionId) -> &[PlaceId] {
        &self.planner.map.regions.list[region].places
    }

    fn goes_on(&self, region: RegionId, unlocked: &Unlocked) -> bool {
        self.planner.any_plan(region, unlocked, |region, _| self.way_on.contains(&region)).is_some()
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
        follow: Follow,
    ) -> Vec<(Situation, Follow)> {
        let last_switch = |next: &Situation| next.errands[next.errands.len() - 1].switch;
        setbacks.retain(|next| from.errands.iter().all(|errand| errand.switch != last_switch(next)));
        let within_reach = |next: &Situation| self.planner.closure(&[next.region], next.unlocked.clone()).1.len();
        let candidates = if follow == Follow::None { 0 } else { setbacks.len() };
        let chosen = (0..candidates).max_by_key(|index| within_reach(&setbacks[*index]));
        let with_its_follow = |(index, next): (usize, Situation)| match chosen == Some(index) {
            true => Some((next, Follow::One)),
            false if follow == Follow::All || spends_a_key(self.survey, last_switch(&next)) => {
                Some((next, Follow::None))
            }
            false => None,
        };
        setbacks.into_iter().enumerate().filter_map(with_its_follow).collect()
    }

    /// Sets a switch off from each region where that can be done, after as few other errands as it takes to get there.
    fn outcomes(&self, situation: &Situation, Step { switch, is_early }: Step) -> Vec<Outcome> {
        let bans = Bans { switches: FxHashSet::from_iter([switch]), ..Bans::default() };
        let (planner, mut outcomes) = (Planner { bans: &bans, ..self.planner }, Vec::new());
        let mut tried: FxHashSet<Errand> = FxHashSet::default();
        let acts = |rule: &Rule| !rule.changes.is_empty() || rule.removes.is_some();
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
        let (after, mut if_kept) = (self.after(before, &errands[..1]), before.unlocked.clone());
        if after.unlocked == before.unlocked {
            return Vec::new();
        }
        self.survey.wiring.set_off(errands[0].switch, &mut if_kept);
        let (mut outcomes, mut covered) = (Vec::new(), FxHashSet::default());
        for errand in errands {
            if covered.contains(&errand.to) {
                continue;
            }
            let errands = [&before.errands[..], &[*errand]].concat();
            let situation = Situation { errands, region: errand.to, ..after.clone() };
            let ahead = self.ahead(errand.to, &after.unlocked);
            let regions = self.locked_out_among(&ahead, &situation, &if_kept);
            covered.extend(ahead);
            if !regions.contains(&errand.to) {
                outcomes.push(Outcome::Setback(situation.clone()));
            }
            if let Some(core) = regions.iter().copied().max_by_key(|region| self.places(*region).len())
                && let Some(loss) = self.loss(&situation, core, &if_kept)
            {
                outcomes.push(Outcome::Lockout(Lockout { situation, loss, regions, core, spare_runs: Vec::new() }));
            }
        }
        outcomes
    }

    /// Those that have no way on, but would have one with `if_kept`. In order.
    fn locked_out_among(&self, regions: &[RegionId], situation: &Situation, if_kept: &Unlocked) -> Vec<RegionId> {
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
        retain(&mut stuck, &self.way_on, unlocked, false);
        let if_kept = self.with_timed_gates_open(&stuck, if_kept);
        retain(&mut stuck, &self.way_on, &if_kept, true);
        // No rule says that a second press opens a toggled door again, so each switch within reach is tried in the entities.
        let errands = stuck.iter().flat_map(|region| self.planner.errands_at(*region, unlocked));
        let rescues = errands.filter(|errand| self.goes_on(errand.to, &self.after(situation, &[*errand]).unlocked));
        let rescues: Vec<RegionId> = rescues.map(|errand| errand.from).collect();
        let in_time = self.with_timed_gates_open(&stuck, unlocked);
        retain(&mut stuck, &rescues, unlocked, false);
        retain(&mut stuck, &self.way_on, &in_time, false);
        stuck.sort_unstable();
        stuck
    }

    /// A passage is proved along one path, which a loss may block though another is free. So a timed gate counts as open
    /// if its switch is in one of `regions`, still works, and has ever let the walker through in time.
    fn with_timed_gates_open(&self, regions: &[RegionId], unlocked: &Unlocked) -> Unlocked {
        let (Planner { passages, map, .. }, mut in_time) = (self.planner, unlocked.clone());
        let within_reach = passages.list.iter().filter(|passage| regions.contains(&map.region_of(passage.site.place)));
        for rule in within_reach.map(|passage| &self.survey.wiring.rules[passage.rule]) {
            if rule.is_ready(unlocked) {
                rule.changes.iter().for_each(|change| in_time.open[change.gate] |= change.passing);
            }
        }
        in_time
    }

    /// Of several gates, it blames one that alone would give a region its way on back.
    fn loss(&self, situation: &Situation, region: RegionId, if_kept: &Unlocked) -> Option<Loss> {
        let (wiring, switch) = (self.survey.wiring, situation.errands.last()?.switch);
        let rules = || wiring.rules_of(switch).filter(|rule| rule.is_ready(if_kept));
        let changes = || rules().flat_map(|rule| &rule.changes);
        let is_to_blame = |change: &&Change| {
            let mut unlocked = situation.unlocked.clone();
            unlocked.open[change.gate] |= if_kept.open[change.gate] | change.passing;
            self.goes_on(region, &unlocked)
        };
        let of_a_gate = |change: &Change| match (change.lasting, wiring.gates[change.gate].entity) {
            (0, gate) => Loss::Chance(gate),
            (_, gate) => Loss::Gate(gate),
        };
        let is_spent = |key: &&EntityId| if_kept.done[**key as usize] && !situation.unlocked.done[**key as usize];
        let of_a_key = wiring.keys.iter().find(is_spent).map(|key| Loss::Key { key: *key, door: switch });
        let removed = rules().find_map(|rule| rule.removes).map(Loss::Removed);
        // A button's own travel is the least likely cause.
        let is_of_another = |change: &&Change| wiring.gates[change.gate].entity != switch;
        let missed = wiring.rules_of(switch).flat_map(|rule| &rule.changes).find(is_of_another);
        let too_early = missed.map(|change| Loss::TooEarly(wiring.gates[change.gate].entity));
        let [blamed, other, own] = [changes().find(is_to_blame), changes().find(is_of_another), changes().next()]
            .map(|change| change.map(of_a_gate));
        blamed.or(of_a_key).or(removed).or(other).or(too_early).or(own)
    }
}

/// The finding lies on open ground near the switch.
pub fn describe_lockout(pilot: &Pilot, lockout: &Lockout) -> Option<Finding> {
    let (Survey { level, graph, sites, wiring, .. }, map) = (pilot.survey, &pilot.routes.map);
    let Lockout { situation, loss, regions, core, spare_runs } = lockout;
    let (last, earlier) = situation.errands.split_last()?;
    let approach = graph[sites.of(last.switch).iter().find(|site| map.is_site_of(site, *last))?.place].feet;
    let switch = level.entities[last.switch as usize].rest_bounds.center();
    // The body waits there, so it keeps clear of what moves.
    let margin = 2.0 * pilot.survey.settings.walker.size().radius;
    let is_by_a_gate =
        |id: &PlaceId| wiring.gates.iter().any(|gate| gate.bounds.grown(margin).contains(graph[*id].feet));
    let rank = |id: &PlaceId| (is_by_a_gate(id), graph[*id].is_on_a_rim(), graph[*id].feet.distance(switch).to_bits());
    let place = map.regions.list[*core].places.iter().copied().min_by_key(rank)?;
    let ground: Vec<PlaceId> = regions.iter().flat_map(|region| &map.regions.list[*region].places).copied().collect();

    let (size, position) = (graph.area_of(&ground), graph[place].feet);
    let (kind, plight) = match !matches!(loss, Loss::Key { .. }) && can_die(pilot, *core, &situation.unlocked) {
        true => (FindingKind::DeadEnd, "where only dying leads on"),
        false => (FindingKind::Trap, "with no way on"),
    };
    let deed = |errand: &Errand| describe_switch(&level.entities[errand.switch as usize]);
    let (cause, advice) = explain(*loss, |id| quoted(&level.entities[id as usize].name));
    let left_in = area(level.frame.square_metres(size));
    let mut summary = format!("One step leaves the player in {left_in} {plight}: {}. {cause}", deed(last));
    if !earlier.is_empty() {
        summary += &format!(" The steps before it: {}.", earlier.iter().map(deed).collect::<Vec<_>>().join(", "));
    }
    let near = ground.iter().map(|id| graph[*id].feet);
    let near = near.filter(|feet| feet.distance(position) < level.frame.units(FINDING_RADIUS)).collect();
    let witness =
        |errands: &Vec<Errand>| Witness { errands: errands.clone(), ..Witness::new(place, Finale::StayLockedOut) };
    Some(Finding {
        approach,
        area: Some(size),
        own_advice: Some(advice),
        spare_witnesses: spare_runs.iter().map(witness).collect(),
        ..Finding::new(kind, position, near, summary, witness(&situation.errands))
    })
}

/// The cause in a sentence, and the advice.
fn explain(loss: Loss, name: impl Fn(EntityId) -> String) -> (String, &'static str) {
    match loss {
        Loss::Gate(gate) => (
            format!("The way needs {} as it was, and nothing brings it back.", name(gate)),
            "Give the player another way on, or a switch on this side that can be used again.",
        ),
        Loss::Chance(gate) => (
            format!("That works only once, and the way by {} is open only for a while.", name(gate)),
            "Let the switch work again, or let the way stay open.",
        ),
        Loss::TooEarly(gate) => (
            format!("That works only once, and it is too early to move {}.", name(gate)),
            "Let the switch work again, or keep the player from it until its turn.",
        ),
        Loss::Key { key, .. } => (
            format!("That spends {}, which is needed elsewhere.", name(key)),
            "Give the player a key for each door, or give this door a key of its own.",
        ),
        Loss::Removed(id) => (
            format!("That removes {}, which the way needs.", name(id)),
            "Remove it only once it has been used, or give the player another way on.",
        ),
    }
}

fn can_die(Pilot { survey, routes, .. }: &Pilot, region: RegionId, unlocked: &Unlocked) -> bool {
    let deadly = routes.map.regions_of(harmful_places(*survey).into_iter().chain([survey.graph.death()]));
    let (_, ahead) = routes.planner(*survey, &Bans::default()).closure(&[region], unlocked.clone());
    ahead.iter().any(|region| deadly.binary_search(region).is_ok())
}
