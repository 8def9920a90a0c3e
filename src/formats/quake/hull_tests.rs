//! What is solid in Quake and Half-Life: the hulls, and the entities of a game mode.

use glam::{DVec3, Vec3, Vec4, dvec3, vec3};
use proptest::prelude::*;

use super::testing::{ENTITIES, quake_1, quake_1_with};
use crate::files::MemoryFiles;
use crate::formats::CollisionRules;
use crate::level::tests::{open_files, open_now};
use crate::level::{Level, LevelRequest, Source};
use crate::mesh::{Game, GameMode};
use crate::testing::{point, seeded};

fn open(map: Vec<u8>, request: LevelRequest) -> Level {
    let request = LevelRequest { source: Source::File("a.bsp".into()), ..request };
    open_now(&request, &MemoryFiles::default().with("a.bsp", map)).unwrap()
}

/// The height and the material of the highest solid surface.
fn top_at(level: &Level, x: f64, y: f64) -> (f64, &str) {
    let from = level.frame.local(dvec3(x, y, 200.0));
    let hit = level.tree.intersect(from, from - Vec3::Z * 400.0).unwrap();
    assert_eq!(level.tree.triangles()[hit.triangle].normal(), Vec3::Z, "it faces the solid");
    (level.frame.in_file(hit.point).z.round(), level.names(hit.triangle).1)
}

#[test]
fn clip_brush_is_solid_and_is_told_from_the_floor() {
    for (version, game) in [(29, Game::Quake), (2, Game::Quake), (30, Game::HalfLife)] {
        let level = open_files(&[("a.bsp", &quake_1(version))]).unwrap();
        assert_eq!(level.mesh.collision.game, Some(game));
        assert_eq!(
            [top_at(&level, -64.0, 95.0), top_at(&level, -64.0, 97.0)],
            [(0.0, "solid brush"), (48.0, "player clip")]
        );

        let faces =
            open(quake_1(version), LevelRequest { collision: Some(CollisionRules::All), ..LevelRequest::default() });
        assert_eq!(top_at(&faces, -64.0, 97.0), (0.0, "brick"));
    }
}

#[test]
fn liquid_can_be_made_solid_and_excluding_a_texture_says_that_it_is_futile() {
    let request =
        LevelRequest { solid: vec!["*water".into()], exclude: vec!["brick".into()], ..LevelRequest::default() };
    let level = open(quake_1(29), LevelRequest { solid: request.solid.clone(), ..LevelRequest::default() });
    assert_eq!(top_at(&level, 64.0, 0.0), (16.0, "*water"));
    let warning = open(quake_1(29), request).mesh.warnings.concat();
    assert!(warning.starts_with("excluding \"brick\" changes nothing"), "{warning}");
}

#[test]
fn hull_with_a_cycle_is_named_and_gives_way_to_the_faces() {
    let mut map = quake_1_with(29, ENTITIES, &[vec![Vec4::new(0.0, 0.0, 1.0, 24.0)]]);
    let clip_nodes = u32::from_le_bytes(map[4 + 8 * 9..][..4].try_into().unwrap()) as usize;
    map[clip_nodes + 4..][..2].fill(0);
    let level = open(map, LevelRequest::default());
    let warning = level.mesh.warnings.concat();
    assert!(
        warning.starts_with("the hull of \"worldspawn\", model 0, is damaged: its nodes form a cycle"),
        "{warning}"
    );
    assert_eq!(top_at(&level, -64.0, 0.0), (0.0, "brick"));
}

#[test]
fn wall_is_there_only_in_its_game_modes_and_without_its_flag() {
    let is_solid = |version, wall: &str, more: &str, game_mode| {
        let entities = format!(r#"{{ "classname" "worldspawn" }} {{ "model" "*1" {wall} }} {more}"#);
        let map = quake_1_with(version, &entities, &[vec![Vec4::new(0.0, 0.0, 1.0, 24.0)]]);
        top_at(&open(map, LevelRequest { game_mode, ..LevelRequest::default() }), 0.0, 0.0).0 == 56.0
    };
    let story = r#"{ "classname" "monster_dog" } { "classname" "trigger_changelevel" }"#;
    let only_in_deathmatch = r#""classname" "func_wall" "spawnflags" "1792""#;
    assert!(is_solid(29, only_in_deathmatch, "", None));
    assert!(!is_solid(29, only_in_deathmatch, story, None));
    assert!(is_solid(29, only_in_deathmatch, story, Some(GameMode::Deathmatch)));
    assert!(is_solid(30, only_in_deathmatch, story, None), "Half-Life has no flags for skills");
    assert!(is_solid(29, r#""classname" "func_train" "spawnflags" "8""#, "", None));
    assert!(!is_solid(30, r#""classname" "func_train" "spawnflags" "8""#, "", None));
    assert!(is_solid(29, r#""classname" "func_bossgate""#, story, None));
}

/// The corners of Quake's player, less `margin` all round.
fn player_corners(margin: f64) -> impl Iterator<Item = DVec3> {
    let (min, max) = (dvec3(-16.0, -16.0, -24.0) + margin, dvec3(16.0, 16.0, 32.0) - margin);
    (0..8).map(move |bits| DVec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), max, min))
}

proptest! {
    #![proptest_config(seeded(60))]

    /// In a hull of one convex brush, a point is solid if the player's box is in the brush from every origin that covers it.
    #[test]
    fn surface_is_the_border_of_what_the_players_box_can_fill(
        normals in proptest::collection::vec(point(1.0), 1..9),
        ends in proptest::collection::vec(point(150.0), 100),
    ) {
        let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| axis.extend(120.0));
        let brush: Vec<Vec4> = normals.iter().map(|normal| normal.normalize_or(Vec3::X).extend(80.0)).chain(sides).collect();
        let level = open(quake_1_with(29, "", std::slice::from_ref(&brush)), LevelRequest::default());
        let is_in_brush = |origin: DVec3| brush.iter().all(|plane| plane.truncate().as_dvec3().dot(origin) < plane.w.into());
        let is_solid = |point: DVec3, margin| player_corners(margin).all(|corner| is_in_brush(point - corner));
        let inside = level.frame.local(vec3(0.0, 0.0, 4.0).into());
        for end in ends {
            let hit = level.tree.intersect(level.frame.local(end.into()), inside);
            match hit.map(|hit| level.frame.in_file(hit.point)) {
                Some(point) => prop_assert_eq!([is_solid(point, 0.05), is_solid(point, -0.05)], [true, false], "at {}", point),
                None => prop_assert!(is_solid(end.into(), 0.05), "the surface is open from {}", end),
            }
        }
    }
}
