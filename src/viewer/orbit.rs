use std::f32::consts::FRAC_PI_2;

use glam::{UVec2, Vec2, Vec3};

use super::tab_command::MouseEvent;
use crate::level::Frame;
use crate::render::Camera;

const RADIANS_PER_POINT: f32 = 0.006;
const ZOOM_PER_NOTCH: f32 = 1.2;

/// In degrees, from the top of the view to its bottom.
pub const FIELD_OF_VIEW: f32 = 50.0;

/// A camera that circles a point, and passes through walls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    pub yaw: f32,
    pub pitch: f32,
    /// In the file's units.
    pub distance: f32,
}

impl Orbit {
    pub fn follow_mouse(&mut self, event: MouseEvent, frame: &Frame) {
        match event {
            MouseEvent::Drag(points) => self.turn(points * RADIANS_PER_POINT),
            MouseEvent::Wheel(notches) => self.zoom(ZOOM_PER_NOTCH.powf(notches), frame),
            MouseEvent::Click | MouseEvent::RightClick => {}
        }
    }

    /// By radians to the right and down.
    fn turn(&mut self, by: Vec2) {
        self.yaw -= by.x;
        self.pitch = (self.pitch - by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// From a few millimetres to many kilometres.
    fn zoom(&mut self, factor: f32, frame: &Frame) {
        self.distance = (self.distance / factor).clamp(frame.units(0.005), frame.units(1e5));
    }

    pub fn camera(&self, focus: Vec3, frame: Frame, viewport: UVec2) -> Camera {
        // The panels along the bottom take room, so the focus is put above the middle of the view.
        let below = frame.direction(self.yaw, self.pitch + FRAC_PI_2) * -0.13 * self.distance;
        self.centered_camera(focus + below, frame, viewport)
    }

    pub fn centered_camera(&self, focus: Vec3, frame: Frame, viewport: UVec2) -> Camera {
        let Self { yaw, pitch, distance } = *self;
        let eye = focus - frame.direction(yaw, pitch) * distance;
        Camera {
            frame,
            eye,
            clearance: 0.02 * distance,
            yaw,
            pitch,
            field_of_view: FIELD_OF_VIEW,
            lens_shift: Vec2::ZERO,
            viewport,
        }
    }

    /// Shows in one rectangle of the window what a centred camera shows in the whole. The corners are in
    /// fractions of the window.
    pub fn camera_within(&self, [min, max]: [Vec2; 2], focus: Vec3, frame: Frame, viewport: UVec2) -> Camera {
        /// A rectangle that is narrower than this, for its height, is fitted by its width.
        const NARROWEST: f32 = 1.4;
        let size = (max - min) * viewport.as_vec2();
        let shrink = viewport.y as f32 / size.y.min(size.x / NARROWEST).max(1.0);
        let half_height = (FIELD_OF_VIEW.to_radians() / 2.0).tan() * shrink;
        Camera {
            field_of_view: 2.0 * half_height.atan().to_degrees(),
            lens_shift: (min + max - 1.0) * Vec2::new(1.0, -1.0),
            ..self.centered_camera(focus, frame, viewport)
        }
    }
}
