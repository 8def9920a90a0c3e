//! What has changed since an earlier check: its findings, and the ground that the player gets to.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use disjoint::DisjointSet;
use glam::{DVec3, IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::findings::known::{FileBox, KnownFinding, boxes_around, local};
use super::report::{Ending, Report};
use super::space::heightfield::Grid;
use crate::geom::Aabb;
use crate::level::{Frame, Level};
use crate::sim::surroundings::cubes_around;
use crate::text::{area, printable, quoted};

/// The most boxes that the reached ground is kept in. Those of a vast level are coarser.
const MAX_BOXES: usize = 20_000;

/// The most cubes of its own width that kept ground may fill. The largest search fills a third of them.
const MAX_CUBES: f32 = 2e7;

/// A smaller piece than this many square metres comes and goes with where the search's grid happens to lie.
const MIN_PIECE_AREA: f32 = 1.0;

/// Feet that hang on an edge are up to this many metres from it.
const MAX_HOVER: f32 = 0.4;

/// The ground that a check has reached, in the file's coordinates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownGround {
    /// Each point of a box is about this near to reached ground, at most.
    pub width: f32,
    pub boxes: Vec<FileBox>,
}

/// An exit or a goal.
#[derive(Clone, Debug, Deserialize)]
pub struct KnownTarget {
    pub name: Option<String>,
    pub position: DVec3,
    pub reached: bool,
    #[serde(default)]
    pub steps: Vec<KnownStep>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct KnownStep {
    pub text: String,
}

/// A complete check, as a later one is compared with it.
pub struct Baseline {
    pub findings: Vec<KnownFinding>,
    pub ground: KnownGround,
    pub exits: Vec<KnownTarget>,
    pub goals: Vec<KnownTarget>,
}

#[derive(Clone, Debug)]
pub struct Changes {
    /// For each finding of the later check, whether the earlier one lacked it or some of its ground.
    pub is_new: Vec<bool>,
    pub gone: Vec<KnownFinding>,
    /// Ground that only the later check reaches, the largest first.
    pub gained: Vec<Piece>,
    /// Ground that only the earlier check reached, the largest first.
    pub lost: Vec<Piece>,
    /// A sentence on each exit that is gone, or that takes other deeds than it did.
    pub ways: Vec<String>,
    earlier_exits: Vec<KnownTarget>,
    pub earlier_goals: Vec<KnownTarget>,
}

/// Ground that only one of two checks has reached. It is in the level's units.
#[derive(Clone, Debug)]
pub struct Piece {
    /// In the broadest part of the piece.
    pub position: Vec3,
    pub area: f32,
    pub ground: Vec<Vec3>,
}

impl Piece {
    /// The name of what it lies on. Lost ground may have gone with its object.
    pub fn object<'a>(&self, level: &'a Level) -> Option<&'a str> {
        let nearest = level.tree.closest_point(self.position, level.frame.units(MAX_HOVER))?;
        Some(level.names(nearest.triangle).0).filter(|name| !name.is_empty())
    }
}

impl KnownGround {
    pub fn of(report: &Report, frame: &Frame) -> Self {
        let (boxes, width) = boxes_around(&reached_points(report), frame, report.body_width(), MAX_BOXES);
        Self { width, boxes }
    }

    /// Refuses what no check writes, since it could take any time to compare.
    pub fn validate(&self) -> Result<()> {
        let cubes = |[low, high]: &FileBox| ((high - low).abs().as_vec3() / self.width + 1.0).element_product();
        let is_plausible = self.width > 0.0
            && self.boxes.len() <= MAX_BOXES
            && self.boxes.iter().flatten().all(|corner| corner.abs().max_element() <= Frame::MAX_COORDINATE)
            && self.boxes.iter().map(cubes).sum::<f32>() <= MAX_CUBES;
        ensure!(is_plausible, "its `ground` is not as a check writes it");
        Ok(())
    }
}

impl Baseline {
    pub fn of(report: &Report, frame: &Frame) -> Self {
        let exits = report.exits.iter().map(|exit| KnownTarget {
            name: Some(exit.name.clone()),
            position: frame.in_file(exit.position),
            reached: exit.is_reached(),
            steps: exit.steps.iter().map(|step| KnownStep { text: step.text.clone() }).collect(),
        });
        Self {
            findings: report.known_findings(frame),
            ground: KnownGround::of(report, frame),
            exits: exits.collect(),
            goals: Vec::new(),
        }
    }
}

