//! The levels that are compiled into the program.

use glam::{DVec3, Vec2, dvec3, vec3};

use crate::geom::Triangle;
use crate::scenes;

/// A built-in scene. Its coordinates are in metres, with Y up.
pub struct BuiltIn {
    pub name: &'static str,
    pub about: &'static str,
    pub eye: DVec3,
    pub look_at: DVec3,
    pub geometry: Geometry,
}

#[derive(Clone, Copy)]
pub enum Geometry {
    /// The bytes of an OBJ file and of its material file, and the JSON of its objects' roles.
    Obj {
        obj: &'static [u8],
        mtl: &'static [u8],
        roles: &'static str,
    },
    Triangles(fn() -> Vec<Triangle>),
    /// A floor plan, with x and z of each end of each wall.
    Walls(&'static [[f32; 4]]),
}

impl std::fmt::Debug for BuiltIn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl PartialEq for BuiltIn {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

const fn small_scene(name: &'static str, about: &'static str, triangles: fn() -> Vec<Triangle>) -> BuiltIn {
    BuiltIn {
        name,
        about,
        eye: dvec3(0.0, 1.7, 7.5),
        look_at: dvec3(0.0, 1.2, 0.0),
        geometry: Geometry::Triangles(triangles),
    }
}

const fn walls(name: &'static str, about: &'static str, walls: &'static [[f32; 4]]) -> BuiltIn {
    BuiltIn { name, about, eye: dvec3(0.5, 1.7, 7.0), look_at: dvec3(0.5, 1.2, 0.0), geometry: Geometry::Walls(walls) }
}

impl BuiltIn {
    /// The first three are. The others are test scenes, each with one hard case.
    pub fn is_a_level(&self) -> bool {
        Self::ALL[..3].iter().any(|level| level.name == self.name)
    }

