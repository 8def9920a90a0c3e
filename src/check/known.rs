//! Recognising a finding of one check in another, after the level has been edited.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Finding, FindingKind};
use crate::level::Frame;
use crate::names::ByName;

/// Extents are grown by this many metres, so that a small shift of a small finding does not make it another.
const MARGIN: f32 = 0.75;

/// A finding in the file's coordinates, since a reload may move the level's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    pub kind: ByName<FindingKind>,
    pub position: DVec3,
    #[serde(default)]
    pub summary: String,
    pub extent: [DVec3; 2],
}

impl KnownFinding {
    pub fn new(finding: &Finding, frame: &Frame) -> Self {
        let extent = finding.extent.grown(frame.units(MARGIN));
        Self {
            kind: ByName(finding.kind),
            position: frame.rounded_in_file(finding.position),
            summary: finding.summary.clone(),
            extent: [extent.min, extent.max].map(|corner| frame.rounded_in_file(corner)),
        }
    }

    /// How far the corners of the two extents are apart. `None` if the findings are not one and the same:
    /// a hole in a floor lies within the extent of that floor's open edges, but is far smaller.
    fn difference(&self, other: &Self) -> Option<f64> {
        let ([min, max], [other_min, other_max]) = (self.extent, other.extent);
        let overlaps = min.cmple(other_max).all() && max.cmpge(other_min).all();
        let difference = min.distance(other_min) + max.distance(other_max);
        let smaller_size = min.distance(max).min(other_min.distance(other_max));
        (self.kind == other.kind && overlaps && difference < 2.0 * smaller_size).then_some(difference)
    }
}

/// For each finding of `now`, the index of the same finding in `before`. No index is given twice.
pub fn match_findings(before: &[KnownFinding], now: &[KnownFinding]) -> Vec<Option<usize>> {
    let pairs = now.iter().enumerate().flat_map(|(new, finding)| {
        before.iter().enumerate().filter_map(move |(old, known)| Some((finding.difference(known)?, new, old)))
    });
    let mut pairs: Vec<(f64, usize, usize)> = pairs.collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut matches = vec![None; now.len()];
    for (_, new, old) in pairs {
        if matches[new].is_none() && !matches.contains(&Some(old)) {
            matches[new] = Some(old);
        }
    }
    matches
}

/// The findings of `before`, with their indices, for which [`match_findings`] has found no match.
pub fn unmatched<'a>(
    before: &'a [KnownFinding],
    matches: &[Option<usize>],
) -> impl Iterator<Item = (usize, &'a KnownFinding)> {
    before.iter().enumerate().filter(|(index, _)| !matches.contains(&Some(*index)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fall(middle: f64, width: f64) -> KnownFinding {
        let extent = [middle - width / 2.0, middle + width / 2.0].map(DVec3::splat);
        KnownFinding { kind: ByName(FindingKind::Fall), position: DVec3::splat(middle), summary: String::new(), extent }
    }

    #[test]
    fn hole_within_open_edges_is_a_finding_of_its_own() {
        let (edges, hole) = (fall(0.0, 20.0), fall(3.0, 2.0));
        assert_eq!(match_findings(&[fall(0.5, 21.0)], &[edges.clone(), hole.clone()]), [Some(0), None]);
        let before = [edges.clone(), hole, fall(-4.0, 2.0)];
        assert_eq!(match_findings(&before, &[edges, fall(-4.2, 2.0)]), [Some(0), Some(2)]);
    }

    #[test]
    fn new_hole_beside_a_known_one_does_not_take_its_place() {
        assert_eq!(match_findings(&[fall(0.0, 2.0)], &[fall(1.0, 2.5), fall(0.0, 2.0)]), [None, Some(0)]);
    }
}
