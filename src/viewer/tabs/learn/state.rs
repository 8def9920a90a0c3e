//! What the Learn tab is looking at: a node, an explanation, and a step in that.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use glam::{DVec3, Vec3};

use super::framing::{Framing, initial_options};
use crate::Builder;
use crate::bsp::NodeId;
use crate::entity::LevelState;
use crate::geom::Plane;
use crate::inspect::explain::{
    Explanation, Flight, Step, StepEvent, Trial, explain_build, explain_flight, explain_painting, explain_point,
    explain_ride, explain_segment, explain_sphere, explain_walk,
};
use crate::inspect::navigator::TreeNavigator;
use crate::inspect::partition::Partition;
use crate::inspect::slice::SliceLines;
use crate::inspect::walls::{Cells, HandBuilt};
use crate::level::{Level, Pose};
use crate::sweep::{Sample, sweep};
use crate::viewer::latest::Latest;
use crate::viewer::lessons::{OpenLesson, Tool};
use crate::viewer::platform::Job;
use crate::viewer::tab_command::{LearnOptions, LearnProgress};
use crate::viewer::tints::TintLayer;

/// Stands for the last step of an explanation whose length is not known yet.
const LAST_STEP: usize = usize::MAX;

/// After a longer frame than this, in seconds, playing does not make up the lost time.
const LONGEST_FRAME: f32 = 0.5;

pub struct LearnState {
    /// The lesson whose scene the level is.
    pub lesson: Option<OpenLesson>,
    /// Of the level's own tree.
    pub navigator: TreeNavigator,
    pub shown: ShownTree,
    pub options: LearnOptions,
    pub framing: Framing,
    pub hovered: Option<NodeId>,
    pub explanation: Arc<Explanation>,
    pub explanation_job: Option<Job<Explanation>>,
    /// Use [`step_index`](Self::step_index), since this may be past the end.
    step: usize,
    /// While the steps play, how far the clock is into the next one, from 0 to 1.
    playing: Option<f32>,
    /// What the step's candidate plane would lead to, once the user has asked.
    pub trial: Option<Result<Trial>>,
    /// The student's own tree, while that tool is in use.
    pub hand_built: Option<HandBuilt>,
    /// Of the hovered or selected node, or of the step, with the tints that show it.
    partition: Latest<(Partition, TintLayer)>,
    slice: Latest<SliceLines>,
    pub samples: Vec<Sample>,
    pub sweep_job: Option<Job<Vec<Sample>>>,
}

impl LearnState {
    /// `player` is where the player's eye is, and which way it faces.
    pub fn new(level: &Level, player: Pose, lesson: Option<OpenLesson>) -> Self {
        let navigator = TreeNavigator::new(level);
        let options = initial_options(level, player, lesson.as_deref(), navigator.top);
        let mut state = Self {
            framing: Framing::new(level, player, lesson.as_deref(), &options),
            shown: ShownTree::new(level, navigator.clone()),
            lesson,
            navigator,
            options,
            hovered: None,
            explanation: Arc::default(),
            explanation_job: None,
            step: 0,
            playing: None,
            trial: None,
            hand_built: None,
            partition: Latest::default(),
            slice: Latest::default(),
            samples: Vec::new(),
            sweep_job: None,
        };
        state.adopt_tree(level);
        state.seek(level, 0);
        state
    }

    pub fn flight(&self) -> Option<&Flight> {
        self.lesson.as_ref()?.flights.get(self.options.flight)
    }

    pub fn offers(&self, level: &Level, tool: Tool) -> bool {
        tool.is_offered(level, &self.navigator, self.lesson.as_ref().map(|lesson| lesson.tool))
    }

    /// Until a lesson's prediction is made, nothing is drawn that would give the answer away.
    pub fn awaits_prediction(&self) -> bool {
        self.lesson.is_some() && self.options.prediction.is_none()
    }

    pub fn partition(&self) -> &Partition {
        &self.partition.get().0
    }

    pub fn tint_layer(&self) -> TintLayer {
        Arc::clone(&self.partition.get().1)
    }

    pub fn slice_lines(&self) -> &[(usize, [Vec3; 2])] {
        self.slice.get()
    }

