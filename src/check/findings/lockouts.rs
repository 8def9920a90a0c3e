//! Finds the steps that cost a player the way on: a door shuts for good, a switch that works once is wasted, or a key is spent.
//!
//! In a plan, what a player has only grows. So each step that may take something away is made in the real entities, and a new
//! plan is asked for from what is then left.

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
use crate::text::{area, quoted};

/// A lost key dooms the whole level. So a finding covers only this many metres around its spot, and accepting it hides no other.
const FINDING_RADIUS: f32 = 5.0;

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
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Loss {
    Gate(EntityId),
    Key { key: EntityId, door: EntityId },
}

#[derive(Default)]
pub struct Lockouts {
    pub list: Vec<Lockout>,
    pub is_over_the_limit: bool,
}

/// What comes of one step.
enum Outcome {
    Lockout(Lockout),
    /// The player has lost something and can still go on, but perhaps not after another loss.
    Setback(Situation),
}

struct Finder<'a> {
    survey: Survey<'a>,
    planner: Planner<'a>,
    way_on: Vec<RegionId>,
}

pub fn find_lockouts(survey: Survey, routes: &Routes) -> Lockouts {
    let (Survey { level, wiring, graph, .. }, no_bans) = (survey, Bans::default());
    let way_on = routes.map.regions_of(routes.way_on(survey).into_iter());
    let finder = Finder { survey, planner: routes.planner(survey, &no_bans), way_on };
    let needs = routes.map.needs(survey);
    let risky: Vec<EntityId> =
        wiring.switches().filter(|id| wiring.rules_of(*id).any(|rule| may_take_away(survey, rule, &needs))).collect();

    let state = wiring.state_after(level, &[]);
    let at_a_start =
        |region| Situation { errands: Vec::new(), region, state: state.clone(), unlocked: wiring.at_the_start.clone() };
    let mut pending: VecDeque<Situation> =
        routes.map.regions_of(0..graph.start_count).into_iter().map(at_a_start).collect();
    let (mut found, mut reported, mut tried) = (Lockouts::default(), FxHashSet::default(), Vec::new());
    while let Some(situation) = pending.pop_front().filter(|_| !risky.is_empty()) {
        let is_covered =
            |(ahead, had): &(Vec<RegionId>, Unlocked)| *had == situation.unlocked && ahead.contains(&situation.region);
        if tried.iter().any(is_covered) {
            continue;
        } else if tried.len() == MAX_CHOICES {
            found.is_over_the_limit = true;
            break;
        }
        let outcomes: Vec<Outcome> = risky.par_iter().flat_map_iter(|id| finder.outcomes(&situation, *id)).collect();
        for outcome in outcomes {
            match outcome {
                Outcome::Setback(next) => pending.push_back(next),
                Outcome::Lockout(lockout) if reported.insert((lockout.loss, finder.largest(&lockout.regions))) => {
                    found.list.push(lockout);
                }
                Outcome::Lockout(_) => {}
            }
        }
        tried.push((finder.ahead(situation.region, &situation.unlocked), situation.unlocked));
    }
    found
}

/// Whether a rule spends a key, or leaves a gate for good where one of `needs` is not met.
fn may_take_away(Survey { level, wiring, .. }: Survey, rule: &Rule, needs: &FxHashSet<Need>) -> bool {
    let is_lost = |change: &Change| {
        let mut own = needs.iter().filter(|need| need.gate() == change.gate);
        match change.lasting {
            0 => rule.works_once && own.any(|need| !need.is_among(&wiring.at_the_start.open)),
            lasting => own.any(|need| need.stations & lasting == 0),
        }
    };
    level.entities[rule.switch as usize].behavior.need.as_ref().is_some_and(|need| need.is_spent)
        || rule.changes.iter().any(is_lost)
}

