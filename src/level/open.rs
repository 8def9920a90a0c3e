//! From a name on the command line to a level.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::{BuiltIn, Frame, Level, Up};
use crate::mesh::{MAX_FILE_BYTES, Mesh, read_obj};
use crate::text::printable;
use crate::{BuildOptions, Builder, Progress, files};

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
            (reading, 0.0) if reading < 1.0 => ("Reading", reading),
            (_, building) => ("Building the tree", building),
        }
    }

    pub fn cancel(&self) {
        self.reading.cancel();
        self.building.cancel();
    }
}

/// A level to open, and what the user has said about it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub source: Source,
    pub up: Option<Up>,
    pub scale: Option<f64>,
    pub tree: TreeChoice,
}

impl Request {
    pub fn new(source: Source) -> Self {
        Self { source, ..Self::default() }
    }

    pub fn open(&self, loading: &Loading) -> Result<Level> {
        let options = self.tree.over(BuildOptions::default());
        options.validate()?;
        let scale = Frame::check_scale(self.scale.unwrap_or(1.0))?;
        let open = || {
            let mesh = self.read(&loading.reading)?;
            loading.reading.reach(1.0);
            let frame = Frame { origin: mesh.origin, up: self.up.unwrap_or_default(), scale };
            let unbuilt = Level { mesh: Arc::new(mesh), frame, ..Level::empty(self.source.clone()) };
            anyhow::Ok(unbuilt.rebuilt(options, &loading.building)?)
        };
        open().with_context(|| self.source.to_string())
    }

    fn read(&self, progress: &Progress) -> Result<Mesh> {
        match &self.source {
            Source::BuiltIn(scene) => scene.mesh(progress),
            Source::File(path) if matches!(path.try_exists(), Ok(false)) => {
                let names: Vec<_> = BuiltIn::ALL.iter().map(|scene| scene.name).collect();
                bail!("there is no such file; check the path, or name a built-in scene: {}", names.join(", "))
            }
            Source::File(path) => read_obj(files::read(path, MAX_FILE_BYTES)?, path, None, progress),
        }
    }
}