    /// They change whenever the slice's lines or the partition do.
    pub fn slice_stamps(&self) -> [u64; 2] {
        [self.slice.stamp(), self.partition.stamp()]
    }

    /// The plane in which the map cuts the level. For a walk it is upright, and along the way.
    pub fn slice_plane(&self, level: &Level) -> Plane {
        let (up, LearnOptions { tool, from, to, slice, .. }) = (level.frame.up.vector(), &self.options);
        if !tool.is_side_on() {
            return Plane { normal: up, offset: *slice };
        }
        let normal = (*to - *from).cross(up).normalize_or(up.any_orthonormal_vector());
        // It faces the same way whichever end is further, so that dragging one past the other does not mirror the map.
        Plane::through(*from, normal * normal.element_sum().signum())
    }

    pub fn step_index(&self) -> usize {
        self.step.min(self.explanation.steps.len().saturating_sub(1))
    }

    pub fn current_step(&self) -> Option<&Step> {
        self.explanation.steps.get(self.step_index())
    }

    /// The level as the step shows it.
    pub fn level_state(&self) -> LevelState {
        match self.current_step().map(|step| &step.event) {
            Some(StepEvent::Moved(states)) => states[1].level.clone(),
            _ => LevelState::default(),
        }
    }

    /// The node that the step is at, or else the one that is selected.
    pub fn current_node(&self) -> NodeId {
        self.current_step().and_then(|step| step.node).unwrap_or(self.options.node)
    }

    /// The number of the candidate plane that the step shows, if the builder's rules allow that plane.
    pub fn candidate(&self) -> Option<usize> {
        match self.current_step()?.event {
            StepEvent::Candidate { index, is_allowed: true, .. } => Some(index),
            _ => None,
        }
    }

    /// Goes over to the level's new tree or walls. It keeps the query, and the tool if that still works, and shows the outcome.
    pub fn adopt_tree(&mut self, level: &Level) {
        self.navigator = TreeNavigator::new(level);
        if !self.offers(level, self.options.tool) {
            self.options.tool = Tool::Nodes;
        }
        self.options.node = self.navigator.top;
        self.hovered = None;
        self.partition.cancel();
        self.update_slice(level);
        self.explain(level);
        self.step = LAST_STEP;
        self.update_views(level);
    }

    pub fn set_options(&mut self, level: &Level, options: LearnOptions) {
        let old = std::mem::replace(&mut self.options, options);
        if self.options.flight != old.flight
            && let Some(flight) = self.flight()
        {
            (self.options.from, self.framing) = (level.frame.local(flight.start), Framing::of_flight(level, flight));
        }
        let new = self.options.clone();
        let query = |options: &LearnOptions| {
            let LearnOptions { from, to, sphere_center, sphere, walker, faults, shuffle, .. } = *options;
            (from, to, sphere_center, sphere, walker, faults, shuffle, options.picks.clone())
        };
        if new.slice != old.slice || new.tool.is_side_on() || old.tool.is_side_on() {
            self.update_slice(level);
        }
        if new.tool != old.tool || new.flight != old.flight || (new.tool == Tool::Build && new.node != old.node) {
            self.playing = self.playing.filter(|_| new.tool == old.tool);
            self.step = 0;
            self.explain(level);
        } else if query(&new) != query(&old) {
            // While a query is dragged or a fault is switched, the outcome is what to watch. A point's whole path
            // is always on show, so its step stays, with the formula of that step's plane.
            self.explain(level);
            if new.tool != Tool::Point {
                self.step = self.explanation.outcome();
            }
        }
        self.update_views(level);
    }

    /// The tool is left out while it is the lesson's own.
    pub fn progress(&self) -> LearnProgress {
        let LearnOptions { tool, picks, prediction, .. } = self.options.clone();
        let is_lessons_tool = self.lesson.as_ref().is_some_and(|lesson| lesson.tool == tool);
        LearnProgress { tool: (!is_lessons_tool).then_some(tool), picks, prediction }
    }

