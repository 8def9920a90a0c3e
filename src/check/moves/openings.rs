//! Where the air over the reached ground opens onto the air over what is not reached: at an edge, a ledge or an overhang.
//! Every flight that leads anywhere new passes such an opening, which rules most places out as take-offs.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::aims::FlightArc;
use crate::check::places::graph::{Graph, PlaceId, PlaceKind};
use crate::check::space::heightfield::{NEIGHBOURS, Span, SpanReader};

/// Openings are kept for blocks of this many columns, and the blocks in squares of this many.
const BLOCK: i32 = 4;
pub const SQUARE: i32 = 64;

/// The lowest heights among some openings.
#[derive(Clone, Copy)]
struct Lowest {
    /// Of the places under them.
    feet: f32,
    /// Of the floors that they open onto.
    floor: f32,
}

#[derive(Default)]
pub struct Openings {
    squares: FxHashMap<IVec2, FxHashMap<IVec2, Lowest>>,
    /// For each place that has been surveyed.
    is_under_one: Vec<bool>,
    lowest_feet: Option<f32>,
}

impl Openings {
    /// Adds the openings over the places before `end`, whose walks have been tried.
    pub fn survey(&mut self, graph: &Graph, reader: &mut SpanReader, end: PlaceId) {
        for id in self.is_under_one.len() as PlaceId..end {
            let (place, feet) = (&graph[id], graph.grid.height(graph[id].feet));
            if place.kind != PlaceKind::Ground {
                self.is_under_one.push(false);
                continue;
            }
            let center = feet + graph.grid.cell;
            let ceiling = reader.span_at(place.column, center).map_or(center, |(_, span)| span.ceiling);
            let ledges = reader.tile_of(place.column).ledges(place.column).map(|point| graph.grid.height(point));
            let mut floor = ledges.filter(|height| (feet..ceiling).contains(height)).fold(f32::INFINITY, f32::min);
            for &offset in &NEIGHBOURS[..4] {
                let column = place.column + offset;
                let is_walked_to = |span: &Span| span.floor < center && place.is_open_towards(offset);
                let is_new = |span: &&Span| !is_walked_to(span) && graph.place_in(column, span.floor).is_none();
                let mut open = reader
                    .spans(column)
                    .iter()
                    .filter(|span| span.ceiling > center && span.floor < ceiling)
                    .filter(is_new);
                floor = open.next().map_or(floor, |span| span.floor.min(floor));
            }
            self.is_under_one.push(floor < f32::INFINITY);
            if floor < f32::INFINITY {
                let blocks = self.squares.entry(place.column.div_euclid(IVec2::splat(SQUARE))).or_default();
                let lowest =
                    blocks.entry(place.column.div_euclid(IVec2::splat(BLOCK))).or_insert(Lowest { feet, floor });
                *lowest = Lowest { feet: lowest.feet.min(feet), floor: lowest.floor.min(floor) };
                self.lowest_feet = Some(self.lowest_feet.map_or(feet, |lowest| lowest.min(feet)));
            }
        }
    }

    /// The `places` of one square that are worth a flight: those under an opening, and those whose flight arrives at an
    /// opening higher than one from right under it.
    pub fn take_offs(&self, graph: &Graph, places: &[PlaceId], arc: FlightArc) -> Vec<PlaceId> {
        let feet = |id: &PlaceId| graph.grid.height(graph[*id].feet);
        let (Some(first), Some(lowest_feet)) = (places.first(), self.lowest_feet) else { return Vec::new() };
        let highest = places.iter().map(feet).fold(f32::MIN, f32::max);
        let reach = (arc.carry(highest - lowest_feet) / (SQUARE as f32 * graph.grid.cell)) as i32 + 1;
        let middle = graph[*first].column.div_euclid(IVec2::splat(SQUARE));
        let near = self.squares.iter().filter(|(square, _)| (**square - middle).abs().max_element() <= reach);
        let rise = arc.apex() + FlightArc::catch(&arc.size);
        let needed = |lowest: &Lowest| (lowest.floor - rise).max(lowest.feet + FlightArc::slack(&arc.size));
        let blocks = near.flat_map(|(_, blocks)| blocks).map(|(block, lowest)| (*block, needed(lowest)));
        let blocks: Vec<(IVec2, f32)> = blocks.filter(|(_, needed)| *needed < highest).collect();

        let plateau = arc.plateau(graph.grid.cell);
        let mut needed_in: FxHashMap<IVec2, f32> = FxHashMap::default();
        let mut is_high_enough = |id: &PlaceId| {
            let own = graph[*id].column.div_euclid(IVec2::splat(BLOCK));
            let distance = |block: IVec2| {
                ((block - own).abs() - 1).max(IVec2::ZERO).as_vec2().length() * BLOCK as f32 * graph.grid.cell
            };
            let heights = blocks.iter().map(|(block, needed)| needed + arc.fall(distance(*block) - plateau));
            feet(id) > *needed_in.entry(own).or_insert_with(|| heights.fold(f32::MAX, f32::min))
        };
        places
            .iter()
            .copied()
            .filter(|id| {
                self.is_under_one.get(*id as usize) != Some(&false)
                    || (stands_for_its_slope(graph, *id) && is_high_enough(id))
            })
            .collect()
    }
}

/// Along an even slope, places side by side give nearly the same flights, so one in four is enough. A crest is no such slope.
fn stands_for_its_slope(graph: &Graph, id: PlaceId) -> bool {
    let place = &graph[id];
    let is_higher = |other: &PlaceId| graph.grid.height(graph[*other].feet - place.feet) > 0.0;
    let rises_along = place
        .beside()
        .filter(is_higher)
        .fold(IVec2::ZERO, |axes, other| axes | (graph[other].column - place.column).abs());
    place.column & rises_along == IVec2::ZERO
}
