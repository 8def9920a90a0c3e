use glam::camera::rh::{proj::directx::perspective_infinite_reverse, view::look_to_mat4};
use glam::{Mat4, UVec2, Vec2, Vec3};

use crate::WorldView;
use crate::level::Frame;

/// The screen's y goes down, and that of clip space goes up.
const FLIP_Y: Vec2 = Vec2::new(1.0, -1.0);

/// A view of the level, in the level's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub frame: Frame,
    pub eye: Vec3,
    /// The radius of a ball around the eye that is free of the level. The near plane fits inside it.
    pub clearance: f32,
    pub yaw: f32,
    pub pitch: f32,
    /// The vertical field of view, in degrees.
    pub field_of_view: f32,
    /// Where straight ahead is in the picture, from -1 to 1 to the right and upwards. Mostly zero.
    pub lens_shift: Vec2,
    /// In pixels.
    pub viewport: UVec2,
}

impl Camera {
    /// Forward, right and up.
    pub fn axes(&self) -> [Vec3; 3] {
        let forward = self.frame.direction(self.yaw, self.pitch);
        let right = self.frame.direction(self.yaw - std::f32::consts::FRAC_PI_2, 0.0);
        [forward, right, right.cross(forward)]
    }

    /// Half the view's width and height, at a distance of 1.
    pub fn half_extents(&self) -> Vec2 {
        self.viewport.as_vec2() / self.viewport.y as f32 * (self.field_of_view.to_radians() / 2.0).tan()
    }

    /// The distance to the near plane. The plane's corners must stay within `clearance` of the eye, or the
    /// view would show what is behind a wall that the camera touches.
    fn near(&self) -> f32 {
        0.9 * self.clearance / self.half_extents().extend(1.0).length()
    }

    /// The view-projection matrix, from world space in metres with Y up. Depth is 1 at the near plane and 0
    /// at infinity.
    pub fn clip_from_world(&self) -> Mat4 {
        let [forward, _, above] = self.axes().map(|axis| self.frame.up.upright() * axis);
        let aspect = self.half_extents().x / self.half_extents().y;
        let near = self.frame.metres(self.near());
        Mat4::from_translation(self.lens_shift.extend(0.0))
            * perspective_infinite_reverse(self.field_of_view.to_radians(), aspect, near)
            * look_to_mat4(self.frame.world() * self.eye, forward, above)
    }

    /// The unit vector through a point of the view, given in fractions from its top left corner.
    pub fn direction_through(&self, point: Vec2) -> Vec3 {
        let [forward, right, above] = self.axes();
        let offset = ((2.0 * point - 1.0) * FLIP_Y - self.lens_shift) * self.half_extents();
        (forward + right * offset.x + above * offset.y).normalize()
    }

    /// Where a point appears in the view, in fractions from the top left corner. `None` for a point behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let [depth, right, above] = self.axes().map(|axis| axis.dot(point - self.eye));
        (depth > 0.0)
            .then(|| 0.5 + 0.5 * FLIP_Y * (Vec2::new(right, above) / (depth * self.half_extents()) + self.lens_shift))
    }

    /// Pushes the eye out of the level. Where there is too little room, the clearance shrinks.
    pub fn keep_clear_of(&mut self, world: &WorldView) {
        for _ in 0..8 {
            let push = world.push_sphere(self.eye, self.clearance);
            // In a sharp corner the push is long and would make the view jump, so try a smaller clearance instead.
            if push.resolved && push.center.distance(self.eye) <= 2.0 * self.clearance {
                self.eye = push.center;
                return;
            }
            self.clearance /= 2.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{fast_tree, point, room, seeded};

    #[test]
    fn a_shifted_lens_puts_a_point_at_one_place_for_the_picture_the_labels_and_the_pointer() {
        let (lens_shift, viewport) = (Vec2::new(0.5, 0.2), UVec2::new(800, 600));
        let frame = Frame::default();
        let camera = Camera {
            frame,
            eye: Vec3::ONE,
            clearance: 0.2,
            yaw: 0.7,
            pitch: -0.3,
            field_of_view: 60.0,
            lens_shift,
            viewport,
        };
        assert!(camera.project(camera.eye + camera.axes()[0]).unwrap().abs_diff_eq(Vec2::new(0.75, 0.4), 1e-5));
        let place = Vec2::new(0.1, 0.8);
        let point = camera.eye + 3.0 * camera.direction_through(place);
        assert!(camera.project(point).unwrap().abs_diff_eq(place, 1e-5));
        let clip = camera.clip_from_world().project_point3(point).truncate();
        assert!(clip.abs_diff_eq(Vec2::new(-0.8, -0.6), 1e-5), "{clip}");
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn near_plane_stays_inside_a_room_at_any_field_of_view_and_window_shape(
            eye in point(0.999),
            (yaw, pitch) in (0f32..6.3, -1.57f32..1.57),
            field_of_view in 30f32..120.0,
            (width, height) in (1u32..4000, 1u32..4000),
        ) {
            let viewport = UVec2::new(width, height);
            let mut camera = Camera { frame: Frame::default(), eye, clearance: 0.25, yaw, pitch, field_of_view, lens_shift: Vec2::ZERO, viewport };
            camera.keep_clear_of(&(&fast_tree(&room(1.0, 1))).into());
            let world_from_clip = camera.clip_from_world().as_dmat4().inverse();
            for (x, y) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
                let corner = world_from_clip.project_point3(glam::dvec3(x, y, 1.0));
                prop_assert!(corner.abs().max_element() < 1.0, "{corner}");
            }
        }
    }
}
