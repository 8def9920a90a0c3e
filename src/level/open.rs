//! From a name on the command line to a level.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::saved::{read_ati, read_bspw};
use super::{Basis, BuiltIn, Format, Frame, Level, Up, guess, identify_file};
use crate::mesh::{MAX_FILE_BYTES, Mesh, read_gltf, read_obj};
use crate::text::{printable, quoted};
use crate::{Bsp, BuildOptions, Builder, Progress, files};

/// Where a level comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    BuiltIn(&'static BuiltIn),
    File(PathBuf),
}

impl Default for Source {
    fn default() -> Self {
        Self::BuiltIn(&BuiltIn::ALL[0])
    }
}

impl Source {
    /// A path, which is relative to `folder`, or else a built-in scene's name.
    pub fn named(name: &Path, folder: &Path) -> Self {
        let path = folder.join(name);
        match name.to_str().and_then(BuiltIn::named) {
            Some(scene) if !path.is_file() => Self::BuiltIn(scene),
            _ => Self::File(path),
        }
    }

    /// A name for a file that goes with this level.
    pub fn beside(&self, extension: &str) -> PathBuf {
        match self {
            Self::BuiltIn(scene) => Path::new(scene.name).with_extension(extension),
            Self::File(path) if path.extension() == Some(extension.as_ref()) => {
                path.with_extension(format!("new.{extension}"))
            }
            Self::File(path) => path.with_extension(extension),
        }
    }

    /// The same, with a number in it if that is what it takes to overwrite nothing.
    pub fn unused_beside(&self, extension: &str) -> PathBuf {
        let mut numbered = (2..1000).map(|number| self.beside(&format!("{number}.{extension}")));
        let plain = self.beside(extension);
        if plain.exists() { numbered.find(|path| !path.exists()).unwrap_or(plain) } else { plain }
    }

    /// The name without its folder.
    pub fn title(&self) -> String {
        match self {
            Self::BuiltIn(scene) => scene.name.into(),
            Self::File(path) => printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(scene) => f.write_str(scene.name),
            Self::File(path) => f.write_str(&printable(&path.to_string_lossy())),
        }
    }
}

/// What the user has said about the tree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TreeChoice {
    pub builder: Option<Builder>,
    pub cut_weight: Option<f32>,
    pub unbalance_weight: Option<f32>,
}

impl TreeChoice {
    /// `options`, with what was chosen put in.
    pub fn over(self, options: BuildOptions) -> BuildOptions {
        options.with_builder(self.builder.unwrap_or(options.builder)).with_weights(
            self.cut_weight.unwrap_or(options.cut_weight),
            self.unbalance_weight.unwrap_or(options.unbalance_weight),
        )
    }
}

/// How far the opening of a level has come. Any thread may ask, or cancel it.
#[derive(Debug, Default)]
pub struct Loading {
    pub reading: Progress,
    pub building: Progress,
}

impl Loading {
    /// What is being done, and the share of that which is done.
    pub fn stage(&self) -> (&'static str, f32) {
        match (self.reading.fraction(), self.building.fraction()) {
            (reading, 0.0) if reading < 1.0 => ("reading", reading),
            (_, 1.0) => ("preparing to draw", 1.0),
            (_, building) => ("building the tree", building),
        }
    }

    pub fn cancel(&self) {
        self.reading.cancel();
        self.building.cancel();
    }
}

/// A level to open, and what the user has said about it. That wins over what the file says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub source: Source,
    pub up: Option<Up>,
    pub scale: Option<f64>,
    /// Takes Y and metres where nothing is said, instead of guessing.
    pub never_guess: bool,
    pub tree: TreeChoice,
    /// The full names of the objects and materials that are not solid, in place of a saved tree's.
    pub exclude: Option<BTreeSet<String>>,
    /// More of them, as a user types them: in any letter case, and whole or one part of a name.
    pub also_exclude: Vec<String>,
}

/// What a file holds.
pub(super) struct Contents {
    pub mesh: Mesh,
    /// The up axis and the scale, where the format states them.
    pub frame: Option<(Up, f64)>,
    pub tree: Option<Bsp>,
    pub excluded: BTreeSet<String>,
}

impl Contents {
    pub fn of(mesh: Mesh, frame: Option<(Up, f64)>) -> Self {
        Self { mesh, frame, tree: None, excluded: BTreeSet::new() }
    }
}

impl Request {
    pub fn new(source: Source) -> Self {
        Self { source, ..Self::default() }
    }

