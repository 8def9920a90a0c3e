//! Wavefront OBJ, read through tobj.

mod materials;
mod normalise;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::Result;
use glam::{DVec2, DVec3, Vec2, Vec3};

use self::materials::{Library, UvTransform};
use self::normalise::{CleanObj, Run, SHARE_OF_READING, normalise};
use super::polygon::triangulate;
use super::{Face, Mesh, Shading, Soup};
use crate::{Progress, files, text};

/// Reads the OBJ file that lies at `path`. With `mtl`, that text is its only material file.
pub fn read_obj(bytes: Vec<u8>, path: &Path, mtl: Option<&str>, progress: &Progress) -> Result<Mesh> {
    let CleanObj { text, runs, objects, materials, libraries, has_colors, mut warnings } =
        normalise(&text::decode(&bytes), progress)?;
    drop(bytes);
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let mut reader = BufReader::new(Watched { rest: text.as_bytes(), total: text.len(), progress });
    let (models, _) = tobj::load_obj_buf(&mut reader, &options, |_| Err(tobj::LoadError::OpenFileFailed))?;
    drop(text);

    let mut library = Library::open(path, if mtl.is_some() { &[] } else { &libraries }, &mut warnings);
    if let Some(mtl) = mtl {
        library.add(mtl, path, &mut warnings)?;
    }
    let mut soup = Soup { mesh: Mesh { objects, warnings, ..Mesh::default() }, ..Soup::default() };
    let mut transforms = Vec::new();
    for name in materials {
        let (mut material, transform) = library.material(name, files::folder_of(path), &mut soup.mesh);
        // Vertex colours are the whole colour in the programs that write them.
        material.color = if has_colors { Some(Vec3::ONE) } else { material.color };
        soup.mesh.materials.push(material);
        transforms.push(transform);
    }

    soup.mesh.other_files = library.into_files();

    let mut smoothing_groups = Vec::new();
    for (model, run) in models.into_iter().zip(runs) {
        add_run(&mut soup, &model.mesh, run, transforms[run.material as usize]);
        smoothing_groups.resize(soup.positions.len(), run.smoothing_group);
    }
    smooth(&mut soup, &smoothing_groups);
    soup.finish()
}

/// Reports how far tobj has read, and stops it on a cancel.
struct Watched<'a> {
    rest: &'a [u8],
    total: usize,
    progress: &'a Progress,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.progress.reach(1.0 - (1.0 - SHARE_OF_READING) * self.rest.len() as f64 / self.total as f64);
        if self.progress.is_cancelled() { Err(io::Error::other("cancelled")) } else { self.rest.read(buffer) }
    }
}

fn add_run(soup: &mut Soup, model: &tobj::Mesh, run: Run, transform: UvTransform) {
    let first = soup.positions.len() as u32;
    let (normals, uvs, colors) =
        (model.normals.as_chunks().0, model.texcoords.as_chunks().0, model.vertex_color.as_chunks().0);
    for (i, position) in model.positions.as_chunks().0.iter().enumerate() {
        let uv = DVec2::from(uvs[i]).as_vec2() * transform.scale + transform.offset;
        let shading = Shading {
            normal: DVec3::from(normals[i]).normalize_or_zero().as_vec3(),
            uv: Vec2::new(uv.x, 1.0 - uv.y),
            color: colors.get(i).map_or([255; 3], |rgb| rgb.map(|value| (value * 255.0).round() as u8)),
        };
        soup.add_vertex(DVec3::from(*position), shading);
    }

    // tobj lists no corner counts when every face is a triangle.
    let mut counts = model.face_arities.iter().map(|&count| count as usize).chain(std::iter::repeat(3));
    let (mut rest, mut outline, mut triangles) = (model.indices.as_slice(), Vec::new(), Vec::new());
    while let Some(corners) = counts.next().and_then(|count| rest.split_off(..count)) {
        outline.clear();
        outline.extend(corners.iter().map(|corner| soup.positions[(first + corner) as usize]));
        triangulate(&outline, &mut triangles);
        soup.mesh.faces.extend(triangles.iter().map(|triangle| Face {
            corners: triangle.map(|i| first + corners[i]),
            object: run.object,
            material: run.material,
        }));
    }
}

/// Gives each vertex of a smoothing group that has no normal the mean one of the faces there.
fn smooth(soup: &mut Soup, groups: &[u32]) {
    let Soup { positions, mesh } = soup;
    let key = |vertex: usize, shading: &Shading| {
        (groups[vertex] != 0 && shading.normal == Vec3::ZERO)
            .then(|| (groups[vertex], positions[vertex].to_array().map(f64::to_bits)))
    };
    let mut sums: HashMap<_, Vec3> = HashMap::new();
    for face in &mesh.faces {
        let corners = face.corners.map(|corner| corner as usize);
        for [here, next, last] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(|order| order.map(|i| corners[i])) {
            let Some(key) = key(here, &mesh.shading[here]) else { continue };
            let (u, v) = (positions[next] - positions[here], positions[last] - positions[here]);
            if let Some(normal) = u.cross(v).try_normalize() {
                // By angle, so that the way that a face was cut up does not show.
                *sums.entry(key).or_default() += (normal * u.angle_between(v)).as_vec3();
            }
        }
    }
    for (vertex, shading) in mesh.shading.iter_mut().enumerate() {
        if let Some(sum) = key(vertex, shading).and_then(|key| sums.get(&key)) {
            shading.normal = sum.normalize_or_zero();
        }
    }
}
