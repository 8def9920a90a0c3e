//! Points, lengths and poses: in the file's coordinates, in local ones and in metres.

use anyhow::{Result, ensure};
use glam::{DVec3, Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::mesh::{MAP_UNIT, Up};

/// Where a level's up axis or scale comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The file or its format states the value.
    Stated,
    Guessed,
    /// The user chose the value.
    Chosen,
}

/// How a file's coordinates relate to the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The mesh's origin, in the file's coordinates.
    pub origin: DVec3,
    pub up: Up,
    /// Metres in one of the file's units.
    pub scale: f64,
}

impl Default for Frame {
    fn default() -> Self {
        Self { origin: DVec3::ZERO, up: Up::Y, scale: 1.0 }
    }
}

impl Frame {
    /// The largest coordinate that a user may give.
    pub const MAX_COORDINATE: f64 = 1e15;

    pub fn check_scale(scale: f64) -> Result<f64> {
        ensure!((1e-9..=1e9).contains(&scale), "the scale must be from 1e-9 to 1e9 metres a unit, but it is {scale}");
        Ok(scale)
    }

    /// Converts a point from the file's coordinates to local ones, which are measured from `origin`.
    pub fn local(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    /// Converts a local point back to the file's coordinates.
    pub fn in_file(&self, point: Vec3) -> DVec3 {
        self.origin + point.as_dvec3()
    }

    /// The same, rounded to a tenth of a millimetre or finer, for people to read.
    pub fn rounded_in_file(&self, point: Vec3) -> DVec3 {
        let steps = 10f64.powf((self.scale * 1e4).log10().ceil());
        // Adding zero turns -0 into 0.
        (self.in_file(point) * steps).round() / steps + 0.0
    }

    /// Converts a length from metres to the file's units.
    pub fn units(&self, metres: f32) -> f32 {
        (f64::from(metres) / self.scale) as f32
    }

    pub fn metres(&self, units: f32) -> f32 {
        (f64::from(units) * self.scale) as f32
    }

    /// Whether sizes are shown in the file's units too, since the makers of game maps think in those.
    pub fn shows_units(&self) -> bool {
        self.scale == MAP_UNIT
    }

    /// As in "1.42 m", or "1.42 m (56 units)".
    pub fn length(&self, units: f32) -> String {
        self.length_with_decimals(units, 2)
    }

    pub fn length_with_decimals(&self, units: f32, decimals: usize) -> String {
        let metres = format!("{:.decimals$} m", self.metres(units));
        if self.shows_units() { format!("{metres} ({} units)", (units * 10.0).round() / 10.0) } else { metres }
    }

    /// Two lengths to the centimetre, or to the millimetre if they would then look the same.
    pub fn distinct_lengths(&self, units: [f32; 2]) -> [String; 2] {
        let [first, second] = units.map(|units| self.length(units));
        if first == second { units.map(|units| self.length_with_decimals(units, 3)) } else { [first, second] }
    }

    pub fn square_metres(&self, square_units: f32) -> f32 {
        (f64::from(square_units) * self.scale * self.scale) as f32
    }

    /// The matrix from local coordinates to world space, which is in metres with Y up.
    pub fn world(&self) -> Mat3 {
        self.up.upright() * self.scale as f32
    }

    /// The local unit vector with this yaw and pitch, in radians. When both are zero it points along world
    /// space's -Z. Positive yaw turns left, and positive pitch looks up.
    pub fn direction(&self, yaw: f32, pitch: f32) -> Vec3 {
        self.up.upright().transpose() * Vec3::new(-yaw.sin() * pitch.cos(), pitch.sin(), -yaw.cos() * pitch.cos())
    }

    /// The yaw and pitch of a direction. This is the inverse of [`direction`](Self::direction).
    pub fn angles(&self, direction: Vec3) -> (f32, f32) {
        let Vec3 { x, y, z } = self.up.upright() * direction;
        let yaw = if x == 0.0 && z == 0.0 { 0.0 } else { (-x).atan2(-z) };
        let pitch = y.atan2(x.hypot(z));
        (yaw, pitch)
    }
}

/// A length that a user gave before the level's unit was known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    Units(f32),
    Metres(f32),
}

impl Length {
    pub fn units(self, frame: &Frame) -> f32 {
        match self {
            Self::Units(units) => units,
            Self::Metres(metres) => frame.units(metres),
        }
    }
}

/// As [`parse_point`] reads it, with no spaces.
pub fn format_point(DVec3 { x, y, z }: DVec3) -> String {
    format!("{x},{y},{z}")
}

/// Three numbers that are set apart by commas or by spaces, and may be in brackets.
pub fn parse_point(text: &str) -> Option<DVec3> {
    let words = text.trim().trim_matches(['[', ']', '(', ')']).split([',', ' ', '\t']).filter(|word| !word.is_empty());
    let number = |word: &str| word.parse().ok().filter(|value: &f64| value.abs() <= Frame::MAX_COORDINATE);
    let numbers: Vec<f64> = words.map(number).collect::<Option<_>>()?;
    <[f64; 3]>::try_from(numbers).ok().map(DVec3::from)
}

/// A place to look from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub eye: Vec3,
    /// Has length 1.
    pub forward: Vec3,
}

impl Pose {
    /// This pose, with the points that are given in the file's coordinates. `None` if the eye is what it looks at.
    pub fn with(self, eye: Option<DVec3>, look_at: Option<DVec3>, frame: &Frame) -> Option<Self> {
        let eye = eye.map_or(self.eye, |eye| frame.local(eye));
        let forward = look_at.map_or(self.forward, |target| frame.local(target) - eye);
        Some(Self { eye, forward: forward.try_normalize()? })
    }
}

/// A pose in the file's own coordinates, which a reload does not change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Viewpoint {
    pub eye: DVec3,
    pub look_at: DVec3,
}

impl Viewpoint {
    pub fn of(Pose { eye, forward }: Pose, frame: &Frame) -> Self {
        // The point is far enough away that rounding it does not turn the view.
        Self { eye: frame.rounded_in_file(eye), look_at: frame.rounded_in_file(eye + forward * frame.units(10.0)) }
    }

    pub fn pose(&self, frame: &Frame) -> Pose {
        Pose { eye: frame.local(self.eye), forward: (self.look_at - self.eye).normalize_or(DVec3::X).as_vec3() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn length_in_a_game_map_has_its_units_too() {
        assert_eq!(Frame { scale: MAP_UNIT, ..Frame::default() }.length(56.0), "1.42 m (56 units)");
        assert_eq!(Frame::default().distinct_lengths([0.701, 0.704]), ["0.701 m", "0.704 m"]);
    }

    #[test]
    fn directions_and_angles_agree_with_either_axis_up() {
        for (up, vector) in [(Up::Y, Vec3::Y), (Up::Z, Vec3::Z)] {
            let frame = Frame { up, ..Frame::default() };
            assert_eq!(up.vector(), vector);
            assert_eq!(up.upright().determinant(), 1.0);
            let direction = frame.direction(2.0, 0.5);
            let (yaw, pitch) = frame.angles(direction);
            assert!((yaw - 2.0).abs() < 3e-6, "{up:?}: yaw {yaw}");
            assert!((pitch - 0.5).abs() < 3e-6, "{up:?}: pitch {pitch}");
            assert!((direction.dot(vector) - 0.5f32.sin()).abs() < 3e-6, "{up:?}: {direction}");
        }
    }
}
