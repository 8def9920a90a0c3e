//! A lockout: what it has cost the player, and where to show it.

use super::finding::{Finding, FindingKind};
use super::traps::spare_places;
use crate::check::places::graph::PlaceId;
use crate::check::places::regions::RegionId;
use crate::check::places::survey::Survey;
use crate::check::routing::itinerary::describe_switch;
use crate::check::routing::pilot::{Finale, Pilot, Witness};
use crate::check::routing::planner::{Bans, Errand};
use crate::check::routing::routes::harmful_places;
use crate::check::space::rules::{Change, Unlocked};
use crate::check::space::wiring::Wiring;
use crate::entity::{EntityId, LevelState};
use crate::text::{area, quoted};

/// A lost key dooms the whole level. So a finding covers only this many metres around its spot, and accepting it hides no other.
const FINDING_RADIUS: f32 = 5.0;

/// A player who has just run some errands, in a level that has come to rest.
#[derive(Clone)]
pub struct Situation {
    pub errands: Vec<Errand>,
    pub region: RegionId,
    pub state: LevelState,
    pub unlocked: Unlocked,
}

pub struct Lockout {
    /// Its last errand is to blame.
    pub situation: Situation,
    pub loss: Loss,
    /// The regions that the player can then get to, and that only the loss leaves with no way on. In order.
    pub regions: Vec<RegionId>,
    /// The one of them with the most places.
    pub core: RegionId,
    pub spare_runs: Vec<Vec<Errand>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// It has moved or been switched for good.
    Gate(EntityId),
    /// The gate was open for a while, and the switch opens it only once.
    Chance(EntityId),
    SpentKey {
        key: EntityId,
        door: EntityId,
    },
    /// The switch works only once, and it was too early to move the gate.
    TooEarly(EntityId),
    /// It is taken out of the level.
    Removed(EntityId),
}

impl Loss {
    /// What the last errand has taken away. Of several losses, it blames one that alone would give the way on back.
    pub fn blame(
        Survey { level, wiring, .. }: Survey,
        before: &LevelState,
        situation: &Situation,
        lossless: &Unlocked,
        has_a_way_on: impl Fn(&Unlocked) -> bool,
    ) -> Option<Self> {
        let switch = situation.errands.last()?.switch;
        let rules = || wiring.rules_of(switch).filter(|rule| rule.is_ready(lossless));
        let changes = || rules().flat_map(|rule| &rule.changes);
        let is_to_blame = |change: &&Change| {
            let mut unlocked = situation.unlocked.clone();
            unlocked.open[change.gate] |= lossless.open[change.gate] | change.passing;
            has_a_way_on(&unlocked)
        };
        let of_a_gate = |change: &Change| match (change.lasting, wiring.gates[change.gate].entity) {
            (0, gate) => Self::Chance(gate),
            (_, gate) => Self::Gate(gate),
        };
        let is_spent = |key: &&EntityId| lossless.done[**key as usize] && !situation.unlocked.done[**key as usize];
        let of_a_key = wiring.keys.iter().find(is_spent).map(|key| Self::SpentKey { key: *key, door: switch });
        // Keys first, since the loss of one is the graver finding.
        let mut removed: Vec<EntityId> = rules().flat_map(|rule| rule.removes.iter().copied()).collect();
        removed.sort_by_key(|id| !wiring.keys.contains(id));
        let is_needed =
            |id: &&EntityId| has_a_way_on(&wiring.prospects_in(level, &spared(**id, before, &situation.state)));
        let [needed, any_removed] =
            [removed.iter().find(is_needed), removed.first()].map(|id| id.copied().map(Self::Removed));
        // A button's own travel is the least likely cause.
        let is_of_another = |change: &&Change| wiring.gates[change.gate].entity != switch;
        let unmoved = wiring.rules_of(switch).flat_map(|rule| &rule.changes).find(is_of_another);
        let too_early = unmoved.map(|change| Self::TooEarly(wiring.gates[change.gate].entity));
        let [blamed, other, own] = [changes().find(is_to_blame), changes().find(is_of_another), changes().next()]
            .map(|change| change.map(of_a_gate));
        needed.or(blamed).or(of_a_key).or(any_removed).or(other).or(too_early).or(own)
    }

