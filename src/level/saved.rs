//! Levels as saved trees. A `.bspw` also keeps the names and colours of the triangles.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::open::Contents;
use super::{Format, Level, Source, Up, check_replaces_only};
use crate::bsp::AtiNodes;
use crate::mesh::{Material, Soup};
use crate::{Bsp, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum TreeFormat {
    /// This program's own, with either builder
    Bspw,
    /// That of ATI's 2006 SDK, with the classic builder
    Ati,
}

impl TreeFormat {
    /// `.bsp` means the ATI format.
    pub fn for_name(path: &Path) -> Self {
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("bsp")) { Self::Ati } else { Self::Bspw }
    }
}

/// The JSON that follows the tree in a `.bspw`.
#[derive(Serialize, Deserialize)]
struct LevelData {
    objects: Vec<String>,
    materials: Vec<(String, Option<Vec3>)>,
    /// A count of triangles in a row, their object and their material.
    runs: Vec<(usize, u32, u32)>,
    exclude: BTreeSet<String>,
}

impl Level {
    /// Fails if writing to `path` would destroy a file that the level is read from.
    pub fn check_not_a_source(&self, path: &Path) -> Result<()> {
        let (Source::File(own), Ok(target)) = (&self.source, path.canonicalize()) else { return Ok(()) };
        let is_source = self.mesh.files().chain([own]).any(|file| file.canonicalize().is_ok_and(|file| file == target));
        ensure!(!is_source, "{} is a file that the level is read from; choose another name", path.display());
        Ok(())
    }

    /// Fails unless `path` is free, or holds some other saved tree.
    pub fn check_save_path(&self, path: &Path) -> Result<()> {
        self.check_not_a_source(path)?;
        check_replaces_only(path, &[Format::Bspw, Format::Ati], "saved tree")
    }

    pub fn save(&self, path: &Path, format: TreeFormat) -> Result<()> {
        self.check_save_path(path)?;
        let (tree, frame) = (&self.tree, self.frame);
        files::write(path, |out| match format {
            TreeFormat::Ati => Ok(tree.save_ati_around(frame.origin, out)?),
            TreeFormat::Bspw => Ok(tree.save_with(
                frame.origin,
                frame.up.vector(),
                frame.scale,
                &serde_json::to_vec(&self.data())?,
                out,
            )?),
        })
    }

    fn data(&self) -> LevelData {
        let runs = self.mesh.faces.chunk_by(|a, b| (a.object, a.material) == (b.object, b.material));
        LevelData {
            objects: self.mesh.objects.clone(),
            materials: self.mesh.materials.iter().map(|material| (material.name.clone(), material.color)).collect(),
            runs: runs.map(|run| (run.len(), run[0].object, run[0].material)).collect(),
            exclude: self.excluded.clone(),
        }
    }
}

pub(super) fn read_bspw(mut bytes: &[u8]) -> Result<Contents> {
    let saved = Bsp::load(&mut bytes)?;
    ensure!(bytes.is_empty(), "more data follows the tree; build it again from the level");
    let Some(up) = [Up::Y, Up::Z].into_iter().find(|up| up.vector() == saved.up) else {
        bail!("its up axis is neither Y nor Z")
    };
    Soup::check_triangle_count(saved.tree.triangles().len())?;
    let (mut soup, mut excluded) = (Soup::of_triangles(saved.tree.triangles(), saved.origin), BTreeSet::new());
    if !saved.level_data.is_empty() {
        excluded = name_triangles(&saved.level_data, &mut soup)
            .context("the file is damaged; build it again from the level")?;
    }
    Ok(Contents {
        mesh: soup.finish_around(saved.origin)?,
        frame: Some((up, saved.scale)),
        tree: Some(saved.tree),
        excluded,
    })
}

/// Returns the names that are not solid.
fn name_triangles(json: &[u8], Soup { mesh, .. }: &mut Soup) -> Result<BTreeSet<String>> {
    let LevelData { objects, materials, runs, exclude } = serde_json::from_slice(json)?;
    let mut rest = mesh.faces.as_mut_slice();
    for (count, object, material) in runs {
        ensure!((object as usize) < objects.len() && (material as usize) < materials.len(), "a triangle has no name");
        for face in rest.split_off_mut(..count).context("it names too many triangles")? {
            (face.object, face.material) = (object, material);
        }
    }
    ensure!(rest.is_empty(), "it names too few triangles");
    mesh.objects = objects;
    mesh.materials = materials.into_iter().map(|(name, color)| Material { name, color, texture: None }).collect();
    Ok(exclude)
}

pub(super) fn read_ati(bytes: &[u8]) -> Result<Contents> {
    let mut nodes = AtiNodes::read(bytes)?;
    Soup::check_triangle_count(nodes.triangles.len())?;
    let mesh = Soup::of_triangles(&nodes.triangles, DVec3::ZERO).finish()?;
    for corner in nodes.triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        *corner = (corner.as_dvec3() - mesh.origin).as_vec3();
    }
    Ok(Contents { tree: Some(nodes.into_tree()), ..Contents::of(mesh, None) })
}
