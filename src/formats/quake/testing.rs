//! Writers of small maps. Each has a floor of 256 by 256 units at z = 0, water over the half with x > 0, and a door.

use bytemuck::cast_slice;
use glam::{Vec3, Vec4};

pub const ENTITIES: &str = r#"{ "classname" "worldspawn" "wad" "\\games\\valve\\Bricks.wad;" }
{ "classname" "info_player_deathmatch" "origin" "-64 -64 24" "angle" "90" }
{ "classname" "weapon_nailgun" "origin" "-64 64 40" }
{ "classname" "func_door" "model" "*1" "origin" "0 0 8" }"#;

/// Half the side and the height of the door's one upward face, before the door's origin lifts it.
const DOOR: (f32, f32) = (16.0, 56.0);

/// `start` is what comes before the list of lumps.
fn file(start: &[u8], count: usize, lumps: &[(usize, &[u8])]) -> Vec<u8> {
    let mut directory = vec![[0u32; 2]; count];
    let mut data = Vec::new();
    for &(number, bytes) in lumps {
        directory[number] = [(start.len() + 8 * count + data.len()) as u32, bytes.len() as u32];
        data.extend(bytes);
    }
    [start, cast_slice(&directory), &data].concat()
}

fn padded(name: &str, length: usize) -> Vec<u8> {
    name.bytes().chain(std::iter::repeat(0)).take(length).collect()
}

/// The floor, the water and the door, each clockwise from above.
fn quads() -> [[[f32; 3]; 4]; 3] {
    let quad = |left: f32, half: f32, z: f32| [[left, -half, z], [left, half, z], [half, half, z], [half, -half, z]];
    [quad(-128.0, 128.0, 0.0), quad(0.0, 128.0, 16.0), quad(-DOOR.0, DOOR.0, DOOR.1)]
}

/// 8 by 8 texels of palette entry 1, with the four mips. With `color`, it ends in a palette as Half-Life's do.
fn texture(name: &str, color: Option<[u8; 3]>) -> Vec<u8> {
    let header = [8u32, 8, 40, 104, 120, 124];
    let palette = color.map(|color| [vec![0, 1], color.repeat(256)].concat()).unwrap_or_default();
    [&padded(name, 16), cast_slice(&header), &[1; 85], &palette].concat()
}

/// A WAD file with the texture "brick".
pub fn wad(color: [u8; 3]) -> Vec<u8> {
    let brick = texture("BRICK", Some(color));
    let (header, entry) = ([1, 12 + brick.len() as u32], [12, 0, 0, 0x43u32]);
    [b"WAD3".as_slice(), cast_slice(&header), &brick, cast_slice(&entry), &padded("BRICK", 16)].concat()
}

/// The texels of the floor's lightmap, which the door shares.
pub const LIGHT_TEXELS: usize = 17 * 17;

/// The planes of a box. Each is its outward normal and its distance.
fn box_planes(min: [f32; 3], max: [f32; 3]) -> Vec<Vec4> {
    let plane = |axis: usize, sign: f32, distance: f32| (Vec3::AXES[axis] * sign).extend(distance * sign);
    (0..3).flat_map(|axis| [plane(axis, -1.0, min[axis]), plane(axis, 1.0, max[axis])]).collect()
}

const SOLID: i32 = -2;

/// Adds a tree of convex brushes, each with its contents, and returns its root. A node is a plane and two children.
fn add_tree(brushes: impl Iterator<Item = (Vec<Vec4>, i32)>, planes: &mut Vec<Vec4>, nodes: &mut Vec<[i32; 3]>) -> i32 {
    let mut outside = -1;
    for (brush, contents) in brushes {
        let mut inside = contents;
        for plane in brush {
            nodes.push([planes.len() as i32, outside, inside]);
            planes.push(plane);
            inside = nodes.len() as i32 - 1;
        }
        outside = inside;
    }
    outside
}

