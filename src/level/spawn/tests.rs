use glam::{dvec3, vec3};

use super::*;
use crate::geom::Triangle;
use crate::level::BuiltIn;
use crate::level::tests::{level_of, open_files};
use crate::scenes;
use crate::testing::{clearance, cuboid, room};

#[test]
fn spawn_is_inside_a_closed_level_whichever_way_it_is_wound() {
    let flipped = room(5.0, 2).iter().map(|&Triangle { corners: [a, b, c] }| Triangle::new(c, b, a)).collect();
    for level in [room(5.0, 2), flipped].map(|triangles| level_of(&triangles)) {
        let eye = level.frame.in_file(find_spawn(&level).eye);
        assert!((eye.y + 3.3).abs() < 1e-4, "{eye}");
        assert!(eye.abs().max_element() < 4.0, "{eye}");
    }
}

#[test]
fn spawn_faces_down_a_corridor() {
    let stretch = |triangle: &Triangle| triangle.corners.map(|corner| corner * Vec3::new(15.0, 1.0, 1.0)).into();
    let level = level_of(&room(1.5, 2).iter().map(stretch).collect::<Vec<_>>());
    let forward = find_spawn(&level).forward;
    assert!(forward.x.abs() > 0.99, "{forward}");
}

/// A closed ball that faces inwards, or outwards with a negative radius.
fn cave(radius: f32) -> Vec<Triangle> {
    room(1.0, 8).iter().map(|triangle| triangle.corners.map(|corner| corner.normalize() * radius).into()).collect()
}

#[test]
fn spawn_is_inside_a_cave() {
    let eye = find_spawn(&level_of(&cave(20.0))).eye;
    assert!(eye.length() < 20.0, "{eye}");
}

#[test]
fn mesh_with_no_floor_is_seen_from_outside() {
    for level in
        [cave(-20.0), room(0.5, 1), scenes::wall(glam::Vec2::ZERO, glam::Vec2::X)].map(|triangles| level_of(&triangles))
    {
        let Pose { eye, forward } = find_spawn(&level);
        assert!(eye.distance(eye.clamp(level.bounds().min, level.bounds().max)) > 0.5, "{eye}");
        let to_center = (level.bounds().center() - eye).normalize();
        assert!(to_center.abs_diff_eq(forward, 1e-5), "{forward} is not {to_center}");
    }
}

#[test]
fn every_built_in_scene_starts_clear_of_its_walls() {
    for level in BuiltIn::ALL.iter().map(|scene| Level::built_in(scene.name)) {
        let gap = clearance(level.tree.triangles(), find_spawn(&level).eye);
        assert!(gap > 0.5, "{}: {gap}", level.source);
        assert_eq!(level.mesh.warnings.len(), 0, "{}", level.source);
        assert_eq!(level.mesh.summary.skipped, 0, "{}", level.source);
    }
}

fn spawn_in(triangles: &[Triangle]) -> glam::DVec3 {
    let level = level_of(triangles);
    level.frame.in_file(find_spawn(&level).eye)
}

#[test]
fn spawn_is_in_no_block_and_in_no_thick_slab_of_ground() {
    for thickness in [0.5, 6.0] {
        let ground = cuboid(vec3(-25.0, -thickness, -25.0), vec3(25.0, 0.0, 25.0));
        let eye = spawn_in(&[ground, cuboid(vec3(-7.0, 0.0, -9.0), vec3(7.0, 4.0, 9.0))].concat());
        assert!((eye.y - 1.7).abs() < 1e-4, "{eye}");
        assert!(eye.x.abs() > 7.3 || eye.z.abs() > 9.3, "{eye} is in the block");
    }
}

#[test]
fn spawn_is_under_a_suspended_ceiling_though_the_void_over_it_is_more_open() {
    let mut hall = [room(6.0, 1), cuboid(vec3(-6.0, -3.0, -6.0), vec3(6.0, -2.9, 6.0))].concat();
    for (x, z) in [(-2.0, -2.0), (2.0, -2.0), (-2.0, 2.0), (2.0, 2.0)] {
        hall.extend(cuboid(vec3(x - 0.3, -6.0, z - 0.3), vec3(x + 0.3, -3.0, z + 0.3)));
    }
    let eye = spawn_in(&hall);
    assert!((eye.y + 4.3).abs() < 1e-4, "{eye}");
}

#[test]
fn spawn_is_in_one_of_many_small_rooms_and_not_in_the_wide_void_over_them() {
    let stretch = |triangle: &Triangle| triangle.corners.map(|corner| corner * vec3(20.0, 3.0, 20.0)).into();
    let mut offices: Vec<Triangle> = room(1.0, 1).iter().map(stretch).collect();
    offices.extend(cuboid(vec3(-20.0, -0.4, -20.0), vec3(20.0, -0.35, 20.0)));
    for at in (-3..=3).map(|wall| wall as f32 * 5.0) {
        offices.extend(cuboid(vec3(at, -3.0, -20.0), vec3(at + 0.1, -0.4, 20.0)));
        offices.extend(cuboid(vec3(-20.0, -3.0, at), vec3(20.0, -0.4, at + 0.1)));
    }
    let eye = spawn_in(&offices);
    assert!((eye.y + 1.3).abs() < 1e-4, "{eye}");
}

