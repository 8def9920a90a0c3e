//! Distances to a level by brute force. Nothing here uses the tree or `geom`'s tests, so that a mistake
//! in those cannot hide itself.

use glam::{DAffine3, DMat3, DVec3};

use crate::Bsp;
use crate::level::Level;

/// How far around the body each of the nested lists of triangles reaches, in metres.
const MARGINS: [f32; 3] = [20.0, 3.0, 0.4];

/// A triangle, and the box around it.
#[derive(Clone, Copy)]
pub struct Facet {
    corners: [DVec3; 3],
    normal: DVec3,
    bounds: Bounds,
}

/// The nearest point of one triangle to a capsule's axis.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub point: DVec3,
    /// From `point` to the axis.
    pub normal: DVec3,
    pub distance: f64,
    /// The triangle's own normal, on the capsule's side.
    pub face: DVec3,
}

impl Touch {
    pub fn is_on_a_face(&self) -> bool {
        self.normal.abs_diff_eq(self.face, 1e-6)
    }
}

#[derive(Clone, Copy)]
struct Bounds(DVec3, DVec3);

impl Bounds {
    fn around(a: DVec3, b: DVec3, margin: f64) -> Self {
        Self(a.min(b) - margin, a.max(b) + margin)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.0.cmple(other.1).all() && other.0.cmple(self.1).all()
    }

    fn contains(&self, other: &Self) -> bool {
        self.0.cmple(other.0).all() && other.1.cmple(self.1).all()
    }
}

pub fn facets_of(tree: &Bsp) -> Vec<Facet> {
    tree.solid_triangles().map(|(_, triangle)| Facet::new(triangle.corners.map(DVec3::from))).collect()
}

/// A mover's triangles as they are modelled, and its pose before and after a tick.
pub struct MovedFacets<'a> {
    pub facets: &'a [Facet],
    pub poses: [DAffine3; 2],
}

