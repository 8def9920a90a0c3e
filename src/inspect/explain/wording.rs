//! Numbers and names as the steps' sentences and formulas have them.

use glam::{DVec3, Vec3};

use crate::bsp::NodeId;
use crate::geom::Plane;
use crate::inspect::navigator::TreeNavigator;
use crate::level::{Frame, Level};
use crate::text::length;

/// With as few decimals as it needs, and at most three.
pub fn number(value: impl Into<f64>) -> String {
    // Adding zero turns -0 into 0.
    ((value.into() * 1000.0).round() / 1000.0 + 0.0).to_string()
}

pub fn vector(vector: DVec3) -> String {
    format!("({})", vector.to_array().map(number).join(", "))
}

/// As in "n·p − d = (1, 0, 0)·(2, 1, 5) − 3 = -1", in the file's coordinates. `name` is the point's.
pub fn side_formula(frame: &Frame, plane: Plane, name: &str, point: Vec3) -> String {
    let rounded = |value: f64, unit: f64| (value / unit).round() * unit;
    let offset = rounded(f64::from(plane.offset) + frame.origin.dot(plane.normal.into()), 1e-3);
    let normal = DVec3::from(plane.normal).map(|value| rounded(value, 1e-3));
    let at = frame.in_file(point).map(|value| rounded(value, 0.01));
    let result = rounded(plane.distance(point).into(), 0.01);
    // A student who works it out from the rounded numbers may get a little more or less.
    let equals = if (normal.dot(at) - offset - result).abs() < 1e-6 { "=" } else { "≈" };
    let offset = if offset < 0.0 { format!("({})", number(offset)) } else { number(offset) };
    format!("n·{name} − d = {}·{} − {offset} {equals} {}", vector(normal), vector(at), number(result))
}

/// As in "1.500 m in front".
pub fn place(frame: &Frame, plane: Plane, point: Vec3) -> String {
    let distance = plane.distance(point);
    format!("{} {}", length(frame.metres(distance.abs())), if distance < 0.0 { "behind" } else { "in front" })
}

pub fn side_name(is_front: bool) -> &'static str {
    if is_front { "front" } else { "back" }
}

/// As in "node 5" or "node B2".
pub fn node_name(navigator: &TreeNavigator, node: NodeId) -> String {
    format!("node {}", navigator.label(node))
}

pub fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// A length in the level's units. What is under a tenth of a millimetre is only rounding, and reads as zero.
pub fn rounded_length(level: &Level, units: f32) -> String {
    let metres = level.frame.metres(units);
    length(if metres.abs() < 1e-4 { 0.0 } else { metres })
}
