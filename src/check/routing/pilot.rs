//! Turns a claim into a recording. It plans which keys and switches to go to, steers the real walker from a start in the running
//! level, and takes another way where one fails.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::planner::{Bans, Errand};
use super::routes::Routes;
use super::runner::{Runner, take};
use crate::check::moves::driver::Driver;
use crate::check::places::graph::{Edge, PlaceId, Tape, Travel};
use crate::check::places::sites::Site;
use crate::check::places::survey::{Hop, HopSearch, Survey};
use crate::check::places::ways::Ways;
use crate::check::space::needs::Needs;
use crate::check::space::rules::{Rule, Unlocked};
use crate::check::space::settings::MAX_FLIGHT_TICKS;
use crate::entity::EntityId;
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::history::History;
use crate::sim::rules::Controls;
use crate::sim::{BodyConfig, Input, Sim, State, TICK_RATE, WalkerConfig};

/// How many ways of showing one claim may fail.
pub const MAX_TRIES: usize = 16;

/// How many moves and errands may fail in one run, and how often a run begins again with what it has learned.
const MAX_SETBACKS: usize = 48;
const MAX_RUNS: usize = 4;

/// The way to show a claim: go to a place, and do something there.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    pub(in crate::check) place: PlaceId,
    pub(in crate::check) finale: Finale,
    /// Of the finale.
    pub(in crate::check) needs: Needs,
    /// The keys and switches that must not be set off on the way.
    pub(in crate::check) left_behind: Vec<EntityId>,
    /// What must be done first, in order.
    pub(in crate::check) errands: Vec<Errand>,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::check) enum Finale {
    Stand,
    HeadFor(Vec3),
    Play(Tape),
    /// After the tape, the body lets go until it has left the level.
    Fall(Tape),
    /// Another body makes some moves, each of which ends at a point.
    Eased(WalkerConfig, Vec<(Edge, Vec3)>),
    SetOff(EntityId, Site),
    GoBack,
    /// The body waits until the level has come to rest, and then has no way on.
    StayLockedOut,
}

impl Witness {
    pub(in crate::check) fn new(place: PlaceId, finale: Finale) -> Self {
        Self { place, finale, needs: Needs::default(), left_behind: Vec::new(), errands: Vec::new() }
    }

    #[must_use]
    pub(in crate::check) fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    /// To the same place, and from there back to a start.
    #[must_use]
    pub fn and_back(&self) -> Self {
        Self::new(self.place, Finale::GoBack)
    }
}

#[derive(Clone, Copy)]
pub struct Pilot<'a> {
    pub survey: Survey<'a>,
    pub routes: &'a Routes,
    /// From the starts.
    pub ways: &'a Ways,
}

/// A run that bears a claim out.
pub struct Run {
    pub start: State,
    pub inputs: Vec<Input>,
    /// The switches that it has gone to on purpose, or that its plans have counted on.
    pub switches: Vec<EntityId>,
}

/// What has failed so far.
#[derive(Default)]
struct Setbacks {
    bans: Bans,
    hops: FxHashSet<([PlaceId; 2], Option<usize>)>,
    sites: FxHashSet<(EntityId, PlaceId)>,
}

impl Setbacks {
    fn count(&self) -> usize {
        self.hops.len() + self.sites.len() + self.bans.errands.len() + self.bans.links.len()
    }
}

impl Run {
    pub fn history(&self, level: &Level) -> History {
        let mut sim = Sim::new(self.start.clone(), TICK_RATE);
        let tick = |input: &Input| {
            sim.tick(level, input, &mut ());
            (*input, sim.state.clone())
        };
        History::of_ticks(self.start.clone(), TICK_RATE, self.inputs.iter().map(tick).collect())
    }
}