/// The triangles near one moving body. Each list is filtered from the one before it when the body leaves its box.
pub struct Reference<'a> {
    all: &'a [Facet],
    lists: [(f64, Bounds, Vec<&'a Facet>); MARGINS.len()],
    /// Those of the movers, where they now are.
    posed: Vec<Facet>,
}

impl<'a> Reference<'a> {
    pub fn new(all: &'a [Facet], level: &Level) -> Self {
        let empty = Bounds(DVec3::INFINITY, DVec3::NEG_INFINITY);
        Self {
            all,
            lists: MARGINS.map(|metres| (level.frame.units(metres).into(), empty, Vec::new())),
            posed: Vec::new(),
        }
    }

    pub fn set_movers(&mut self, movers: &[MovedFacets]) {
        self.posed.clear();
        for MovedFacets { facets, poses: [_, pose] } in movers {
            self.posed.extend(
                facets.iter().map(|facet| Facet::new(facet.corners.map(|corner| pose.transform_point3(corner)))),
            );
        }
    }

    /// Whether a point that goes from `a` to `b` in a tick passes through what stands still, or a mover passes through it.
    pub fn is_crossed_in_a_tick(&mut self, movers: &[MovedFacets], a: DVec3, b: DVec3) -> bool {
        let posed = std::mem::take(&mut self.posed);
        let crosses_the_still = self.is_crossed(a, b);
        self.posed = posed;
        crosses_the_still
            || movers.iter().any(|MovedFacets { facets, poses: [before, after] }| {
                let (a, b) = (before.inverse().transform_point3(a), after.inverse().transform_point3(b));
                facets.iter().any(|facet| facet.crossing(a, b).is_some())
            })
    }

    /// Each triangle that is within `reach` of the segment from `a` to `b`.
    pub fn touches(&mut self, a: DVec3, b: DVec3, reach: f64) -> Vec<Touch> {
        let is_near_plane = |facet: &&Facet| {
            let [from, to] = [a, b].map(|end| (end - facet.corners[0]).dot(facet.normal));
            from.min(to) <= reach && from.max(to) >= -reach
        };
        let near = self.near(Bounds::around(a, b, reach)).filter(is_near_plane);
        near.map(|facet| facet.touch(a, b)).filter(|touch| touch.distance <= reach).collect()
    }

    /// Whether the segment from `a` to `b` passes through a triangle.
    pub fn is_crossed(&mut self, a: DVec3, b: DVec3) -> bool {
        self.near(Bounds::around(a, b, 0.0)).any(|facet| facet.crossing(a, b).is_some())
    }

    /// The normal of the first triangle on the way from `a` to `b`, on the side of `a`.
    pub fn first_face(&mut self, a: DVec3, b: DVec3) -> Option<DVec3> {
        let hits = self.near(Bounds::around(a, b, 0.0)).filter_map(|facet| Some((facet.crossing(a, b)?, facet.normal)));
        let (_, normal) = hits.min_by(|(p, _), (q, _)| p.distance(a).total_cmp(&q.distance(a)))?;
        Some(normal * normal.dot(a - b).signum())
    }

    fn near(&mut self, query: Bounds) -> impl Iterator<Item = &Facet> {
        let mut needed = query;
        let mut first_stale = self.lists.len();
        while first_stale > 0 && !self.lists[first_stale - 1].1.contains(&needed) {
            first_stale -= 1;
            let (margin, bounds, _) = &mut self.lists[first_stale];
            *bounds = Bounds::around(needed.0, needed.1, *margin);
            needed = *bounds;
        }
        for index in first_stale..self.lists.len() {
            let bounds = self.lists[index].1;
            let is_inside = |facet: &&Facet| facet.bounds.overlaps(&bounds);
            self.lists[index].2 = match index.checked_sub(1) {
                Some(wider) => self.lists[wider].2.iter().copied().filter(is_inside).collect(),
                None => self.all.iter().filter(is_inside).collect(),
            };
        }
        self.lists[MARGINS.len() - 1]
            .2
            .iter()
            .copied()
            .chain(&self.posed)
            .filter(move |facet| facet.bounds.overlaps(&query))
    }
}

impl Facet {
    fn new(corners @ [a, b, c]: [DVec3; 3]) -> Self {
        Self { corners, normal: (b - a).cross(c - a).normalize(), bounds: Bounds(a.min(b).min(c), a.max(b).max(c)) }
    }

    /// By Cramer's rule.
    fn crossing(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        let [a, b, c] = self.corners;
        let [u, v, t] = (DMat3::from_cols(b - a, c - a, from - to).try_inverse()? * (from - a)).to_array();
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (0.0..=1.0).contains(&t)).then(|| from.lerp(to, t))
    }

    /// The nearest pair of points is a crossing, or an end of the segment over the face, or has a point on an edge.
    fn touch(&self, from: DVec3, to: DVec3) -> Touch {
        let [a, b, c] = self.corners;
        let edges = [(a, b), (b, c), (c, a)];
        let over_face = |end: DVec3| {
            let is_inside = edges.iter().all(|&(p, q)| (q - p).cross(end - p).dot(self.normal) >= 0.0);
            is_inside.then(|| (end - self.normal * (end - a).dot(self.normal), end))
        };
        let others = [self.crossing(from, to).map(|point| (point, point)), over_face(from), over_face(to)];
        let pairs = edges.into_iter().map(|(p, q)| nearest_between(p, q, from, to)).chain(others.into_iter().flatten());
        let distance = |(point, on_axis): &(DVec3, DVec3)| point.distance_squared(*on_axis);
        let (point, on_axis) = pairs.min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("there are three edges");
        let normal = (on_axis - point).normalize_or(self.normal);
        Touch { point, normal, distance: point.distance(on_axis), face: self.normal * self.normal.dot(normal).signum() }
    }
}

/// The nearest points of two segments. The second may have no length.
fn nearest_between(a: DVec3, b: DVec3, c: DVec3, d: DVec3) -> (DVec3, DVec3) {
    let on_segment = |point: DVec3, p: DVec3, q: DVec3| {
        p.lerp(q, ((point - p).dot(q - p) / p.distance_squared(q).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
    };
    let across = (b - a).cross(d - c);
    let along_first = (c - a).cross(d - c).dot(across) / across.length_squared().max(f64::MIN_POSITIVE);
    let second = on_segment(a.lerp(b, along_first.clamp(0.0, 1.0)), c, d);
    (on_segment(second, a, b), second)
}
