//! Recognising the findings of one check in another, after the level has been edited.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::finding::{Finding, FindingKind};
use crate::geom::Aabb;
use crate::level::Frame;
use crate::names::ByName;

/// The most boxes that a finding's ground is kept in. Those of a vast one are coarser.
const MAX_BOXES: usize = 1000;

/// A setup of version 1 has grown each extent by this many metres.
const EXTENT_MARGIN: f32 = 0.75;

/// Its lowest corner and its highest.
pub type FileBox = [DVec3; 2];

/// A finding in the file's coordinates, since a reload may move the level's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    pub kind: ByName<FindingKind>,
    pub position: DVec3,
    #[serde(default)]
    pub summary: String,
    /// Why the designer has accepted it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// The ground or the edge that it had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ground: Vec<FileBox>,
    /// A setup of version 1 has only this box around the whole finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extent: Option<FileBox>,
}

/// How a list of known findings bears on the findings of a check.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matches {
    /// For each finding, whether the known ones cover all its ground.
    pub is_covered: Vec<bool>,
    /// For each known finding, the indices of the findings that it covers some of.
    pub met: Vec<Vec<usize>>,
}

impl Matches {
    /// The indices of the known findings that cover nothing any more.
    pub fn unmet(&self) -> impl Iterator<Item = usize> {
        (0..self.met.len()).filter(|index| self.met[*index].is_empty())
    }

    /// The indices of the known findings that cover some of a finding.
    pub fn meeting(&self, finding: usize) -> impl Iterator<Item = usize> {
        (0..self.met.len()).filter(move |index| self.met[*index].contains(&finding))
    }

    /// The notes of the known findings that cover some of a finding, each once.
    pub fn note(&self, finding: usize, known: &[KnownFinding]) -> String {
        let mut notes: Vec<&str> = Vec::new();
        for note in self.meeting(finding).map(|index| known[index].note.as_str()) {
            if !note.is_empty() && !notes.contains(&note) {
                notes.push(note);
            }
        }
        notes.join("; ")
    }
}

impl KnownFinding {
    /// `width` is the body's.
    pub fn new(finding: &Finding, frame: &Frame, width: f32) -> Self {
        Self {
            kind: ByName(finding.kind),
            position: frame.rounded_in_file(finding.position),
            summary: finding.summary.clone(),
            note: String::new(),
            ground: boxes_around(&finding.ground, frame, width, MAX_BOXES).0,
            extent: None,
        }
    }
}

/// At most `max_boxes` boxes that hold all the points, and how wide they may be: `width`, or more if that takes too many.
pub(in crate::check) fn boxes_around(
    points: &[Vec3],
    frame: &Frame,
    mut width: f32,
    max_boxes: usize,
) -> (Vec<FileBox>, f32) {
    loop {
        let boxes = rows(points, frame, width);
        if boxes.len() <= max_boxes {
            let in_file = |row: Aabb| [row.min, row.max].map(|corner| frame.rounded_in_file(corner));
            return (boxes.into_iter().map(in_file).collect(), width);
        }
        width *= 2.0;
    }
}

/// The boxes around the points in each unbroken row of cubes.
fn rows(points: &[Vec3], frame: &Frame, cell: f32) -> Vec<Aabb> {
    let mut cubes: BTreeMap<[i32; 3], Aabb> = BTreeMap::new();
    for &point in points {
        let IVec3 { x, y, z } = (frame.up.upright() * point / cell).floor().as_ivec3();
        let cube = cubes.entry([y, z, x]).or_insert(Aabb::EMPTY);
        *cube = cube.union(Aabb::around([point]));
    }
    let cubes: Vec<([i32; 3], Aabb)> = cubes.into_iter().collect();
    let rows = cubes.chunk_by(|([y, z, x], _), (next, _)| *next == [*y, *z, x + 1]);
    rows.map(|row| row.iter().fold(Aabb::EMPTY, |all, (_, cube)| all.union(*cube))).collect()
}