impl Finder<'_> {
    fn ahead(&self, region: RegionId, unlocked: &Unlocked) -> Vec<RegionId> {
        self.planner.flood(&[region], unlocked, Direction::Forward)
    }

    fn places(&self, region: RegionId) -> &[PlaceId] {
        &self.planner.map.regions.list[region].places
    }

    fn largest(&self, regions: &[RegionId]) -> Option<RegionId> {
        regions.iter().copied().max_by_key(|region| self.places(*region).len())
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

    /// Sets a switch off from each region where that can be done, after as few other errands as it takes to get there.
    fn outcomes(&self, situation: &Situation, switch: EntityId) -> Vec<Outcome> {
        let bans = Bans { switches: FxHashSet::from_iter([switch]), ..Bans::default() };
        let (planner, mut outcomes) = (Planner { bans: &bans, ..self.planner }, Vec::new());
        let mut tried: FxHashSet<Errand> = FxHashSet::default();
        loop {
            let untried = |region, unlocked: &Unlocked| -> Vec<Errand> {
                planner.errands_at(region, switch, unlocked).filter(|errand| !tried.contains(errand)).collect()
            };
            let is_goal = |region, unlocked: &Unlocked| !untried(region, unlocked).is_empty();
            let Some(plan) = planner.plan(situation.region, &situation.unlocked, is_goal) else { return outcomes };
            let before = self.after(situation, &plan);
            let ahead = self.ahead(before.region, &before.unlocked);
            let errands: Vec<Errand> = ahead.into_iter().flat_map(|region| untried(region, &before.unlocked)).collect();
            // The plan has lost something itself. That is tried as a step of its own, and this switch after it.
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
        self.survey.wiring.set_off(errands[0].switch, &mut if_kept);
        let [mut known, mut known_if_kept] = [(); 2].map(|()| vec![None; self.planner.map.regions.list.len()]);
        let mut is_locked_out = |region: &RegionId| {
            self.can_stand_in(*region, &after.unlocked)
                && !self.planner.leads_to(&self.way_on, *region, &after.unlocked, &mut known)
                && self.planner.leads_to(&self.way_on, *region, &if_kept, &mut known_if_kept)
        };
        let (mut outcomes, mut covered) = (Vec::new(), FxHashSet::default());
        for errand in errands {
            if covered.contains(&errand.to) {
                continue;
            }
            let mut regions = self.ahead(errand.to, &after.unlocked);
            covered.extend(regions.iter().copied());
            regions.retain(&mut is_locked_out);
            regions.sort_unstable();
            let errands = [&before.errands[..], &[*errand]].concat();
            let situation = Situation { errands, region: errand.to, ..after.clone() };
            if !regions.contains(&errand.to) && self.is_worse_off(&situation, &if_kept) {
                outcomes.push(Outcome::Setback(situation.clone()));
            }
            if let Some(loss) = self.largest(&regions).and_then(|region| self.loss(&situation, region, &if_kept)) {
                outcomes.push(Outcome::Lockout(Lockout { situation, loss, regions }));
            }
        }
        outcomes
    }

    fn can_stand_in(&self, region: RegionId, unlocked: &Unlocked) -> bool {
        let (graph, place) = (self.survey.graph, self.places(region)[0]);
        graph[place].kind != PlaceKind::Ending
            && graph.footing(place).needs.iter().all(|need| need.is_among(&unlocked.open))
    }

    fn spent_key(&self, unlocked: &Unlocked, if_kept: &Unlocked) -> Option<EntityId> {
        self.survey.wiring.keys.iter().copied().find(|key| if_kept.done[*key as usize] && !unlocked.done[*key as usize])
    }

    /// Whether a key is gone, or a way that cannot be opened again.
    fn is_worse_off(&self, Situation { region, unlocked, .. }: &Situation, if_kept: &Unlocked) -> bool {
        let [(left, _), (all, reached)] = [unlocked, if_kept].map(|had| self.planner.closure(&[*region], had.clone()));
        let has_lost_a_way = |from: RegionId| {
            let (kept, mut lost) = (self.across_gates(from, &left), self.across_gates(from, &all));
            lost.retain(|to| !kept.contains(to));
            !lost.is_empty() && !lost.is_subset(&self.planner.map.regions.downstream(from))
        };
        self.spent_key(unlocked, if_kept).is_some()
            || reached.into_iter().filter(|region| self.is_firm(*region)).any(has_lost_a_way)
    }

    /// Whether a region is there wherever the gates are.
    fn is_firm(&self, region: RegionId) -> bool {
        self.places(region).iter().any(|place| self.survey.graph.footing(*place).needs.is_empty())
    }

    /// The firm regions that come next from one, directly or over doorways, bridges and other ground that comes and goes.
    fn across_gates(&self, from: RegionId, unlocked: &Unlocked) -> FxHashSet<RegionId> {
        let (mut found, mut pending) = (FxHashSet::from_iter([from]), vec![from]);
        while let Some(region) = pending.pop() {
            let next = self.planner.successors(region, unlocked);
            pending.extend(next.filter(|other| found.insert(*other) && !self.is_firm(*other)));
        }
        found.retain(|region| self.is_firm(*region));
        found
    }

    /// Of several gates, it blames one that alone would give a region its way on back.
    fn loss(&self, situation: &Situation, region: RegionId, if_kept: &Unlocked) -> Option<Loss> {
        let (wiring, switch) = (self.survey.wiring, situation.errands.last()?.switch);
        if let Some(key) = self.spent_key(&situation.unlocked, if_kept) {
            return Some(Loss::Key { key, door: switch });
        }
        let changes = || wiring.rules_of(switch).flat_map(|rule| &rule.changes);
        let is_to_blame = |change: &&Change| {
            let mut unlocked = situation.unlocked.clone();
            unlocked.open[change.gate] |= if_kept.open[change.gate] | change.passing;
            self.planner.any_plan(region, &unlocked, |region, _| self.way_on.contains(&region)).is_some()
        };
        changes().find(is_to_blame).or(changes().next()).map(|change| Loss::Gate(wiring.gates[change.gate].entity))
    }
}

/// It stands on the open ground that is nearest to the switch.
pub fn describe_lockout(pilot: &Pilot, Lockout { situation, loss, regions }: &Lockout) -> Option<Finding> {
    let (Survey { level, graph, sites, .. }, map) = (pilot.survey, &pilot.routes.map);
    let last = situation.errands.last()?;
    let approach = graph[sites.of(last.switch).iter().find(|site| map.is_site_of(site, *last))?.place].feet;
    let places_of = |region: &RegionId| &map.regions.list[*region].places;
    let core = regions.iter().map(places_of).max_by_key(|places| places.len())?;
    let rank = |id: &PlaceId| (graph[*id].is_on_a_rim(), graph[*id].feet.distance(approach).to_bits());
    let place = core.iter().copied().min_by_key(rank)?;
    let ground: Vec<PlaceId> = regions.iter().flat_map(places_of).copied().collect();

    let (name, size) = (|id: EntityId| quoted(&level.entities[id as usize].name), graph.area_of(&ground));
    let (kind, outcome, advice) = match *loss {
        Loss::Key { key, .. } => (
            FindingKind::Trap,
            format!("then lacks {} for the way on", name(key)),
            "Give the player a key for each door, or give this door a key of its own.",
        ),
        Loss::Gate(gate) => {
            let shut_in =
                format!("{} then shuts them into {} for good", name(gate), area(level.frame.square_metres(size)));
            let advice = "Give the player another way on, or a switch on this side that can be used again.";
            match can_die(pilot, map.region_of(place), &situation.unlocked) {
                true => (FindingKind::DeadEnd, shut_in + ", where only dying leads on", advice),
                false => (FindingKind::Trap, shut_in, advice),
            }
        }
    };
    let summary = format!("The player can {}, and {outcome}.", describe_switch(&level.entities[last.switch as usize]));
    let position = graph[place].feet;
    let near = ground.iter().map(|id| graph[*id].feet);
    let near = near.filter(|feet| feet.distance(position) < level.frame.units(FINDING_RADIUS)).collect();
    let witness = Witness { errands: situation.errands.clone(), ..Witness::new(place, Finale::StayLockedOut) };
    let area = matches!(loss, Loss::Gate(_)).then_some(size);
    Some(Finding { approach, area, own_advice: Some(advice), ..Finding::new(kind, position, near, summary, witness) })
}

fn can_die(Pilot { survey, routes, .. }: &Pilot, region: RegionId, unlocked: &Unlocked) -> bool {
    let deadly = routes.map.regions_of(harmful_places(*survey).into_iter().chain([survey.graph.death()]));
    let (_, ahead) = routes.planner(*survey, &Bans::default()).closure(&[region], unlocked.clone());
    ahead.iter().any(|region| deadly.binary_search(region).is_ok())
}