#[test]
fn spawn_is_not_in_a_block_that_buttresses_reach_into() {
    let mut keep = [
        cuboid(vec3(-12.0, -1.0, -12.0), vec3(12.0, 0.0, 12.0)),
        cuboid(vec3(-10.0, 0.0, -10.0), vec3(10.0, 8.0, 10.0)),
    ]
    .concat();
    for (x, z) in [-6.0, 0.0, 6.0].into_iter().flat_map(|at| [(at, -10.0), (at, 10.0), (-10.0, at), (10.0, at)]) {
        keep.extend(cuboid(vec3(x - 1.0, 0.0, z - 1.0), vec3(x + 1.0, 6.0, z + 1.0)));
    }
    let eye = spawn_in(&keep);
    assert!(eye.abs().max_element() > 10.0 || eye.y > 8.0, "{eye} is in the block");
}

#[test]
fn start_is_known_by_the_names_that_exporters_give_it() {
    for (name, expected) in [("level:PlayerStart", true), ("BP_PlayerStart_C_0", true), ("EnemySpawn", false)] {
        assert_eq!(crate::mesh::is_start_name(name), expected, "{name}");
    }
}

#[test]
fn spawn_is_not_on_a_sheet_that_is_nearly_clear() {
    let sheet = |y| format!("v -4 {y} -4\nv -4 {y} 4\nv 4 {y} 4\nv 4 {y} -4\nf -4 -3 -2 -1\n");
    let obj = format!("mtllib level.mtl\n{}usemtl light\n{}", sheet(0.0), sheet(1.65));
    let level = open_files(&[("level.obj", obj.as_bytes()), ("level.mtl", b"newmtl light\nd 0.04\n")]).unwrap();
    let eye = level.frame.in_file(find_spawn(&level).eye);
    assert!((1.0..1.2).contains(&eye.y), "{eye}");
}

#[test]
fn object_that_is_named_as_a_start_is_stood_at_and_stays_sound_until_its_floor_goes() {
    let obj = b"o floor\nv -30 0 -30\nv -30 0 30\nv 30 0 30\nv 30 0 -30\nf 1 2 3 4\n\
                o PlayerStart.002\nv 20 0 -9\nv 21 0 -9\nv 20.5 1.8 -9\nf -3 -2 -1\n";
    let level = open_files(&[("level.obj", obj)]).unwrap();
    let eye = find_spawn(&level).eye;
    assert!(level.frame.in_file(eye).distance(dvec3(20.5, 1.7, -9.0)) < 1.3, "{eye}");
    assert!(is_usable_spawn(&level, eye));
    assert!(!is_usable_spawn(&level, eye + Vec3::X * 20.0));
}

#[test]
fn spawn_is_outside_the_blocks_of_a_mirrored_export() {
    let mut town = [
        cuboid(vec3(-20.0, -1.0, -20.0), vec3(20.0, 0.0, 20.0)),
        cuboid(vec3(-14.0, 0.0, -14.0), vec3(14.0, 5.0, 14.0)),
    ]
    .concat();
    town.iter_mut().for_each(|triangle| triangle.corners.reverse());
    let eye = spawn_in(&town);
    assert!(eye.abs().max_element() > 14.0 && eye.y < 2.0, "{eye} is in the block, or on it");
}

#[test]
fn start_that_cannot_be_used_is_named_and_stops_a_check() {
    let obj = b"# units: m\no floor\nv -9 0 -9\nv -9 0 9\nv 9 0 9\nf 1 2 3\no PlayerStart\nv 30 0 0\nv 31 0 0\nv 30.5 1.8 0\nf -3 -2 -1\n";
    let level = open_files(&[("level.obj", obj)]).unwrap();
    let spawn = locate_spawn(&level);
    assert_eq!(spawn.warnings.len(), 1);
    let error = starts_of_a_check(&level, || spawn.pose.eye).unwrap_err().to_string();
    assert!(error.starts_with("the start \"PlayerStart\" at 30.5,0,0 cannot be used"), "{error}");
}

#[test]
fn start_faces_as_its_node_does() {
    use glam::DMat4;
    let facing = |transform, up, is_from_unreal| {
        crate::mesh::Marker::of_node("PlayerStart", false, transform, up, is_from_unreal)?.facing.map(Vec3::round)
    };
    let quarter = std::f64::consts::FRAC_PI_2;
    assert_eq!(facing(DMat4::from_rotation_y(quarter), Up::Y, false), Some(Vec3::NEG_X));
    assert_eq!(facing(DMat4::from_rotation_z(quarter), Up::Z, false), Some(Vec3::NEG_X));
    assert_eq!(facing(DMat4::from_rotation_z(quarter), Up::Z, true), Some(Vec3::Y));
}
