//! Jolt's `CharacterVirtual`.

use anyhow::Result;
use bspwalk::glam::Vec3;
use oxijolt::{
    BodySettings, CharacterId, CharacterSettings, ExtendedUpdateSettings, GroundState, PhysicsWorld, Quat, QueryFilter,
    RVec3, Shape, WorldSettings,
};

use crate::controller::{Body, Controller, Moved, Mover, TICK};
use crate::level::Level;

fn to_jolt(Vec3 { x, y, z }: Vec3) -> oxijolt::Vec3 {
    oxijolt::Vec3::new(x, y, z)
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

impl Controller for Jolt {
    fn spawn(&mut self, body: Body, start: Vec3) -> Result<Mover<'_>> {
        let world = &mut self.world;
        if let Some(earlier) = self.character.take() {
            world.remove_character(earlier)?;
        }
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
        let id = world.create_character(&settings, RVec3::new(start.x, start.y, start.z), Quat::IDENTITY)?;
        self.character = Some(id);
        let filter = QueryFilter::new();
        world.refresh_character_contacts(id, &filter)?;
        let mut fall = 0.0;
        let mut tick = move |velocity: Vec3| -> Result<Moved> {
            fall += gravity * TICK;
            world.character_mut(id)?.set_linear_velocity(to_jolt(velocity - Vec3::Y * fall))?;
            world.update_character(id, TICK, to_jolt(Vec3::Y * -gravity), &update, &filter)?;
            let character = world.character(id)?;
            let grounded = character.ground_state() == GroundState::OnGround;
            fall = if grounded { 0.0 } else { fall };
            // Jolt's position is of the shape before it is lifted by its padding.
            let position = character.position();
            Ok(Moved { position: Vec3::new(position.x, position.y, position.z), grounded })
        };
        Ok(Box::new(move |velocity| tick(velocity).expect("the inputs are in Jolt's range")))
    }
}
