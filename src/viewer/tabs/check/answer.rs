//! What the check says of one finding or point, with the route that bears it out.

use std::cell::OnceCell;
use std::time::Duration;

use anyhow::Result;
use glam::Vec3;

use crate::check::{Itinerary, Reach, Spot, Witness};
use crate::level::Level;
use crate::sim::history::History;
use crate::viewer::latest::Latest;
use crate::viewer::level_check::LevelCheck;
use crate::viewer::tab_command::Subject;

/// The pilot steers the walker along the whole route, which can take longer than a frame.
#[derive(Default)]
pub struct Answer {
    pub subject: Option<Subject>,
    /// Of a goal or a point that is reached.
    pub reach: Option<Reach>,
    /// The reached place that is nearest to the subject. It takes a pass over all the places, so it is found on demand.
    pub closest: OnceCell<Vec3>,
    /// Whether the route goes on back to a start, where there is a way.
    pub goes_back: bool,
    witness: Option<Witness>,
    route: Latest<Option<(Witness, Itinerary)>>,
}

impl Answer {
    pub fn ask(&mut self, subject: Option<Subject>, level: &Level, check: &LevelCheck) {
        self.subject = subject;
        self.closest.take();
        let report = check.result().map(|result| &result.report);
        self.reach = subject.zip(report).and_then(|(subject, report)| match subject {
            Subject::Finding(_) | Subject::Exit(_) => None,
            Subject::Goal(index) => check.answers.spots.get(index)?.reach.clone(),
            Subject::Point(point) => report.reach(level, &Spot::of_ground(point)),
        });
        let witness = match (subject, &self.reach) {
            (Some(Subject::Finding(index)), _) => {
                report.and_then(|report| Some(report.findings.get(index)?.witness.clone()))
            }
            (Some(Subject::Exit(index)), _) => report.and_then(|report| Some(report.exits.get(index)?.witness.clone())),
            (_, Some(reach)) if self.goes_back && reach.returns => Some(reach.witness.and_back()),
            (_, reach) => reach.as_ref().map(|reach| reach.witness.clone()),
        };
        if witness != self.witness
            && let Some((witness, report)) = witness.clone().zip(report.cloned())
        {
            let level = level.clone();
            self.route.request_in_background(move || report.itinerary(&level, &witness).map(|route| (witness, route)));
        }
        self.witness = witness;
    }

    /// Call when there is another report. A goal or a point is asked about again, and a finding is dropped.
    pub fn renew(&mut self, level: &Level, check: &LevelCheck) {
        let subject = self.subject.filter(|subject| !matches!(subject, Subject::Finding(_)));
        *self = Self { goes_back: self.goes_back, ..Self::default() };
        self.ask(subject, level, check);
    }

    /// `None` until the subject's own route is ready.
    pub fn itinerary(&self) -> Option<&Itinerary> {
        let (witness, route) = self.route.get().as_ref()?;
        (Some(witness) == self.witness.as_ref()).then_some(route)
    }

    pub fn route(&self) -> Option<&History> {
        self.itinerary().map(|itinerary| &itinerary.history)
    }

    /// The last route that was found, which may be that of an earlier subject. It does not flicker as the pointer moves.
    pub fn latest_route(&self) -> Option<&History> {
        self.witness.as_ref().and(self.route.get().as_ref()).map(|(_, itinerary)| &itinerary.history)
    }

    pub fn poll(&mut self, timeout: Duration) -> Result<()> {
        self.route.poll(timeout)
    }

    pub fn is_busy(&self) -> bool {
        self.route.is_busy()
    }
}