    fn is_of_a_key(self, wiring: &Wiring) -> bool {
        matches!(self, Self::SpentKey { key, .. } | Self::Removed(key) if wiring.keys.contains(&key))
    }
}

/// The state `after`, but with one entity as it was `before`.
fn spared(id: EntityId, before: &LevelState, after: &LevelState) -> LevelState {
    let mut state = before.clone();
    state.clock = after.clock;
    after.records().into_iter().filter(|(other, _)| *other != id).for_each(|(other, record)| state.set(other, record));
    state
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
    let (kind, plight) = match !loss.is_of_a_key(wiring) && can_die(pilot, *core, &situation.unlocked) {
        true => (FindingKind::DeadEnd, "where only dying leads on"),
        false => (FindingKind::Trap, "with no way on"),
    };
    let deed = |errand: &Errand| describe_switch(&level.entities[errand.switch as usize]);
    let (cause, advice) = explain(pilot.survey, last.switch, *loss);
    let left_in = area(level.frame.square_metres(size));
    let mut summary = format!("One step leaves the player in {left_in} {plight}: {}. {cause}", deed(last));
    if !earlier.is_empty() {
        summary += &format!(" The steps before it: {}.", earlier.iter().map(deed).collect::<Vec<_>>().join(", "));
    }
    let near = ground.iter().map(|id| graph[*id].feet);
    let near = near.filter(|feet| feet.distance(position) < level.frame.units(FINDING_RADIUS)).collect();
    let witness = |place, errands: &Vec<Errand>| Witness {
        errands: errands.clone(),
        ..Witness::new(place, Finale::StayLockedOut)
    };
    let by_other_runs = spare_runs.iter().map(|errands| witness(place, errands));
    let at_other_places = spare_places(&ground).map(|place| witness(place, &situation.errands));
    Some(Finding {
        approach,
        area: Some(size),
        own_advice: Some(advice),
        spare_witnesses: by_other_runs.chain(at_other_places).collect(),
        ..Finding::new(kind, position, near, summary, witness(place, &situation.errands))
    })
}

/// The cause in a sentence, and the advice.
fn explain(Survey { level, wiring, .. }: Survey, switch: EntityId, loss: Loss) -> (String, &'static str) {
    let name = |id: EntityId| quoted(&level.entities[id as usize].name);
    match loss {
        Loss::Gate(gate) => {
            let mut changes = wiring.rules_of(switch).flat_map(|rule| &rule.changes);
            let change = changes.find(|change| wiring.gates[change.gate].entity == gate && change.delay >= 1.0);
            let when = change.map_or(String::new(), |change| format!(", after {:.0} s", change.delay));
            let verb = if level.entities[gate as usize].mover.is_some() { "moves" } else { "switches" };
            (
                format!("That {verb} {} for good{when}, and the way needs it as it was.", name(gate)),
                "Give the player another way on, or a switch on this side that can be used again.",
            )
        }
        Loss::Chance(gate) => (
            format!("That opens the way by {} only once, and only for a while.", name(gate)),
            "Let the switch work again, or let the way stay open.",
        ),
        Loss::TooEarly(gate) => (
            format!("That works only once, and it is too early to move {}.", name(gate)),
            "Let the switch work again, or keep the player from it until its turn.",
        ),
        Loss::SpentKey { key, .. } => (
            format!("That spends {}, which is needed elsewhere.", name(key)),
            "Give the player a key for each door, or give this door a key of its own.",
        ),
        Loss::Removed(id) if id == switch => {
            ("It is then gone, and the way needs it.".into(), "Let it stay, or give the player another way on.")
        }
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