/// `version` is 29, 30 or 2. Half-Life's brick is in a WAD file. A clip brush stands at y from 96 to 128, to z = 48.
pub fn quake_1(version: u8) -> Vec<u8> {
    let brushes = [([-128.0, -128.0, -16.0], [128.0, 128.0, 0.0]), ([-128.0, 96.0, 0.0], [128.0, 128.0, 48.0])];
    quake_1_with(version, ENTITIES, &brushes.map(|(min, max)| grown_box(version, min, max)))
}

/// A box as the player's hull has it.
fn grown_box(version: u8, min: [f32; 3], max: [f32; 3]) -> Vec<Vec4> {
    let (below, above) = if version == 30 { (18.0, 18.0) } else { (32.0, 24.0) };
    box_planes([min[0] - 16.0, min[1] - 16.0, min[2] - below], [max[0] + 16.0, max[1] + 16.0, max[2] + above])
}

/// `hull` has the convex brushes of the world's hull for the player.
pub fn quake_1_with(version: u8, entities: &str, hull: &[Vec<Vec4>]) -> Vec<u8> {
    write_quake_1(version, entities, hull, None)
}

/// The half of the floor with x > 0 lies 100 units deep in a liquid, if a test asks for one.
const POOL: ([f32; 3], [f32; 3]) = ([0.0, -128.0, 0.0], [128.0, 128.0, 100.0]);

/// The floor has no clip brush, and its hull is 720 units wide. `pool` is a leaf's contents.
pub fn quake_1_of(version: u8, entities: &str, pool: Option<i32>) -> Vec<u8> {
    write_quake_1(version, entities, &[grown_box(version, [-360.0, -360.0, -16.0], [360.0, 360.0, 0.0])], pool)
}

