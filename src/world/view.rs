//! The colliders that one query or one body meets, and the queries of a tree over all of them.

use glam::{DVec3, Vec3};

use super::collider::{Collider, Filter, position_of};
use super::isometry::Transform;
use crate::bsp::{ColliderId, SearchObserver};
use crate::geom::{Aabb, Nearest, PreciseTriangle, ROUNDING};
use crate::{Bsp, ClosestPoint, Hit, SphereHit};

/// A [`World`](crate::World) through a [`Filter`], or a plain [`Bsp`] as a world of one. It is cheap to copy.
///
/// Its queries follow the rules of the tree's own. Of equal answers, that of the collider which was added first wins.
#[derive(Clone, Copy, Debug)]
pub struct WorldView<'a> {
    /// A tree with no pose, which is the first collider. Every filter passes it.
    base: Option<&'a Bsp>,
    colliders: &'a [Collider],
    filter: Filter,
    /// How far the colliders are through their moves, from 0 to 1.
    time: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TriangleId {
    pub collider: ColliderId,
    /// In the collider's tree.
    pub index: u32,
}

/// A collider's tree at one time.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub id: ColliderId,
    pub tree: &'a Bsp,
    pub transform: Transform,
}

/// Where a moving sphere first touches a world, in `f64`.
pub(crate) struct SphereTouch {
    pub t: f64,
    pub triangle: TriangleId,
    pub nearest: Nearest,
}

impl<'a> From<&'a Bsp> for WorldView<'a> {
    fn from(tree: &'a Bsp) -> Self {
        Self::new(Some(tree), &[], Filter::default())
    }
}

impl WorldView<'_> {
    /// The first hit of a segment, as in [`Bsp::intersect`].
    pub fn intersect(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.intersect_observed(from, to, &mut ())
    }

    /// The first touch of a moving sphere, as in [`Bsp::cast_sphere`].
    pub fn cast_sphere(&self, from: Vec3, to: Vec3, radius: f32) -> Option<SphereHit> {
        if !((to - from).is_finite() && radius > 0.0 && radius.is_finite()) {
            return None;
        }
        let SphereTouch { t, triangle, nearest } = self.cast_sphere_precisely(from.into(), to.into(), radius.into())?;
        Some(SphereHit::new(t, triangle.collider, triangle.index, &nearest))
    }

    /// The nearest point, as in [`Bsp::closest_point`].
    pub fn closest_point(&self, point: Vec3, max_distance: f32) -> Option<ClosestPoint> {
        let mut best = self.base.and_then(|tree| tree.closest_point(point, max_distance));
        for Placed { id, tree, transform } in self.posed_near(Aabb::around([point]).grown(max_distance)) {
            let reach = best.map_or(max_distance, |best| best.distance);
            let Some(local) = tree.closest_point(transform.local_point(point.into()).as_vec3(), reach) else {
                continue;
            };
            if best.is_none_or(|best| local.distance < best.distance) {
                let point = transform.point(local.point.into()).as_vec3();
                let normal = (transform.rotation * local.normal.as_dvec3()).as_vec3();
                best = Some(ClosestPoint { point, normal, collider: id, ..local });
            }
        }
        best
    }
}

impl<'a> WorldView<'a> {
    /// `colliders` are in order of id, and with a `base` none has the first id.
    pub(crate) fn new(base: Option<&'a Bsp>, colliders: &'a [Collider], filter: Filter) -> Self {
        Self { base, colliders, filter, time: 1.0 }
    }

    /// The colliders part of the way through their moves.
    pub(crate) fn at_time(&self, time: f64) -> Self {
        Self { time, ..*self }
    }

