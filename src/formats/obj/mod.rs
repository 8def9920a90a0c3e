//! Wavefront OBJ, read through tobj.

mod materials;
mod normalise;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::io::{self, BufReader, Read};

use anyhow::Result;
use glam::{DVec2, DVec3, Vec2, Vec3};

pub use materials::textures_named_in;

use self::materials::{MaterialLibrary, UvTransform};
use self::normalise::{CleanObj, PROGRESS_FRACTION, Run, normalise};
use self::statements::{Header, statements};
use super::conventions::{Part, finish_export};
use super::reader::{Contents, ReadInput, Reader, Role};
use crate::Progress;
use crate::files::{decode_text, folder_of};
use crate::mesh::{Face, Material, Mesh, MeshBuilder, Shading, triangulate};
use crate::task::yield_now;

pub const READER: Reader = Reader {
    names: &["OBJ"],
    extensions: &["obj"],
    role: Role::Export,
    is_line_based: true,
    signatures: &[],
    looks_like: |head| !head.is_binary() && head.json().is_none() && head.extension != "fbx",
    read: |input| {
        Box::pin(async {
            let header = Header::of(&input.bytes);
            Ok(Contents { commented_scale: header.scale, ..read_obj(input, header).await? })
        })
    },
    references: libraries_named_in,
};

/// An `mtllib` line may be one name with spaces in it, or several names.
fn libraries_named_in(bytes: &[u8]) -> Vec<String> {
    let mut names = Vec::new();
    for statement in statements(&decode_text(bytes)).filter(|statement| statement.keyword() == "mtllib") {
        if statement.words().all(|word| word.to_lowercase().ends_with(".mtl")) {
            names.extend(statement.words().map(String::from));
        } else {
            names.push(statement.name().into());
        }
    }
    names
}

async fn read_obj(
    ReadInput { bytes, path, files, options, progress }: ReadInput<'_>,
    header: Header,
) -> Result<Contents> {
    let CleanObj { text, runs, objects, materials, libraries, mut warnings, .. } =
        normalise(&decode_text(&bytes), progress).await?;
    drop(bytes);
    let load_options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let mut reader = BufReader::new(ProgressReader { rest: text.as_bytes(), total: text.len(), progress });
    let (models, _) = tobj::load_obj_buf(&mut reader, &load_options, |_| Err(tobj::LoadError::OpenFileFailed))?;
    drop(text);

    let mut library = MaterialLibrary::open(files, path, &libraries, header, &mut warnings);
    let mut builder = MeshBuilder { mesh: Mesh { objects, warnings, ..Mesh::default() }, ..MeshBuilder::default() };
    let mut transforms = Vec::new();
    for name in materials {
        let (material, transform) = library.material(name, folder_of(path), &mut builder.mesh);
        builder.mesh.materials.push(material);
        transforms.push(transform);
    }

    builder.mesh.other_files = library.into_files();

    let mut smoothing_groups = Vec::new();
    let mut white_copies = HashMap::new();
    for (model, mut run) in models.into_iter().zip(runs) {
        yield_now().await;
        let transform = transforms[run.material as usize];
        // Programs that write vertex colours mean them as the final colour, so the material must not tint them.
        if model.mesh.vertex_color.iter().any(|value| *value != 1.0) {
            let materials = &mut builder.mesh.materials;
            run.material = *white_copies.entry(run.material).or_insert_with(|| {
                materials.push(Material { color: Some(Vec3::ONE), ..materials[run.material as usize].clone() });
                materials.len() as u32 - 1
            });
        }
        add_run(&mut builder, &model.mesh, run, transform);
        smoothing_groups.resize(builder.positions.len(), run.smoothing_group);
    }
    smooth_normals(&mut builder, &smoothing_groups);
    let names = builder.mesh.objects.clone();
    let parts = parts_of(&builder.mesh.faces, &names);
    finish_export(builder, &parts, options.collision).await
}

/// One for each run of faces that belong to one object.
fn parts_of<'a>(faces: &[Face], names: &'a [String]) -> Vec<Part<'a>> {
    let mut end = 0;
    let part = |run: &[Face]| {
        end += run.len();
        let object = run[0].object;
        Part { name: &names[object as usize], object, faces: end - run.len()..end, ..Part::default() }
    };
    faces.chunk_by(|a, b| a.object == b.object).map(part).collect()
}

/// Feeds the text to tobj, which parses a whole file in one call and cannot yield. Each read reports the
/// progress, and fails once the task is cancelled, which stops tobj.
struct ProgressReader<'a> {
    rest: &'a [u8],
    total: usize,
    progress: &'a Progress,
}

impl Read for ProgressReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.progress.reach(1.0 - (1.0 - PROGRESS_FRACTION) * self.rest.len() as f64 / self.total as f64);
        if self.progress.is_cancelled() { Err(io::Error::other("cancelled")) } else { self.rest.read(buffer) }
    }
}

fn add_run(builder: &mut MeshBuilder, model: &tobj::Mesh, run: Run, transform: UvTransform) {
    let first = builder.positions.len() as u32;
    let normals = model.normals.as_chunks().0;
    let uvs = model.texcoords.as_chunks().0;
    let colors = model.vertex_color.as_chunks().0;
    for (i, position) in model.positions.as_chunks().0.iter().enumerate() {
        let uv = DVec2::from(uvs[i]).as_vec2() * transform.scale + transform.offset;
        let shading = Shading {
            normal: DVec3::from(normals[i]).normalize_or_zero().as_vec3(),
            uv: Vec2::new(uv.x, 1.0 - uv.y),
            color: colors.get(i).map_or([255; 3], |rgb| rgb.map(|value| (value * 255.0).round() as u8)),
        };
        builder.add_vertex(DVec3::from(*position), shading);
    }

    // tobj lists no corner counts when every face is a triangle.
    let mut counts = model.face_arities.iter().map(|&count| count as usize).chain(std::iter::repeat(3));
    let mut rest = model.indices.as_slice();
    let mut outline = Vec::new();
    let mut triangles = Vec::new();
    while let Some(corners) = counts.next().and_then(|count| rest.split_off(..count)) {
        outline.clear();
        outline.extend(corners.iter().map(|corner| builder.positions[(first + corner) as usize]));
        triangulate(&outline, &mut triangles);
        builder.mesh.faces.extend(triangles.iter().map(|triangle| Face {
            corners: triangle.map(|i| first + corners[i]),
            object: run.object,
            material: run.material,
        }));
    }
}

/// Fills in the missing normals of vertices in smoothing groups. Each gets the mean normal of the faces in
/// its group that meet at its position.
fn smooth_normals(builder: &mut MeshBuilder, groups: &[u32]) {
    let MeshBuilder { positions, mesh, .. } = builder;
    let key = |vertex: usize, shading: &Shading| {
        (groups[vertex] != 0 && shading.normal == Vec3::ZERO)
            .then(|| (groups[vertex], positions[vertex].to_array().map(f64::to_bits)))
    };
    let mut sums: HashMap<_, Vec3> = HashMap::new();
    for face in &mesh.faces {
        let corners = face.corners.map(|corner| corner as usize);
        for [here, next, last] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(|order| order.map(|i| corners[i])) {
            let Some(key) = key(here, &mesh.shading[here]) else { continue };
            let u = positions[next] - positions[here];
            let v = positions[last] - positions[here];
            if let Some(normal) = u.cross(v).try_normalize() {
                // Weight by the corner's angle, so that the normal does not depend on how a polygon was
                // triangulated.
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
