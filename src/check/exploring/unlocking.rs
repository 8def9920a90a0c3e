//! Takes a search through the gates. When a switch is reached, its gates are held at their new stations, and the moves around
//! them are made again. The order of things and their timing are not considered here, so this may get further than a player can.

use std::collections::BTreeMap;

use super::aiming::Wanted;
use super::search::Search;
use crate::check::moves::aims::FlightArc;
use crate::check::places::graph::{Place, PlaceId, PlaceKind};
use crate::check::space::gates::{Gate, Leg};
use crate::check::space::needs::{GateId, MOVING, Need, StationSet};
use crate::check::space::rules::{Change, Unlocked};
use crate::geom::Aabb;

/// About the most places that one leg is ridden from.
const MAX_RIDERS: usize = 32;

/// What is to be done in one layout.
#[derive(Default)]
struct Visit {
    walks: Vec<PlaceId>,
    flights: Vec<PlaceId>,
    rides: Vec<(PlaceId, GateId, Leg)>,
    /// Around the gates that have moved.
    zones: Vec<Aabb>,
}

pub struct Unlocker {
    /// Here a station counts as open even if its gate is only there for a while.
    unlocked: Unlocked,
    /// The station of each gate that is likeliest to let the player on: a door is open, and a lift where it waits.
    pub usual: Vec<u8>,
    /// For each gate, the places from which a move may meet it.
    near: Vec<Vec<PlaceId>>,
    /// For each gate and station, how many of those have been tried.
    tried: Vec<Vec<usize>>,
    /// The first place that is not yet in `near`.
    sorted: PlaceId,
}

fn stations_in(set: StationSet) -> impl Iterator<Item = u8> {
    (0..MOVING.ilog2() as u8).filter(move |station| set >> station & 1 != 0)
}

/// A place that is afloat stands for all the water under it.
fn holds(bounds: Aabb, search: &Search, place: PlaceId) -> bool {
    let (Place { feet, kind, .. }, grid) = (search.graph[place], search.graph.grid);
    let depth = if kind == PlaceKind::Afloat { grid.height(feet - bounds.center()).max(0.0) } else { 0.0 };
    bounds.contains(feet) || bounds.contains(feet - grid.up * depth)
}

/// Around the feet of a body that a solid in `bounds` may block or bear in its next step.
fn walking_zone(search: &Search, bounds: Aabb) -> Aabb {
    let (size, grid) = (search.settings.walker.size(), search.graph.grid);
    let Aabb { min, max } = bounds.grown(size.radius + 2.0 * grid.cell);
    Aabb { min: min - grid.up * size.height, max }
}

/// The same for a jump.
fn flying_zone(search: &Search, bounds: Aabb) -> Aabb {
    let size = search.settings.walker.size();
    let arc = FlightArc::of_a_jump(size, search.settings.speed);
    walking_zone(search, bounds).grown(arc.carry(size.jump_height + size.height))
}

/// `stations` with the changes that it takes for a place to exist. The gate `kept` stays.
fn layout_for(search: &Search, place: PlaceId, stations: &[u8], kept: Option<GateId>) -> Vec<u8> {
    let (footing, mut stations) = (search.graph.footing(place), stations.to_vec());
    for need in footing.needs.iter().filter(|need| Some(need.gate()) != kept) {
        if !need.is_met_at(&stations) {
            stations[need.gate()] = search.layouts[footing.layout][need.gate()];
        }
    }
    stations
}

impl Unlocker {
    pub fn new(search: &Search) -> Self {
        let gates = &search.wiring.gates;
        Self {
            unlocked: search.wiring.at_the_start.clone(),
            usual: search.layout.stations.clone(),
            near: vec![Vec::new(); gates.len()],
            tried: gates.iter().map(|gate| vec![0; gate.stations.len()]).collect(),
            sorted: 0,
        }
    }

    /// Goes on until no place, switch or station is new.
    pub async fn explore(&mut self, search: &mut Search<'_>) {
        search.explore().await;
        while !search.has_ended_early() {
            self.sort_new_places(search);
            while self.set_off_switches(search) {}
            let visits = self.next_visits(search);
            if visits.is_empty() {
                return;
            }
            for (stations, visit) in visits {
                search.change_layout(&stations).await;
                revisit(search, visit).await;
                search.explore().await;
            }
        }
    }

