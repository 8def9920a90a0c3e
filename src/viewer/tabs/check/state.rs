//! What the Check tab shows: the view, the selection, what is pointed at, and the plan's walls.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use glam::{DVec3, Vec3};

use super::answer::Answer;
use super::overview::Overview;
use crate::check::Report;
use crate::geom::Plane;
use crate::inspect::findings::marker_head;
use crate::inspect::slice::SliceLines;
use crate::level::Level;
use crate::render::Camera;
use crate::viewer::document::Document;
use crate::viewer::latest::Latest;
use crate::viewer::level_check::LevelCheck;
use crate::viewer::tab_command::{Pointer, Subject};

/// The plan shows the walls at this many metres over the storey's floor.
const PLAN_HEIGHT: f32 = 1.0;

/// A link names a finding that is within this many metres of its point.
const SAME_PLACE: f32 = 1.0;

/// The pointer is on a marker within this fraction of the view's height.
const MARKER_REACH: f32 = 0.035;

pub struct CheckState {
    pub overview: Overview,
    pub selected: Answer,
    pub pointed: Answer,
    /// The point whose finding is shown once the check has ended.
    pub awaited: Option<DVec3>,
    pub walls: Latest<SliceLines>,
    /// The storey that `walls` was asked for.
    sliced_storey: Option<f32>,
    /// The report that the answers are from.
    report: Weak<Report>,
    is_proving_goals: bool,
    /// The camera, and where the pointer is over the scene.
    aim: Option<(Camera, glam::Vec2)>,
    /// The next frame answers a new aim.
    has_new_aim: bool,
}

impl CheckState {
    pub fn new(Document { level, spawn, .. }: &Document, check: &LevelCheck) -> Self {
        let start =
            check.result().map_or_else(|| level.ground_under(spawn.eye), |result| result.report.settings.first_start());
        Self {
            overview: Overview::new(&level.frame, start, check.ground().map(Arc::as_ref)),
            selected: Answer::default(),
            pointed: Answer::default(),
            awaited: None,
            walls: Latest::default(),
            sliced_storey: None,
            report: Weak::new(),
            is_proving_goals: false,
            aim: None,
            has_new_aim: false,
        }
    }

    pub fn aim(&mut self, camera: &Camera, pointer: Pointer) {
        let aim = if let Pointer::OverScene(position) = pointer { Some((*camera, position)) } else { None };
        self.has_new_aim = aim != self.aim;
        self.aim = aim;
    }

    /// Brings the answers and the plan up to date with the check, the pointer and the storey.
    pub fn update(&mut self, level: &Level, check: &LevelCheck) {
        let report = check.result().map(|result| &result.report);
        let latest = report.map(Arc::downgrade).unwrap_or_default();
        let was_proving = std::mem::replace(&mut self.is_proving_goals, check.answers.is_proving());
        if was_proving && !self.is_proving_goals {
            self.selected.ask(self.selected.subject, level, check);
        }
        if !latest.ptr_eq(&self.report) {
            self.report = latest;
            self.selected.renew(level, check);
            self.pointed.renew(level, check);
        }
        self.pointed.ask(self.under_pointer(level, check), level, check);

        let storey = self.overview.storey;
        if self.sliced_storey.replace(storey) != Some(storey) {
            let plane = Plane { normal: level.frame.up.vector(), offset: storey + level.frame.units(PLAN_HEIGHT) };
            self.walls.request_slice(level, plane, self.overview.focus);
        }
    }

    /// The marker under the pointer, or else the surface.
    fn under_pointer(&self, level: &Level, check: &LevelCheck) -> Option<Subject> {
        let (camera, position) = self.aim?;
        let aspect = camera.viewport.as_vec2() / camera.viewport.y as f32;
        let findings = check.result().into_iter().flat_map(|result| result.report.findings.iter().enumerate());
        let findings = findings.map(|(index, finding)| (Subject::Finding(index), finding.position));
        let exits = check.result().into_iter().flat_map(|result| result.report.exits.iter().enumerate());
        let findings = findings.chain(exits.map(|(index, exit)| (Subject::Exit(index), exit.position)));
        let goals = check
            .answers
            .spots
            .iter()
            .enumerate()
            .map(|(index, goal)| (Subject::Goal(index), level.frame.local(goal.spot.position)));
        let off_pointer = |(subject, foot)| {
            let distance = ((camera.project(marker_head(&level.frame, foot))? - position) * aspect).length();
            (distance < MARKER_REACH).then_some((subject, distance))
        };
        if let Some((marker, _)) = findings.chain(goals).filter_map(off_pointer).min_by(|a, b| a.1.total_cmp(&b.1)) {
            return Some(marker);
        }
        let (cutaway, ground) = (self.overview.cutaway(&level.frame), check.ground().map(Arc::as_ref));
        let hit = cutaway.raycast(level, ground, camera.eye, camera.direction_through(position))?;
        // Off the surface a little, so that a point on a wall is on the side that is seen.
        Some(Subject::Point(level.frame.in_file(hit.point + hit.normal * level.frame.units(0.005))))
    }

    /// Call when the level's triangles have changed.
    pub fn slice_again(&mut self) {
        self.sliced_storey = None;
    }

    pub fn poll_jobs(&mut self, timeout: Duration) -> Result<()> {
        let was_ready = self.selected.route().is_some();
        self.selected.poll(timeout)?;
        if let Some(route) = self.selected.route().filter(|_| !was_ready) {
            log::debug!("route ready, of {} ticks", route.len());
        }
        self.pointed.poll(timeout)?;
        self.walls.poll(timeout)
    }

    pub fn is_busy(&self) -> bool {
        self.has_new_aim
            || self.overview.is_gliding()
            || self.selected.is_busy()
            || self.pointed.is_busy()
            || self.walls.is_busy()
    }
}

/// The finding or the exit at a point of the file, or else that point.
pub fn subject_at(point: DVec3, level: &Level, report: &Report) -> Subject {
    let findings =
        report.findings.iter().enumerate().map(|(index, finding)| (Subject::Finding(index), finding.position));
    let exits = report.exits.iter().enumerate().map(|(index, exit)| (Subject::Exit(index), exit.position));
    let distances = findings.chain(exits).map(|(subject, at)| (subject, at.distance(level.frame.local(point))));
    let near = distances.filter(|(_, distance)| level.frame.metres(*distance) < SAME_PLACE);
    near.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Subject::Point(point), |(subject, _)| subject)
}

/// Where a subject is, and the ground from which the player comes to it.
pub fn place_of(subject: Subject, level: &Level, check: &LevelCheck) -> Option<[Vec3; 2]> {
    match subject {
        Subject::Finding(index) => {
            let finding = check.result()?.report.findings.get(index)?;
            Some([finding.position, finding.approach])
        }
        Subject::Exit(index) => {
            let exit = check.result()?.report.exits.get(index)?;
            Some([exit.closest.unwrap_or(exit.position); 2])
        }
        Subject::Goal(index) => Some([level.frame.local(check.answers.spots.get(index)?.spot.position); 2]),
        Subject::Point(point) => Some([level.frame.local(point); 2]),
    }
}
