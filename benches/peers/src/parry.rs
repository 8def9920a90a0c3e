//! parry's queries on a triangle mesh.

use anyhow::Result;
use bspwalk::glam::Vec3;
use rapier3d::parry::query::{self, PointQuery, Ray, RayCast, ShapeCastOptions};
use rapier3d::parry::shape::{Ball, TriMesh};
use rapier3d::prelude::{Pose, Vector};

use crate::level::Level;
use crate::queries::{CLOSEST_REACH, Queries, Runner, SPHERE_RADIUS, count_hits};
use crate::task::Task;

/// parry is on another version of glam.
pub fn to_parry(vector: Vec3) -> Vector {
    vector.to_array().into()
}

pub fn mesh(level: &Level) -> Result<TriMesh> {
    Ok(TriMesh::new(level.vertices.iter().copied().map(to_parry).collect(), level.indices.clone())?)
}

pub fn runner<'a>(task: Task, level: &'a Level, shape: &'a TriMesh, queries: &'a Queries) -> Runner<'a> {
    let Queries { rays, casts, points } = queries;
    let distance = |point: &Vec3| {
        let point = to_parry(*point);
        Some(f64::from(shape.project_local_point_with_max_dist(point, false, CLOSEST_REACH)?.point.distance(point)))
    };
    let cast_sphere = |(from, to): (Vec3, Vec3)| {
        let (start, ball) = (Pose::from_translation(to_parry(from)), Ball::new(SPHERE_RADIUS));
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        query::cast_shapes(&Pose::IDENTITY, Vector::ZERO, shape, &start, to_parry(to - from), &ball, options).ok()?
    };
    let cast_ray = |(from, to): (Vec3, Vec3)| {
        shape.cast_local_ray_and_get_normal(&Ray::new(to_parry(from), to_parry(to - from)), 1.0, false)
    };
    match task {
        Task::Closest => Box::new(move || points.iter().filter_map(distance).sum()),
        Task::Cast => Box::new(move || count_hits(casts, cast_sphere)),
        Task::Ray => Box::new(move || count_hits(rays, cast_ray)),
        Task::Push => Box::new(move || count_hits(points, |center| touch(shape, to_parry(center)))),
        _ => Box::new(move || mesh(level).map_or(0.0, |mesh| mesh.indices().len() as f64)),
    }
}

fn touch(mesh: &TriMesh, center: Vector) -> Option<query::Contact> {
    query::contact(&Pose::IDENTITY, mesh, &Pose::from_translation(center), &Ball::new(SPHERE_RADIUS), 0.0).ok()?
}

/// What a game would write around `contact` to free a sphere, with our limits on overlap and passes.
pub fn repeated_push<'a>(shape: &'a TriMesh, queries: &'a Queries) -> Runner<'a> {
    let push = move |center: Vec3| {
        let mut center = to_parry(center);
        let pass = |_: &u32| {
            let contact = touch(shape, center).filter(|contact| contact.dist < -1e-4 * SPHERE_RADIUS);
            contact.inspect(|contact| center -= contact.normal1 * contact.dist).is_some()
        };
        ((0..16).take_while(pass).count() > 0).then_some(center)
    };
    Box::new(move || count_hits(&queries.points, push))
}
