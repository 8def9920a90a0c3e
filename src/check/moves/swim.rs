//! A swimmer's moves. The water of one span is all one piece, so it has only two places: one afloat and one on the bottom.

use glam::IVec2;
use smallvec::SmallVec;

use super::driver::Trace;
use super::flight::{Stop, steer_at};
use super::mover::{MoveEnd, Mover};
use crate::check::places::graph::{Place, PlaceId, PlaceKind};
use crate::check::space::heightfield::Span;

impl Mover<'_> {
    /// Swims from a place that is afloat into each span of the column beside it, or climbs out onto one.
    pub fn swim(&mut self, from: PlaceId, offset: IVec2) {
        let (graph, size) = (self.world.graph, self.driver.size);
        let (column, feet) = (graph[from].column + offset, graph.grid.height(graph[from].feet));
        let own = self.reader.span_at(graph[from].column, feet + size.radius);
        let [floor, ceiling] = own.map_or([feet, feet + size.height], |(_, span)| [span.floor, span.ceiling]);
        let can_be_entered = |span: &&Span| {
            span.floor < feet + size.height + size.radius
                && span.ceiling.min(ceiling) - span.floor.max(floor) >= size.crouch_height() - size.radius
        };
        let spans: SmallVec<[Span; 2]> = self.reader.spans(column).iter().filter(can_be_entered).copied().collect();
        spans.into_iter().for_each(|span| self.swim_into(from, column, span));
    }

    fn swim_into(&mut self, from: PlaceId, column: IVec2, span: Span) {
        let (graph, size) = (self.world.graph, self.driver.size);
        let height_of = |id: PlaceId| graph.grid.height(graph[id].feet);
        let is_in_the_span = |id: &PlaceId| (span.floor..span.ceiling).contains(&(height_of(*id) + size.radius));
        let known = graph.afloat_in(column).filter(is_in_the_span).last();
        if known.is_some_and(|known| graph.edges_from(from).any(|edge| edge.to == known)) {
            return;
        }
        let crouch = size.can_crouch() && span.ceiling - span.floor < size.height;
        let height = height_of(from).min(span.ceiling - size.height_when(crouch)).max(span.floor);
        let target = known.map_or(graph.grid.point(column, height), |known| graph[known].feet);
        self.begin(from);
        self.driver.swim_towards(target, crouch);
        if !self.driver.is_swimming() {
            let beyond = target + self.driver.flat_offset_to(target).normalize_or_zero() * size.radius;
            return self.fly(crouch, steer_at(beyond, 0.7));
        }
        let distance = self.driver.flat_offset_to(target).length();
        let end = match known {
            Some(known) if self.driver.is_at(target) => MoveEnd::Known(known),
            None if distance < size.radius && graph.grid.height(self.driver.feet()) < span.ceiling - size.radius => {
                self.driver.swim_vertically(1.0, crouch);
                if !self.driver.is_swimming() {
                    return self.fly(crouch, |_| None);
                }
                let feet = self.driver.feet();
                let is_alike = |id: PlaceId| graph.is_at_height(id, graph.grid.height(feet));
                if graph.afloat_in(column).any(is_alike) {
                    return self.note_suspects();
                }
                MoveEnd::New(Place::new(feet, column, self.driver.sim.state.crouched).of_kind(PlaceKind::Afloat))
            }
            _ => return self.note_suspects(),
        };
        if (graph.grid.height(self.driver.feet()) - height_of(from)).abs() < graph.grid.cell {
            self.push(end, None, true);
        } else {
            self.push_with_tape(end);
        }
    }

    /// Swims from a place that is afloat down to the bottom.
    pub fn dive(&mut self, from: PlaceId) {
        let place = self.world.graph[from];
        self.begin(from);
        self.driver.swim_vertically(-1.0, place.crouched);
        if self.driver.is_swimming() {
            self.end_a_dive(place.column, true);
        } else {
            self.fly(place.crouched, |_| None);
        }
    }

    /// Ends a move at a place on the bottom.
    pub fn end_a_dive(&mut self, column: IVec2, is_reversible: bool) {
        let (graph, Trace { feet, crouched, .. }) = (self.world.graph, self.driver.last());
        let end = match graph.place_in(column, graph.grid.height(feet)) {
            Some(known) if self.driver.try_to_reach(graph[known].feet, crouched) => MoveEnd::Known(known),
            Some(_) => return self.note_suspects(),
            None => MoveEnd::New(Place::new(feet, column, crouched).of_kind(PlaceKind::Sunk)),
        };
        self.push(end, None, is_reversible);
    }

    /// Swims from a place on the bottom up to one that is afloat.
    pub fn rise(&mut self, from: PlaceId) {
        self.begin(from);
        self.fly(self.world.graph[from].crouched, |_| None);
    }

    /// Ends a move that has got into water at a place that is afloat.
    pub fn surface(&mut self) -> Stop {
        // Near misses are only looked for on foot.
        if self.world.reached.is_some() {
            return Stop::Ended;
        }
        let (graph, crouch) = (self.world.graph, self.driver.sim.state.crouched);
        self.driver.swim_vertically(1.0, crouch);
        if !self.driver.is_swimming() {
            return self.coast(crouch, |_| None, false);
        }
        let feet = self.driver.feet();
        let near = graph.columns_around(feet, 1).flat_map(|column| graph.afloat_in(column));
        self.settle(
            near.filter(|id| graph.is_at_height(*id, graph.grid.height(feet))).collect(),
            PlaceKind::Afloat,
            crouch,
        );
        Stop::Ended
    }
}
