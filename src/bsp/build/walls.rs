//! The classic builder on a floor plan. Its pieces are upright rectangles, as the textbooks' are lines.
//!
//! With triangles as its pieces, each wall would take two nodes, and six once a plane had cut it.

use glam::Vec3;
use smallvec::{SmallVec, smallvec};

use super::classic::{self, Piece};
use super::{BuildError, BuildObserver, BuildState, Link};
use crate::bsp::{Node, ROOT};
use crate::geom::{Plane, Triangle};

/// How near a picked point must be to a piece of its wall, in the level's units.
const PICK_TOLERANCE: f32 = 1e-4;

/// A splitter that a student has chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WallPick {
    pub wall: usize,
    /// A point on the base of the piece that is meant. `None` for every piece of the wall.
    pub point: Option<Vec3>,
}

impl WallPick {
    /// Whether this is a pick of the piece of `wall` whose base has these ends.
    pub fn is_of(&self, wall: usize, [from, to]: [Vec3; 2]) -> bool {
        let is_between = |point: Vec3| (point - from).dot(point - to) < PICK_TOLERANCE.powi(2);
        self.wall == wall && self.point.is_none_or(is_between)
    }
}

/// A wall that stands on the line from `from` to `to`, and whose top is `rise` above that.
pub(crate) fn wall_triangles([from, to]: [Vec3; 2], rise: Vec3) -> [Triangle; 2] {
    [Triangle::new(from, to, to + rise), Triangle::new(from, to + rise, from + rise)]
}

#[derive(Clone, Copy)]
struct WallPiece {
    ends: [Vec3; 2],
    rise: Vec3,
    plane: Plane,
    /// The index of the wall's first triangle.
    source: u32,
}

impl Piece for WallPiece {
    fn plane(&self) -> Plane {
        self.plane
    }

    /// It has both ends of the base, and every plane that is tried is upright.
    fn stand_in(&self) -> (u32, Triangle) {
        (self.source, wall_triangles(self.ends, self.rise)[0])
    }

    fn triangles(&self) -> impl Iterator<Item = (u32, Triangle)> {
        (self.source..).zip(wall_triangles(self.ends, self.rise))
    }

    fn split(&self, plane: &Plane, _: f32) -> [SmallVec<[Self; 2]>; 2] {
        let [from, to] = self.ends;
        let [here, there] = self.ends.map(|end| f64::from(plane.distance(end)));
        let cut = from.as_dvec3().lerp(to.as_dvec3(), here / (here - there)).as_vec3();
        let [first, second] = [[from, cut], [cut, to]].map(|ends| smallvec![Self { ends, ..*self }]);
        if here > 0.0 { [first, second] } else { [second, first] }
    }
}

/// A solid floor takes the root, and has all the walls in front of it.
pub(super) async fn build(
    state: &mut BuildState<'_>,
    usable: Vec<u32>,
    picks: &[WallPick],
    observer: &mut impl BuildObserver,
) -> Result<(), BuildError> {
    let triangle = |index: u32| state.triangles[index as usize];
    let first_of_floor = state.triangles.len() as u32 - 2;
    let whole = |source: u32| {
        let [from, to, top] = triangle(source).corners;
        WallPiece { ends: [from, to], rise: top - to, plane: triangle(source).plane(), source }
    };
    let walls = usable.iter().filter(|index| **index < first_of_floor && index.is_multiple_of(2));
    let pieces: Vec<WallPiece> = walls.map(|index| whole(*index)).collect();

    let mut link = Link::Root;
    if usable.contains(&first_of_floor) {
        let floor = [first_of_floor, first_of_floor + 1];
        state.tree.pieces.extend(floor.map(triangle));
        state.tree.references.extend(floor);
        state.tree.nodes.push(Node::new(triangle(first_of_floor).plane(), classic::TOLERANCE, 0..2));
        link = Link::FrontOf(ROOT);
    }
    let rank = |piece: &WallPiece| picks.iter().position(|pick| pick.is_of(piece.source as usize / 2, piece.ends));
    classic::build_subtree(state, pieces, link, rank, observer).await
}