fn write_quake_1(version: u8, entities: &str, hull: &[Vec<Vec4>], pool: Option<i32>) -> Vec<u8> {
    let index = |value: u32| value.to_le_bytes()[..if version == 2 { 4 } else { 2 }].to_vec();
    // Edge 0 is never used, since its number has no negative. The others are stored backwards.
    let edges = (0..12).flat_map(|corner| [corner / 4 * 4 + (corner + 1) % 4, corner]);
    let edges: Vec<u8> = [0, 0].into_iter().chain(edges).flat_map(index).collect();
    let face_edges: Vec<i32> = (1..=12).map(|edge| -edge).collect();
    let face = |number: u32| {
        let (first_edge, styles_and_light) = ((4 * number).to_le_bytes(), [0, 255, 255, 255, 0, 0, 0, 0]);
        [index(0), index(0), first_edge.into(), index(4), index(number % 2), styles_and_light.into()].concat()
    };
    let faces: Vec<u8> = (0..3).flat_map(face).collect();
    let projection = [1f32, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0].map(f32::to_bits);
    let infos = [projection.as_slice(), &[0, 0], &projection, &[1, 0]].concat();
    let door = ([-DOOR.0, -DOOR.0, 0.0], [DOOR.0, DOOR.0, DOOR.1]);
    let drawn = [([-128.0, -128.0, -16.0], [128.0, 128.0, 0.0]), door];
    let (mut planes, mut nodes, mut clip_nodes, mut models) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (((min, max), hull), faces) in
        drawn.into_iter().zip([hull, &[grown_box(version, door.0, door.1)]]).zip([[0, 2], [2, 1]])
    {
        let pool = pool.filter(|_| models.is_empty()).map(|contents| (box_planes(POOL.0, POOL.1), contents));
        let brushes = [(box_planes(min, max), SOLID)].into_iter().chain(pool.clone());
        let root = add_tree(brushes, &mut planes, &mut nodes) as u32;
        let hull = add_tree(hull.iter().map(|brush| (brush.clone(), SOLID)), &mut planes, &mut clip_nodes) as u32;
        let max = if pool.is_some() { POOL.1 } else { max };
        models.extend([min, max, [0.0; 3]].as_flattened().iter().map(|value: &f32| value.to_bits()));
        models.extend([root, hull, hull, hull, 0, faces[0], faces[1]]);
    }
    let planes: Vec<[f32; 5]> = planes.iter().map(|plane| [plane.x, plane.y, plane.z, plane.w, 0.0]).collect();
    let padded_to = |size: usize, mut bytes: Vec<u8>| {
        bytes.resize(size, 0);
        bytes
    };
    let node =
        |[plane, front, back]: [i32; 3]| [plane.to_le_bytes().into(), index(front as u32), index(back as u32)].concat();
    let (node_size, leaf_size) = if version == 2 { (44, 44) } else { (24, 28) };
    let nodes: Vec<u8> = nodes.into_iter().flat_map(|own| padded_to(node_size, node(own))).collect();
    let clip_nodes: Vec<u8> = clip_nodes.into_iter().flat_map(node).collect();
    // The child -1 of a node is leaf 0, and so on. Each leaf has its child's number as its contents.
    let leaves = [-1i32, -2, -3, -4, -5].map(|contents| padded_to(leaf_size, contents.to_le_bytes().into())).concat();
    let (brick, water) = match version {
        30 => {
            ([&padded("brick", 16), cast_slice(&[8u32, 8, 0, 0, 0, 0])].concat(), texture("!water", Some([0, 0, 200])))
        }
        _ => (texture("brick", None), texture("*water", None)),
    };
    let textures = [cast_slice(&[3, 16, 16 + brick.len() as i32, -1]), brick.as_slice(), &water].concat();
    let light = vec![100; LIGHT_TEXELS * if version == 30 { 3 } else { 1 }];
    let quads = quads();
    let lumps: [(usize, &[u8]); 13] = [
        (0, entities.as_bytes()),
        (1, cast_slice(&planes)),
        (5, &nodes),
        (9, &clip_nodes),
        (10, &leaves),
        (2, &textures),
        (3, cast_slice(&quads)),
        (6, cast_slice(&infos)),
        (7, &faces),
        (8, &light),
        (12, &edges),
        (13, cast_slice(&face_edges)),
        (14, cast_slice(&models)),
    ];
    file(&if version == 2 { *b"BSP2" } else { [version, 0, 0, 0] }, 15, &lumps)
}

/// The floor is drawn at z = 0, but its brush reaches z = 2. A patch arches over x from 64 to 96, to z = 32.
/// A box of player clip stands at y from 96 to 128, to z = 48.
pub fn quake_3(is_lit: bool) -> Vec<u8> {
    quake_3_of(is_lit, ENTITIES, 0)
}

