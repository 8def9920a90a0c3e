//! The levels that the program carries with it.

use std::path::Path;

use anyhow::Result;
use glam::{DVec3, dvec3};

use crate::geom::Triangle;
use crate::mesh::{Mesh, Soup, read_obj};
use crate::{Progress, scenes};

/// In metres, with Y up.
#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub about: &'static str,
    pub eye: DVec3,
    pub look_at: DVec3,
    /// `None` for the courtyard, which is an OBJ file.
    triangles: Option<fn() -> Vec<Triangle>>,
}

impl PartialEq for BuiltIn {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

const fn small(name: &'static str, about: &'static str, triangles: fn() -> Vec<Triangle>) -> BuiltIn {
    BuiltIn { name, about, eye: dvec3(0.0, 1.7, 7.5), look_at: dvec3(0.0, 1.2, 0.0), triangles: Some(triangles) }
}

impl BuiltIn {
    /// The first is the one that the program opens when it is given no level.
    pub const ALL: &'static [Self] = &[
        Self {
            name: "courtyard",
            about: "halls, a bridge and a tower, around a court full of hard cases",
            eye: dvec3(1.0, 1.8, 19.0),
            look_at: dvec3(-0.8, 1.8, -14.0),
            triangles: None,
        },
        small("tiled-floor", "a flat floor of 512 triangles", || scenes::floor(16)),
        small("acute-corner", "two walls that meet at 24 degrees", || scenes::corner(24.0)),
        small("wedge", "a roof that meets the floor at 20 degrees", || scenes::wedge(20.0)),
        small("narrow-slot", "a gap of 0.97 m in a wall", || scenes::slot(0.97)),
        small("thin-wall", "a wall with no thickness", scenes::thin_wall),
        small("spike", "a needle 2 m tall", scenes::spike),
        Self {
            eye: dvec3(-4.0, 1.7, 0.0),
            ..small("stairs", "ten steps of 0.18 m", || scenes::stairs(10, 0.18, 0.28))
        },
        small("funnel", "a cone of 12 sides, open at the top", || scenes::funnel(12)),
    ];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|scene| scene.name.eq_ignore_ascii_case(name))
    }

    pub fn mesh(&self, progress: &Progress) -> Result<Mesh> {
        match self.triangles {
            Some(triangles) => Soup::of_triangles(&triangles(), DVec3::ZERO).finish(),
            None => {
                let (obj, mtl) =
                    (include_bytes!("../../assets/courtyard.obj"), include_str!("../../assets/courtyard.mtl"));
                read_obj(obj.to_vec(), Path::new(self.name), Some(mtl), progress)
            }
        }
    }
}
