//! Draws what a check has found: markers, the outline of a finding, and routes.

use std::sync::Arc;

use glam::Vec3;

use super::draw::{Color, DrawList, GroundColors};
use super::palette;
use crate::check::{Access, Finding, GroundMap};
use crate::level::Frame;
use crate::sim::history::History;

/// The height of a marker's pole, in metres.
const POLE: f32 = 1.5;

/// A route has a point for every this many ticks.
const TICKS_A_LINE: usize = 3;

/// Where the marker that stands at `foot` has its head.
pub fn marker_head(frame: &Frame, foot: Vec3) -> Vec3 {
    foot + frame.up.vector() * frame.units(POLE)
}

/// A pin. Its label is drawn over everything, so it shows through walls.
pub fn draw_marker(frame: &Frame, foot: Vec3, label: String, color: Color, list: &mut DrawList) {
    let head = marker_head(frame, foot);
    list.line(foot, head, color, 3.0);
    list.dot(head, color, 13.0);
    list.label(head, label, color);
}

/// A small pin with no label, for what needs no attention.
pub fn draw_quiet_marker(frame: &Frame, foot: Vec3, color: Color, list: &mut DrawList) {
    let head = marker_head(frame, foot);
    list.line(foot, head, color, 1.0);
    list.dot(head, color, 7.0);
}

/// How much attention a finding needs, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    New,
    Open,
    Accepted,
}

impl Standing {
    pub fn color(self, finding: &Finding) -> Color {
        if self == Self::Accepted { palette::ACCEPTED } else { palette::of_finding(finding.kind) }
    }
}

/// They are numbered from 1, as in the list. Those that are over the height `ceiling` are left out.
pub fn draw_findings(
    frame: &Frame,
    findings: &[Finding],
    standing: impl Fn(usize) -> Standing,
    ceiling: f32,
    list: &mut DrawList,
) {
    let is_shown = |index: &usize| findings[*index].position.dot(frame.up.vector()) <= ceiling;
    let mut order: Vec<usize> = (0..findings.len()).filter(is_shown).collect();
    // The first labels get the best places.
    order.sort_by_key(|index| standing(*index));
    for index in order {
        let (finding, standing) = (&findings[index], standing(index));
        let new = if standing == Standing::New { "NEW  " } else { "" };
        let label = format!("{new}{}  {}", index + 1, finding.kind.title());
        match standing {
            Standing::Accepted => draw_quiet_marker(frame, finding.position, standing.color(finding), list),
            _ => draw_marker(frame, finding.position, label, standing.color(finding), list),
        }
    }
}

/// A rectangle around the opening, the trap, or the ground that is missed.
pub fn draw_extent(frame: &Frame, finding: &Finding, radius: f32, list: &mut DrawList) {
    let upright = frame.up.upright();
    let [a, b] = [finding.extent.min, finding.extent.max].map(|corner| upright * corner);
    let [min, max] = [a.min(b) - radius, a.max(b) + radius];
    let height = (upright * finding.position).y.clamp(min.y + radius, max.y);
    let corners = [(min.x, min.z), (max.x, min.z), (max.x, max.z), (min.x, max.z)];
    let corners = corners.map(|(x, z)| upright.transpose() * Vec3::new(x, height, z));
    list.outline(&corners, palette::of_finding(finding.kind), 3.0);
}

/// The way of the body's lower ball, which keeps the line off the ground.
pub fn route_points(frame: &Frame, route: &History) -> Vec<Vec3> {
    let states = std::iter::once(route.start()).chain(route.states().step_by(TICKS_A_LINE)).chain([route.end()]);
    states.map(|state| state.lower_center(frame.up.vector())).collect()
}

pub fn draw_route(frame: &Frame, route: &History, width: f32, list: &mut DrawList) {
    for pair in route_points(frame, route).windows(2) {
        list.line(pair[0], pair[1], palette::ROUTE, width);
    }
}

/// The reached ground, coloured by what it takes to get there.
pub fn ground_colors(ground: &GroundMap) -> GroundColors {
    let GroundMap { origin, size, cell, heights, .. } = *ground;
    let colors = Access::ALL.map(palette::of_access);
    GroundColors { origin, size, cell, heights, words: Arc::clone(&ground.words), colors }
}