/// Model 1 is the door's face. Model 2 is a solid brush of 32 by 32 by 56 units, and model 3 a trigger's of that size.
/// `pool` is a brush's contents.
pub fn quake_3_of(is_lit: bool, entities: &str, pool: u32) -> Vec<u8> {
    let shader = |name: &str, contents: u32| [padded(name, 64), cast_slice(&[0, contents]).to_vec()].concat();
    let named = [("base/brick", 1), ("water", 0x20), ("clip", 0x1_0000), ("pool", pool), ("trigger", 0x4000_0000)];
    let shaders = named.map(|(name, contents)| shader(&format!("textures/{name}"), contents)).concat();
    let block = ([-DOOR.0, -DOOR.0, 0.0], [DOOR.0, DOOR.0, DOOR.1]);
    let boxes =
        [([-128.0, -128.0, -16.0], [128.0, 128.0, 2.0]), ([-128.0, 96.0, 2.0], [128.0, 128.0, 48f32]), POOL, block];
    let planes: Vec<Vec4> = boxes.into_iter().flat_map(|(min, max)| box_planes(min, max)).collect();
    let sides: Vec<[u32; 2]> = (0..24).map(|plane| [plane, 0]).collect();
    let arch = [-32.0, 0.0, 32.0].into_iter().flat_map(|y| [[64.0, y, 0.0], [80.0, y, 64.0], [96.0, y, 0f32]]);
    let positions = quads().into_iter().flatten().chain(arch);
    let vertices: Vec<[f32; 11]> =
        positions.map(|[x, y, z]| [x, y, z, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0, 1.0, 0.0]).collect();
    let polygon = |shader: u32, first: u32| [[shader, 0, 1, first, 4, 0, 6, 0].as_slice(), &[0; 18]].concat();
    let patch = [[0, 0, 2, 12, 9, 0, 0, 0].as_slice(), &[0; 16], &[3, 3]].concat();
    let surfaces = [polygon(0, 0), polygon(1, 4), patch, polygon(0, 8)].concat();
    let bounds: Vec<u32> = [block.0, block.1].as_flattened().iter().map(|value| value.to_bits()).collect();
    let models =
        [[0, 3, 0, 3], [3, 1, 0, 0], [0, 0, 3, 1], [0, 0, 4, 1]].map(|parts| [&bounds[..], &parts].concat()).concat();
    let lumps: [(usize, &[u8]); 10] = [
        (0, entities.as_bytes()),
        (1, &shaders),
        (2, cast_slice(&planes)),
        (7, cast_slice(&models)),
        (8, cast_slice(&[0u32, 6, 0, 6, 6, 2, 12, 6, 3, 18, 6, 0, 18, 6, 4])),
        (9, cast_slice(&sides)),
        (10, cast_slice(&vertices)),
        (11, cast_slice(&[0u32, 1, 2, 0, 2, 3])),
        (13, cast_slice(&surfaces)),
        (14, &vec![40; if is_lit { 3 * 128 * 128 } else { 0 }]),
    ];
    file(super::QUAKE_3, 17, &lumps)
}

/// A `.pak` of these files.
pub fn pak_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut data, mut directory) = (Vec::new(), Vec::new());
    for (name, bytes) in files {
        directory.extend([&padded(name, 56), cast_slice(&[12 + data.len() as u32, bytes.len() as u32])].concat());
        data.extend(*bytes);
    }
    [b"PACK".as_slice(), cast_slice(&[12 + data.len() as u32, directory.len() as u32]), &data, &directory].concat()
}

/// Entities in short: they are parted by `;`, and each is a class and then `key=value` words. A `,` stands for a space.
pub fn entity_text(short: &str) -> String {
    let block = |entity: &str| {
        let fields = entity.split_whitespace().map(|word| word.split_once('=').unwrap_or(("classname", word)));
        let lines = fields.map(|(key, value)| format!("\"{key}\" \"{}\"\n", value.replace(',', " ")));
        format!("{{\n{}}}\n", lines.collect::<String>())
    };
    short.split(';').map(block).collect()
}

/// One of each kind of entity, linked in a loop, for the tests that damage a map.
pub const BUSY_ENTITIES: &str = "worldspawn gravity=400; trigger_multiple model=*1 target=a wait=1 delay=1 message=Hi;
    func_door model=*1 targetname=a target=b angle=90 speed=10 lip=2 wait=1 spawnflags=1; func_button model=*1 health=1 target=a;
    trigger_counter targetname=b count=1 target=a killtarget=c; func_plat model=*1 height=20 speed=30 targetname=c;
    func_train model=*1 target=p speed=50; path_corner targetname=p target=q origin=1,2,3 wait=1; path_corner targetname=q target=p origin=40,5,6;
    func_door_secret model=*1 t_width=3 angle=45; func_rotating model=*1 speed=20 origin=7,8,9; func_bobbing model=*1 speed=2 height=9 phase=1;
    func_door_rotating model=*1 distance=90 speed=40; trigger_teleport model=*1 target=p; trigger_push model=*1 speed=20 angles=10,20,0 target=q;
    trigger_hurt model=*1 dmg=3; item_key1 origin=1,1,9 target=a; monster_dog origin=2,2,9 target=b; multi_manager targetname=b a=1";
