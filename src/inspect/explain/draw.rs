//! Draws a step of an explanation in the level.

use glam::Vec3;

use super::{Explanation, FlightPaths, StepEvent, Subject};
use crate::Contact;
use crate::geom::Feature;
use crate::inspect::body::{draw_body, draw_contacts, draw_trail};
use crate::inspect::draw::DrawList;
use crate::inspect::palette;
use crate::level::Level;
use crate::sim::State;

impl Explanation {
    pub fn draw(&self, level: &Level, step: usize, list: &mut DrawList) {
        let Some(current) = self.steps.get(step) else { return };
        if let StepEvent::Tested { triangle, .. } = current.event
            && level.floor_plan().is_none()
        {
            list.highlight(triangle, &level.tree.triangles()[triangle], palette::CHOSEN, 0.9);
        }
        let mut named_dot = |point: Vec3, name: &str, color| {
            list.dot(point, color, 11.0);
            list.label(point, name, color);
        };
        match (&self.subject, current.event.clone()) {
            (&Subject::Point(point), _) => named_dot(point, "p", palette::YOU),
            (&Subject::Segment { from, to }, _) => {
                named_dot(from, "from", palette::WHITE);
                named_dot(to, "to", palette::WHITE);
                if let Some(hit) = self.hit_by(step) {
                    named_dot(hit, "hit", palette::CONTACT);
                }
                list.line(from, to, palette::WHITE, 3.0);
            }
            (Subject::Sphere(trace), StepEvent::Row(row)) => trace.draw(level, row, 1.0, palette::BODY, list),
            (Subject::Sphere(trace), _) => draw_body(level, &trace.before, palette::BODY, list),
            (Subject::Flight(paths), _) => paths.draw(level, step + 1, list),
            (Subject::Walk, StepEvent::Moved(states)) => {
                let [from, to] = *states;
                let up = level.frame.up.vector();
                draw_body(level, &to, palette::BODY, list);
                list.arrow(from.lower_center(up), to.lower_center(up), palette::WISH);
            }
            (Subject::Nothing | Subject::Build(..) | Subject::Painting(_) | Subject::Walk, _) => {}
        }
    }
}

impl FlightPaths {
    /// The path of the flight's own solver and that of the sound one, up to `tick`. No more is shown, since
    /// the student is to predict where they lead.
    pub fn up_to(&self, tick: usize) -> [&[State]; 2] {
        [&self.states, &self.sound_states].map(|states| &states[..states.len().min(tick + 1)])
    }

    /// The edges that have pushed by `tick`.
    pub fn edges_by(&self, level: &Level, tick: usize) -> Vec<[Vec3; 2]> {
        let contacts = self.contacts.iter().take(tick + 1).flatten();
        contacts.filter(|contact| contact.feature == Feature::Edge).map(|contact| edge_of(level, contact)).collect()
    }

    fn draw(&self, level: &Level, tick: usize, list: &mut DrawList) {
        let [own, sound] = self.up_to(tick);
        for (states, color) in [(sound, palette::GHOST), (own, palette::BODY)] {
            draw_trail(level, states.iter().map(|state| (false, state.clone())), color, list);
            if let Some(state) = states.last() {
                draw_body(level, state, color, list);
            }
        }
        for [from, to] in self.edges_by(level, tick) {
            list.line(from, to, palette::CONTACT, 4.0);
        }
        if let Some(contacts) = self.contacts.get(tick) {
            draw_contacts(level, contacts, None, self.states[0].body.radius(), list);
        }
    }
}

/// The edge of the contact's triangle that its point is on.
fn edge_of(level: &Level, contact: &Contact) -> [Vec3; 2] {
    let [a, b, c] = level.tree.triangles()[contact.triangle].corners;
    let distance = |[from, to]: &[Vec3; 2]| (contact.point - *from).reject_from(*to - *from).length();
    [[b, c], [c, a]].into_iter().fold([a, b], |best, edge| if distance(&edge) < distance(&best) { edge } else { best })
}
