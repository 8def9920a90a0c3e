//! Sums the marks of many ticks up into a report that fits on a screen: totals for each kind, and the worst places.

use std::io::{self, Write};

use glam::{DVec3, IVec3, Vec3};
use rustc_hash::FxHashMap;
use strum::VariantArray;

use super::State;
use super::marks::{Mark, Verdict};
use super::surroundings::{Surroundings, cubes_around};
use crate::level::Level;
use crate::names::Named;
use crate::text::{counted, grouped};

/// How many places are listed, and how many of one kind while other kinds have any left.
const MAX_PLACES: usize = 12;
const MAX_OF_A_KIND: usize = 3;

/// Ticks with one mark are one event, unless over this many seconds without it part them.
const MAX_BREAK: f64 = 0.25;

/// Events are in one place if they start in the same or in neighbouring cubes, which are this many radii wide.
const CUBE_RADII: f32 = 2.0;

/// An edge is a seam that the body has come to if it is within this many radii of the body's surface.
const SEAM_REACH: f32 = 0.5;

/// An edge that is nearer than this cosine to the body's heading is run along, and not come to.
const ALONG_COSINE: f32 = 0.9;

/// One tick or sample.
pub struct Judged<'a> {
    /// As the user counts it.
    pub number: usize,
    pub time: f64,
    pub state: &'a State,
    pub velocity: Vec3,
    pub verdict: Verdict,
}

#[derive(PartialEq, Eq, Hash)]
enum PlaceKey {
    Cube(IVec3),
    /// The bits of its two corners, the lesser first.
    Seam([[u32; 3]; 2]),
}

/// All the events of one kind in one place.
struct Place {
    mark: Mark,
    faults: usize,
    notes: usize,
    worst: Worst,
}

struct Worst {
    /// Whether it is a fault, and how many times the least size of one it has.
    rank: (bool, f32),
    number: usize,
    time: f64,
    position: Vec3,
    verdict: Verdict,
}

/// The latest event of one kind.
#[derive(Clone, Copy)]
struct Event {
    place: usize,
    last_number: usize,
    last_time: f64,
    is_a_fault: bool,
}

pub struct Tally<'a> {
    level: &'a Level,
    surroundings: Surroundings,
    places: Vec<Place>,
    place_at: FxHashMap<(Mark, PlaceKey), usize>,
    latest: [Option<Event>; Mark::VARIANTS.len()],
}

impl<'a> Tally<'a> {
    pub fn new(level: &'a Level) -> Self {
        let (surroundings, places, place_at) = Default::default();
        Self { level, surroundings, places, place_at, latest: [None; _] }
    }

    pub fn add(&mut self, judged: &Judged) {
        let &Judged { number, time, state, verdict, .. } = judged;
        for mark in verdict.marks.iter() {
            let rank = (verdict.faults.has(mark), mark.severity(verdict.size(mark), state.body.radius()));
            let worst = || Worst { rank, number, time, position: state.position, verdict };
            let goes_on = |event: &Event| event.last_number + 1 == number || time - event.last_time <= MAX_BREAK;
            let (index, was_a_fault) = match self.latest[mark as usize].filter(goes_on) {
                Some(event) => (event.place, event.is_a_fault),
                None => (self.begin_event(mark, judged, worst()), false),
            };
            let place = &mut self.places[index];
            if rank.0 && !was_a_fault {
                place.notes -= 1;
                place.faults += 1;
            }
            if rank > place.worst.rank {
                place.worst = worst();
            }
            let is_a_fault = rank.0 || was_a_fault;
            self.latest[mark as usize] = Some(Event { place: index, last_number: number, last_time: time, is_a_fault });
        }
    }

    /// Counts it as a note, and returns its place.
    fn begin_event(&mut self, mark: Mark, judged: &Judged, worst: Worst) -> usize {
        let cube = (judged.state.position / (CUBE_RADII * judged.state.body.radius())).floor().as_ivec3();
        let can_be_a_seam = matches!(mark, Mark::Stopped | Mark::Snagged | Mark::Slowed | Mark::Kicked);
        let seam = if can_be_a_seam { self.nearest_seam(judged) } else { None };
        let mut keys = seam.map(PlaceKey::Seam).into_iter().chain(cubes_around(cube).map(PlaceKey::Cube));
        let index = keys.find_map(|key| self.place_at.get(&(mark, key)).copied()).unwrap_or(self.places.len());
        if index == self.places.len() {
            self.places.push(Place { mark, faults: 0, notes: 0, worst });
            self.place_at.insert((mark, PlaceKey::Cube(cube)), index);
        }
        if let Some(seam) = seam {
            self.place_at.entry((mark, PlaceKey::Seam(seam))).or_insert(index);
        }
        self.places[index].notes += 1;
        index
    }