    /// A tool that the level does not offer is passed over.
    pub fn restore(&mut self, level: &Level, LearnProgress { tool, picks, prediction }: LearnProgress) {
        let tool = tool.filter(|tool| self.offers(level, *tool)).unwrap_or(self.options.tool);
        self.set_options(level, LearnOptions { tool, picks, prediction, ..self.options.clone() });
    }

    /// The options with the point, the segment and the sphere where the lesson has placed them.
    pub fn with_lessons_query(&self, level: &Level) -> LearnOptions {
        let mut options = self.options.clone();
        if let Some(lesson) = self.lesson.as_ref().filter(|lesson| lesson.flights.is_empty()) {
            let placed = |given: Option<DVec3>, now| given.map_or(now, |point| level.frame.local(point));
            options.from = placed(lesson.from, options.from);
            options.to = placed(lesson.to, options.to);
            options.sphere_center = placed(lesson.sphere, options.sphere_center);
        }
        options
    }

    pub fn reset_query(&mut self, level: &Level) {
        self.set_options(level, self.with_lessons_query(level));
    }

    pub fn hover(&mut self, node: Option<NodeId>) {
        // An edit of the walls earlier in this frame may have removed the node.
        let node = node.filter(|node| *node < self.navigator.tree.node_count());
        if self.hovered != node {
            self.hovered = node;
            self.update_partition();
        }
    }

    /// With no node to go to, the selection stays.
    pub fn select(&mut self, level: &Level, node: Option<NodeId>) {
        self.hovered = None;
        self.set_options(level, node.map_or(self.options.clone(), |node| self.options.with_selected(node)));
    }

    pub fn seek(&mut self, level: &Level, step: usize) {
        self.step = step;
        self.trial = None;
        self.update_views(level);
    }

