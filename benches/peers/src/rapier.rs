//! Rapier's kinematic character controller.

use anyhow::Result;
use bspwalk::glam::Vec3;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::parry::shape::SharedShape;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose};

use crate::controller::{Body, Controller, Moved, Mover, TICK};
use crate::level::Level;
use crate::parry::{mesh, to_parry};

pub struct Rapier {
    world: PhysicsWorld,
}

impl Rapier {
    pub fn new(level: &Level) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        world.insert_collider(ColliderBuilder::new(SharedShape::new(mesh(level)?)), None);
        world.step();
        Ok(Self { world })
    }
}

fn settings(body: Body) -> KinematicCharacterController {
    let plain = KinematicCharacterController::default();
    let Body::Walk(size) = body else {
        let max_slope_climb_angle = std::f32::consts::PI;
        return KinematicCharacterController {
            snap_to_ground: None,
            max_slope_climb_angle,
            min_slope_slide_angle: 0.0,
            ..plain
        };
    };
    let (step, slope) = (CharacterLength::Absolute(size.step_height), size.max_slope.to_radians());
    let min_width = CharacterLength::Absolute(0.1);
    KinematicCharacterController {
        autostep: Some(CharacterAutostep { max_height: step, min_width, include_dynamic_bodies: false }),
        snap_to_ground: Some(step),
        max_slope_climb_angle: slope,
        min_slope_slide_angle: slope,
        ..plain
    }
}

impl Controller for Rapier {
    fn spawn(&mut self, body: Body, start: Vec3) -> Result<Mover<'_>> {
        let (shape, to_center, gravity) = match body {
            Body::Walk(size) => {
                let capsule = SharedShape::capsule_y(size.height / 2.0 - size.radius, size.radius);
                (capsule, Vec3::Y * size.height / 2.0, size.gravity)
            }
            Body::Fly(radius) => (SharedShape::ball(radius), Vec3::ZERO, 0.0),
        };
        let (controller, queries) = (settings(body), self.world.query_pipeline());
        let mut center = start + to_center;
        let mut fall = 0.0;
        Ok(Box::new(move |velocity| {
            fall += gravity * TICK;
            let pose = Pose::from_translation(to_parry(center));
            let displacement = to_parry((velocity - Vec3::Y * fall) * TICK);
            let moved = controller.move_shape(TICK, &queries, &*shape, &pose, displacement, drop);
            center += Vec3::from(moved.translation.to_array());
            fall = if moved.grounded { 0.0 } else { fall };
            Moved { position: center - to_center, grounded: moved.grounded }
        }))
    }
}
