use glam::vec3;

use super::*;
use crate::level::Level;
use crate::scenes;
use crate::testing::{cuboid, fast_tree, room};

fn guess(triangles: &[Triangle], true_up: Up, unit: f64) -> (Up, f64) {
    let export = |triangle: &Triangle| triangle.corners.map(|c| true_up.upright().transpose() * c / unit as f32).into();
    let tree = fast_tree(&triangles.iter().map(export).collect::<Vec<_>>());
    (up(&tree), scales(&tree, up(&tree))[0])
}

#[test]
fn courtyard_is_recognised_in_each_unit_with_either_axis_up() {
    let level = Level::built_in("courtyard");
    for (up, (_, unit)) in [Up::Y, Up::Z].into_iter().flat_map(|up| UNITS.map(|unit| (up, unit))) {
        assert_eq!(guess(level.tree.triangles(), up, unit), (up, unit));
    }
}

#[test]
fn with_little_to_go_by_it_is_metres_and_y() {
    for scene in [room(0.5, 1), room(10.0, 1), scenes::funnel(12), scenes::thin_wall()] {
        assert_eq!(guess(&scene, Up::Y, 1.0), (Up::Y, 1.0));
    }
    assert_eq!(guess(&scenes::floor(4), Up::Z, 0.004), (Up::Z, 1.0), "terrain 4 km wide");
    for unit in [0.01, 0.0254] {
        assert_eq!(guess(&room(1.35, 1), Up::Y, unit), (Up::Y, unit));
    }
    assert_eq!(guess(&room(2.0, 1), Up::Y, 0.001), (Up::Y, 0.001));
}

/// Three rooms in a row with no ceiling. With `has_doors`, each inner wall has one.
fn flat(has_doors: bool) -> Vec<Triangle> {
    let mut parts = vec![scenes::grid(Vec3::ZERO, Vec3::Z * 5.0, Vec3::X * 12.0, 1)];
    parts.extend([0.0, 5.0].map(|z| cuboid(vec3(0.0, 0.0, z), vec3(12.0, 2.6, z + 0.1))));
    for x in [0.0, 4.0, 8.0, 12.0] {
        let wall = |bottom, [from, to]: [f32; 2]| cuboid(vec3(x, bottom, from), vec3(x + 0.1, 2.6, to));
        let sill = if has_doors && (1.0..11.0).contains(&x) { 2.0 } else { 0.0 };
        parts.extend([wall(0.0, [0.0, 2.0]), wall(sill, [2.0, 2.85]), wall(0.0, [2.85, 5.0])]);
    }
    parts.concat()
}

#[test]
fn flat_is_recognised_by_its_doors_with_no_ceiling_and_on_wide_ground() {
    let on_ground = [flat(true), cuboid(vec3(-80.0, -0.5, -80.0), vec3(80.0, -0.01, 80.0))].concat();
    for (up, (name, unit)) in [Up::Y, Up::Z].into_iter().flat_map(|up| UNITS.map(|unit| (up, unit))) {
        assert_eq!(guess(&flat(true), up, unit), (up, unit), "{name}");
        assert_eq!(guess(&on_ground, up, unit), (up, unit), "{name}, on the ground");
    }
}

#[test]
fn stairs_of_boxes_that_stand_on_the_ground_are_seen() {
    let step = |number: u32| {
        cuboid(
            vec3(number as f32 * 28.0, 0.0, 0.0),
            vec3((number + 1) as f32 * 28.0, (number + 1) as f32 * 18.0, 120.0),
        )
    };
    let boxes: Vec<Triangle> = (0..8).flat_map(step).collect();
    let rise = stair_rise(&boxes, Vec3::Y, &RayBudget::new(&fast_tree(&boxes)));
    approx::assert_abs_diff_eq!(rise.unwrap(), 18.0, epsilon = 0.01);
    assert_eq!(scales(&fast_tree(&boxes), Up::Y)[0], 0.01);
}

