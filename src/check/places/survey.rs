//! What a search has found, and the shortest way through it for a player who has achieved some things and not others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph, PlaceId, Travel};
use super::sites::{Site, Sites};
use crate::check::space::needs::{Need, Needs};
use crate::check::space::rules::{ChangeId, Unlocked};
use crate::check::space::settings::CheckSettings;
use crate::check::space::wiring::Wiring;
use crate::entity::EntityId;
use crate::level::Level;

/// A way is as dear as one that is longer by this many radii for each jump, drop or ride, and again if that ends on a rim.
const STUNT_COST: f32 = 5.0;

/// A walk along a wall or an edge costs this many times its length.
const RIM_FACTOR: f32 = 1.4;
/// A walk on a lift that is between its ends costs this many times its length.
const MIDWAY_FACTOR: f32 = 5.0;

#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub level: &'a Level,
    pub settings: &'a CheckSettings,
    pub wiring: &'a Wiring,
    pub graph: &'a Graph,
    pub sites: &'a Sites,
}

#[derive(Clone, Debug)]
pub struct Hop {
    pub from: PlaceId,
    pub edge: Edge,
    /// If the edge only stands for a passage, its index.
    pub passage: Option<usize>,
}

/// A way through a gate that is only open for a while: set off a switch, and hurry. A hop may be another passage:
/// through a second gate on the way, or from a switch that the gate has brought into sight.
#[derive(Clone, Debug)]
pub struct Passage {
    /// An index into the wiring's rules.
    pub rule: usize,
    /// The rules of the passages that it leads through.
    pub inner_rules: Vec<usize>,
    pub site: Site,
    pub hops: Vec<Hop>,
    /// The whole of it, from the site's place. Its needs are those that the switch does not meet.
    pub edge: Edge,
    /// The changes that opened the gates in its proof. A switch on the way may have helped.
    pub relies_on: Vec<ChangeId>,
}

#[derive(Clone, Default)]
pub struct Passages {
    pub list: Vec<Passage>,
    by_place: FxHashMap<PlaceId, Vec<usize>>,
}

impl Passages {
    pub fn add(&mut self, passage: Passage) {
        self.by_place.entry(passage.site.place).or_default().push(self.list.len());
        self.list.push(passage);
    }
}

impl Survey<'_> {
    /// Whether a switch that goes off at a place meets a need.
    pub fn is_met_underfoot(&self, place: PlaceId, need: Need, unlocked: &Unlocked) -> bool {
        let mut rules = self.sites.switches_at(place).iter().flat_map(|switch| self.wiring.rules_of(*switch));
        rules.any(|rule| rule.changes_left(unlocked).any(|change| change.gives_at_all(need)))
    }

    /// The nearest place to walk to where a switch does not go off.
    pub fn place_clear_of(&self, switch: EntityId, from: PlaceId) -> Option<PlaceId> {
        let (mut search, passages) = (HopSearch::new(self.graph, [from]), Passages::default());
        loop {
            let (place, _) = search.pop()?;
            if !self.sites.switches_at(place).contains(&switch) {
                return Some(place);
            }
            for hop in self.hops_from(place, &passages).filter(|hop| hop.edge.kind == Travel::Walk) {
                let length = self.length_of(&hop);
                search.offer(hop, length, 0.0);
            }
        }
    }

    /// Whether a place is on a door or a lift that is between its ends.
    pub fn is_midway(&self, place: PlaceId) -> bool {
        self.graph
            .footing(place)
            .carrier
            .is_some_and(|(gate, station)| self.wiring.gates[gate].stations[station as usize].is_midway)
    }

    pub fn are_met(&self, place: PlaceId, needs: &Needs, unlocked: &Unlocked) -> bool {
        needs.iter().all(|need| need.is_among(&unlocked.open) || self.is_met_underfoot(place, need, unlocked))
    }

    pub fn can_take(&self, hop: &Hop, passages: &Passages, unlocked: &Unlocked) -> bool {
        let still_works = |Passage { rule, inner_rules, relies_on, .. }: &Passage| {
            inner_rules.iter().chain([rule]).all(|rule| self.wiring.rules[*rule].is_ready(unlocked))
                && !relies_on.iter().any(|change| unlocked.has_lost(*change))
        };
        hop.passage.is_none_or(|index| still_works(&passages.list[index]))
            && self.are_met(hop.from, &hop.edge.needs, unlocked)
    }

    pub fn hops_from<'b>(&'b self, from: PlaceId, passages: &'b Passages) -> impl Iterator<Item = Hop> + 'b {
        let indices = passages.by_place.get(&from).into_iter().flatten();
        let through =
            indices.map(move |index| Hop { from, edge: passages.list[*index].edge.clone(), passage: Some(*index) });
        self.graph.edges_from(from).map(move |edge| Hop { from, edge, passage: None }).chain(through)
    }

    /// All hops but those between places that lie beside each other.
    pub fn listed_hops<'b>(&'b self, passages: &'b Passages) -> impl Iterator<Item = Hop> + 'b {
        let through = passages.list.iter().enumerate();
        let through = through.map(|(index, passage)| Hop {
            from: passage.site.place,
            edge: passage.edge.clone(),
            passage: Some(index),
        });
        self.graph.listed_edges().map(|(from, edge)| Hop { from, edge: edge.clone(), passage: None }).chain(through)
    }

    /// About the distance that a player could run in the time that a hop takes.
    pub fn length_of(&self, Hop { from, edge, .. }: &Hop) -> f32 {
        let stride = self.settings.speed / crate::sim::TICK_RATE;
        edge.tape
            .as_ref()
            .map_or(self.graph[*from].feet.distance(self.graph[edge.to].feet), |tape| tape.len() as f32 * stride)
    }

    /// A player keeps clear of walls, and does not jump or balance where walking will do.
    pub fn cost_of(&self, hop: &Hop, passages: &Passages) -> f32 {
        let (stunt, to) = (STUNT_COST * self.settings.walker.size().radius, hop.edge.to);
        if let Some(index) = hop.passage {
            return stunt + passages.list[index].hops.iter().map(|hop| self.cost_of(hop, passages)).sum::<f32>();
        }
        let is_on_a_rim = self.graph[to].is_on_a_rim();
        match hop.edge.kind {
            Travel::Walk | Travel::Swim if self.is_midway(to) => MIDWAY_FACTOR * self.length_of(hop),
            Travel::Walk | Travel::Swim => self.length_of(hop) * if is_on_a_rim { RIM_FACTOR } else { 1.0 },
            Travel::Crouch => 2.0 * self.length_of(hop),
            _ => self.length_of(hop) + stunt * if is_on_a_rim { 2.0 } else { 1.0 },
        }
    }
}

