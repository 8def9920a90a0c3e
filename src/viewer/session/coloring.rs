//! How the level's triangles are tinted. It takes a pass over all of them, so no frame waits for it.

use std::sync::Arc;

use super::{Session, Study};
use crate::inspect::atlas::Division;
use crate::inspect::coloring::{Coloring, paint};
use crate::inspect::draw::Tint;
use crate::viewer::job::Job;
use crate::viewer::lessons::Tool;
use crate::viewer::render::Coat;

impl Session {
    pub(super) fn set_coloring(&mut self, coloring: Coloring) {
        if std::mem::replace(&mut self.coloring, coloring) != coloring {
            self.start_painting();
        }
    }

    pub(super) fn start_painting(&mut self) {
        let (level, coloring) = (self.level.clone(), self.coloring);
        self.jobs.painting = (coloring != Coloring::None)
            .then(|| Job::start(move |loading| Ok(paint(&level, coloring, &loading.building))));
        if coloring == Coloring::None {
            self.painting = Arc::default();
        }
        self.recoat();
    }

    /// Puts every triangle's tint together again. Call it when they change.
    pub(super) fn recoat(&mut self) {
        let (level, painting, hidden) = (self.level.clone(), Arc::clone(&self.painting), self.hidden.clone());
        let divide = self.view.study().map(Study::divider);
        let shows_sides = self.view.study().is_some_and(|study| self.shows_sides(study));
        let done = self.jobs.coat.ask(self.level.mesh.faces.len(), move || {
            let division = divide.map(|divide| divide()).unwrap_or_default();
            let mut tints = if shows_sides { Vec::new() } else { painting.tints.clone() };
            tints.resize(level.mesh.faces.len(), Tint::default());
            if shows_sides {
                division.paint(&mut tints);
            }
            let is_hidden = level.named_by(&hidden);
            for (tint, _) in tints.iter_mut().zip(&level.mesh.faces).filter(|(_, face)| is_hidden(face)) {
                *tint = Tint::HIDDEN;
            }
            (Coat::new(tints), division)
        });
        self.take_coat(done);
    }

    pub(super) fn take_coat(&mut self, done: Option<(Coat, Division)>) {
        let Some((coat, division)) = done else { return };
        self.coat = coat;
        if let Some(study) = self.view.study_mut() {
            study.division = division;
        }
    }

    /// While exploring, a colouring of the whole level takes the place of the node's two sides.
    pub(super) fn shows_sides(&self, study: &Study) -> bool {
        self.coloring == Coloring::None || study.options.tool != Tool::Explore
    }
}
