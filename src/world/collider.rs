//! One tree in a world, its move in the current tick, and the filter that chooses among colliders.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::isometry::{Isometry, Transform};
use crate::bsp::ColliderId;
use crate::geom::{Aabb, Triangle};
use crate::{Bsp, BuildOptions};

/// The sides of a [capsule](Collider::capsule). They lie within 0.5% of its radius.
const CAPSULE_SIDES: u32 = 32;

/// A tree with a pose and layers. Many colliders can share one tree.
#[derive(Clone, Debug)]
pub struct Collider {
    pub(super) id: ColliderId,
    tree: Arc<Bsp>,
    layers: u32,
    /// Where this tick's move starts, and where it ends.
    from: Isometry,
    to: Isometry,
    transform: Transform,
    /// Around the whole of this tick's move.
    pub(super) swept_bounds: Aabb,
}

impl Collider {
    /// A collider where its tree is, on layer 1.
    pub fn new(tree: impl Into<Arc<Bsp>>) -> Self {
        let tree = tree.into();
        Self {
            id: ColliderId::default(),
            layers: 1,
            from: Isometry::IDENTITY,
            to: Isometry::IDENTITY,
            transform: Transform::IDENTITY,
            swept_bounds: tree.bounds(),
            tree,
        }
    }

    /// A character: a capsule of 32 sides whose lowest point is at the origin, as a walker's feet are.
    ///
    /// It is empty if a size is not finite, or if `up` has no direction.
    pub fn capsule(radius: f32, height: f32, up: Vec3) -> Self {
        let up = up.normalize_or_zero();
        let (u, v) = up.normalize_or(Vec3::Y).any_orthonormal_pair();
        let rings = CAPSULE_SIDES / 4;
        // The equator comes twice, once for each cap.
        let point = |ring: u32, side: u32| {
            let (center, ring) = if ring <= rings { (radius, ring) } else { ((height - radius).max(radius), ring - 1) };
            let (across, along) = (ring as f32 / rings as f32 * FRAC_PI_2).sin_cos();
            let (sin, cos) = ((side % CAPSULE_SIDES) as f32 / CAPSULE_SIDES as f32 * TAU).sin_cos();
            up * (center - along * radius) + (u * cos + v * sin) * across.max(0.0) * radius * up.length()
        };
        let quads = (0..=2 * rings).flat_map(|ring| (0..CAPSULE_SIDES).map(move |side| (ring, side)));
        let triangles = quads.flat_map(|(ring, side)| {
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, j)| point(ring + i, side + j));
            [Triangle::new(a, b, c), Triangle::new(a, c, d)]
        });
        Self::new(Bsp::build(triangles, BuildOptions::default()).expect("the default options hold a capsule"))
    }

    /// This collider, at rest in another pose.
    #[must_use]
    pub fn with_pose(mut self, pose: Isometry) -> Self {
        self.teleport(pose);
        self
    }

    /// This collider on other layers, with a bit for each.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// The tree. A hit's or a contact's `triangle` is an index into its triangles.
    pub fn tree(&self) -> &Bsp {
        &self.tree
    }

    /// The pose at the end of the current tick.
    pub fn pose(&self) -> Isometry {
        self.to
    }

    /// The layers, with a bit for each.
    pub fn layers(&self) -> u32 {
        self.layers
    }

    /// Changes the layers. With none, nothing meets the collider.
    pub fn set_layers(&mut self, layers: u32) {
        self.layers = layers;
    }

    /// Puts the collider into a pose at once, so that it carries and pushes nothing on the way. A pose that is not
    /// finite is passed over.
    pub fn teleport(&mut self, pose: Isometry) {
        self.move_to(pose);
        self.stop();
    }

    pub(crate) fn with_id(self, id: ColliderId) -> Self {
        Self { id, ..self }
    }

    pub(crate) fn id(&self) -> ColliderId {
        self.id
    }

    pub(crate) fn move_to(&mut self, pose: Isometry) {
        if pose.is_valid() && pose != self.to {
            self.to = pose;
            self.transform = pose.into();
            self.swept_bounds = self.bounds_of_the_move();
        }
    }

    pub(super) fn stop(&mut self) {
        if self.is_moving() {
            self.from = self.to;
            self.swept_bounds = self.transform.bounds(self.tree.bounds());
        }
    }

    pub(super) fn is_moving(&self) -> bool {
        self.from != self.to
    }

    fn bounds_of_the_move(&self) -> Aabb {
        let local = self.tree.bounds();
        let ends = Transform::from(self.from).bounds(local).union(self.transform.bounds(local));
        // A turning corner leaves the straight line between its ends by less than the length of its arc.
        if self.from.rotation == self.to.rotation { ends } else { ends.grown((self.angle() * self.radius()) as f32) }
    }

    /// The pose at `time`, from 0 at the start of the tick to 1 at its end.
    ///
    /// The middle of the bounds moves in a straight line, since the tree's origin may be far from its triangles.
    #[inline]
    pub(crate) fn transform_at(&self, time: f64) -> Transform {
        if time == 1.0 || !self.is_moving() {
            return self.transform;
        }
        let start = Transform::from(self.from);
        if time == 0.0 {
            return start;
        }
        let rotation = DMat3::from_quat(self.from.precise_rotation().slerp(self.to.precise_rotation(), time));
        let center = start.point(self.center()).lerp(self.transform.point(self.center()), time);
        Transform { rotation, translation: center - rotation * self.center() }
    }

    /// The furthest that any of its points within `reach` of `point` moves in this tick.
    pub(crate) fn travel_near(&self, point: DVec3, reach: f64) -> f64 {
        let [start, end] = [0.0, 1.0].map(|time| self.transform_at(time).point(self.center()));
        let shift = start.distance(end);
        shift + self.angle() * self.radius().min(point.distance(start) + shift + reach)
    }

    /// The rotation of this tick, in the world's axes.
    pub(crate) fn turn(&self) -> DQuat {
        if self.from.rotation == self.to.rotation {
            return DQuat::IDENTITY;
        }
        let turn = self.to.precise_rotation() * self.from.precise_rotation().conjugate();
        if turn.w < 0.0 { -turn } else { turn }
    }

    fn angle(&self) -> f64 {
        let turn = self.turn();
        2.0 * turn.xyz().length().atan2(turn.w)
    }

    fn center(&self) -> DVec3 {
        self.tree.bounds().center().into()
    }

    fn radius(&self) -> f64 {
        let Aabb { min, max } = self.tree.bounds();
        if min.cmple(max).all() { min.as_dvec3().distance(max.into()) / 2.0 } else { 0.0 }
    }
}

/// `colliders` are in order of id.
#[inline]
pub(super) fn position_of(colliders: &[Collider], id: ColliderId) -> Option<usize> {
    colliders.binary_search_by_key(&id, |collider| collider.id).ok()
}

/// Which colliders a query or a body meets. By default that is all that are on some layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    layers: u32,
    ignored: Option<ColliderId>,
}

impl Default for Filter {
    fn default() -> Self {
        Self::layers(u32::MAX)
    }
}

impl Filter {
    /// The colliders that are on one of these layers.
    pub const fn layers(layers: u32) -> Self {
        Self { layers, ignored: None }
    }

    /// This filter, but without one collider, such as the body's own.
    #[must_use]
    pub const fn ignoring(self, collider: ColliderId) -> Self {
        Self { ignored: Some(collider), ..self }
    }

    #[inline]
    pub(super) fn passes(&self, collider: &Collider) -> bool {
        collider.layers & self.layers != 0 && self.ignored != Some(collider.id)
    }
}