    /// Every built-in scene. The program opens the first one when it is given no level.
    pub const ALL: &'static [Self] = &[
        Self {
            name: "courtyard",
            about: "halls, a bridge and a tower, around a court full of hard cases",
            eye: dvec3(1.0, 1.8, 19.0),
            look_at: dvec3(-0.8, 1.8, -14.0),
            geometry: Geometry::Obj {
                obj: include_bytes!("../../assets/courtyard.obj"),
                mtl: include_bytes!("../../assets/courtyard.mtl"),
                roles: "{}",
            },
        },
        Self {
            name: "keep",
            about: "a small castle with a leak, a trap and a near miss, to try a check on",
            eye: dvec3(-1.0, 1.7, 11.5),
            look_at: dvec3(0.6, 4.0, -2.0),
            geometry: Geometry::Obj {
                obj: include_bytes!("../../assets/keep.obj"),
                mtl: include_bytes!("../../assets/keep.mtl"),
                roles: "{}",
            },
        },
        Self {
            name: "causeway",
            about: "a way to an exit, by a key, a door, platforms, a ladder, a lift and more",
            eye: dvec3(2.0, 5.7, 12.5),
            look_at: dvec3(0.0, 6.5, 0.0),
            geometry: Geometry::Obj {
                obj: include_bytes!("../../assets/causeway.obj"),
                mtl: include_bytes!("../../assets/causeway.mtl"),
                roles: include_str!("../../assets/causeway.roles.json"),
            },
        },
        Self {
            name: "ferry",
            about: "a platform that goes to and fro over a floor",
            eye: dvec3(0.0, 3.7, 0.0),
            look_at: dvec3(4.0, 2.5, 0.0),
            geometry: Geometry::Obj {
                obj: include_bytes!("../../assets/ferry.obj"),
                mtl: include_bytes!("../../assets/ferry.mtl"),
                roles: include_str!("../../assets/ferry.roles.json"),
            },
        },
        small_scene("tiled-floor", "a flat floor of 512 triangles", || scenes::floor(16)),
        small_scene("acute-corner", "two walls that meet at 24 degrees", || scenes::corner(24.0)),
        small_scene("wedge", "a roof that meets the floor at 20 degrees", || scenes::wedge(20.0)),
        small_scene("narrow-slot", "a gap of 0.97 m in a wall", || scenes::slot(0.97)),
        small_scene("thin-wall", "a wall with no thickness", scenes::thin_wall),
        small_scene("spike", "a needle 2 m tall", scenes::spike),
        Self {
            eye: dvec3(-4.0, 1.7, 0.0),
            ..small_scene("stairs", "ten steps of 0.18 m", || scenes::stairs(10, 0.18, 0.28))
        },
        small_scene("tiled-wall", "a thin wall on a tiled floor", || {
            [scenes::floor(16), scenes::wall(Vec2::X * -8.0, Vec2::X * 8.0)].concat()
        }),
        small_scene("one-triangle", "a level triangle", || {
            vec![Triangle::new(vec3(-1.5, 0.0, 1.0), vec3(1.5, 0.0, 1.0), vec3(0.0, 0.0, -1.5))]
        }),
        small_scene("three-walls", "three triangles side by side", || {
            scenes::sails(&[-3.0, 0.0, 3.0].map(|x| [(x, 2.0), (x, -2.0)]))
        }),
        small_scene("tee", "a short wall whose plane crosses a long one", || {
            scenes::sails(&[[(0.0, 3.0), (0.0, 0.0)], [(-3.0, -1.0), (3.0, -1.0)]])
        }),
        small_scene("toy-room", "five short walls before a long one", || {
            [
                scenes::sails(&[[(-5.0, -3.0), (5.0, -3.0)]]),
                scenes::sails(&[-4.0, -2.0, 0.0, 2.0, 4.0].map(|x| [(x, 2.0), (x, -2.0)])),
            ]
            .concat()
        }),
        small_scene("funnel", "a cone of 12 sides, open at the top", || scenes::funnel(12)),
        walls(
            "sandbox",
            "a few walls to start your own drawing from",
            &[
                [-6.0, -5.0, 6.0, -5.0],
                [-6.0, 4.0, -6.0, -5.0],
                [-3.0, -2.0, -0.5, 2.0],
                [1.5, -3.0, 1.5, 0.0],
                [3.0, 2.0, 6.0, -1.0],
                [-3.0, 4.0, 4.0, 4.0],
            ],
        ),
        walls(
            "parallel-walls",
            "three walls side by side",
            &[[-3.0, 2.0, -3.0, -2.0], [0.0, 2.0, 0.0, -2.0], [3.0, 2.0, 3.0, -2.0]],
        ),
        walls(
            "stalls",
            "five short walls before a long one",
            &[
                [-5.0, -3.0, 5.0, -3.0],
                [-4.0, 2.0, -4.0, -2.0],
                [-2.0, 2.0, -2.0, -2.0],
                [0.0, 2.0, 0.0, -2.0],
                [2.0, 2.0, 2.0, -2.0],
                [4.0, 2.0, 4.0, -2.0],
            ],
        ),
        walls(
            "long-wall",
            "a long wall, which sorting by distance paints in the wrong turn",
            &[
                [-3.0, 3.0, 1.0, -5.0],
                [-4.5, 1.0, -2.5, 1.0],
                [1.0, -2.5, 3.0, -2.5],
                [2.5, 0.5, 5.0, -1.0],
                [-1.0, -5.5, 5.0, -5.5],
            ],
        ),
        walls(
            "l-room",
            "a closed room in the shape of an L",
            &[
                [-5.0, -4.0, 5.0, -4.0],
                [5.0, -4.0, 5.0, 0.0],
                [5.0, 0.0, 0.0, 0.0],
                [0.0, 0.0, 0.0, 4.0],
                [0.0, 4.0, -5.0, 4.0],
                [-5.0, 4.0, -5.0, -4.0],
            ],
        ),
    ];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|scene| scene.name.eq_ignore_ascii_case(name))
    }
}
