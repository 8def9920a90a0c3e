//! What a check says of each exit: the steps that lead there, or what is missing.

use glam::Vec3;

use crate::Capsule;
use crate::check::places::graph::PlaceId;
use crate::check::places::survey::{Hop, HopSearch};
use crate::check::routing::itinerary::{Step, describe_switch, list_steps};
use crate::check::routing::pilot::{Finale, Pilot, Witness};
use crate::check::space::needs::{GateId, Need};
use crate::check::space::rules::Rule;
use crate::entity::{Effect, EntityId};
use crate::level::foot_of;
use crate::sim::TICK_RATE;
use crate::text::quoted;

/// A shut gate counts as a detour of this many metres, so the way that is blamed has as few of them as any.
const SHUT_GATE_METRES: f32 = 10_000.0;

#[derive(Clone, Debug)]
pub struct Exit {
    pub name: String,
    pub position: Vec3,
    /// Empty if it is not reached.
    pub steps: Vec<Step>,
    /// If it is not reached, where the player gets nearest: before what shuts the way, or else by distance.
    pub closest: Option<Vec3>,
    pub summary: String,
    /// To the exit, or to `closest`.
    pub witness: Witness,
}

impl Exit {
    pub fn is_reached(&self) -> bool {
        self.closest.is_none()
    }
}

pub fn judge_exit(pilot: &Pilot, place: PlaceId, id: EntityId) -> Exit {
    let (survey, graph) = (pilot.survey, pilot.survey.graph);
    let (name, position) = (survey.level.entities[id as usize].name.clone(), graph[place].feet);
    let witness = Witness::new(place, Finale::Stand);
    if let Some(run) = pilot.run(&witness) {
        let steps = list_steps(survey.level, survey.wiring, &run);
        let ticks = steps.last().map_or(run.inputs.len(), |step| step.tick);
        let summary = format!("The player gets here in {:.0} s.", (ticks as f32 / TICK_RATE).max(1.0));
        return Exit { name, position, steps, closest: None, summary, witness };
    }
    let way = likeliest_way(pilot, &[place]).unwrap_or_default();
    let blocked = first_shut_gate(pilot, &way);
    let before_a_timed_gate = way.iter().find(|hop| hop.passage.is_some()).map(|hop| hop.from);
    let held_up = blocked.map(|(place, _)| place).or(before_a_timed_gate);
    let closest = held_up.unwrap_or_else(|| nearest_place(pilot, position));
    let reason = match blocked {
        Some((_, need)) => {
            format!("The way is shut by {}. {}", name_of(pilot, need.gate()), explain(pilot, need, &mut Vec::new()))
        }
        None if pilot.ways.needs(place).is_some() => {
            "A way leads here, but the walker could not play it in the running level.".into()
        }
        None => describe_gap(pilot, closest, position),
    };
    let (summary, witness) = (format!("The player cannot get here. {reason}"), Witness::new(closest, Finale::Stand));
    Exit { name, position, steps: Vec::new(), closest: Some(graph[closest].feet), summary, witness }
}

pub fn nearest_place(pilot: &Pilot, point: Vec3) -> PlaceId {
    let graph = pilot.survey.graph;
    graph.reached().min_by_key(|id| graph[*id].feet.distance_squared(point).to_bits()).unwrap_or(0)
}

/// As in `The nearest place is 2.5 m away and 2.9 m lower, on "Lift", with "Floor" in the way.`
fn describe_gap(pilot: &Pilot, place: PlaceId, point: Vec3) -> String {
    let (level, graph) = (pilot.survey.level, pilot.survey.graph);
    let offset = point - graph[place].feet;
    let [away, rise] =
        [graph.grid.flattened(offset).length(), graph.grid.height(offset)].map(|units| level.frame.metres(units));
    let height = match rise {
        0.5.. => format!(" and {rise:.1} m lower"),
        ..-0.5 => format!(" and {:.1} m higher", -rise),
        _ => String::new(),
    };
    let carrier = graph.footing(place).carrier.map(|(gate, _)| format!(", on {}", name_of(pilot, gate)));
    let obstacle =
        obstacle_between(pilot, graph[place].feet, point).map(|name| format!(", with {} in the way", quoted(name)));
    format!(
        "The nearest place is {away:.1} m away{height}{}{}.",
        carrier.unwrap_or_default(),
        obstacle.unwrap_or_default()
    )
}