    /// The edge that the body has come to, if there is one.
    fn nearest_seam(&mut self, &Judged { state, velocity, .. }: &Judged) -> Option<[[u32; 3]; 2]> {
        let (level, radius) = (self.level, state.body.radius());
        let (center, heading) = (state.lower_center(level.frame.up.vector()), velocity.normalize_or_zero());
        let triangles = self.surroundings.triangles(level, state, SEAM_REACH * radius);
        let corners = triangles.filter_map(|index| {
            Some(level.posed_triangle(&state.level, index)?.corners.map(|corner| corner.as_vec3()))
        });
        let edges = corners.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let distance = |[a, b]: &[Vec3; 2]| {
            a.lerp(*b, ((center - a).dot(b - a) / a.distance_squared(*b)).clamp(0.0, 1.0)).distance(center)
        };
        let across = edges.filter(|[a, b]| (b - a).normalize_or_zero().dot(heading).abs() < ALONG_COSINE);
        let nearest = across
            .filter(|edge| distance(edge) <= (1.0 + SEAM_REACH) * radius)
            .min_by_key(|edge| distance(edge).to_bits())?;
        let [a, b] = nearest.map(|corner| corner.to_array().map(f32::to_bits));
        Some([a.min(b), a.max(b)])
    }

    pub fn faults(&self) -> usize {
        self.places.iter().map(|place| place.faults).sum()
    }

    /// As in "2 faults and 1 note".
    pub fn summary(&self) -> String {
        let notes = self.places.iter().map(|place| place.notes).sum();
        format!("{} and {}", counted(self.faults(), "fault"), counted(notes, "note"))
    }

    /// The kinds that have a fault.
    pub fn failing_kinds(&self) -> Vec<&'static str> {
        let fails = |mark: &Mark| self.places.iter().any(|place| place.mark == *mark && place.faults > 0);
        Mark::all().filter(fails).map(Mark::name).collect()
    }

    /// `noun` is "tick" or "sample".
    pub fn write(&self, out: &mut impl Write, noun: &str) -> io::Result<()> {
        let mut places: Vec<&Place> = self.places.iter().collect();
        if places.is_empty() {
            return Ok(());
        }
        places.sort_by(|a, b| b.worst.rank.0.cmp(&a.worst.rank.0).then(b.worst.rank.1.total_cmp(&a.worst.rank.1)));
        writeln!(out, "\n{:<32} {:>7} {:>7}  worst", "mark", "faults", "notes")?;
        for mark in Mark::all() {
            let of_the_kind = || places.iter().filter(|place| place.mark == mark);
            let Some(worst) = of_the_kind().next() else { continue };
            let [faults, notes] =
                [of_the_kind().map(|place| place.faults).sum(), of_the_kind().map(|place| place.notes).sum()]
                    .map(grouped);
            let row =
                format!("{:<32} {faults:>7} {notes:>7}  {}", mark.name(), self.size_of(worst).unwrap_or_default());
            writeln!(out, "{}", row.trim_end())?;
        }

        let mut listed = [0; Mark::VARIANTS.len()];
        let mut is_one_too_many = |place: &Place| {
            listed[place.mark as usize] += 1;
            listed[place.mark as usize] > MAX_OF_A_KIND
        };
        places.sort_by_cached_key(|place| (place.faults == 0, is_one_too_many(place)));
        writeln!(out, "\nThe worst places")?;
        places.iter().take(MAX_PLACES).try_for_each(|place| self.write_place(out, place, noun))?;
        match places.len().saturating_sub(MAX_PLACES) {
            0 => Ok(()),
            more => writeln!(out, "  and {}; --json has every {noun}", counted(more, "more place")),
        }
    }

    fn size_of(&self, place: &Place) -> Option<String> {
        place.mark.describe_size(place.worst.verdict.size(place.mark), &self.level.frame)
    }

    fn write_place(&self, out: &mut impl Write, place: &Place, noun: &str) -> io::Result<()> {
        let Worst { number, time, position, verdict, .. } = place.worst;
        let kind = if place.faults > 0 { "fault" } else { "note " };
        let size = self.size_of(place).map(|size| format!(", {size}")).unwrap_or_default();
        let often = match place.faults + place.notes {
            1 => "once".into(),
            times => counted(times, "time"),
        };
        let DVec3 { x, y, z } = self.level.frame.rounded_in_file(position);
        let triangle = verdict.describe_triangle(self.level).map(|text| format!("; {text}")).unwrap_or_default();
        writeln!(out, "  {kind}  {}{size}, met {often}", place.mark.name())?;
        writeln!(out, "         {noun} {number}, at {time:.3} s and {x},{y},{z}{triangle}")
    }
}