impl Pilot<'_> {
    /// From a start to the end of `witness`. `None` if the walker does not bear the claim out.
    pub fn run(&self, witness: &Witness) -> Option<Run> {
        self.ways.needs(witness.place)?;
        // The start with the easiest way may lack a key, or be unable to miss one.
        let nearest = self.ways.back_from(witness.place).last()?;
        let mut tried = FxHashSet::from_iter([self.routes.map.region_of(nearest)]);
        let is_new = |start: &PlaceId| {
            *start != nearest && (tried.insert(self.routes.map.region_of(*start)) || !witness.left_behind.is_empty())
        };
        let others = (0..self.survey.graph.start_count).filter(is_new);
        std::iter::once(nearest).chain(others).find_map(|start| self.run_from(start, witness))
    }

    fn run_from(&self, start: PlaceId, witness: &Witness) -> Option<Run> {
        let mut setbacks = Setbacks::default();
        setbacks.bans.switches.extend(&witness.left_behind);
        let mut best = None;
        for _ in 0..MAX_RUNS {
            let known = setbacks.count();
            best = self.run_once(start, witness, &mut setbacks).or(best);
            // The way to an exit is watched whole, so it is played again without the turns that led nowhere.
            let is_good_enough = best.is_some() && !self.survey.graph.exit_places().contains(&witness.place);
            if is_good_enough || setbacks.count() == known {
                break;
            }
        }
        best
    }

    /// The first of some witnesses that the walker bears out. With no gates, every way in the graph has been made as it would be played.
    pub fn first_borne_out<'b>(&self, mut witnesses: impl Iterator<Item = &'b Witness>) -> Option<&'b Witness> {
        witnesses.find(|witness| self.survey.wiring.gates.is_empty() || self.run(witness).is_some())
    }

    fn run_once(&self, start: PlaceId, witness: &Witness, setbacks: &mut Setbacks) -> Option<Run> {
        let (graph, first_state) = (self.survey.graph, self.survey.settings.starts[start as usize].clone());
        let mut runner = Runner::new(self.survey, start, first_state.level.clone());
        runner.driver.sim.state = first_state.clone();
        runner.avoided = &witness.left_behind;
        let hardest = if graph.exit_places().contains(&witness.place) {
            Travel::Teleport
        } else {
            self.ways.needs(witness.place)?
        };
        for errand in &witness.errands {
            self.run_errand(&mut runner, *errand, setbacks)?;
        }
        self.travel(&mut runner, &[witness.place], &witness.needs, hardest, setbacks)?;
        let has_worked = match &witness.finale {
            Finale::Stand => true,
            Finale::HeadFor(point) => {
                runner.driver.head_for(*point, graph[witness.place].crouched);
                true
            }
            Finale::Play(tape) => {
                runner.driver.play(tape);
                true
            }
            Finale::Fall(tape) => {
                runner.keep_trying(graph[witness.place].feet, |runner| fall(&mut runner.driver, tape))
            }
            Finale::Eased(walker, moves) => {
                let eased = |runner: &mut Runner| {
                    runner.driver.change_body(BodyConfig::Walk(*walker));
                    moves.iter().all(|(edge, end)| take(&mut runner.driver, edge, *end))
                };
                runner.keep_trying(moves.last()?.1, eased)
            }
            Finale::SetOff(id, site) => runner.level_state().record(*id).is_some() || runner.set_off(*id, site),
            Finale::GoBack => {
                let starts: Vec<PlaceId> = (0..graph.start_count).collect();
                self.travel(&mut runner, &starts, &Needs::default(), Travel::Teleport, setbacks).is_some()
            }
            Finale::StayLockedOut => runner.wait_for_the_gates() && !self.has_a_way_on(&runner),
        };
        if runner.driver.tape.is_empty() {
            runner.driver.tick(Controls::default());
        }
        has_worked.then_some(Run { start: first_state, inputs: runner.driver.inputs?, switches: runner.visited })
    }

    /// The switch may go off on the way, or have done so before.
    fn run_errand(&self, runner: &mut Runner, errand: Errand, setbacks: &mut Setbacks) -> Option<()> {
        let Survey { level, wiring, .. } = self.survey;
        let before = runner.level_state().record(errand.switch);
        for _ in 0..MAX_TRIES {
            let sites = self.usable_sites(errand, &wiring.unlocked_in(level, runner.level_state()), setbacks);
            let places: Vec<PlaceId> = sites.iter().map(|site| site.place).collect();
            let has_arrived = self.travel(runner, &places, &Needs::default(), Travel::Teleport, setbacks).is_some();
            if runner.level_state().record(errand.switch) != before {
                return Some(());
            } else if !has_arrived {
                break;
            } else if set_off_here(runner, errand.switch, &sites, setbacks)? {
                return Some(());
            }
        }
        before.map(|_| ())
    }

    fn usable_sites(&self, errand: Errand, unlocked: &Unlocked, setbacks: &Setbacks) -> Vec<&Site> {
        let is_usable = |site: &&Site| {
            self.routes.map.is_site_of(site, errand)
                && self.survey.are_met(site.place, &site.needs, unlocked)
                && !setbacks.sites.contains(&(errand.switch, site.place))
        };
        self.survey.sites.of(errand.switch).iter().filter(is_usable).collect()
    }

    fn has_a_way_on(&self, runner: &Runner) -> bool {
        let (Survey { level, wiring, .. }, Routes { map, way_on, .. }) = (self.survey, self.routes);
        let unlocked = wiring.prospects_in(level, &wiring.rest_after(level, runner.level_state(), &[]));
        self.routes.planner(self.survey, &Bans::default()).has_a_plan(map.region_of(runner.at), way_on, &unlocked)
    }

    /// Goes to one of `targets`, with the errands that it takes. It uses nothing harder than `hardest` if it can help it.
    fn travel(
        &self,
        runner: &mut Runner,
        targets: &[PlaceId],
        needs: &Needs,
        hardest: Travel,
        setbacks: &mut Setbacks,
    ) -> Option<()> {
        let (Survey { level, wiring, .. }, limit) = (self.survey, setbacks.count() + MAX_SETBACKS);
        let mut errands: Vec<Errand> = Vec::new();
        let (mut keeps_the_plan, mut costly_errand) = (false, None);
        while setbacks.count() < limit {
            let unlocked = wiring.unlocked_in(level, runner.level_state());
            let is_fresh = !std::mem::replace(&mut keeps_the_plan, true);
            if is_fresh {
                let Some(plan) = self.plan(runner, targets, needs, &unlocked, setbacks) else { break };
                errands = plan;
                runner.visited.extend(errands.iter().map(|errand| errand.switch));
            }
            while errands.first().is_some_and(|errand| !wiring.is_worth_it(errand.switch, &unlocked)) {
                errands.remove(0);
            }
            let errand = errands.first().copied();
            let sites = errand.map_or(Vec::new(), |errand| self.usable_sites(errand, &unlocked, setbacks));
            let ends = if errand.is_some() {
                sites.iter().map(|site| site.place).collect()
            } else {
                targets.iter().copied().collect()
            };
            let find = |hardest| self.find_way(runner, &ends, &unlocked, hardest, setbacks);
            let Some(way) =
                find(hardest).or_else(|| if hardest < Travel::Teleport { find(Travel::Teleport) } else { None })
            else {
                keeps_the_plan = false;
                if is_fresh && !self.ban_what_has_failed(errand, setbacks) {
                    break;
                }
                continue;
            };
            if let Err(hop) = runner.follow(&way, &self.routes.passages) {
                // Something on the way may have shut a gate for good, and then the hop is not at fault.
                let now = wiring.unlocked_in(level, runner.level_state());
                keeps_the_plan = now == unlocked;
                if keeps_the_plan || self.survey.can_take(hop, &self.routes.passages, &now) {
                    setbacks.hops.insert(([hop.from, hop.edge.to], hop.passage));
                }
                continue;
            }
            let Some(errand) = errand else { return Some(()) };
            let is_still_wanted =
                |runner: &Runner| wiring.is_worth_it(errand.switch, &wiring.unlocked_in(level, runner.level_state()));
            if is_still_wanted(runner) && !set_off_here(runner, errand.switch, &sites, setbacks)? {
                continue;
            }
            errands.remove(0);
            if !wiring.unlocked_in(level, runner.level_state()).includes(&unlocked) {
                costly_errand = Some(errand);
            }
            // It has not done what its rule says, perhaps since it is used up.
            if is_still_wanted(runner) {
                setbacks.bans.errands.insert(errand);
            }
        }
        // No plan knows that a switch shuts one door as it opens another, so the next run does without it.
        setbacks.bans.errands.extend(costly_errand);
        None
    }

    fn plan(
        &self,
        runner: &Runner,
        targets: &[PlaceId],
        needs: &Needs,
        unlocked: &Unlocked,
        setbacks: &Setbacks,
    ) -> Option<Vec<Errand>> {
        let (mut bans, state) = (setbacks.bans.clone(), runner.level_state());
        let gone = self
            .survey
            .level
            .entities
            .with_ids()
            .filter(|(id, entity)| !entity.is_on(*id, state) && state.record(*id).is_some());
        bans.switches.extend(gone.map(|(id, _)| id));
        let regions = self.routes.map.regions_of(targets.iter().copied());
        // What is only open for a while is waited for at the place.
        let lasting: Needs = needs.iter().filter(|need| need.is_among(&self.routes.unlocked.open)).collect();
        let is_goal = |region, unlocked: &Unlocked| {
            regions.contains(&region) && lasting.iter().all(|need| need.is_among(&unlocked.open))
        };
        self.routes.planner(self.survey, &bans).plan(self.routes.map.region_of(runner.at), unlocked, is_goal)
    }

    /// Call when the graph has no way for a new plan. Returns whether the next plan will differ.
    fn ban_what_has_failed(&self, errand: Option<Errand>, setbacks: &mut Setbacks) -> bool {
        let known = setbacks.count();
        let links = setbacks.hops.iter().map(|(ends, _)| ends.map(|place| self.routes.map.region_of(place)));
        setbacks.bans.links.extend(links.filter(|[from, to]| from != to));
        if setbacks.count() == known {
            setbacks.bans.errands.extend(errand);
        }
        setbacks.count() > known
    }

    fn find_way(
        &self,
        runner: &Runner,
        ends: &FxHashSet<PlaceId>,
        unlocked: &Unlocked,
        hardest: Travel,
        setbacks: &Setbacks,
    ) -> Option<Vec<Hop>> {
        let (survey, passages) = (self.survey, &self.routes.passages);
        let zone = Aabb::around(ends.iter().map(|end| survey.graph[*end].feet));
        let is_allowed = |hop: &Hop| {
            hop.edge.kind <= hardest
                && survey.can_take(hop, passages, unlocked)
                && !setbacks.hops.contains(&([hop.from, hop.edge.to], hop.passage))
                && (runner.avoided.is_empty()
                    || !survey.sites.switches_at(hop.edge.to).iter().any(|id| runner.avoided.contains(id)))
        };
        if ends.is_empty() {
            return None;
        }
        let mut search = HopSearch::new(survey.graph, [runner.at]);
        loop {
            let (place, _) = search.pop()?;
            if ends.contains(&place) {
                return Some(search.way_to(place));
            }
            for hop in survey.hops_from(place, passages).filter(is_allowed) {
                let (cost, feet) = (survey.cost_of(&hop, passages), survey.graph[hop.edge.to].feet);
                search.offer(hop, cost, zone.squared_gap_to(feet.into(), feet.into()).sqrt());
            }
        }
    }
}

/// Returns whether it has worked, or `None` if the runner is at none of the sites.
fn set_off_here(runner: &mut Runner, switch: EntityId, sites: &[&Site], setbacks: &mut Setbacks) -> Option<bool> {
    let site = sites.iter().find(|site| site.place == runner.at)?;
    let lasts = |rule: &&Rule| rule.changes.iter().any(|change| change.lasting != 0);
    let wiring = runner.survey.wiring;
    wiring.rules_of(switch).filter(lasts).for_each(|rule| runner.count_up(rule, site));
    let has_worked = runner.set_off(switch, site);
    if !has_worked {
        setbacks.sites.insert((switch, site.place));
    }
    Some(has_worked)
}

fn fall(driver: &mut Driver, tape: &[Controls]) -> bool {
    driver.play(tape);
    let crouch = tape.last().is_some_and(|last| last.crouch);
    for _ in 0..MAX_FLIGHT_TICKS {
        if driver.sim.state.has_fallen_out(driver.level) {
            return true;
        }
        driver.tick(Controls { crouch, ..Controls::default() });
        if driver.is_grounded() || driver.has_ended() {
            break;
        }
    }
    false
}
