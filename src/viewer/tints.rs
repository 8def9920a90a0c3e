//! The tint of every triangle, put together from a colouring, a tab's own tints and what is hidden.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::document::{ChangeKind, Document, LevelChange};
use super::latest::Latest;
use super::platform::Job;
use crate::inspect::collision_view::show_only_solids;
use crate::inspect::coloring::{Coloring, TriangleColors, color_triangles};
use crate::inspect::draw::{Color, Tint};
use crate::level::{Level, named_by};
use crate::render::TintMap;

/// Tints for some triangles, by index, which a tab shows in place of the colouring.
pub type TintLayer = Arc<Vec<(usize, Tint)>>;

/// What a tint map is made from. A part that changes is a new `Arc`, so comparing them is cheap.
#[derive(Clone)]
struct Sources {
    colors: Arc<TriangleColors>,
    layer: Option<TintLayer>,
    hidden: Arc<BTreeSet<String>>,
    /// In the collision view, the tree whose solids are shown.
    solids: Option<u64>,
}

impl Sources {
    fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.colors, &other.colors)
            && Arc::ptr_eq(&self.hidden, &other.hidden)
            && self.solids == other.solids
            && self.layer.as_ref().map(Arc::as_ptr) == other.layer.as_ref().map(Arc::as_ptr)
    }

    fn combine(&self, level: &Level) -> TintMap {
        let mesh = &level.mesh;
        let mut tints = if self.layer.is_some() { Vec::new() } else { self.colors.tints.clone() };
        tints.resize(mesh.faces.len(), Tint::default());
        if let Some(layer) = &self.layer {
            for &(index, tint) in layer.iter() {
                tints[index] = tint;
            }
        }
        if self.solids.is_some() {
            show_only_solids(level, &mut tints);
            return TintMap::new(tints);
        }
        let is_hidden = named_by(mesh, &self.hidden);
        for (tint, face) in tints.iter_mut().zip(&mesh.faces) {
            if is_hidden(face) {
                *tint = Tint::HIDDEN;
            }
        }
        TintMap::new(tints)
    }
}

#[derive(Default)]
pub struct Tints {
    coloring: Coloring,
    colors: Arc<TriangleColors>,
    coloring_job: Option<Job<TriangleColors>>,
    map: Latest<TintMap>,
    /// What the map was last asked to show.
    requested: Option<Sources>,
}

impl Tints {
    pub fn coloring(&self) -> Coloring {
        self.coloring
    }

    pub fn legend(&self) -> &[(Color, String)] {
        &self.colors.legend
    }

    pub fn shows_collision(&self) -> bool {
        self.requested.as_ref().is_some_and(|sources| sources.solids.is_some())
    }

    pub fn map(&self) -> &TintMap {
        self.map.get()
    }

    pub fn set_coloring(&mut self, level: &Level, coloring: Coloring) {
        if self.coloring != coloring {
            self.coloring = coloring;
            self.start_coloring(level);
        }
    }

    fn start_coloring(&mut self, level: &Level) {
        let (level, coloring) = (level.clone(), self.coloring);
        if coloring == Coloring::None {
            self.coloring_job = None;
            self.colors = Arc::default();
        } else {
            self.coloring_job = Some(Job::start(async move |progress| {
                Ok(color_triangles(&level, coloring, &progress.begin("colouring")).await)
            }));
        }
    }

    /// Call in every frame. It makes a new map only if something that the map shows has changed.
    pub fn update(&mut self, document: &Document, max_slope: f32, layer: Option<TintLayer>, wants_collision: bool) {
        if let Coloring::Walkable(_) = self.coloring {
            self.set_coloring(&document.level, Coloring::Walkable(max_slope));
        }
        // Tints lie on the solid triangles, and would not be seen where those are colliders.
        let needs_collision =
            (layer.is_some() || self.coloring != Coloring::None) && document.level.mesh.summary.colliders > 0;
        let solids = (wants_collision || needs_collision).then(|| document.level.tree.id());
        let sources = Sources { colors: Arc::clone(&self.colors), layer, hidden: Arc::clone(&document.hidden), solids };
        if !self.requested.as_ref().is_some_and(|requested| requested.is_same(&sources)) {
            self.requested = Some(sources.clone());
            let level = document.level.clone();
            self.map.request(level.mesh.faces.len(), move || sources.combine(&level));
        }
    }

    pub fn on_level_change(&mut self, change: &LevelChange, level: &Level) {
        match change.kind {
            ChangeKind::Replaced => *self = Self::default(),
            // The old map is for another number of triangles.
            ChangeKind::Reloaded => self.map = Latest::default(),
            ChangeKind::Rebuilt | ChangeKind::Reframed => self.map.cancel(),
        }
        self.colors = Arc::default();
        self.start_coloring(level);
    }

    pub fn poll_jobs(&mut self, timeout: Duration) -> Result<()> {
        if let Some(colors) = Job::take_finished(&mut self.coloring_job, timeout) {
            self.colors = Arc::new(colors?);
        }
        self.map.poll(timeout)
    }

    pub fn is_busy(&self) -> bool {
        self.coloring_job.is_some() || self.map.is_busy()
    }
}
