//! A convex space that is not solid, in which an entity senses the player or acts.

use std::ops::Deref;

use glam::{BVec3, Vec3};

use crate::geom::{Aabb, Plane, Triangle, convex_hull};
use crate::{Bsp, BuildOptions, Capsule, WorldView};

/// A point this far outside, as a share of the coordinates, is still inside. So two hulls that meet leave no crack.
const SEAM: f32 = 2e-6;

/// Bit 0 of a corner's index chooses its x, bit 1 its y and bit 2 its z.
pub fn corners_of(Aabb { min, max }: Aabb) -> [Vec3; 8] {
    std::array::from_fn(|bits| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), max, min))
}

/// A convex hull. It may be flat.
#[derive(Debug)]
pub struct Hull {
    pub surface: Bsp,
    pub bounds: Aabb,
    /// They face out. A flat hull has none.
    planes: Vec<Plane>,
}

/// An entity's hulls. A map's water has hundreds, so each few that follow each other have a box around them.
#[derive(Debug)]
pub struct Hulls {
    list: Vec<Hull>,
    boxes: Vec<Aabb>,
}

impl Hulls {
    const IN_A_BOX: usize = 12;

    pub fn new(list: Vec<Hull>) -> Self {
        let around = |hulls: &[Hull]| hulls.iter().map(|hull| hull.bounds).fold(Aabb::EMPTY, Aabb::union);
        Self { boxes: list.chunks(Self::IN_A_BOX).map(around).collect(), list }
    }

    /// Those whose bounds overlap a region.
    pub fn near(&self, region: Aabb) -> impl Iterator<Item = &Hull> {
        let groups =
            self.list.chunks(Self::IN_A_BOX).zip(&self.boxes).filter(move |(_, bounds)| bounds.overlaps(region));
        groups.flat_map(|(hulls, _)| hulls).filter(move |hull| hull.bounds.overlaps(region))
    }

    pub fn around(&self, point: Vec3) -> impl Iterator<Item = &Hull> {
        self.near(Aabb { min: point, max: point }).filter(move |hull| hull.contains(point))
    }

    pub fn contain(&self, point: Vec3) -> bool {
        self.around(point).next().is_some()
    }
}

impl Deref for Hulls {
    type Target = [Hull];

    fn deref(&self) -> &[Hull] {
        &self.list
    }
}

impl Hull {
    /// Too many points get the box around them. `None` if they lie on a line.
    pub fn around(points: &[Vec3]) -> Option<Self> {
        let of_box = || convex_hull(corners_of(Aabb::around(points.iter().copied())).into_iter().map(Into::into));
        let faces = convex_hull(points.iter().map(|point| point.as_dvec3())).or_else(of_box)?;
        let triangles = faces.iter().map(|corners| Triangle::from(corners.map(|corner| corner.as_vec3())));
        let surface = Bsp::build(triangles, BuildOptions::default()).ok()?;
        let mut planes: Vec<Plane> = surface.solid_triangles().map(|(_, triangle)| triangle.plane()).collect();
        let first = *planes.first()?;
        if planes.iter().all(|plane| plane.normal.dot(first.normal).abs() > 0.999_999) {
            planes.clear();
        }
        Some(Self { bounds: surface.bounds(), surface, planes })
    }

    pub fn contains(&self, point: Vec3) -> bool {
        !self.planes.is_empty()
            && self.bounds.contains(point)
            && self.planes.iter().all(|plane| plane.distance(point) <= SEAM * self.bounds.magnitude())
    }

    /// How far it goes on over `point`, if that is inside.
    pub fn depth_at(&self, point: Vec3, up: Vec3) -> Option<f32> {
        let tops = self.planes.iter().filter(|plane| plane.normal.dot(up) > 0.0);
        let depths = tops.map(|top| -top.distance(point) / top.normal.dot(up));
        self.contains(point).then(|| depths.fold(f32::MAX, f32::min))
    }

    /// Whether a capsule overlaps it at any time in a straight move.
    pub fn is_touched(&self, capsule: Capsule, displacement: Vec3) -> bool {
        let ends = capsule.ends.into_iter().flat_map(|end| [end, end + displacement]);
        Aabb::around(ends).grown(capsule.radius).overlaps(self.bounds)
            && (self.contains(capsule.ends[0])
                || WorldView::from(&self.surface).cast_capsule(capsule, displacement).is_some())
    }

    /// The level direction that it is broadest towards, as a ladder is towards its climber. Its sign is arbitrary.
    pub fn facing(&self, up: Vec3) -> Vec3 {
        let sides =
            || self.surface.triangles().iter().map(|face| face.normal().reject_from_normalized(up) * face.area());
        let seen_from = |direction: Vec3| sides().map(|side| side.dot(direction).abs()).sum::<f32>();
        let largest = sides().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let first = largest.and_then(Vec3::try_normalize).unwrap_or(up.any_orthonormal_vector());
        if seen_from(first.cross(up)) > seen_from(first) { first.cross(up) } else { first }
    }
}
