//! Rapier's kinematic character controller.

use anyhow::Result;
use bspwalk::glam::Vec3;
use bspwalk::{Isometry, WalkerSize};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::parry::shape::SharedShape;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle, Rotation};

use crate::controller::{Body, Controller, Moved, Mover, TICK};
use crate::level::Level;
use crate::parry::{mesh, to_parry};
use crate::ride::{self, HALF_SIZE, Rider};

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

struct Character {
    controller: KinematicCharacterController,
    shape: SharedShape,
    /// From the body's position to the shape's centre.
    to_center: Vec3,
    center: Vec3,
    gravity: f32,
    fall: f32,
}

impl Character {
    fn new(body: Body, start: Vec3) -> Self {
        let (shape, to_center, gravity) = match body {
            Body::Walk(size) => {
                let capsule = SharedShape::capsule_y(size.height / 2.0 - size.radius, size.radius);
                (capsule, Vec3::Y * size.height / 2.0, size.gravity)
            }
            Body::Fly(radius) => (SharedShape::ball(radius), Vec3::ZERO, 0.0),
        };
        Self { controller: settings(body), shape, to_center, center: start + to_center, gravity, fall: 0.0 }
    }

    fn tick(&mut self, world: &PhysicsWorld, velocity: Vec3) -> Moved {
        self.fall += self.gravity * TICK;
        let pose = Pose::from_translation(to_parry(self.center));
        let displacement = to_parry((velocity - Vec3::Y * self.fall) * TICK);
        let moved = self.controller.move_shape(TICK, &world.query_pipeline(), &*self.shape, &pose, displacement, drop);
        self.center += Vec3::from(moved.translation.to_array());
        self.fall = if moved.grounded { 0.0 } else { self.fall };
        Moved { position: self.center - self.to_center, grounded: moved.grounded }
    }
}

impl Controller for Rapier {
    fn spawn(&mut self, body: Body, start: Vec3) -> Result<Mover<'_>> {
        let mut character = Character::new(body, start);
        Ok(Box::new(move |velocity| character.tick(&self.world, velocity)))
    }
}

struct RapierRider {
    world: PhysicsWorld,
    platform: RigidBodyHandle,
    character: Character,
}

fn to_pose(Isometry { rotation, translation }: Isometry) -> Pose {
    Pose::from_parts(to_parry(translation), Rotation::from_array(rotation.to_array()))
}

pub fn rider() -> Result<Box<dyn Rider>> {
    let mut world = PhysicsWorld::new();
    let body = RigidBodyBuilder::kinematic_position_based().pose(to_pose(ride::platform_pose(0)));
    let (platform, _) = world.insert(body, ColliderBuilder::cuboid(HALF_SIZE.x, HALF_SIZE.y, HALF_SIZE.z));
    let character = Character::new(Body::Walk(WalkerSize::default()), ride::start());
    Ok(Box::new(RapierRider { world, platform, character }))
}

impl Rider for RapierRider {
    fn move_platform(&mut self, pose: Isometry) -> Result<()> {
        self.world.bodies[self.platform].set_next_kinematic_position(to_pose(pose));
        self.world.step();
        Ok(())
    }

    /// The controller itself adds the velocity of a kinematic body that it stands on.
    fn walk(&mut self, velocity: Vec3) -> Result<Moved> {
        Ok(self.character.tick(&self.world, velocity))
    }
}
