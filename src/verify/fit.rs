//! How a log's coordinates map to the level's.

use std::fmt;
use std::str::FromStr;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::formats::path::Sample;
use crate::level::Frame;
use crate::names::Named;
use crate::sim::{BodyConfig, State};

/// The point of a walker that was logged. A sphere's is always its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Anchor {
    #[default]
    Feet,
    Center,
    Eye,
}

/// For each of the level's axes, the index of the path's axis and whether it points the other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Axes(pub [(usize, bool); 3]);

impl Axes {
    pub const SAME: Self = Self([(0, false), (1, false), (2, false)]);

    /// All 48, with the mirrored ones, since engines differ in their handedness.
    pub fn all() -> impl Iterator<Item = Self> {
        let orders = [[0, 1, 2], [0, 2, 1], [1, 2, 0], [2, 1, 0], [1, 0, 2], [2, 0, 1]];
        orders.into_iter().flat_map(|order: [usize; 3]| {
            (0..8).map(move |signs| Self([0, 1, 2].map(|axis| (order[axis], signs >> axis & 1 == 1))))
        })
    }

    /// As in "-x".
    pub fn name((axis, is_flipped): (usize, bool)) -> &'static str {
        [["x", "-x"], ["y", "-y"], ["z", "-z"]][axis][usize::from(is_flipped)]
    }

    fn apply(self, vector: DVec3) -> DVec3 {
        self.0.map(|(axis, is_flipped)| if is_flipped { -vector[axis] } else { vector[axis] }).into()
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.map(Self::name).join(","))
    }
}

impl From<Axes> for String {
    fn from(axes: Axes) -> Self {
        axes.to_string()
    }
}

impl TryFrom<String> for Axes {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl FromStr for Axes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase().replace([' ', '+'], "");
        Self::all().find(|axes| axes.to_string() == text).ok_or("name each of x, y and z once, as in -x,z,y")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathFit {
    pub anchor: Anchor,
    pub axes: Axes,
    /// The level's units in one of the path's.
    pub scale: f64,
}

impl PathFit {
    pub const SCALES: std::ops::RangeInclusive<f64> = 1e-9..=1e9;

    /// The body at a sample. It is on the ground only if the log says so.
    pub fn state(&self, sample: &Sample, body: BodyConfig, frame: &Frame) -> State {
        let point = frame.local(self.vector(sample.position));
        let state =
            State { grounded: sample.grounded == Some(true), crouched: sample.crouched, ..State::at(point, body) };
        let height = match (self.anchor, body) {
            (Anchor::Center, BodyConfig::Walk(walker)) => walker.size().height_when(sample.crouched) / 2.0,
            (Anchor::Eye, _) => state.eye_height(),
            _ => 0.0,
        };
        State { position: point - frame.up.vector() * height, ..state }
    }

    pub fn velocity(&self, sample: &Sample) -> Option<Vec3> {
        Some(self.vector(sample.velocity?.into()).as_vec3())
    }

    /// Clamped, so that squares stay finite in `f32`.
    fn vector(&self, vector: DVec3) -> DVec3 {
        (self.axes.apply(vector) * self.scale)
            .clamp(DVec3::splat(-Frame::MAX_COORDINATE), DVec3::splat(Frame::MAX_COORDINATE))
    }
}

/// As flags, and only those that differ from their defaults.
impl fmt::Display for PathFit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let flags = [
            (self.anchor != Anchor::Feet).then(|| format!("--anchor {}", self.anchor.name())),
            (self.axes != Axes::SAME).then(|| format!("--axes={}", self.axes)),
            (self.scale != 1.0).then(|| format!("--path-scale {}", self.scale as f32)),
        ];
        let flags: Vec<String> = flags.into_iter().flatten().collect();
        f.write_str(&if flags.is_empty() { "no --anchor, --axes or --path-scale".into() } else { flags.join(" ") })
    }
}