    /// Pretends that every gate can be brought to every station, to find what lies behind those that stay shut.
    pub fn open_every_gate(&mut self, search: &Search) {
        for (id, gate) in search.wiring.gates.iter().enumerate() {
            let passing = gate.stations_where(|_| true) & !self.unlocked.open[id];
            self.apply(search, Change { gate: id, passing, ..Change::default() });
        }
    }

    /// Sorts some places into the layouts that they can be left in: `usual`, and perhaps each other one that offers ground on a gate.
    pub fn layouts_to_leave(
        &self,
        search: &Search,
        places: &[PlaceId],
        usual: &[u8],
        tries_others: bool,
    ) -> Vec<(Vec<u8>, Vec<PlaceId>)> {
        let grouped = |places: &mut dyn Iterator<Item = PlaceId>, stations: &[u8], kept| {
            let mut groups: BTreeMap<Vec<u8>, Vec<PlaceId>> = BTreeMap::new();
            places.for_each(|place| groups.entry(layout_for(search, place, stations, kept)).or_default().push(place));
            groups
        };
        let on_foot = || places.iter().copied().filter(|place| search.graph[*place].kind == PlaceKind::Ground);
        let mut layouts: Vec<_> = grouped(&mut on_foot(), usual, None).into_iter().collect();
        if !tries_others {
            return layouts;
        }
        let region = Aabb::around(on_foot().map(|place| search.graph[place].feet));
        for (id, gate) in
            search.wiring.gates.iter().enumerate().filter(|(_, gate)| flying_zone(search, gate.bounds).overlaps(region))
        {
            let is_other_ground = |station: &u8| {
                *station != usual[id]
                    && !gate.stations[*station as usize].is_midway
                    && self.is_stood_on(search, id, *station)
            };
            for station in stations_in(self.unlocked.open[id]).filter(is_other_ground) {
                let (zone, mut stations) =
                    (flying_zone(search, gate.stations[station as usize].bounds), usual.to_vec());
                stations[id] = station;
                let mut near =
                    on_foot().filter(|place| holds(zone, search, *place) && exists_at(search, *place, id, station));
                layouts.extend(grouped(&mut near, &stations, Some(id)));
            }
        }
        layouts
    }

    fn sort_new_places(&mut self, search: &Search) {
        let first = std::mem::replace(&mut self.sorted, search.graph.ids().end);
        let can_move = |place: &PlaceId| search.graph[*place].kind != PlaceKind::Ending;
        for (gate, near) in search.wiring.gates.iter().zip(&mut self.near).filter(|(gate, _)| gate.stations.len() > 1) {
            let zone = flying_zone(search, gate.bounds);
            near.extend((first..self.sorted).filter(|place| holds(zone, search, *place)).filter(can_move));
        }
    }

    /// Returns whether anything has changed.
    fn set_off_switches(&mut self, search: &Search) -> bool {
        let before = self.unlocked.clone();
        for rule in &search.wiring.rules {
            let mut sites = search.sites.of(rule.switch).iter();
            if rule.is_ready(&self.unlocked)
                && sites.any(|site| site.needs.iter().all(|need| need.is_among(&self.unlocked.open)))
            {
                self.unlocked.done[rule.switch as usize] |= rule.acts;
                rule.changes.iter().for_each(|change| self.apply(search, *change));
            }
        }
        self.unlocked != before
    }

    fn apply(&mut self, search: &Search, Change { gate: id, lasting, passing, .. }: Change) {
        let resting = search.wiring.gates[id].stations_where(|station| !station.is_midway);
        let new = passing & !self.unlocked.open[id] & resting;
        self.unlocked.open[id] |= passing;
        if new.is_power_of_two() && (lasting == new || !self.is_stood_on(search, id, self.usual[id])) {
            self.usual[id] = new.ilog2() as u8;
        }
    }

    fn is_stood_on(&self, search: &Search, id: GateId, station: u8) -> bool {
        self.near[id].iter().any(|place| search.graph.footing(*place).carrier == Some((id, station)))
    }

