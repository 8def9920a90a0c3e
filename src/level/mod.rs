//! A mesh with its tree, and how it stands in the world.

mod built_in;
mod frame;
mod open;
mod probe;
mod spawn;

use std::sync::Arc;

pub use built_in::BuiltIn;
pub use frame::{Frame, Up};
pub use open::{Loading, Request, Source, TreeChoice};
pub use spawn::Pose;

use crate::mesh::Mesh;
use crate::{Bsp, BuildError, BuildOptions, Progress, Stats};

/// Cheap to clone. Positions in it, and everywhere else in the program, are in the file's axes and
/// units and are measured from the frame's origin.
#[derive(Clone, Debug)]
pub struct Level {
    pub source: Source,
    pub mesh: Arc<Mesh>,
    pub tree: Arc<Bsp>,
    pub stats: Stats,
    pub frame: Frame,
}

impl Level {
    /// This level with a new tree.
    pub fn rebuilt(&self, options: BuildOptions, progress: &Progress) -> Result<Self, BuildError> {
        let triangles = self.mesh.faces.iter().map(|face| self.mesh.triangle(face));
        let tree = Bsp::build_with_progress(triangles, options, progress)?;
        Ok(Self { stats: tree.stats(), tree: Arc::new(tree), ..self.clone() })
    }

    /// A level with nothing in it, for the window to show until the first one has loaded.
    pub fn empty(source: Source) -> Self {
        let tree = Bsp::build([], BuildOptions::default()).expect("the default options are valid");
        Self { source, mesh: Arc::default(), stats: tree.stats(), tree: Arc::new(tree), frame: Frame::default() }
    }

    /// The names of a triangle's object and material. Either may be empty.
    pub fn names(&self, triangle: usize) -> (&str, &str) {
        let face = &self.mesh.faces[triangle];
        (&self.mesh.objects[face.object as usize], &self.mesh.materials[face.material as usize].name)
    }

    /// The box around the triangles that were kept.
    pub fn bounds(&self) -> crate::geom::Aabb {
        let [min, max] = [self.mesh.summary.min, self.mesh.summary.max].map(|corner| self.frame.local(corner));
        crate::geom::Aabb { min, max }
    }
}

#[cfg(test)]
impl Level {
    pub fn built_in(name: &str) -> Self {
        Request::new(Source::BuiltIn(BuiltIn::named(name).unwrap())).open(&Loading::default()).unwrap()
    }
}
