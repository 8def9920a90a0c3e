//! Jolt's `CharacterVirtual`.

use anyhow::Result;
use bspwalk::glam::Vec3;
use bspwalk::{Isometry, WalkerSize};
use oxijolt::{
    BodyId, BodySettings, CharacterId, CharacterSettings, ExtendedUpdateSettings, GroundState, PhysicsWorld, Quat,
    QueryFilter, RVec3, Shape, WorldSettings,
};

use crate::controller::{Body, Controller, Moved, Mover, TICK};
use crate::level::Level;
use crate::ride::{self, HALF_SIZE, Rider};

fn to_jolt(Vec3 { x, y, z }: Vec3) -> oxijolt::Vec3 {
    oxijolt::Vec3::new(x, y, z)
}

fn to_position(Vec3 { x, y, z }: Vec3) -> RVec3 {
    RVec3::new(x, y, z)
}

pub struct Jolt {
    world: PhysicsWorld,
    character: Option<CharacterId>,
}

impl Jolt {
    pub fn new(level: &Level) -> Result<Self> {
        let mut world = PhysicsWorld::new(WorldSettings::default())?;
        let vertices: Vec<_> = level.vertices.iter().copied().map(to_jolt).collect();
        let (mesh, _) = Shape::new_mesh(&vertices, &level.indices)?;
        world.create_body(&mesh, &BodySettings::new_static())?;
        world.optimize_broad_phase();
        Ok(Self { world, character: None })
    }
}

struct Character {
    id: CharacterId,
    update: ExtendedUpdateSettings,
    gravity: f32,
    fall: f32,
}

impl Character {
    fn new(world: &mut PhysicsWorld, body: Body, start: Vec3) -> Result<Self> {
        let sphere = Shape::new_sphere(body.radius())?;
        let (settings, gravity, step) = match body {
            Body::Walk(size) => {
                // Only the capsule's lower ball can hold the body up.
                let capsule = CharacterSettings::humanoid(size.height, size.radius)?;
                let capsule = capsule.supporting_volume(to_jolt(Vec3::Y), -size.radius);
                (capsule.max_slope_angle(size.max_slope.to_radians()), size.gravity, size.step_height)
            }
            // A slope limit of zero turns the limit off, and steps of zero turn the stair logic off.
            Body::Fly(_) => (CharacterSettings::new(&sphere).max_slope_angle(0.0), 0.0, 0.0),
        };
        let update = ExtendedUpdateSettings::default()
            .walk_stairs_step_up(to_jolt(Vec3::Y * step))
            .stick_to_floor_step_down(to_jolt(Vec3::Y * -step));
        let id = world.create_character(&settings, to_position(start), Quat::IDENTITY)?;
        world.refresh_character_contacts(id, &QueryFilter::new())?;
        Ok(Self { id, update, gravity, fall: 0.0 })
    }

    fn tick(&mut self, world: &mut PhysicsWorld, velocity: Vec3) -> Result<Moved> {
        self.fall += self.gravity * TICK;
        let moved = self.move_at(world, velocity - Vec3::Y * self.fall)?;
        self.fall = if moved.grounded { 0.0 } else { self.fall };
        Ok(moved)
    }

    fn move_at(&self, world: &mut PhysicsWorld, velocity: Vec3) -> Result<Moved> {
        world.character_mut(self.id)?.set_linear_velocity(to_jolt(velocity))?;
        world.update_character(self.id, TICK, to_jolt(Vec3::Y * -self.gravity), &self.update, &QueryFilter::new())?;
        let character = world.character(self.id)?;
        let grounded = character.ground_state() == GroundState::OnGround;
        // Jolt's position is of the shape before it is lifted by its padding.
        let position = character.position();
        Ok(Moved { position: Vec3::new(position.x, position.y, position.z), grounded })
    }
}

impl Jolt {
    fn replace_character(&mut self, body: Body, start: Vec3) -> Result<Character> {
        if let Some(earlier) = self.character.take() {
            self.world.remove_character(earlier)?;
        }
        let character = Character::new(&mut self.world, body, start)?;
        self.character = Some(character.id);
        Ok(character)
    }

    /// A body whose game applies the gravity.
    pub fn spawn_for_a_game(&mut self, body: Body, start: Vec3) -> Result<Mover<'_>> {
        let character = self.replace_character(body, start)?;
        Ok(Box::new(move |velocity| {
            character.move_at(&mut self.world, velocity).expect("the inputs are in Jolt's range")
        }))
    }
}

impl Controller for Jolt {
    fn spawn(&mut self, body: Body, start: Vec3) -> Result<Mover<'_>> {
        let mut character = self.replace_character(body, start)?;
        Ok(Box::new(move |velocity| character.tick(&mut self.world, velocity).expect("the inputs are in Jolt's range")))
    }
}

struct JoltRider {
    world: PhysicsWorld,
    platform: BodyId,
    character: Character,
}

pub fn box_rider() -> Result<Box<dyn Rider>> {
    rider(&Shape::new_box(to_jolt(HALF_SIZE))?)
}

/// On the same triangles as ours.
pub fn mesh_rider() -> Result<Box<dyn Rider>> {
    let (corners, indices) = ride::platform_mesh();
    rider(&Shape::new_mesh(&corners.map(to_jolt), &indices)?.0)
}

fn rider(shape: &Shape) -> Result<Box<dyn Rider>> {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    let settings = BodySettings::new_kinematic().mass(1000.0).position(to_position(ride::platform_pose(0).translation));
    let platform = world.create_body(shape, &settings)?;
    let character = Character::new(&mut world, Body::Walk(WalkerSize::default()), ride::start())?;
    Ok(Box::new(JoltRider { world, platform, character }))
}

impl Rider for JoltRider {
    fn move_platform(&mut self, Isometry { rotation, translation }: Isometry) -> Result<()> {
        let rotation = Quat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w);
        self.world.body_mut(self.platform)?.move_kinematic(to_position(translation), rotation, TICK)?;
        _ = self.world.step(TICK)?;
        Ok(())
    }

    /// As Jolt's samples do, the game adds the ground's velocity.
    fn walk(&mut self, velocity: Vec3) -> Result<Moved> {
        let ground = self.world.character(self.character.id)?.ground_velocity();
        self.character.tick(&mut self.world, velocity + Vec3::new(ground.x, ground.y, ground.z))
    }
}
