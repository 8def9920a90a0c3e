use std::path::Path;

use glam::{Vec3, dvec3};

use super::testing::{LIGHT_TEXELS, quake_1, quake_3, wad};
use crate::files::MemoryFiles;
use crate::formats::testing::zip_of;
use crate::level::tests::{open_files, open_now};
use crate::level::{Level, LevelRequest, Source, find_spawn};
use crate::mesh::{Game, GameMode, Image, Lighting, Material, Up};

fn every_game() -> [Vec<u8>; 4] {
    [quake_1(29), quake_1(2), quake_1(30), quake_3(true)]
}

/// The height of the highest solid surface.
fn top_at(level: &Level, x: f64, y: f64) -> f64 {
    let from = level.frame.local(dvec3(x, y, 256.0));
    level.frame.in_file(level.tree.intersect(from, from - Vec3::Z * 512.0).unwrap().point).z.round()
}

fn material<'a>(level: &'a Level, name: &str) -> &'a Material {
    level.mesh.materials.iter().find(|material| material.name.ends_with(name)).unwrap()
}

fn first_texel(level: &Level, image: usize) -> [u8; 4] {
    let Image::Pixels(pixels) = &level.mesh.images[image] else { panic!("{:?}", level.mesh.images[image]) };
    pixels[(0, 0)].0
}

fn brick_color(level: &Level) -> [u8; 4] {
    first_texel(level, material(level, "brick").texture.unwrap().image)
}

fn light(level: &Level) -> [u8; 4] {
    first_texel(level, level.mesh.lightmap.as_ref().unwrap().image)
}

#[test]
fn map_is_in_inches_with_z_up_and_its_floor_faces_up() {
    for map in every_game() {
        let level = open_files(&[("a.bsp", &map)]).unwrap();
        assert_eq!((level.frame.up, level.frame.scale), (Up::Z, 0.0254));
        assert_eq!(level.mesh.triangle(&level.mesh.faces[0]).normal(), Vec3::Z);
    }
}

#[test]
fn player_starts_where_the_map_says_and_items_drop_to_the_floor() {
    for map in every_game() {
        let level = open_files(&[("a.bsp", &map)]).unwrap();
        let spawn = find_spawn(&level);
        assert_eq!(level.frame.in_file(spawn.eye).truncate(), glam::dvec2(-64.0, -64.0));
        let items: Vec<_> = level.items().map(|(name, at)| (name, at.round())).collect();
        assert_eq!(items, [("weapon_nailgun", dvec3(-64.0, 64.0, top_at(&level, -64.0, 64.0)))]);
    }
}

#[test]
fn water_is_not_solid_and_a_door_is_unless_it_is_excluded() {
    for map in every_game() {
        let open = |exclude: Vec<String>| {
            let request = LevelRequest { exclude, ..LevelRequest::new(Source::File("a.bsp".into())) };
            open_now(&request, &MemoryFiles::default().with("a.bsp", map.clone())).unwrap()
        };
        let level = open(Vec::new());
        let floor = top_at(&level, -64.0, 0.0);
        assert_eq!(top_at(&level, 40.0, 0.0), floor);
        assert_eq!(top_at(&level, 0.0, 0.0), 64.0);
        assert_eq!(top_at(&open(vec!["func_door".into()]), 0.0, 0.0), floor);
    }
}

#[test]
fn quake_takes_its_palette_and_its_coloured_light_from_beside_the_map() {
    let plain = open_files(&[("maps/a.bsp", &quake_1(29))]).unwrap();
    assert_eq!(brick_color(&plain)[..3], qbsp::QUAKE_PALETTE.colors[1]);
    assert_eq!(light(&plain), [100, 100, 100, 255]);
    assert_eq!(material(&plain, "water").lighting, Lighting::Unlit);

    let lit = [b"QLIT\x01\0\0\0".to_vec(), [10, 20, 30].repeat(LIGHT_TEXELS)].concat();
    let files = [("maps/a.bsp", quake_1(29)), ("maps/a.lit", lit), ("gfx/palette.lmp", [1, 2, 3].repeat(256))];
    let own = open_files(&files.each_ref().map(|(name, bytes)| (*name, bytes.as_slice()))).unwrap();
    assert_eq!(brick_color(&own), [1, 2, 3, 255]);
    assert_eq!(light(&own), [10, 20, 30, 255]);
}

