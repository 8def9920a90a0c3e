//! The first touch of a sphere that moves in a straight line.

use glam::{DVec3, Vec3, Vec4};

use super::{Bsp, ColliderId};
use crate::geom::{Lanes, Nearest, PackedAxis, ROUNDING, order_of_touch};

/// Where a moving sphere or capsule first touches the level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SphereHit {
    /// How far along the move: 0 at its start and 1 at its end.
    pub t: f32,
    /// The point on the triangle.
    pub point: Vec3,
    /// The unit vector from that point towards the sphere's centre. On an edge or a corner, it differs
    /// from the triangle's normal.
    pub normal: Vec3,
    /// The triangle's index in [`Bsp::triangles`].
    pub triangle: usize,
    /// The collider, in a query of a [`World`](crate::World).
    pub collider: ColliderId,
}

impl SphereHit {
    pub(crate) fn new(t: f64, collider: ColliderId, index: u32, nearest: &Nearest) -> Self {
        let (point, normal) = (nearest.point.as_vec3(), nearest.normal.as_vec3());
        Self { t: t as f32, point, normal, triangle: index as usize, collider }
    }
}

/// A [`SphereHit`] in `f64`.
pub(crate) struct PreciseSphereHit {
    pub t: f64,
    pub index: u32,
    pub nearest: Nearest,
}

impl Bsp {
    /// The first touch of a sphere whose centre moves from `from` to `to`, on either side of any triangle.
    ///
    /// A touch counts however slight it is. A sphere that starts on or in the level hits at `t = 0`,
    /// whichever way it moves, so cast a slightly smaller sphere from a body that rests on something.
    /// Of touches at the same time the deepest wins, and then the triangle with the lowest index.
    /// Nothing is hit if a number is not finite, or if the radius is not above zero.
    ///
    /// ```
    /// # use bspwalk::geom::Triangle;
    /// # use bspwalk::glam::{Vec3, vec3};
    /// # let floor = Triangle::new(vec3(-9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, -9.0));
    /// # let tree = bspwalk::Bsp::build([floor], Default::default())?;
    /// let hit = tree.cast_sphere(vec3(0.0, 2.0, 0.0), vec3(0.0, -2.0, 0.0), 1.0).unwrap();
    /// assert_eq!(hit.t, 0.25);
    /// assert_eq!(hit.normal, Vec3::Y);
    /// # Ok::<(), bspwalk::BuildError>(())
    /// ```
    pub fn cast_sphere(&self, from: Vec3, to: Vec3, radius: f32) -> Option<SphereHit> {
        if !((to - from).is_finite() && radius > 0.0 && radius.is_finite()) {
            return None;
        }
        let PreciseSphereHit { t, index, nearest } =
            self.cast_sphere_precisely(from.into(), to.into(), radius.into())?;
        Some(SphereHit::new(t, ColliderId::default(), index, &nearest))
    }

    pub(crate) fn cast_sphere_precisely(&self, from: DVec3, to: DVec3, radius: f64) -> Option<PreciseSphereHit> {
        let delta = to - from;
        let magnitude = from.abs().max(to.abs()).max_element() + radius;
        let margin = radius as f32 + ROUNDING * magnitude as f32;
        let mut path = PackedAxis::new(from.as_vec3(), delta.as_vec3());
        // Ordered as hits are: by time, by distance at the start if the time is 0, and by index.
        let mut first = (f64::INFINITY, 0.0, 0);
        self.traverse(from.as_vec3(), delta.as_vec3(), margin, &mut (), |node, _| {
            for (pack, indices) in self.packs_of(node) {
                let lanes = pack.may_reach(&path, margin) & Lanes::first(indices.len());
                if !lanes.any() {
                    continue;
                }
                let out_of_reach = Lanes::less_than(Vec4::splat(margin), pack.distance_bounds(&path).lower);
                for lane in (lanes & !out_of_reach).iter() {
                    let index = indices[lane];
                    let triangle = pack.triangle(lane).precise();
                    if self.has_area(index)
                        && let Some((t, distance)) = order_of_touch(&triangle, from, delta, radius)
                        && (t, distance, index) < first
                    {
                        first = (t, distance, index);
                        path = PackedAxis::new(from.as_vec3(), (delta * t).as_vec3());
                    }
                }
            }
            (first.0 as f32).next_up()
        });
        let (t, _, index) = first;
        t.is_finite().then(|| {
            let nearest = self.triangles[index as usize].precise().nearest(from + delta * t);
            PreciseSphereHit { t, index, nearest }
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;
    use proptest::prelude::*;

    use super::*;
    use crate::scenes;
    use crate::testing::{clearance, clutter, every_tree, fast_tree, point, seeded};

    #[test]
    fn grazing_touch_counts_and_a_near_miss_does_not() {
        let wall = fast_tree(&scenes::wall(glam::vec2(0.0, -8.0), glam::vec2(0.0, 8.0)));
        let over_the_top = |height| wall.cast_sphere(vec3(-1000.0, height, 1.0), vec3(1000.0, height, 1.0), 0.5);
        let hit = over_the_top(4.5).unwrap();
        assert_eq!(hit.t, 0.5);
        assert_eq!(hit.point, vec3(0.0, 4.0, 1.0));
        assert_eq!(hit.normal, Vec3::Y);
        assert_eq!(over_the_top(4.5f32.next_up()), None);

        let floor = fast_tree(&scenes::floor(4));
        let hit = floor.cast_sphere(vec3(-4.0, 0.5001, 0.3), vec3(4.0, 0.4999, 0.3), 0.5).unwrap();
        approx::assert_abs_diff_eq!(hit.t, 0.5, epsilon = 0.001);
    }

    #[test]
    fn senseless_cast_hits_nothing() {
        let floor = fast_tree(&scenes::floor(1));
        for (to, radius) in [(Vec3::NAN, 0.5), (Vec3::NEG_INFINITY, 0.5), (Vec3::NEG_Y, 0.0), (Vec3::NEG_Y, f32::NAN)] {
            assert_eq!(floor.cast_sphere(Vec3::Y, to, radius), None, "to {to}, with a radius of {radius}");
        }
    }

    proptest! {
        #![proptest_config(seeded(24))]

        #[test]
        fn cast_agrees_with_brute_force_in_any_tree(
            level in clutter(),
            casts in proptest::collection::vec((point(5.0), prop_oneof![9 => point(6.0), 1 => Just(Vec3::ZERO)], 0.01f32..0.8), 20),
        ) {
            let trees = every_tree(&level);
            for (from, delta, radius) in casts {
                let hit = trees[0].cast_sphere(from, from + delta, radius);
                for tree in &trees {
                    prop_assert_eq!(tree.cast_sphere(from, from + delta, radius), hit);
                }
                let end = hit.map_or(1.0, |hit| hit.t);
                if end > 0.0 {
                    let on_the_way = (0..=100).map(|i| clearance(&level, from + delta * end * i as f32 / 100.0));
                    let least = on_the_way.fold(f32::INFINITY, f32::min);
                    prop_assert!(least > radius - 1e-5, "{least} from the level before {hit:?}");
                }
                if let Some(hit) = hit {
                    let center = from + delta * hit.t;
                    let distance = clearance(&level, center);
                    prop_assert!(distance < radius + 1e-5, "{distance} from the level at {hit:?}");
                    prop_assert!(clearance(&level[hit.triangle..=hit.triangle], hit.point) < 1e-5, "{hit:?} is off its triangle");
                    prop_assert!((hit.point + hit.normal * distance).abs_diff_eq(center, 1e-4), "{hit:?} for {center}");
                }
            }
        }
    }
}
