//! The surface of a union of convex cells: from each cell's faces, whatever another cell covers is cut away.

use std::ops::Range;

use anyhow::Result;
use glam::{DVec3, DVec4};

use super::convex::{ON_A_PLANE, Polygon, area_over_perimeter, behind, heights};
use super::lumps::UseBudget;
use crate::task::yield_now;

/// A piece whose area is under this fraction of its perimeter is dropped.
const SLIVER: f64 = 0.005;

/// Two planes that a face lies in have normals with at least this cosine. A sliver lies in many others too.
const PARALLEL: f64 = 0.9;

/// A face of a cell, clockwise from outside.
#[derive(Clone)]
pub struct Side {
    pub plane: DVec4,
    pub corners: Polygon,
}

/// A convex space.
pub type Cell = Vec<Side>;

#[derive(Clone, Copy, Default)]
struct Bounds(DVec3, DVec3);

impl Bounds {
    fn around<'a>(points: impl IntoIterator<Item = &'a DVec3>) -> Self {
        points.into_iter().fold(Self(DVec3::MAX, DVec3::MIN), |Self(min, max), p| Self(min.min(*p), max.max(*p)))
    }

    fn touches(self, other: Self) -> bool {
        (self.0 - other.1).max(other.0 - self.1).max_element() <= ON_A_PLANE
    }
}

/// Boxes round runs of cells, as a binary heap. Cells come in the order of their tree, so a run of them lies together.
struct BoundsTree(Vec<Bounds>);

impl BoundsTree {
    fn of(leaves: &[Bounds]) -> Self {
        let mut tree = Self(vec![Bounds::default(); 4 * leaves.len()]);
        tree.fill(1, leaves);
        tree
    }

    fn fill(&mut self, node: usize, leaves: &[Bounds]) -> Bounds {
        self.0[node] = if let [leaf] = leaves {
            *leaf
        } else {
            let (first, second) = leaves.split_at(leaves.len() / 2);
            let (a, b) = (self.fill(2 * node, first), self.fill(2 * node + 1, second));
            Bounds(a.0.min(b.0), a.1.max(b.1))
        };
        self.0[node]
    }

    fn gather(&self, node: usize, cells: Range<usize>, bounds: Bounds, found: &mut Vec<usize>) {
        match cells.len() {
            _ if !self.0[node].touches(bounds) => {}
            1 => found.push(cells.start),
            count => {
                self.gather(2 * node, cells.start..cells.start + count / 2, bounds, found);
                self.gather(2 * node + 1, cells.start + count / 2..cells.end, bounds, found);
            }
        }
    }
}

pub fn corners_of(cell: &[Side]) -> impl Iterator<Item = &DVec3> {
    cell.iter().flat_map(|side| &side.corners)
}

/// The pieces of the cells' faces that bound their union. There must be a cell.
pub async fn surface_of_union(cells: &[Cell], budget: &mut UseBudget) -> Result<Vec<Side>> {
    let bounds: Vec<Bounds> = cells.iter().map(|cell| Bounds::around(corners_of(cell))).collect();
    let volume = |cell: &usize| (bounds[*cell].1 - bounds[*cell].0).element_product();
    let tree = BoundsTree::of(&bounds);
    let mut surface = Vec::new();
    let mut near = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        yield_now().await;
        for side in cell {
            near.clear();
            tree.gather(1, 0..cells.len(), Bounds::around(&side.corners), &mut near);
            budget.spend(near.len())?;
            // A large cell is likely to cover the whole face, which small ones would first cut into pieces.
            near.sort_by(|a, b| volume(b).total_cmp(&volume(a)));
            let mut pieces = vec![side.corners.clone()];
            for &other in near.iter().filter(|other| **other != index) {
                budget.spend(pieces.len())?;
                for piece in std::mem::take(&mut pieces) {
                    match outside(&piece, side.plane.truncate(), &cells[other], other < index) {
                        Some(parts) => pieces.extend(parts),
                        None => pieces.push(piece),
                    }
                }
            }
            surface.extend(
                pieces.into_iter().filter(|piece| !is_sliver(piece)).map(|corners| Side { plane: side.plane, corners }),
            );
        }
    }
    Ok(surface)
}

fn is_sliver(polygon: &[DVec3]) -> bool {
    area_over_perimeter(polygon) < SLIVER
}

/// The parts of a polygon that are outside a cell. `None` if the cell misses it, so that it stays whole.
///
/// Of two faces in one plane that point the same way, only that of the earlier cell is kept.
fn outside(polygon: &[DVec3], normal: DVec3, cell: &[Side], is_earlier: bool) -> Option<Vec<Polygon>> {
    let mut cutting = Vec::new();
    for Side { plane, .. } in cell {
        let (low, high) = heights(*plane, polygon);
        let cosine = normal.dot(plane.truncate());
        let is_in_the_plane = low >= -ON_A_PLANE && high <= ON_A_PLANE && cosine.abs() > PARALLEL;
        if low >= -ON_A_PLANE && !(is_in_the_plane && (is_earlier || cosine < 0.0)) {
            return None;
        }
        if high > ON_A_PLANE {
            cutting.push(*plane);
        }
    }
    let mut parts = Vec::new();
    let mut rest = polygon.to_vec();
    for plane in cutting {
        parts.push(behind(&rest, -plane, ON_A_PLANE));
        rest = behind(&rest, plane, ON_A_PLANE);
    }
    if !parts.is_empty() && is_sliver(&rest) {
        return None;
    }
    parts.retain(|part| !is_sliver(part));
    Some(parts)
}
