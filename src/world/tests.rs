//! Queries of posed colliders, against brute force on triangles that were moved beforehand.

use glam::{Quat, Vec3};
use proptest::prelude::*;

use super::*;
use crate::geom::Triangle;
use crate::testing::{clearance, clutter, fast_tree, first_hit, point, seeded};
use crate::{Capsule, Solver, Sphere};

fn pose() -> impl Strategy<Value = Isometry> {
    (point(3.0), point(4.0))
        .prop_map(|(turn, translation)| Isometry { rotation: Quat::from_scaled_axis(turn), translation })
}

fn placed(triangles: &[Triangle], pose: Isometry) -> Vec<Triangle> {
    triangles.iter().map(|triangle| triangle.corners.map(|corner| pose.transform_point(corner)).into()).collect()
}

/// The second part is on another layer, and the third is ignored. Returns the others' ids and placed triangles.
fn world_of(parts: &[(Vec<Triangle>, Isometry)]) -> (World, Filter, Vec<(ColliderId, Vec<Triangle>)>) {
    let mut world = World::new();
    let add = |(index, (triangles, pose)): (usize, &(Vec<Triangle>, Isometry))| {
        let collider = Collider::new(fast_tree(triangles)).with_pose(*pose).with_layers(if index == 1 { 4 } else { 3 });
        (world.add(collider), placed(triangles, *pose))
    };
    let mut met: Vec<_> = parts.iter().enumerate().map(add).collect();
    let filter = Filter::layers(2).ignoring(met[2].0);
    met.drain(1..3);
    (world, filter, met)
}

fn axis_clearance(triangles: &[Triangle], [a, b]: [Vec3; 2]) -> f32 {
    (0..=100).map(|step| clearance(triangles, a.lerp(b, step as f32 / 100.0))).fold(f32::MAX, f32::min)
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn queries_agree_with_brute_force(
        parts in proptest::collection::vec((clutter(), pose()), 5),
        probes in proptest::collection::vec((point(9.0), point(9.0), point(0.4), 0.1f32..0.6), 12),
    ) {
        let (world, filter, met) = world_of(&parts);
        let view = world.filtered(filter);
        let all: Vec<Triangle> = met.iter().flat_map(|(_, triangles)| triangles.clone()).collect();
        let is_on = |collider: ColliderId, triangle: usize, point: Vec3| {
            met.iter().any(|(id, triangles)| *id == collider && clearance(&triangles[triangle..=triangle], point) < 1e-3)
        };
        for (from, to, axis, radius) in probes {
            let (hit, expected) = (view.intersect(from, to), first_hit(&all, from, to));
            prop_assert_eq!(hit.is_some(), expected.is_some());
            if let Some((hit, (t, _))) = hit.zip(expected) {
                prop_assert!((hit.t - t).abs() < 1e-4, "{hit:?} is not at {t}");
                prop_assert!(is_on(hit.collider, hit.triangle, hit.point), "{hit:?}");
            }

            let closest = view.closest_point(from, f32::INFINITY).unwrap();
            prop_assert!((closest.distance - clearance(&all, from)).abs() < 1e-4, "{closest:?}");
            prop_assert!(is_on(closest.collider, closest.triangle, closest.point), "{closest:?}");

            let push = view.push_sphere(from, radius);
            prop_assert!(!push.resolved || clearance(&all, push.center) > 0.999 * radius, "{push:?}");
            let motion = Sphere::new(radius).unwrap().slide_in(view, push.center, (to - from) / 4.0).position;
            prop_assert!(!push.resolved || clearance(&all, motion) > 0.998 * radius, "the sphere ends at {motion}");

            let capsule = Capsule { ends: [from, from + axis], radius };
            let gap = axis_clearance(&all, capsule.ends) - radius;
            prop_assert!(gap.abs() < 0.01 || view.overlap_capsule(capsule).is_some() == (gap < 0.0), "the gap is {gap}");

            for (hit, axis) in [(view.cast_sphere(from, to, radius), Vec3::ZERO), (view.cast_capsule(capsule, to - from), axis)] {
                let gap_at = |t: f32| axis_clearance(&all, [from.lerp(to, t), from.lerp(to, t) + axis]) - radius;
                let end = hit.map_or(1.0, |hit| hit.t);
                prop_assert!(end == 0.0 || (0..=8).all(|step| gap_at(end * step as f32 / 8.0) > -1e-3), "it passes something before {hit:?}");
                if let Some(hit) = hit {
                    prop_assert!(gap_at(hit.t) < 0.01, "{hit:?} touches nothing");
                    prop_assert!(is_on(hit.collider, hit.triangle, hit.point), "{hit:?}");
                }
            }
        }
    }
}

#[test]
fn body_notices_a_collider_that_is_added_moved_or_removed_beside_it() {
    let wall = crate::scenes::thin_wall();
    for solver in [Solver::Robust, Solver::Classic] {
        let (mut world, mut sphere) = (World::new(), Sphere::new(0.5).unwrap().with_solver(solver));
        let start = Vec3::new(1.0, 2.0, 0.7);
        let mut end = |world: &World| sphere.slide_in(world, start, Vec3::NEG_Z * 0.3).position.z;
        approx::assert_abs_diff_eq!(end(&world), 0.4, epsilon = 1e-5);
        let id = world.add(Collider::new(fast_tree(&wall)));
        approx::assert_abs_diff_eq!(end(&world), 0.5, epsilon = 1e-5);
        world.get_mut(id).unwrap().teleport(Isometry::from_translation(Vec3::Z * 0.1));
        approx::assert_abs_diff_eq!(end(&world), 0.6, epsilon = 1e-5);
        world.move_colliders([(id, Isometry::from_translation(Vec3::NAN))]);
        approx::assert_abs_diff_eq!(end(&world), 0.6, epsilon = 1e-5);
        assert!(world.remove(id).is_some());
        assert!(world.get(id).is_none());
        approx::assert_abs_diff_eq!(end(&world), 0.4, epsilon = 1e-5);
    }
}

#[test]
fn long_cast_of_a_tiny_capsule_ends() {
    let tree = fast_tree(&crate::scenes::thin_wall());
    let capsule = Capsule { ends: [Vec3::new(1.0, 2.0, 1e4), Vec3::new(1.0, 2.1, 1e4)], radius: 1e-3 };
    let hit = WorldView::from(&tree).cast_capsule(capsule, Vec3::NEG_Z * 2e4).unwrap();
    approx::assert_abs_diff_eq!(hit.t, 0.5, epsilon = 1e-6);
    assert_eq!(WorldView::from(&tree).cast_capsule(capsule, Vec3::Z * 1e30), None);
}
