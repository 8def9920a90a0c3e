//! Goals and forbidden places: a point, or the name of objects and nodes.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DVec3, Vec3};

use crate::entity::{RoleKind, Target};
use crate::geom::{Aabb, Plane, Triangle, clusters, convex_hull};
use crate::level::{KnownNames, Level, SAME_THING, solid_faces};
use crate::mesh::MarkerKind;
use crate::text::quoted;

/// Less ground than this many square metres is no floor, no piece that is missed, and no finding of its own.
pub const NOTABLE_AREA: f32 = 4.0;

/// The most objects and nodes that one name may stand for.
const MAX_MATCHES: usize = 1000;

/// One point, node or object in a level.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub name: Option<String>,
    /// In the file's coordinates. An object's is the middle of the underside of its bounds.
    pub position: DVec3,
    pub is_an_item: bool,
    /// Whether it is a point of the ground, so that to touch it from below is not enough if it can be stood on.
    pub(in crate::check) is_ground: bool,
    pub(in crate::check) object: Option<Arc<Object>>,
}

#[derive(Debug, PartialEq)]
pub(in crate::check) struct Object {
    pub number: u32,
    pub bounds: Aabb,
    /// Of its convex hull, facing out.
    pub planes: Vec<Plane>,
    pub is_solid: bool,
    /// A floor is only reached by standing on it.
    pub is_a_floor: bool,
}

impl Target {
    pub fn spots(&self, level: &Level) -> Result<Vec<Spot>> {
        let name = match self {
            Self::Point(point) => return Ok(vec![Spot::at(*point)]),
            Self::NamedPoint { name, position } => {
                return Ok(vec![Spot { name: Some(name.clone()), ..Spot::at(*position) }]);
            }
            Self::Name(name) => name,
        };
        let mesh = &level.mesh;
        let names = mesh.objects.iter().chain(mesh.markers.iter().map(|marker| &marker.name));
        let matches = KnownNames::among(names).best_matches(name);
        let is_named = |name: &String| matches.binary_search(name).is_ok();
        let mut triangles = vec![Vec::new(); mesh.objects.len()];
        let is_wanted: Vec<bool> = mesh.objects.iter().map(is_named).collect();
        let is_solid = solid_faces(mesh, &level.excluded);
        for face in mesh.faces.iter().filter(|face| is_wanted[face.object as usize] && !face.is_skipped()) {
            triangles[face.object as usize].push((mesh.triangle(face), is_solid(face)));
        }
        let mut objects = Vec::new();
        for (number, faces) in (0..).zip(&triangles) {
            let shapes: Vec<Triangle> = faces.iter().map(|(triangle, _)| *triangle).collect();
            let things = clusters(&shapes, level.frame.units(SAME_THING)).into_iter();
            objects.extend(things.map(|thing| (number, thing.iter().map(|index| faces[*index]).collect::<Vec<_>>())));
        }
        let nodes = mesh.markers.iter().filter(|marker| is_named(&marker.name) && !mesh.objects.contains(&marker.name));
        let count = objects.len() + nodes.clone().count();
        ensure!(count > 0, "no object or node is named {}; a point is written like 4,1.7,-2", quoted(name));
        ensure!(
            count <= MAX_MATCHES,
            "{} names {count} objects and nodes, and the limit is {MAX_MATCHES}",
            quoted(name)
        );
        let nodes = nodes.map(|marker| match marker.kind {
            MarkerKind::Item => Spot::of_item(&marker.name, level.item_position(marker)),
            _ => Spot { name: Some(marker.name.clone()), ..Spot::at(marker.position) },
        });
        Ok(objects.iter().map(|(number, triangles)| Spot::of_object(level, *number, triangles)).chain(nodes).collect())
    }
}

/// What some targets stand for, and then all that has the role of a goal or of a forbidden place.
pub fn spots_of(level: &Level, targets: &[Target], role: RoleKind) -> Result<Vec<Spot>> {
    let what = if role == RoleKind::Goal { "a goal" } else { "a forbidden place" };
    let spots: Result<Vec<_>> =
        targets.iter().cloned().chain(level.targets_with_role(role)).map(|target| target.spots(level)).collect();
    Ok(spots.with_context(|| format!("{what} is missing from {}", level.source))?.concat())
}

impl Spot {
    pub fn at(position: DVec3) -> Self {
        Self { name: None, position, is_an_item: false, is_ground: false, object: None }
    }

    pub fn of_ground(position: DVec3) -> Self {
        Self { is_ground: true, ..Self::at(position) }
    }

    pub fn of_item(name: &str, position: DVec3) -> Self {
        Self { name: Some(name.into()), is_an_item: true, ..Self::at(position) }
    }

    /// Each triangle comes with whether it is solid.
    fn of_object(level: &Level, number: u32, triangles: &[(Triangle, bool)]) -> Self {
        let up = level.frame.up.vector();
        let corners = || triangles.iter().flat_map(|(triangle, _)| triangle.corners);
        let bounds = Aabb::around(corners());
        let hull = convex_hull(corners().map(Into::into)).unwrap_or_default();
        let planes =
            hull.into_iter().map(|corners| Triangle::from(corners.map(|corner| corner.as_vec3())).plane()).collect();
        let solids = || triangles.iter().filter(|(_, is_solid)| *is_solid).map(|(triangle, _)| triangle);
        let seen_from = |side: Vec3| solids().map(|face| face.area() * face.normal().dot(side).max(0.0)).sum::<f32>();
        let is_a_floor = level.frame.square_metres(seen_from(up).max(seen_from(-up))) >= NOTABLE_AREA;
        Self {
            name: Some(level.mesh.objects[number as usize].clone()),
            position: level.frame.in_file(bounds.center() - up * (bounds.max - bounds.min).dot(up) / 2.0),
            is_an_item: false,
            is_ground: false,
            object: Some(Arc::new(Object { number, bounds, planes, is_solid: solids().next().is_some(), is_a_floor })),
        }
    }
}