/// Of the falls that a known one meets, those that are another opening beside it, as a hole is at the foot of a parapet.
/// The two pieces of an edge that has been split both lie on its own ground, and such a hole mostly does not.
fn falls_that_are_only_near(
    known: &KnownFinding,
    met: &[usize],
    findings: &[Finding],
    frame: &Frame,
    width: f32,
) -> Vec<usize> {
    if known.kind.0 != FindingKind::Fall || met.len() < 2 {
        return Vec::new();
    }
    let boxes: Vec<Aabb> = known.ground.iter().map(|corners| local(frame, corners).grown(0.1 * width)).collect();
    let share = |index: &usize| {
        let ground = &findings[*index].ground;
        ground.iter().filter(|point| boxes.iter().any(|own| own.contains(**point))).count() as f32 / ground.len() as f32
    };
    let best = met.iter().map(share).fold(0.0, f32::max);
    met.iter().copied().filter(|index| share(index) < 0.5 * best).collect()
}

/// A known finding covers findings of its kind on the ground that it had, give or take the body's `width`.
pub fn match_findings(known: &[KnownFinding], findings: &[Finding], frame: &Frame, width: f32) -> Matches {
    let mut matches = Matches { is_covered: Vec::new(), met: vec![Vec::new(); known.len()] };
    for (index, finding) in findings.iter().enumerate() {
        let mut boxes: Vec<(usize, Aabb)> = Vec::new();
        for (owner, known) in known.iter().enumerate().filter(|(_, known)| known.kind.0 == finding.kind) {
            let grown = known.ground.iter().map(|corners| local(frame, corners).grown(width));
            boxes.extend(grown.filter(|grown| grown.overlaps(finding.extent)).map(|grown| (owner, grown)));
        }
        let mut is_covered = true;
        for point in &finding.ground {
            let Some(found) = boxes.iter().position(|(_, grown)| grown.contains(*point)) else {
                is_covered = false;
                continue;
            };
            let met = &mut matches.met[boxes[found].0];
            if met.last() != Some(&index) {
                met.push(index);
            }
            // The next point is mostly in the same box.
            boxes[..=found].rotate_right(1);
        }
        matches.is_covered.push(is_covered);
    }
    for (owner, known) in known.iter().enumerate() {
        for index in falls_that_are_only_near(known, &matches.met[owner], findings, frame, width) {
            matches.met[owner].retain(|other| *other != index);
            let has_another_owner = matches.meeting(index).next().is_some();
            matches.is_covered[index] &= has_another_owner;
        }
        for index in known
            .extent
            .map(|extent| within_extent(known.kind.0, local(frame, &extent), findings, frame))
            .unwrap_or_default()
        {
            matches.is_covered[index] = true;
            matches.met[owner].push(index);
        }
    }
    matches
}

/// The findings that an acceptance of version 1 stands for. There may be several: version 1 made one trap of all the ground
/// below a drop, and split open edges at other points.
fn within_extent(kind: FindingKind, extent: Aabb, findings: &[Finding], frame: &Frame) -> Vec<usize> {
    let margin = frame.units(EXTENT_MARGIN);
    let is_of_its_kind =
        |finding: &Finding| finding.kind == kind || (kind, finding.kind) == (FindingKind::Trap, FindingKind::DeadEnd);
    let candidates = || findings.iter().enumerate().filter(|(_, finding)| is_of_its_kind(finding));
    // A hole in a floor lies within the extent of that floor's open edges, but is far smaller.
    let difference = |(index, finding): (usize, &Finding)| {
        let own = finding.extent.grown(margin);
        let difference = own.min.distance(extent.min) + own.max.distance(extent.max);
        let smaller_size = own.min.distance(own.max).min(extent.min.distance(extent.max));
        (own.overlaps(extent) && difference < 2.0 * smaller_size).then_some((difference.to_bits(), index))
    };
    let is_a_part = |finding: &Finding| {
        (kind == FindingKind::Trap || finding.span.is_some()) && extent.grown(margin).encloses(finding.extent)
    };
    let alike = candidates().filter_map(difference).min().map(|(_, index)| index);
    candidates()
        .filter(|(index, finding)| Some(*index) == alike || is_a_part(finding))
        .map(|(index, _)| index)
        .collect()
}

pub(in crate::check) fn local(frame: &Frame, corners: &FileBox) -> Aabb {
    Aabb::around(corners.map(|corner| frame.local(corner)))
}