#[test]
fn half_life_takes_textures_from_its_wad_or_says_that_they_are_missing() {
    let level = open_files(&[("valve/maps/a.bsp", &quake_1(30)), ("valve/bricks.wad", &wad([9, 8, 7]))]).unwrap();
    assert_eq!(level.mesh.warnings, [""; 0]);
    assert_eq!(brick_color(&level), [9, 8, 7, 255]);

    let bare = open_files(&[("a.bsp", &quake_1(30))]).unwrap();
    assert!(bare.mesh.warnings[0].contains("\"brick\"; put its WAD files"), "{:?}", bare.mesh.warnings);
}

#[test]
fn quake_3_collides_with_brushes_and_patches_and_not_with_faces() {
    let level = open_files(&[("a.bsp", &quake_3(true))]).unwrap();
    assert_eq!(top_at(&level, -64.0, 0.0), 2.0);
    assert_eq!(top_at(&level, 80.0, 0.0), 32.0);
    assert_eq!(top_at(&level, 0.0, 110.0), 48.0);
    assert!(level.mesh.hidden.contains("player clip"), "{:?}", level.mesh.hidden);
    assert_eq!(light(&level), [80, 80, 80, 255]);
}

#[test]
fn quake_3_shader_that_is_listed_again_as_not_drawn_hides_only_its_own_faces() {
    let mut map = quake_3(true);
    let water = map.windows(14).position(|name| name == b"textures/water").unwrap();
    map[water..][..19].copy_from_slice(b"textures/base/brick");
    map[water + 64] = 0x80;
    let mesh = open_files(&[("a.bsp", &map)]).unwrap().mesh;
    let is_hidden = |face: usize| mesh.hidden.contains(&mesh.materials[mesh.faces[face].material as usize].name);
    assert_eq!([is_hidden(0), is_hidden(2)], [false, true]);
}

#[test]
fn quake_3_finds_textures_in_its_pk3_by_name_or_through_a_script() {
    let script = b"textures/water // deep\n{\n{\nmap $lightmap\n}\n{\nmap textures/Pool.tga\n}\n}\n";
    let files: [(&str, &[u8]); 4] = [
        ("maps/a.bsp", &quake_3(true)),
        ("textures/base/brick.jpg", b""),
        ("scripts/a.shader", script),
        ("textures/pool.png", b""),
    ];
    let level = open_files(&[("a.pk3", &zip_of(&files))]).unwrap();
    assert_eq!(level.mesh.warnings, [""; 0]);
    let Image::File { path, .. } = &level.mesh.images[material(&level, "water").texture.unwrap().image] else {
        panic!("no file")
    };
    assert!(path.ends_with(Path::new("textures/pool.png")), "{path:?}");
}

#[test]
fn quake_3_has_the_items_of_its_game_mode() {
    let text = r#"{ "classname" "team_CTF_redflag" } { "classname" "item_botroam" } { "classname" "item_quad" "notteam" "1" }
        { "classname" "weapon_bfg" "gametype" "ffa team" } { "classname" "ammo_bfg" "notfree" "1" }"#;
    let items = |game_mode| {
        let mut out = super::map_builder::MapBuilder::default();
        out.entities(text, Game::Quake3, crate::formats::ReadOptions { game_mode, ..Default::default() });
        out.builder.mesh.markers.into_iter().map(|marker| marker.name).collect::<Vec<_>>()
    };
    assert_eq!(items(None), ["team_CTF_redflag", "ammo_bfg"]);
    assert_eq!(items(Some(GameMode::Deathmatch)), ["team_CTF_redflag", "item_quad", "weapon_bfg"]);
}

#[test]
fn map_that_is_cut_short_is_refused_by_name() {
    for map in every_game() {
        let message = format!("{:#}", open_files(&[("a.bsp", &map[..map.len() - 1])]).unwrap_err());
        assert!(message.starts_with("a.bsp: the map is damaged or cut short"), "{message}");
    }
}
