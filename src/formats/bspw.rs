//! The `.bspw` file, as a level: a saved tree, and the names and colours of its triangles.
//! `docs/formats.md` has its layout.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::reader::{CollisionRules, Contents, Reader, Role};
use crate::Bsp;
use crate::bsp::MAGIC;
use crate::mesh::{ColliderKind, Collision, Game, MapSource, Marker, Material, Mesh, MeshBuilder, Nodes, Up};
use crate::names::Named;

pub const READER: Reader = Reader {
    names: &[".bspw"],
    extensions: &["bspw"],
    role: Role::SavedTree,
    is_line_based: false,
    // Only the first four bytes of the magic are matched, so that the loader can report damage to the others.
    signatures: &[MAGIC.split_at(4).0],
    looks_like: |head| head.is_binary() && head.extension == "bspw",
    read: |input| Box::pin(async move { read(&input.bytes, input.options.collision) }),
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    collision: Option<Collision>,
    /// Only a level with roles has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    nodes: Option<Nodes>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    map: Option<MapSource>,
    /// A file with no `collision` says by this that the level was a game map.
    #[serde(default, skip_serializing)]
    quake: bool,
}

pub fn write(
    tree: &Bsp,
    mesh: &Mesh,
    up: Up,
    scale: f64,
    excluded: &BTreeSet<String>,
    nodes: Option<Nodes>,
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
        collision: Some(mesh.collision.clone()).filter(|collision| *collision != Collision::default()),
        nodes,
        map: mesh.map.clone(),
        quake: false,
    };
    Ok(tree.save_with(mesh.origin, up.vector(), scale, &serde_json::to_vec(&data)?, out)?)
}

fn read(mut bytes: &[u8], rules: CollisionRules) -> Result<Contents> {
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
    let mut tree = Some(saved.tree);
    if rules == CollisionRules::All {
        let collision = &mut builder.mesh.collision;
        tree.take_if(|_| !collision.replaced.is_empty());
        *collision = Collision { game: collision.game, game_mode: collision.game_mode, ..Collision::default() };
    }
    Ok(Contents {
        mesh: builder.finish_around(saved.origin)?,
        up: Some(up),
        scale: Some(saved.scale),
        commented_scale: None,
        tree,
        excluded,
    })
}

/// Gives the mesh the objects and materials that `json` lists. Returns the names of those that are not solid.
fn name_triangles(json: &[u8], MeshBuilder { mesh, .. }: &mut MeshBuilder) -> Result<BTreeSet<String>> {
    let LevelData { objects, materials, runs, exclude, hidden, markers, collision, nodes, map, quake } =
        serde_json::from_slice(json)?;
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
    mesh.map = map;
    mesh.nodes = nodes.unwrap_or_default();
    mesh.collision =
        collision.unwrap_or_else(|| Collision { game: quake.then_some(Game::Quake), ..Collision::default() });
    for material in mesh.materials.iter_mut().filter(|material| mesh.hidden.contains(&material.name)) {
        material.collider = ColliderKind::from_name(&material.name);
    }
    Ok(exclude)
}
