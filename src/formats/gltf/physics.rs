//! The colliders of `KHR_physics_rigid_bodies` and `OMI_physics_body`. The two differ mostly in their names and defaults.

use std::f64::consts::{FRAC_PI_2, TAU};

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, DVec3, dvec2, dvec3};
use serde::Deserialize;
use serde_json::Value;

use super::lists::typed;
use crate::geom::convex_hull;
use crate::mesh::Convention;
use crate::text::quoted;

/// The sides of a round shape. Its faces then lie within 1% of its radius.
const SEGMENTS: u32 = 24;

const MAX_SIZE: f64 = 1e9;

pub enum Geometry {
    /// In the node's space.
    Shape(Vec<[DVec3; 3]>),
    Mesh {
        mesh: usize,
        is_convex: bool,
    },
    /// The meshes of a node and of all under it.
    Node {
        node: usize,
        is_convex: bool,
    },
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reference {
    shape: Option<usize>,
    mesh: Option<usize>,
    node: Option<usize>,
    convex_hull: bool,
}

/// The fields of every type of shape.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Dimensions {
    size: Option<DVec3>,
    size_x: Option<f64>,
    size_z: Option<f64>,
    radius: Option<f64>,
    radius_top: Option<f64>,
    radius_bottom: Option<f64>,
    height: Option<f64>,
    mesh: Option<usize>,
}

/// The geometry of a node's `collider`. `extensions` are the document's. `None` for one that has no shape on purpose.
pub fn geometry(collider: &Value, convention: Convention, extensions: &Value) -> Result<Option<Geometry>> {
    let is_omi = convention == Convention::OmiPhysics;
    if is_omi && collider["shape"].as_i64().is_none_or(|shape| shape == -1) && !collider["shape"].is_string() {
        return Ok(None);
    }
    let Reference { shape, mesh, node, convex_hull: is_convex } = typed(collider.get("geometry").unwrap_or(collider))?;
    Ok(Some(match (shape, mesh, node) {
        (Some(index), ..) => {
            let list = if is_omi { "OMI_physics_shape" } else { "KHR_implicit_shapes" };
            let shape = extensions[list]["shapes"].get(index).context("there is no such shape");
            shape.and_then(|shape| read_shape(shape, is_omi)).with_context(|| format!("{list}.shapes[{index}]"))?
        }
        (_, Some(mesh), _) => Geometry::Mesh { mesh, is_convex },
        (.., Some(node)) => Geometry::Node { node, is_convex },
        _ => bail!("it names no shape, mesh or node"),
    }))
}

fn read_shape(shape: &Value, is_omi: bool) -> Result<Geometry> {
    let kind = shape["type"].as_str().context("it has no type")?;
    let dimensions: Dimensions = shape.get(kind).map(typed).transpose()?.unwrap_or_default();
    if matches!(kind, "convex" | "trimesh") {
        return Ok(Geometry::Mesh { mesh: dimensions.mesh.context("it names no mesh")?, is_convex: kind == "convex" });
    }
    let Dimensions { size, size_x, size_z, radius, radius_top, radius_bottom, height, .. } = dimensions;
    let sizes = [size.map(DVec3::min_element), size_x, size_z, radius, radius_top, radius_bottom, height];
    ensure!(sizes.into_iter().flatten().all(|size| size >= 0.0), "a size is negative");
    let largest = sizes.into_iter().flatten().chain(size.map(DVec3::max_element)).fold(0.0, f64::max);
    ensure!(largest <= MAX_SIZE, "a size is over {MAX_SIZE:e}");
    let [bottom, top] =
        [radius_bottom, radius_top].map(|own| own.or(radius).unwrap_or(if is_omi { 0.5 } else { 0.25 }));
    let points = match kind {
        "box" => box_corners(size.unwrap_or(DVec3::ONE)),
        "plane" => {
            let (x, z) = size_x.zip(size_z).context("a plane with no end cannot be read; give it both its sizes")?;
            box_corners(dvec3(x, 0.0, z))
        }
        "sphere" => capsule(0.0, [radius.unwrap_or(0.5); 2]),
        // An earlier draft of OMI's, which Godot writes, has one radius and the full height.
        "capsule" if is_omi && radius.is_some() => capsule((height.unwrap_or(2.0) - 2.0 * top).max(0.0), [top; 2]),
        "capsule" => capsule(height.unwrap_or(if is_omi { 1.0 } else { 0.5 }), [bottom, top]),
        "cylinder" => {
            let half = height.unwrap_or(if is_omi { 2.0 } else { 0.5 }) / 2.0;
            lathe([dvec2(bottom, -half), dvec2(top, half)])
        }
        _ => bail!("its type, {}, is unknown", quoted(kind)),
    };
    Ok(Geometry::Shape(convex_hull(points).context("it has no area")?))
}

fn box_corners(size: DVec3) -> Vec<DVec3> {
    (0..8).map(|bits| size * (DVec3::from([1, 2, 4].map(|bit| f64::from(bits & bit != 0))) - 0.5)).collect()
}

/// `length` is between the centres of the two balls.
fn capsule(length: f64, [bottom, top]: [f64; 2]) -> Vec<DVec3> {
    let rings = SEGMENTS / 4;
    let quarter = (0..=rings).map(|ring| DVec2::from_angle(FRAC_PI_2 * f64::from(ring) / f64::from(rings)));
    let end = DVec2::Y * length / 2.0;
    lathe(quarter.flat_map(|point| [point * top + end, (point * bottom + end) * dvec2(1.0, -1.0)]))
}

/// Turns each point of an outline, which is a radius and a height, round the Y axis.
fn lathe(outline: impl IntoIterator<Item = DVec2>) -> Vec<DVec3> {
    let circle = || (0..SEGMENTS).map(|segment| DVec2::from_angle(TAU * f64::from(segment) / f64::from(SEGMENTS)));
    outline
        .into_iter()
        .flat_map(|point| circle().map(move |around| dvec3(around.x * point.x, point.y, around.y * point.x)))
        .collect()
}
