//! What each colour means. The hues are Okabe and Ito's, which colour-blind viewers can tell apart.

use super::draw::Color;

const ORANGE: Color = Color([230, 159, 0, 255]);
const SKY_BLUE: Color = Color([86, 180, 233, 255]);
const GREEN: Color = Color([0, 158, 115, 255]);
const YELLOW: Color = Color([240, 228, 66, 255]);
const VERMILION: Color = Color([213, 94, 0, 255]);
const PURPLE: Color = Color([204, 121, 167, 255]);

pub const WHITE: Color = Color([255; 4]);
pub const PICKED: Color = YELLOW;
pub const PINNED: Color = PURPLE;
pub const BODY: Color = SKY_BLUE;
pub const CONTACT: Color = VERMILION;
pub const GROUND: Color = GREEN;
pub const WALKABLE: Color = SKY_BLUE;
pub const TOO_STEEP: Color = VERMILION;
pub const TOUCHED: Color = ORANGE;
pub const WISH: Color = YELLOW;
pub const GHOST: Color = PURPLE;
pub const GATHERED: Color = GREEN;
