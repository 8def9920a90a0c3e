use anyhow::Result;
use bspwalk::geom::Triangle;
use bspwalk::glam::Vec3;
use bspwalk::{
    Bsp, BuildOptions, Builder, Collider, ColliderId, Isometry, Sphere, WalkState, Walker, WalkerSize, Wish, World,
};

use crate::controller::{Body, Controller, Moved, Mover, TICK};
use crate::level::Level;
use crate::queries::{CLOSEST_REACH, Queries, Runner, SPHERE_RADIUS, count_hits};
use crate::ride::{self, Rider};
use crate::task::Task;

pub struct Ours {
    pub tree: Bsp,
}

impl Ours {
    pub fn new(level: &Level) -> Result<Self> {
        Ok(Self { tree: Bsp::build(level.triangles(), BuildOptions::default())? })
    }

    pub fn runner<'a>(&'a self, task: Task, level: &'a Level, queries: &'a Queries) -> Runner<'a> {
        let (tree, Queries { rays, casts, points }) = (&self.tree, queries);
        match task {
            Task::Closest => Box::new(move || {
                let closest = points.iter().filter_map(|point| tree.closest_point(*point, CLOSEST_REACH));
                closest.map(|closest| f64::from(closest.distance)).sum()
            }),
            Task::Cast => Box::new(move || count_hits(casts, |(from, to)| tree.cast_sphere(from, to, SPHERE_RADIUS))),
            Task::Ray => Box::new(move || count_hits(rays, |(from, to)| tree.intersect(from, to))),
            Task::Push => Box::new(move || {
                count_hits(points, |center| {
                    Some(tree.push_sphere(center, SPHERE_RADIUS)).filter(|push| push.iterations > 0)
                })
            }),
            _ => builder(level, Builder::Fast),
        }
    }
}

/// Like parry, it copies a mesh that is already in the form that it takes.
pub fn builder(level: &Level, builder: Builder) -> Runner<'_> {
    let triangles: Vec<_> = level.triangles().collect();
    let options = BuildOptions::default().with_builder(builder);
    Box::new(move || Bsp::build(triangles.iter().copied(), options).map_or(0.0, |tree| tree.triangles().len() as f64))
}

impl Controller for Ours {
    fn spawn(&mut self, body: Body, start: Vec3) -> Result<Mover<'_>> {
        let tree = &self.tree;
        Ok(match body {
            Body::Walk(size) => {
                let mut walker = Walker::new(size, Vec3::Y)?;
                let mut state = WalkState::at(start);
                Box::new(move |velocity| {
                    state = walker.step(tree, state, Wish::new(velocity), TICK).state;
                    Moved { position: state.feet, grounded: state.grounded }
                })
            }
            Body::Fly(radius) => {
                let mut sphere = Sphere::new(radius)?;
                let mut center = start;
                Box::new(move |velocity| {
                    center = sphere.slide(tree, center, velocity * TICK).position;
                    Moved { position: center, grounded: false }
                })
            }
        })
    }
}

struct OurRider {
    world: World,
    platform: ColliderId,
    walker: Walker,
    state: WalkState,
}

pub fn rider() -> Result<Box<dyn Rider>> {
    let (corners, indices) = ride::platform_mesh();
    let triangles = indices.iter().map(|triangle| Triangle::from(triangle.map(|index| corners[index as usize])));
    let tree = Bsp::build(triangles, BuildOptions::default())?;
    let mut world = World::new();
    let platform = world.add(Collider::new(tree).with_pose(ride::platform_pose(0)));
    let walker = Walker::new(WalkerSize::default(), Vec3::Y)?;
    Ok(Box::new(OurRider { world, platform, walker, state: WalkState::at(ride::start()) }))
}

impl Rider for OurRider {
    fn move_platform(&mut self, pose: Isometry) -> Result<()> {
        self.world.move_colliders([(self.platform, pose)]);
        Ok(())
    }

    fn walk(&mut self, velocity: Vec3) -> Result<Moved> {
        self.state = self.walker.step_in(self.world.view(), self.state, Wish::new(velocity), TICK).state;
        Ok(Moved { position: self.state.feet, grounded: self.state.grounded })
    }
}