    pub fn open(&self, loading: &Loading) -> Result<Level> {
        self.scale.map(Frame::check_scale).transpose()?;
        self.tree.over(BuildOptions::default()).validate()?;
        let contents = self.read(&loading.reading);
        loading.reading.reach(1.0);
        contents
            .and_then(|contents| self.assemble(contents, &loading.building))
            .with_context(|| self.source.to_string())
    }

    fn read(&self, progress: &Progress) -> Result<Contents> {
        let metres_with_y_up = Some((Up::Y, 1.0));
        let path = match &self.source {
            Source::BuiltIn(scene) => return Ok(Contents::of(scene.mesh(progress)?, metres_with_y_up)),
            Source::File(path) => path,
        };
        if matches!(path.try_exists(), Ok(false)) {
            let names: Vec<_> = BuiltIn::ALL.iter().map(|scene| scene.name).collect();
            bail!("there is no such file; check the path, or name a built-in scene: {}", names.join(", "));
        }
        let (format, bytes) = (identify_file(path)?, files::read(path, MAX_FILE_BYTES)?);
        match format {
            Format::Obj => Ok(Contents::of(read_obj(bytes, path, None, progress)?, None)),
            Format::Gltf => Ok(Contents::of(read_gltf(&bytes, path, progress)?, metres_with_y_up)),
            Format::Bspw => read_bspw(&bytes),
            Format::Ati => read_ati(&bytes),
            Format::Recording => bail!("this is a recording, not a level; run it with `bspwalk replay`"),
        }
    }

    fn assemble(
        &self,
        Contents { mut mesh, frame, tree, excluded: saved }: Contents,
        progress: &Progress,
    ) -> Result<Level> {
        let mut excluded = self.exclude.as_ref().map_or(saved.clone(), |asked| full_names(asked, true, &mut mesh));
        excluded.extend(full_names(&self.also_exclude, false, &mut mesh));
        let keeps_tree = excluded == saved && self.tree == TreeChoice::default();
        let unbuilt = Level { mesh: Arc::new(mesh), excluded, ..Level::empty(self.source.clone()) };
        let mut level = match tree {
            Some(tree) if keeps_tree => {
                progress.reach(1.0);
                unbuilt.with_tree(tree)
            }
            _ => unbuilt.rebuilt(self.tree.over(tree.map(|tree| tree.options()).unwrap_or_default()), progress)?,
        };
        let stated = frame.or(self.never_guess.then_some((Up::Y, 1.0)));
        let (up, up_basis) = settle(self.up, stated.map(|(up, _)| up), || guess::up(&level.tree));
        let (scale, scale_basis) = settle(self.scale, stated.map(|(_, scale)| scale), || guess::scale(&level.tree, up));
        level.frame = Frame { origin: level.mesh.origin, up, scale: Frame::check_scale(scale)? };
        Ok(Level { up_basis, scale_basis, ..level })
    }
}

fn settle<T>(chosen: Option<T>, stated: Option<T>, guess: impl FnOnce() -> T) -> (T, Basis) {
    match (chosen, stated) {
        (Some(value), _) => (value, Basis::Chosen),
        (None, Some(value)) => (value, Basis::Stated),
        (None, None) => (guess(), Basis::Guessed),
    }
}

/// The mesh's own names for those that the user gave.
///
/// A name also matches in another letter case, as one side of `object/group`, or as one of the words
/// of a `g` line. With `exact_wins`, one that is there as written matches only itself.
fn full_names<'a>(asked: impl IntoIterator<Item = &'a String>, exact_wins: bool, mesh: &mut Mesh) -> BTreeSet<String> {
    let known: BTreeSet<&String> =
        mesh.objects.iter().chain(mesh.materials.iter().map(|material| &material.name)).collect();
    let mut found = BTreeSet::new();
    for name in asked {
        let lower = name.to_lowercase();
        let is_like = |known: &&String| {
            known
                .split('/')
                .chain(known.split(['/', ' ']))
                .chain([known.as_str()])
                .any(|part| part.to_lowercase() == lower)
        };
        let matches: Vec<&String> = if exact_wins && known.contains(name) {
            vec![name]
        } else {
            known.iter().copied().filter(is_like).collect()
        };
        if matches.is_empty() {
            mesh.warnings.insert(0, format!("no object or material is named {}, so it is not excluded", quoted(name)));
        }
        found.extend(matches.into_iter().cloned());
    }
    found
}