    /// The steps of a build run on into those of the next node. Returns whether there was a step to go to.
    pub fn step_by(&mut self, level: &Level, by: isize) -> bool {
        let step = self.step_index().checked_add_signed(by).filter(|step| *step < self.explanation.steps.len());
        let nodes = self.navigator.top..level.tree.node_count();
        let node = self.options.node.checked_add_signed(by as i32).filter(|node| nodes.contains(node));
        match (step, node) {
            (Some(step), _) => self.seek(level, step),
            _ if self.explanation_job.is_some() => {}
            (None, Some(node)) if self.options.tool == Tool::Build => {
                self.set_options(level, LearnOptions { node, ..self.options.clone() });
                self.step = if by < 0 { LAST_STEP } else { 0 };
            }
            _ => return false,
        }
        true
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    /// From the last step, it plays again from the first.
    pub fn toggle_play(&mut self, level: &Level) {
        if self.playing.take().is_none() && self.options.tool.has_steps() {
            if !self.step_by(level, 1) {
                self.set_options(level, LearnOptions { node: self.navigator.top, ..self.options.clone() });
                self.seek(level, 0);
            }
            self.playing = Some(0.0);
        }
    }

    pub fn pause(&mut self) {
        self.playing = None;
    }

    pub fn advance(&mut self, level: &Level, seconds: f32) {
        let Some(fraction) = self.playing else { return };
        let steps = fraction + seconds.min(LONGEST_FRAME) * self.options.tool.steps_per_second();
        let goes_on = (0..steps as usize).all(|_| self.step_by(level, 1));
        self.playing = goes_on.then_some(steps.fract());
    }

    /// Asked again, it goes back to the level's own tree.
    pub fn try_plane(&mut self, level: &Level) {
        let candidate = self.candidate().filter(|_| self.trial.is_none());
        self.trial = candidate.map(|candidate| Trial::new(level, self.current_node(), candidate));
        self.update_views(level);
    }

    pub fn start_sweep(&mut self, level: &Level, builder: Builder) {
        let level = level.clone();
        self.sweep_job = Some(Job::start(async move |progress| Ok(sweep(&level, builder, progress).await?)));
    }

    pub fn poll_jobs(&mut self, level: &Level, timeout: Duration) -> Result<()> {
        if let Some(samples) = Job::take_finished(&mut self.sweep_job, timeout) {
            self.samples = samples?;
        }
        if let Some(explanation) = Job::take_finished(&mut self.explanation_job, timeout) {
            self.explanation = Arc::new(explanation.inspect_err(|_| self.playing = None)?);
            self.update_views(level);
        }
        self.slice.poll(timeout)?;
        self.partition.poll(timeout)
    }

    pub fn is_busy(&self) -> bool {
        let has_job = self.explanation_job.is_some() || self.sweep_job.is_some();
        has_job || self.is_playing() || self.slice.is_busy() || self.partition.is_busy()
    }

    /// Runs the tool's query, or starts its build, to get the steps.
    fn explain(&mut self, level: &Level) {
        let LearnOptions { tool, node, from, to, sphere_center, sphere, walker, faults, shuffle, .. } = self.options;
        let navigator = &self.navigator;
        self.trial = None;
        self.explanation_job = None;
        // The level's own tree was built, so the only error, a tree that is too large, is none with so few walls.
        self.hand_built =
            (tool == Tool::Choose).then(|| HandBuilt::new(level, &self.options.picks, shuffle).ok()).flatten();
        self.explanation = Arc::new(match (tool, self.flight()) {
            (Tool::Point | Tool::Cells, _) => {
                explain_point(level, navigator, &ShownTree::new(level, navigator.clone()).cells, from)
            }
            (Tool::Paint, _) => explain_painting(level, navigator, from, to),
            (Tool::Segment, _) => explain_segment(level, navigator, from, to),
            (Tool::Sphere, _) => explain_sphere(level, navigator, sphere_center, sphere),
            (Tool::Flight, Some(flight)) => explain_flight(level, flight, from, faults),
            (Tool::Ride, _) => explain_ride(level, from, walker, !faults.no_carry),
            (Tool::Walk, _) => explain_walk(level, from, to, walker),
            _ => Explanation::default(),
        });
        if tool == Tool::Build {
            let level = level.clone();
            self.explanation_job =
                Some(Job::start(async move |progress| explain_build(&level, node, &progress.begin("building")).await));
        }
    }

    fn update_slice(&mut self, level: &Level) {
        self.slice.request_slice(level, self.slice_plane(level), self.options.from);
    }

    fn update_views(&mut self, level: &Level) {
        let is_built = self.current_step().is_some_and(|step| step.event == StepEvent::Built);
        let navigator = match (&self.trial, &self.hand_built) {
            (Some(Ok(Trial { navigator, .. })), _) | (_, Some(HandBuilt { navigator, .. })) => navigator.clone(),
            _ if self.options.tool == Tool::Build => self.navigator.before(self.options.node + NodeId::from(is_built)),
            _ => self.navigator.clone(),
        };
        self.shown = ShownTree::new(level, navigator);
        self.update_partition();
    }

    fn update_partition(&mut self) {
        let (navigator, explanation) = (self.navigator.clone(), Arc::clone(&self.explanation));
        let step = self.step_index();
        let node = self.hovered.or((self.options.tool == Tool::Nodes).then_some(self.options.node));
        let of_choice = self.hand_built.as_ref().and_then(|built| built.partition_by(self.options.hovered_choice?));
        self.partition.request(navigator.tree.triangles().len(), move || {
            let partition = of_choice.unwrap_or_else(|| match node {
                Some(node) => Partition::of_node(&navigator, node),
                None => explanation.partition(&navigator, step),
            });
            let tints = Arc::new(partition.tints());
            (partition, tints)
        });
    }
}

/// The tree that the map and the diagram show. It is the level's, unless one is being built or tried.
pub struct ShownTree {
    pub navigator: TreeNavigator,
    /// Empty unless it is a tree of walls.
    pub cells: Cells,
    /// Whether its nodes are those of the level's tree, so that they can be hovered and selected.
    pub is_level_tree: bool,
}

impl ShownTree {
    pub fn new(level: &Level, navigator: TreeNavigator) -> Self {
        let plan = level.floor_plan().filter(|_| navigator.has_walls());
        Self {
            cells: plan.map(|plan| Cells::of(&navigator, plan)).unwrap_or_default(),
            is_level_tree: std::sync::Arc::ptr_eq(&navigator.tree, &level.tree),
            navigator,
        }
    }
}