#[test]
fn unsure_guess_offers_the_true_unit_and_a_sure_one_offers_no_other() {
    let in_feet: Vec<Triangle> =
        flat(false).iter().map(|triangle| triangle.corners.map(|corner| corner / 0.3048).into()).collect();
    let offered = scales(&fast_tree(&in_feet), Up::Y);
    assert!(offered.len() > 1, "{offered:?}");
    assert!(offered.contains(&0.3048), "{offered:?}");
    assert_eq!(scales(&Level::built_in("courtyard").tree, Up::Y), [1.0]);
}

#[test]
fn gaps_between_pillars_in_a_game_hall_are_not_taken_for_doors() {
    // In inches. At the size of a door, the arcade would make the unit a centimetre.
    let stretch =
        |triangle: &Triangle| triangle.corners.map(|corner| (corner + Vec3::Y) * vec3(800.0, 96.0, 800.0)).into();
    let mut hall: Vec<Triangle> = room(1.0, 4).iter().map(stretch).collect();
    for x in (0..6).map(|bay| bay as f32 * 128.0) {
        hall.extend(cuboid(vec3(x, 0.0, 0.0), vec3(x + 32.0, 192.0, 32.0)));
        hall.extend(cuboid(vec3(x + 32.0, 184.0, 0.0), vec3(x + 128.0, 192.0, 32.0)));
    }
    assert_eq!(scales(&fast_tree(&hall), Up::Y)[0], 0.0254);
}

/// Tables and beds on legs, whose undersides pass for ceilings and doors.
fn furniture() -> Vec<Triangle> {
    let mut parts = Vec::new();
    for index in 0..18 {
        let corner = vec3(0.3 + (index / 3) as f32 * 2.0, 0.0, 0.3 + (index % 3) as f32 * 1.5);
        let height = [0.2, 0.45, 0.72][index % 3];
        parts.push(cuboid(corner + Vec3::Y * height, corner + vec3(1.2, height + 0.05, 0.8)));
        for leg in [Vec3::ZERO, Vec3::X * 1.15, Vec3::Z * 0.75, vec3(1.15, 0.0, 0.75)] {
            parts.push(cuboid(corner + leg, corner + leg + vec3(0.05, height, 0.05)));
        }
    }
    parts.concat()
}

#[test]
fn furnished_flat_with_no_ceiling_is_not_taken_for_halls_in_metres() {
    for (has_doors, unit) in [(true, 0.0254), (false, 0.0254), (true, 0.01), (true, 0.001), (false, 1.0)] {
        assert_eq!(guess(&[flat(has_doors), furniture()].concat(), Up::Y, unit), (Up::Y, unit), "doors: {has_doors}");
    }
}

#[test]
fn stated_unit_is_doubted_only_if_it_is_absurd() {
    let doubt = |triangles: &[Triangle], factor: f32| {
        let scaled: Vec<Triangle> =
            triangles.iter().map(|triangle| triangle.corners.map(|c| c * factor).into()).collect();
        crate::level::tests::level_of(&scaled).unsure_scales().map(|scales| scales[0])
    };
    let courtyard = Level::built_in("courtyard").tree.triangles().to_vec();
    assert_eq!(
        [1000.0, 100.0, 3.0, 1.0, 0.01].map(|factor| doubt(&courtyard, factor)),
        [Some(0.001), Some(0.01), None, None, Some(100.0)]
    );
    assert_eq!(doubt(&scenes::floor(4), 500.0), None, "terrain 8 km wide");
    assert_eq!(doubt(&cuboid(Vec3::ZERO, Vec3::ONE), 1.0), None, "a crate");
    let speck = scenes::grid(Vec3::Y, Vec3::X * 0.1, Vec3::Y * 0.1, 12);
    assert_eq!(doubt(&[scenes::floor(1), speck].concat(), 1.0), None, "a floor with one small, detailed thing");
}