impl Changes {
    /// A search that is not complete may only have missed what it lacks, so nothing counts as gone or lost then.
    pub fn since(before: &Baseline, report: &Report, frame: &Frame) -> Self {
        let (grid, matches) = (report.graph.grid, report.matches(&before.findings, frame));
        let margin = before.ground.width.max(report.body_width());
        let old_cover = Cover::new(&before.ground, frame, grid, report.body_width(), margin);
        let places = reached_points(report).into_iter().filter(|point| !old_cover.contains(*point));
        let mut changes = Self {
            is_new: matches.is_covered.iter().map(|is_covered| !is_covered).collect(),
            gone: Vec::new(),
            gained: pieces(places.map(|point| (point, grid.cell.powi(2))), frame, report.body_width()),
            lost: Vec::new(),
            ways: before.exits.iter().flat_map(|exit| changes_of_way(exit, report, frame)).collect(),
            earlier_exits: before.exits.clone(),
            earlier_goals: before.goals.clone(),
        };
        if report.ending == Ending::Complete {
            let ground = KnownGround::of(report, frame);
            let cover = Cover::new(&ground, frame, grid, margin, margin.max(ground.width));
            let samples = before.ground.boxes.iter().flat_map(|row| samples(local(frame, row), margin, grid));
            changes.lost = pieces(samples.filter(|(point, _)| !cover.contains(*point)), frame, margin);
            changes.gone = matches.unmet().map(|index| before.findings[index].clone()).collect();
        }
        changes
    }

    /// Whether the earlier check reached this exit or goal, if it had it.
    pub fn was_reached(&self, name: Option<&str>, position: DVec3) -> Option<bool> {
        let distance = |target: &&KnownTarget| target.position.distance(position).to_bits();
        let targets = self.earlier_exits.iter().chain(&self.earlier_goals);
        targets.filter(|target| target.is(name, position)).min_by_key(distance).map(|target| target.reached)
    }

    /// As in "1 new, 0 gone; 12 m² gained".
    pub fn summary(&self, frame: &Frame) -> String {
        let findings = match (self.is_new.iter().filter(|is_new| **is_new).count(), self.gone.len()) {
            (0, 0) => "the same findings".into(),
            (new, gone) => format!("{new} new, {gone} gone"),
        };
        let total = |pieces: &[Piece]| area(frame.square_metres(pieces.iter().map(|piece| piece.area).sum()));
        let ground = match (self.gained.is_empty(), self.lost.is_empty()) {
            (true, true) => "the same ground".into(),
            (false, true) => format!("{} of ground gained", total(&self.gained)),
            (true, false) => format!("{} of ground lost", total(&self.lost)),
            (false, false) => format!("{} of ground gained, {} lost", total(&self.gained), total(&self.lost)),
        };
        format!("{findings}; {ground}{}", if self.ways.is_empty() { "" } else { "; the way out has changed" })
    }
}

impl KnownTarget {
    /// A named one may have been moved.
    pub fn is(&self, name: Option<&str>, position: DVec3) -> bool {
        self.name.as_deref() == name && (name.is_some() || self.position == position)
    }
}

/// A gap that leads round a locked door changes no finding and hardly any ground, so the deeds on the way are compared.
fn changes_of_way(earlier: &KnownTarget, report: &Report, frame: &Frame) -> Vec<String> {
    let name = quoted(earlier.name.as_deref().unwrap_or_default());
    let namesakes = report.exits.iter().filter(|exit| Some(&exit.name) == earlier.name.as_ref());
    let Some(exit) = namesakes.min_by_key(|exit| frame.in_file(exit.position).distance(earlier.position).to_bits())
    else {
        return vec![format!("The exit {name} is gone.")];
    };
    match (earlier.reached, exit.is_reached()) {
        (true, false) if report.ending == Ending::Complete => return vec![format!("{name} is no longer reached.")],
        (false, true) => return vec![format!("{name} is now reached.")],
        (true, true) => {}
        _ => return Vec::new(),
    }
    let before: Vec<&str> = earlier.steps.iter().filter_map(|step| deed_in(&step.text)).collect();
    let now: Vec<&str> = exit.steps.iter().filter_map(|step| deed_in(&step.text)).collect();
    let sentence = |words: &str, own: &[&str], other: &[&str]| {
        let only: Vec<&str> = own.iter().copied().filter(|deed| !other.contains(deed)).collect();
        (!only.is_empty()).then(|| format!("To get to {name}, the player {words} {}.", printable(&only.join("; "))))
    };
    [sentence("no longer has to:", &before, &now), sentence("now has to:", &now, &before)]
        .into_iter()
        .flatten()
        .collect()
}

