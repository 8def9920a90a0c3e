//! Telling a newer version of a level from another level of the same name, by the corners that the two share.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::mesh::Mesh;

/// How many corners stand for a level. The share that two have in common is then known to about 5%.
const SAMPLES: usize = 128;

/// Corners are rounded to this many of the file's units, so that rounding in an exporter makes no other corner.
const GRID: f64 = 0.01;

/// The smallest hashes of a level's corners, known as a bottom-k sketch. The hash picks the same corners in every
/// version that has them. It is stored, so the hash must not change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint(BTreeSet<u32>);

impl Fingerprint {
    pub fn of(mesh: &Mesh) -> Self {
        let mut smallest = BTreeSet::new();
        let mut limit = u32::MAX;
        for position in &mesh.positions {
            let corner = ((mesh.origin + position.as_dvec3()) / GRID).round().as_i64vec3();
            let hash = crc32fast::hash(corner.to_array().map(i64::to_le_bytes).as_flattened());
            if hash <= limit && smallest.insert(hash) && smallest.len() > SAMPLES {
                limit = smallest.pop_last().unwrap_or(limit);
            }
        }
        Self(smallest)
    }

    /// The share of the smaller level's corners that the other has too.
    pub fn likeness(&self, other: &Self) -> f32 {
        // Above the last hash of a full sketch, it is not known what that level has.
        let limit = |Self(hashes): &Self| hashes.iter().nth(SAMPLES - 1).copied().unwrap_or(u32::MAX);
        let known = ..=limit(self).min(limit(other));
        let smaller = self.0.range(known).count().min(other.0.range(known).count());
        self.0.intersection(&other.0).count() as f32 / smaller.max(1) as f32
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.likeness(other) > 0.5
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, vec3};

    use super::*;

    fn of_rows(rows: std::ops::Range<u16>, origin: f32) -> Fingerprint {
        let corners = rows.flat_map(|z| (0..100u16).map(move |x| vec3(x.into(), 0.3, z.into()) - origin));
        Fingerprint::of(&Mesh { origin: DVec3::splat(origin.into()), positions: corners.collect(), ..Mesh::default() })
    }

    #[test]
    fn level_that_is_edited_or_doubled_is_like_itself_and_a_neighbour_is_not() {
        let level = of_rows(0..100, 0.0);
        assert!(level.is_like(&of_rows(20..120, 37.0)));
        assert!(level.is_like(&of_rows(0..200, 0.0)));
        assert!(!level.is_like(&of_rows(80..180, 0.0)));
    }
}
