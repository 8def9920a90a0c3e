//! Space that is not solid, and does something to the player in it.

use glam::Vec3;

use crate::geom::{Aabb, Plane, Triangle, convex_hull};
use crate::{Bsp, BuildOptions, Capsule, WorldView};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// It is a key, which the player takes.
    Take,
    Climb {
        speed: f32,
    },
    /// With `needs_open_top`, only what lies straight under the surface and over the ground is water.
    Swim {
        needs_open_top: bool,
    },
    Teleport {
        feet: Vec3,
    },
    /// The top of the flight is `rise` over its higher end.
    Launch {
        feet: Vec3,
        rise: f32,
    },
    Kill,
    Exit,
    /// It only marks a place, as a start or for a check.
    Nothing,
}

#[derive(Debug)]
pub struct Volume {
    /// One for each of the separate things that share its name.
    pub hulls: Vec<Hull>,
    pub effect: Effect,
}

impl Volume {
    pub fn is_touched(&self, capsule: Capsule, displacement: Vec3) -> bool {
        self.hulls.iter().any(|hull| hull.is_touched(capsule, displacement))
    }
}

/// A convex hull. It may be flat.
#[derive(Debug)]
pub struct Hull {
    pub surface: Bsp,
    pub bounds: Aabb,
    /// They face out. A flat hull has none.
    planes: Vec<Plane>,
}

impl Hull {
    /// `None` if the points lie on a line, or are too many.
    pub fn around(points: impl Iterator<Item = Vec3>) -> Option<Self> {
        let faces = convex_hull(points.map(Into::into))?;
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
            && self.bounds.encloses(Aabb::around([point]))
            && self.planes.iter().all(|plane| plane.distance(point) <= 0.0)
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