    #[inline]
    pub(crate) fn base(&self) -> Option<&'a Bsp> {
        self.base
    }

    #[inline]
    pub(crate) fn has_posed_colliders(&self) -> bool {
        !self.colliders.is_empty()
    }

    /// No triangle is further than this from `point`.
    pub(crate) fn distance_past_everything(&self, point: DVec3) -> f64 {
        let all = self.colliders.iter().map(|collider| collider.swept_bounds).chain(self.base.map(Bsp::bounds));
        let Aabb { min, max } = all.fold(Aabb::around([point.as_vec3()]), Aabb::union);
        min.as_dvec3().distance(max.into())
    }

    fn colliders_near(&self, region: Aabb) -> impl Iterator<Item = &'a Collider> + use<'a> {
        let filter = self.filter;
        self.colliders.iter().filter(move |collider| collider.swept_bounds.overlaps(region) && filter.passes(collider))
    }

    /// The colliders but the base that may reach into `region`.
    pub(crate) fn posed_near(&self, region: Aabb) -> impl Iterator<Item = Placed<'a>> + use<'a> {
        let time = self.time;
        let place = move |collider: &'a Collider| Placed {
            id: collider.id,
            tree: collider.tree(),
            transform: collider.transform_at(time),
        };
        self.colliders_near(region).map(place)
    }

    /// The colliders that move in this tick, and may reach into `region` on the way.
    pub(crate) fn moving_near(&self, region: Aabb) -> impl Iterator<Item = &'a Collider> + use<'a> {
        self.colliders_near(region).filter(|collider| collider.is_moving())
    }

    /// The collider with this id, if it moves in this tick.
    pub(crate) fn moving(&self, id: ColliderId) -> Option<&'a Collider> {
        self.posed(id).filter(|collider| collider.is_moving())
    }

    #[inline]
    fn posed(&self, id: ColliderId) -> Option<&'a Collider> {
        Some(&self.colliders[position_of(self.colliders, id)?])
    }

    /// The corners of a triangle that a query of this view has found.
    #[inline]
    pub(crate) fn corners(&self, id: TriangleId) -> [DVec3; 3] {
        match self.base {
            Some(tree) if id.collider == ColliderId::default() => tree.triangles()[id.index as usize].precise_corners(),
            _ => self.posed_corners(id),
        }
    }

    #[inline(never)]
    fn posed_corners(&self, id: TriangleId) -> [DVec3; 3] {
        let collider = self.posed(id.collider).expect("the triangle is in this view");
        let transform = collider.transform_at(self.time);
        collider.tree().triangles()[id.index as usize].precise_corners().map(|corner| transform.point(corner))
    }

    #[inline]
    pub(crate) fn triangle(&self, id: TriangleId) -> PreciseTriangle {
        PreciseTriangle::new(self.corners(id))
    }

    /// Only the base's search is observed, since the nodes of the other trees have numbers of their own.
    pub(crate) fn intersect_observed(&self, from: Vec3, to: Vec3, observer: &mut impl SearchObserver) -> Option<Hit> {
        let in_base = self.base.and_then(|tree| tree.intersect_observed(from, to, observer));
        if !self.has_posed_colliders() || !(to - from).is_finite() {
            return in_base;
        }
        let posed = self.first_posed_crossing(from.into(), to.into(), |_| true);
        let Some((t, id)) = posed.filter(|(t, _)| in_base.is_none_or(|hit| *t < hit.t)) else { return in_base };
        Some(Hit::new([from, to], t, self.triangle(id).normal.as_vec3(), id.collider, id.index))
    }

    /// The first triangle that the segment crosses, among those with an area that `filter` takes.
    pub(crate) fn first_crossing(
        &self,
        from: DVec3,
        to: DVec3,
        filter: impl Fn(TriangleId) -> bool,
    ) -> Option<TriangleId> {
        let id = |index| TriangleId { collider: ColliderId::default(), index };
        let in_base = self
            .base
            .and_then(|tree| tree.first_crossing(from, to, |index| tree.has_area(index) && filter(id(index)), &mut ()));
        let in_base = in_base.map(|crossing| (crossing.t, id(crossing.index)));
        let crossings = in_base.into_iter().chain(self.first_posed_crossing(from, to, filter));
        crossings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
    }

    fn first_posed_crossing(
        &self,
        from: DVec3,
        to: DVec3,
        filter: impl Fn(TriangleId) -> bool,
    ) -> Option<(f32, TriangleId)> {
        let crossings = self.posed_near(bounds_of_segment(from, to, 0.0)).filter_map(|placed| {
            let id = |index| TriangleId { collider: placed.id, index };
            let [from, to] = [from, to].map(|end| placed.transform.local_point(end));
            let is_taken = |index| placed.tree.has_area(index) && filter(id(index));
            placed.tree.first_crossing(from, to, is_taken, &mut ()).map(|crossing| (crossing.t, id(crossing.index)))
        });
        crossings.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub(crate) fn cast_sphere_precisely(&self, from: DVec3, to: DVec3, radius: f64) -> Option<SphereTouch> {
        let in_base = self.base.and_then(|tree| tree.cast_sphere_precisely(from, to, radius)).map(|hit| SphereTouch {
            t: hit.t,
            triangle: TriangleId { collider: ColliderId::default(), index: hit.index },
            nearest: hit.nearest,
        });
        if !self.has_posed_colliders() {
            return in_base;
        }
        let posed =
            self.posed_near(bounds_of_segment(from, to, radius)).filter_map(|Placed { id, tree, transform }| {
                let hit = tree.cast_sphere_precisely(transform.local_point(from), transform.local_point(to), radius)?;
                let (point, normal) = (transform.point(hit.nearest.point), transform.rotation * hit.nearest.normal);
                let triangle = TriangleId { collider: id, index: hit.index };
                Some(SphereTouch { t: hit.t, triangle, nearest: Nearest { point, normal, ..hit.nearest } })
            });
        let depth = |touch: &SphereTouch| if touch.t == 0.0 { touch.nearest.distance } else { 0.0 };
        in_base.into_iter().chain(posed).min_by(|a, b| a.t.total_cmp(&b.t).then(depth(a).total_cmp(&depth(b))))
    }
}

/// A box around all that is within `reach` of a segment.
#[inline]
pub(crate) fn bounds_of_segment(from: DVec3, to: DVec3, reach: f64) -> Aabb {
    let bounds = Aabb::around([from.as_vec3(), to.as_vec3()]).grown(reach as f32);
    bounds.grown(ROUNDING * bounds.magnitude())
}