/// The verb and the name of a step that unlocks something. Rides and swims come and go with the route.
fn deed_in(step: &str) -> Option<&str> {
    let (end, _) = step.match_indices('"').nth(1)?;
    ["take ", "unlock ", "press ", "shoot ", "kill ", "pass "]
        .iter()
        .any(|verb| step.starts_with(verb))
        .then(|| &step[..=end])
}

fn reached_points(report: &Report) -> Vec<Vec3> {
    report.graph.ground().map(|id| report.graph[id].feet).collect()
}

/// Points along a row of ground, about `spacing` apart, each with the area that it stands for.
fn samples(row: Aabb, spacing: f32, grid: Grid) -> impl Iterator<Item = (Vec3, f32)> {
    let along = Vec3::X * (row.max.x - row.min.x);
    let count = (along.x / spacing).ceil().max(1.0);
    // The box is around the middles of the cells.
    let area = (grid.horizontal(row.max - row.min).abs() + grid.cell).element_product() / count;
    (0..count as u32).map(move |index| (row.center() + along * ((index as f32 + 0.5) / count - 0.5), area))
}

/// Says quickly whether a point is near some ground.
struct Cover {
    grid: Grid,
    square: f32,
    boxes: FxHashMap<IVec2, Vec<Aabb>>,
}

impl Cover {
    /// `width` is at least `margin`, and at least that of the ground.
    fn new(ground: &KnownGround, frame: &Frame, grid: Grid, margin: f32, width: f32) -> Self {
        let mut cover = Self { grid, square: 8.0 * width, boxes: FxHashMap::default() };
        for grown in ground.boxes.iter().map(|row| local(frame, row).grown(margin)) {
            let [a, b] = [grown.min, grown.max].map(|corner| cover.square_of(corner));
            let (min, max) = (a.min(b), a.max(b));
            for square in (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| IVec2::new(x, y))) {
                cover.boxes.entry(square).or_default().push(grown);
            }
        }
        cover
    }

    fn square_of(&self, point: Vec3) -> IVec2 {
        Vec2::floor(self.grid.horizontal(point) / self.square).as_ivec2()
    }

    fn contains(&self, point: Vec3) -> bool {
        self.boxes.get(&self.square_of(point)).is_some_and(|boxes| boxes.iter().any(|grown| grown.contains(point)))
    }
}

/// Joins the points that are about `spacing` apart. Each comes with its area.
fn pieces(points: impl Iterator<Item = (Vec3, f32)>, frame: &Frame, spacing: f32) -> Vec<Piece> {
    let mut cubes: BTreeMap<[i32; 3], (Vec<Vec3>, f32)> = BTreeMap::new();
    for (point, area) in points {
        let cube = cubes.entry((point / (1.5 * spacing)).floor().as_ivec3().into()).or_default();
        cube.0.push(point);
        cube.1 += area;
    }
    let (keys, cubes): (Vec<_>, Vec<_>) = cubes.into_iter().unzip();
    let mut sets = DisjointSet::with_len(keys.len());
    let mut area_around = vec![0.0; keys.len()];
    for (index, key) in keys.iter().enumerate() {
        for neighbour in cubes_around((*key).into()) {
            if let Ok(other) = keys.binary_search(&neighbour.into()) {
                sets.join(index, other);
                area_around[index] += cubes[other].1;
            }
        }
    }
    let piece = |set: Vec<usize>| {
        let ground: Vec<Vec3> = set.iter().flat_map(|index| &cubes[*index].0).copied().collect();
        // The middle of a ring of wall tops is on none of them.
        let most = set.iter().map(|index| area_around[*index]).fold(0.0, f32::max);
        let broad = || set.iter().filter(|index| area_around[**index] >= 0.8 * most).flat_map(|index| &cubes[*index].0);
        let middle = Aabb::around(broad().copied()).center();
        let position = *broad().min_by_key(|point| point.distance(middle).to_bits())?;
        let area = set.iter().map(|index| cubes[*index].1).sum();
        (frame.square_metres(area) >= MIN_PIECE_AREA).then_some(Piece { position, area, ground })
    };
    let mut pieces: Vec<Piece> = sets.sets().into_iter().filter_map(piece).collect();
    pieces.sort_by(|a, b| b.area.total_cmp(&a.area));
    pieces
}
