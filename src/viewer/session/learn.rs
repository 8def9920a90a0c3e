//! The commands of the Learn view.

use std::path::PathBuf;

use glam::Vec3;

use super::study::{Study, StudyOptions};
use super::{Session, View};
use crate::bsp::NodeId;
use crate::inspect::atlas::Atlas;
use crate::inspect::story::Story;
use crate::level::Pose;
use crate::sim::Mode;
use crate::viewer::lessons::{LESSONS, Tool};
use crate::{Builder, files};

/// A tree of more nodes makes a Graphviz picture that nobody can read.
pub const MOST_DOT_NODES: usize = 2000;

/// Trying a plane builds the tree again at once, so the level must be small.
pub const MOST_TRIAL_TRIANGLES: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum StudyCommand {
    Set(StudyOptions),
    Hover(Option<NodeId>),
    SelectHovered,
    GoToParent,
    GoToFront,
    GoToBack,
    Seek(usize),
    StepBy(isize),
    TryPlane,
    MovePlayer(Vec3),
    Sweep(Builder),
    CancelSweep,
    SaveDot(PathBuf),
}

impl Session {
    /// Call once the lesson's scene is the level.
    pub(super) fn begin_lesson(&mut self, index: usize) {
        self.lesson = Some(index);
        self.start_with(&[self.setup_for(Mode::Noclip)]);
        LESSONS[index].you.into_iter().for_each(|point| self.player.teleport(self.level.frame.local(point)));
        self.view = View::Learn(Box::new(self.new_study()), None);
        self.recoat();
    }

    /// A study of the level from where the player is.
    pub(super) fn new_study(&self) -> Study {
        let you = Pose {
            eye: self.player.shown(&self.level, 1.0).1,
            forward: self.level.frame.direction(self.player.yaw, 0.0),
        };
        Study::new(&self.level, you, self.lesson)
    }

    /// Highlights the node that holds what the cursor is over in the 3D view.
    pub(super) fn hover_in_scene(&mut self) {
        let Some(study) = self.view.study().filter(|study| study.options.tool == Tool::Explore) else { return };
        let node = self.pick.and_then(|pick| study.atlas.node_hit(pick.from, pick.from.lerp(pick.hit?.point, 1.001)));
        self.apply_to_study(StudyCommand::Hover(node));
    }

    pub(super) fn apply_to_study(&mut self, command: StudyCommand) {
        let (level, Some(study)) = (&self.level, self.view.study_mut()) else { return };
        let select = |study: &mut Study, node: Option<NodeId>| {
            node.into_iter().for_each(|node| study.set(level, study.options.with_selected(node)));
            study.hovered = None;
        };
        let node = study.current_node();
        match command {
            StudyCommand::Set(options) => study.set(level, options),
            StudyCommand::Hover(node) if node == study.hovered => return,
            StudyCommand::Hover(node) => study.hovered = node,
            StudyCommand::SelectHovered => select(study, study.hovered),
            StudyCommand::GoToParent => select(study, study.atlas.parent(node)),
            StudyCommand::GoToFront => select(study, level.tree.node(node).front),
            StudyCommand::GoToBack => select(study, level.tree.node(node).back),
            StudyCommand::Seek(step) => (study.step, study.trial) = (step, None),
            StudyCommand::StepBy(by) => study.step_by(level, by),
            StudyCommand::TryPlane => {
                study.trial = study
                    .candidate()
                    .map(|turn| Story::cost_of_forcing(level, node, turn).unwrap_or_else(|error| error.to_string()));
            }
            StudyCommand::MovePlayer(position) => return self.player.teleport(position),
            StudyCommand::Sweep(builder) => study.start_sweep(level, builder),
            StudyCommand::CancelSweep => study.sweeping = None,
            StudyCommand::SaveDot(path) => {
                let atlas = Atlas::new(level);
                return self.start_save(path, move |path| files::write_text(path, "dot", |out| atlas.write_dot(out)));
            }
        }
        self.recoat();
    }
}
