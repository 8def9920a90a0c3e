//! What the check says of one finding or point, with the route that bears it out.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::check::{Report, Witness};
use crate::level::Level;
use crate::sim::history::History;
use crate::viewer::latest::Latest;
use crate::viewer::tab_command::Subject;

/// A route is walked again to straighten it, which can take longer than a frame.
#[derive(Default)]
pub struct Answer {
    pub subject: Option<Subject>,
    witness: Option<Witness>,
    route: Latest<Option<(Witness, History)>>,
}

impl Answer {
    pub fn ask(&mut self, subject: Option<Subject>, level: &Level, report: Option<&Arc<Report>>) {
        let witness = subject.zip(report).and_then(|(subject, report)| match subject {
            Subject::Finding(index) => Some(report.findings.get(index)?.witness.clone()),
            Subject::Point(point) => Some(report.reach(level, level.frame.local(point))?.witness),
        });
        if witness != self.witness
            && let Some((witness, report)) = witness.clone().zip(report.cloned())
        {
            let level = level.clone();
            self.route.request_in_background(move || {
                let route = report.route(&level, &witness);
                Some((witness, route))
            });
        }
        self.subject = subject;
        self.witness = witness;
    }

    /// Call when there is another report. A point is asked about again, and a finding is dropped.
    pub fn renew(&mut self, level: &Level, report: Option<&Arc<Report>>) {
        let point = std::mem::take(self).subject.filter(|subject| matches!(subject, Subject::Point(_)));
        self.ask(point, level, report);
    }

    /// `None` until the subject's own route is ready.
    pub fn route(&self) -> Option<&History> {
        let (witness, route) = self.route.get().as_ref()?;
        (Some(witness) == self.witness.as_ref()).then_some(route)
    }

    /// The last route that was found, which may be that of an earlier subject. It does not flicker as the pointer moves.
    pub fn latest_route(&self) -> Option<&History> {
        self.witness.as_ref().and(self.route.get().as_ref()).map(|(_, route)| route)
    }

    pub fn poll(&mut self, timeout: Duration) -> Result<()> {
        let was_ready = self.route().is_some();
        self.route.poll(timeout)?;
        if let Some(route) = self.route().filter(|_| !was_ready) {
            log::debug!("route ready, of {} ticks", route.len());
        }
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.route.is_busy()
    }
}
