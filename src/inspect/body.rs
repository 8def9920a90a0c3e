//! The body and what it touches, seen from outside.

use glam::Vec3;

use super::draw::DrawList;
use super::palette;
use crate::Contact;
use crate::level::Level;
use crate::sim::Setup;

pub fn draw_body(level: &Level, setup: &Setup, position: Vec3, list: &mut DrawList) {
    list.ball(position, level.frame.up.vector(), setup.radius, palette::BODY);
    list.dot(position, palette::WHITE, 4.0);
}

/// Each contact's triangle, point and normal.
pub fn draw_contacts(level: &Level, contacts: &[Contact], radius: f32, list: &mut DrawList) {
    for contact in contacts {
        list.highlight(contact.triangle, &level.tree.triangles()[contact.triangle], palette::TOUCHED, 0.2);
        list.arrow(contact.point, contact.point + contact.normal * 0.8 * radius, palette::CONTACT);
        list.dot(contact.point, palette::CONTACT, 9.0);
    }
}