    /// Takes one untried station of as many gates as can be tried at once.
    fn next_visits(&mut self, search: &Search) -> BTreeMap<Vec<u8>, Visit> {
        let gates = &search.wiring.gates;
        let mut chosen: Vec<(GateId, u8, Visit)> = Vec::new();
        for is_usual in [true, false] {
            for (id, gate) in gates.iter().enumerate() {
                // Away from its usual station, a gate might hide what its neighbour's new one offers.
                let zone = walking_zone(search, gate.bounds);
                if chosen.iter().any(|(other, ..)| *other == id || (!is_usual && gates[*other].bounds.overlaps(zone))) {
                    continue;
                }
                let mut stations =
                    stations_in(self.unlocked.open[id]).filter(|station| (*station == self.usual[id]) == is_usual);
                chosen.extend(stations.find_map(|station| {
                    let tried = std::mem::replace(&mut self.tried[id][station as usize], self.near[id].len());
                    Some((id, station, visit_of(search, gate, id, station, &self.near[id][tried..])?))
                }));
            }
        }
        let mut stations = self.usual.clone();
        chosen.iter().for_each(|(id, station, _)| stations[*id] = *station);
        let mut visits: BTreeMap<Vec<u8>, Visit> = BTreeMap::new();
        for (id, _, Visit { walks, flights, rides, zones }) in chosen {
            let layout = |place: PlaceId| layout_for(search, place, &stations, Some(id));
            walks.into_iter().for_each(|place| visits.entry(layout(place)).or_default().walks.push(place));
            rides.into_iter().for_each(|ride| visits.entry(layout(ride.0)).or_default().rides.push(ride));
            for place in flights {
                let visit = visits.entry(layout(place)).or_default();
                visit.flights.push(place);
                if !visit.zones.ends_with(&zones) {
                    visit.zones.extend(&zones);
                }
            }
        }
        visits
    }
}

fn exists_at(search: &Search, place: PlaceId, id: GateId, station: u8) -> bool {
    search.graph.footing(place).needs.iter().all(|need: Need| need.gate() != id || need.stations >> station & 1 != 0)
}

/// What there is to try from some places, with a gate at a station. `None` if nothing.
fn visit_of(search: &Search, gate: &Gate, id: GateId, station: u8, places: &[PlaceId]) -> Option<Visit> {
    let (graph, mut visit) = (&search.graph, Visit::default());
    for leg in gate.legs.iter().filter(|leg| leg.to == station) {
        let riders: Vec<PlaceId> =
            places.iter().copied().filter(|place| graph.footing(*place).carrier == Some((id, leg.from))).collect();
        visit.rides.extend(riders.iter().step_by(riders.len() / MAX_RIDERS + 1).map(|place| (*place, id, *leg)));
    }
    let is_midway = gate.stations[station as usize].is_midway;
    for &place in places
        .iter()
        .filter(|place| !is_midway && !search.survey().is_midway(**place) && exists_at(search, **place, id, station))
    {
        let found_at = search.layouts[graph.footing(place).layout][id];
        let both = [station, found_at].map(|station| gate.stations[station as usize].bounds);
        if found_at == station {
            continue;
        }
        if both.iter().any(|bounds| holds(walking_zone(search, *bounds), search, place)) {
            visit.walks.push(place);
        }
        if graph[place].is_on_a_rim() && both.iter().any(|bounds| holds(flying_zone(search, *bounds), search, place)) {
            visit.flights.push(place);
        }
    }
    // A flight is only worth making again if it lands on the gate, or passes where that has been.
    let ends = gate.stations.iter().filter(|other| !other.is_midway && other.run_time.is_some());
    visit.zones.extend(ends.map(|other| walking_zone(search, other.bounds)));
    (visit.rides.len() + visit.walks.len() + visit.flights.len() > 0).then_some(visit)
}

async fn revisit(search: &mut Search<'_>, Visit { mut walks, mut flights, rides, zones }: Visit) {
    for places in [&mut walks, &mut flights] {
        places.sort_unstable();
        places.dedup();
    }
    search.ride(&rides).await;
    search.walk_from(&walks).await;
    search.walk_everywhere().await;
    search.flight_zones = zones;
    search.fly(&flights, search.settings.walker.size().jump_height > 0.0, Wanted::NewGround).await;
    search.flight_zones.clear();
    search.approach_entities(&walks).await;
}