/// The name of what kills or stops the middle of a body in its next few steps from `feet` towards a point.
fn obstacle_between<'a>(pilot: &Pilot<'a>, feet: Vec3, point: Vec3) -> Option<&'a str> {
    let (level, size) = (pilot.survey.level, pilot.survey.settings.walker.size());
    let (from, step) =
        (feet + pilot.survey.graph.grid.up * size.height / 2.0, (point - feet).clamp_length_max(size.height));
    let body = Capsule { ends: [from; 2], radius: size.height / 2.0 };
    let killer =
        level.entities.iter().find(|entity| entity.behavior.effect == Effect::Kill && entity.is_touched(body, step));
    let solid = || level.tree.cast_sphere(from, from + step, 0.9 * size.radius).map(|hit| level.names(hit.triangle).0);
    killer.map(|entity| entity.name.as_str()).or_else(solid).filter(|name| !name.is_empty())
}

fn name_of(pilot: &Pilot, gate: GateId) -> String {
    quoted(&pilot.survey.level.entities[pilot.survey.wiring.gates[gate].entity as usize].name)
}

/// The place before the first gate that stays shut, and what is needed there.
fn first_shut_gate(pilot: &Pilot, way: &[Hop]) -> Option<(PlaceId, Need)> {
    way.iter().find_map(|hop| Some((hop.from, unmet_need(pilot, hop)?)))
}

fn unmet_need(Pilot { survey, routes, .. }: &Pilot, hop: &Hop) -> Option<Need> {
    let is_open =
        |need: Need| need.is_among(&routes.unlocked.open) || survey.is_met_underfoot(hop.from, need, &routes.unlocked);
    // Its key may be had, but only by a run that cannot come back with it.
    let is_never_passed = routes.is_reached(hop.from) && !routes.is_reached(hop.edge.to);
    hop.edge.needs.iter().find(|need| is_never_passed || !is_open(*need))
}

/// The one with the fewest gates that stay shut.
fn likeliest_way(pilot: &Pilot, targets: &[PlaceId]) -> Option<Vec<Hop>> {
    let (survey, routes) = (pilot.survey, pilot.routes);
    let mut search = HopSearch::new(survey.graph, 0..survey.graph.start_count);
    loop {
        let (place, _) = search.pop()?;
        if targets.contains(&place) {
            return Some(search.way_to(place));
        }
        for hop in survey.hops_from(place, &routes.passages) {
            if hop.passage.is_none() || survey.can_take(&hop, &routes.passages, &routes.unlocked) {
                let detour =
                    if unmet_need(pilot, &hop).is_some() { survey.level.frame.units(SHUT_GATE_METRES) } else { 0.0 };
                let cost = survey.cost_of(&hop, &routes.passages) + detour;
                search.offer(hop, cost, 0.0);
            }
        }
    }
}

/// Why a gate stays shut, and so on to the first cause. `blamed` are the gates that have been named.
fn explain(pilot: &Pilot, need: Need, blamed: &mut Vec<GateId>) -> String {
    let (survey, gate) = (pilot.survey, name_of(pilot, need.gate()));
    let can_get_to = |switch: EntityId| {
        let mut sites = survey.sites.of(switch).iter();
        sites.any(|site| {
            pilot.ways.needs(site.place).is_some() && survey.are_met(site.place, &site.needs, &pilot.routes.unlocked)
        })
    };
    let missing = |rule: &Rule| -> Vec<EntityId> { rule.switches().filter(|switch| !can_get_to(*switch)).collect() };
    let rules = survey.wiring.rules.iter().filter(|rule| rule.gives_at_all(need));
    let Some(rule) = rules.min_by_key(|rule| missing(rule).len()) else {
        return format!("Nothing sets {gate} off.");
    };
    let deed = |switch: EntityId| describe_switch(&survey.level.entities[switch as usize]);
    let Some(&switch) = missing(rule).first() else {
        if rule.gives_for_good(need) {
            return format!(
                "The player can {}, but cannot get to {gate} from there.",
                deed(*rule.after.last().unwrap_or(&rule.switch))
            );
        }
        return format!("The player can {}, but does not get past {gate} in time.", deed(rule.switch));
    };
    let places: Vec<PlaceId> = survey.sites.of(switch).iter().map(|site| site.place).collect();
    blamed.extend(rule.changes.iter().map(|change| change.gate));
    let whereabouts = match likeliest_way(pilot, &places).and_then(|way| first_shut_gate(pilot, &way)) {
        Some((_, other)) if blamed.contains(&other.gate()) => {
            format!("lies behind {} itself.", name_of(pilot, other.gate()))
        }
        Some((_, other)) => format!("lies behind {}. {}", name_of(pilot, other.gate()), explain(pilot, other, blamed)),
        None => {
            let point = foot_of(survey.level.entities[switch as usize].rest_bounds, survey.graph.grid.up);
            format!("is out of reach. {}", describe_gap(pilot, nearest_place(pilot, point), point))
        }
    };
    format!("For that the player must {}, which {whereabouts}", deed(switch))
}