/// Dijkstra's search over places, or A* if it is given an estimate of the rest.
pub struct HopSearch {
    /// Each with the index of the one before it. A source has a hop to itself, and no index.
    arrivals: Vec<(Hop, Option<u32>, f32)>,
    /// For each place, one more than the index of its cheapest arrival so far. So a new list is all zeros, which is free.
    cheapest: Vec<u32>,
    pending: BinaryHeap<Reverse<(u32, u32)>>,
}

impl HopSearch {
    pub fn new(graph: &Graph, sources: impl IntoIterator<Item = PlaceId>) -> Self {
        let mut search =
            Self { arrivals: Vec::new(), cheapest: vec![0; graph.places.len()], pending: BinaryHeap::new() };
        for from in sources {
            search.add(Hop { from, edge: Edge { to: from, ..Edge::default() }, passage: None }, None, 0.0, 0.0);
        }
        search
    }

    fn add(&mut self, hop: Hop, previous: Option<u32>, cost: f32, estimate: f32) {
        let cheapest = &mut self.cheapest[hop.edge.to as usize];
        if cheapest.checked_sub(1).is_none_or(|index| cost < self.arrivals[index as usize].2) {
            self.pending.push(Reverse(((cost + estimate).to_bits(), self.arrivals.len() as u32)));
            self.arrivals.push((hop, previous, cost));
            *cheapest = self.arrivals.len() as u32;
        }
    }

    /// The next place, with the cost of the way to it.
    pub fn pop(&mut self) -> Option<(PlaceId, f32)> {
        loop {
            let Reverse((_, index)) = self.pending.pop()?;
            let (hop, _, cost) = &self.arrivals[index as usize];
            if self.cheapest[hop.edge.to as usize] == index + 1 {
                return Some((hop.edge.to, *cost));
            }
        }
    }

    /// The hop leads from a place that has been popped.
    pub fn offer(&mut self, hop: Hop, cost: f32, estimate: f32) {
        let previous = self.cheapest[hop.from as usize] - 1;
        self.add(hop, Some(previous), self.arrivals[previous as usize].2 + cost, estimate);
    }

    /// The hops from a source to a place that has been popped.
    pub fn way_to(&self, place: PlaceId) -> Vec<Hop> {
        let (mut way, mut index) = (Vec::new(), self.cheapest[place as usize] - 1);
        while let (hop, Some(previous), _) = &self.arrivals[index as usize] {
            way.push(hop.clone());
            index = *previous;
        }
        way.reverse();
        way
    }
}
