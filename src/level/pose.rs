//! Where the camera is, and which way it faces.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Frame;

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
