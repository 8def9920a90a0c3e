//! What each colour means. The hues are Okabe and Ito's, which colour-blind viewers can tell apart.

use super::draw::Color;
use crate::check::{Access, FindingKind, Travel};
use crate::geom::Side;

const ORANGE: Color = Color([230, 159, 0, 255]);
const SKY_BLUE: Color = Color([86, 180, 233, 255]);
const BLUE: Color = Color([0, 114, 178, 255]);
const GREEN: Color = Color([0, 158, 115, 255]);
const YELLOW: Color = Color([240, 228, 66, 255]);
const VERMILION: Color = Color([213, 94, 0, 255]);
const PURPLE: Color = Color([204, 121, 167, 255]);

const GREY: Color = Color([190, 190, 190, 255]);

pub const WHITE: Color = Color([255; 4]);
pub const PICKED: Color = YELLOW;
pub const PINNED: Color = PURPLE;
pub const BODY: Color = SKY_BLUE;
pub const CONTACT: Color = VERMILION;
pub const NOTE: Color = YELLOW;
pub const GROUND: Color = GREEN;
pub const WALKABLE: Color = SKY_BLUE;
pub const TOO_STEEP: Color = VERMILION;
pub const TOUCHED: Color = ORANGE;
pub const WISH: Color = YELLOW;
pub const GHOST: Color = PURPLE;
pub const GATHERED: Color = GREEN;
pub const FRONT: Color = SKY_BLUE;
pub const BACK: Color = VERMILION;
pub const CHOSEN: Color = YELLOW;
pub const GOAL: Color = WHITE;
pub const EXIT: Color = Color([110, 220, 150, 255]);
pub const FORBIDDEN: Color = Color([255, 120, 120, 255]);
pub const UNREACHED: Color = Color([140, 140, 140, 255]);
pub const ACCEPTED: Color = Color([165, 165, 165, 255]);
pub const GAINED: Color = YELLOW;
pub const LOST: Color = Color([255, 120, 120, 255]);
pub const ROUTE: Color = WHITE;
pub const YOU: Color = GREEN;
pub const PROXY: Color = GREEN;
pub const INVISIBLE_WALL: Color = ORANGE;
pub const VOLUME: Color = SKY_BLUE;
pub const TRAVEL: Color = YELLOW;
pub const ITEM: Color = GREEN;
pub const FIRED_BY: Color = ORANGE;
pub const FIRES: Color = SKY_BLUE;
pub const INSIDE: Color = YELLOW;
pub const OUTSIDE: Color = BLUE;

pub fn of_side(side: Side) -> Color {
    match side {
        Side::Front => FRONT,
        Side::Back => BACK,
        Side::Cut => PURPLE,
    }
}

/// Tells the walls of a floor plan apart.
pub fn of_wall(wall: usize) -> Color {
    KINDS[wall % KINDS.len()]
}

/// There are more of these than Okabe and Ito have hues, so they also differ in lightness.
pub fn of_access(access: Access) -> Color {
    match access {
        Access::By(Travel::Walk) => BLUE,
        Access::By(Travel::Crouch) => YELLOW,
        Access::By(Travel::Jump) => PURPLE,
        Access::By(Travel::Ladder) => Color([150, 110, 60, 255]),
        Access::By(Travel::Swim) => Color([150, 235, 235, 255]),
        Access::By(Travel::Ride) => GREEN,
        Access::By(Travel::Launch) => Color([235, 225, 205, 255]),
        Access::By(Travel::Teleport) => Color([105, 70, 200, 255]),
        Access::NoWayOn => VERMILION,
    }
}

/// A trap has the colour of its ground, and no other kind has a colour of the ground.
pub fn of_finding(kind: FindingKind) -> Color {
    match kind {
        FindingKind::Fall | FindingKind::Escape => ORANGE,
        FindingKind::Trap => VERMILION,
        FindingKind::DeadEnd => GREY,
        FindingKind::Forbidden => FORBIDDEN,
        FindingKind::Fault => SKY_BLUE,
        FindingKind::NearMiss => GREEN,
    }
}

/// A scale from low to high, taken from viridis. Each colour is lighter than the last, so the order shows in
/// greyscale.
pub const RAMP: [Color; 5] = [
    Color([68, 1, 84, 255]),
    Color([59, 82, 139, 255]),
    Color([33, 145, 140, 255]),
    Color([94, 201, 98, 255]),
    Color([253, 231, 37, 255]),
];

/// Colours for categories that have no order.
pub const KINDS: [Color; 7] = [ORANGE, SKY_BLUE, GREEN, YELLOW, VERMILION, PURPLE, BLUE];
