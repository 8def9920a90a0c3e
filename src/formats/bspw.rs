//! The `.bspw` file, as a level: a saved tree, and the names and colours of its triangles.
//! `docs/formats.md` has its layout.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::reader::{Contents, Reader, Role};
use crate::Bsp;
use crate::bsp::MAGIC;
use crate::mesh::{Marker, Material, Mesh, MeshBuilder, Up};

pub const READER: Reader = Reader {
    names: &[".bspw"],
    extensions: &["bspw"],
    role: Role::SavedTree,
    is_line_based: false,
    // Only the first four bytes of the magic are matched, so that the loader can report damage to the others.
    signatures: &[MAGIC.split_at(4).0],
    looks_like: |head| head.is_binary() && head.extension == "bspw",
    read: |input| Box::pin(async move { read(&input.bytes) }),
    references: |_| Vec::new(),
};

/// The JSON that follows the tree in a `.bspw`.
#[derive(Serialize, Deserialize)]
struct LevelData {
    objects: Vec<String>,
    materials: Vec<(String, Option<Vec3>)>,
    /// Runs of consecutive triangles, each as (triangle count, object index, material index).
    runs: Vec<(usize, u32, u32)>,
    exclude: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    hidden: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    markers: Vec<Marker>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    quake: bool,
}

pub fn write(
    tree: &Bsp,
    mesh: &Mesh,
    up: Up,
    scale: f64,
    excluded: &BTreeSet<String>,
    out: &mut dyn Write,
) -> Result<()> {
    let runs = mesh.faces.chunk_by(|a, b| (a.object, a.material) == (b.object, b.material));
    let data = LevelData {
        objects: mesh.objects.clone(),
        materials: mesh.materials.iter().map(|material| (material.name.clone(), material.color)).collect(),
        runs: runs.map(|run| (run.len(), run[0].object, run[0].material)).collect(),
        exclude: excluded.clone(),
        hidden: mesh.hidden.clone(),
        markers: mesh.markers.clone(),
        quake: mesh.is_quake_map,
    };
    Ok(tree.save_with(mesh.origin, up.vector(), scale, &serde_json::to_vec(&data)?, out)?)
}

fn read(mut bytes: &[u8]) -> Result<Contents> {
    let saved = Bsp::load(&mut bytes)?;
    ensure!(bytes.is_empty(), "more data follows the tree; build it again from the level");
    let Some(up) = [Up::Y, Up::Z].into_iter().find(|up| up.vector() == saved.up) else {
        bail!("its up axis is neither Y nor Z")
    };
    MeshBuilder::check_triangle_count(saved.tree.triangles().len())?;
    let mut builder = MeshBuilder::of_triangles(saved.tree.triangles(), saved.origin);
    let mut excluded = BTreeSet::new();
    if !saved.level_data.is_empty() {
        excluded = name_triangles(&saved.level_data, &mut builder)
            .context("the file is damaged; build it again from the level")?;
    }
    Ok(Contents {
        mesh: builder.finish_around(saved.origin)?,
        up: Some(up),
        scale: Some(saved.scale),
        commented_scale: None,
        tree: Some(saved.tree),
        excluded,
    })
}

/// Gives the mesh the objects and materials that `json` lists. Returns the names of those that are not solid.
fn name_triangles(json: &[u8], MeshBuilder { mesh, .. }: &mut MeshBuilder) -> Result<BTreeSet<String>> {
    let LevelData { objects, materials, runs, exclude, hidden, markers, quake } = serde_json::from_slice(json)?;
    let mut rest = mesh.faces.as_mut_slice();
    for (count, object, material) in runs {
        ensure!((object as usize) < objects.len() && (material as usize) < materials.len(), "a triangle has no name");
        for face in rest.split_off_mut(..count).context("it names too many triangles")? {
            face.object = object;
            face.material = material;
        }
    }
    ensure!(rest.is_empty(), "it names too few triangles");
    mesh.objects = objects;
    mesh.materials =
        materials.into_iter().map(|(name, color)| Material { name, color, ..Material::default() }).collect();
    mesh.hidden = hidden;
    mesh.markers = markers;
    mesh.is_quake_map = quake;
    Ok(exclude)
}
