//! The collision view: what is solid and nothing else, with a colour for what cannot be seen in the game.

use super::draw::{Color, Tint};
use super::palette;
use crate::level::{Level, named_by, solid_faces};
use crate::mesh::ColliderKind;

const STRENGTH: f32 = 0.65;

/// About the colour that a face with no tint has in this view.
const PLAIN: Color = Color([222, 214, 198, 255]);

pub fn legend() -> [(Color, String); 3] {
    [(PLAIN, "as drawn"), (palette::PROXY, "proxy"), (palette::INVISIBLE_WALL, "invisible wall")]
        .map(|(color, meaning)| (color, meaning.into()))
}

/// Hides what is not solid. A face that has no tint yet is coloured by why it is not drawn.
pub fn show_only_solids(level: &Level, tints: &mut [Tint]) {
    let mesh = &level.mesh;
    let (is_solid, is_hidden) = (solid_faces(mesh, &level.excluded), named_by(mesh, &mesh.hidden));
    for (tint, face) in tints.iter_mut().zip(&mesh.faces) {
        let color = match mesh.material_of(face).collider {
            Some(ColliderKind::Brush) => None,
            Some(ColliderKind::Proxy) => Some(palette::PROXY),
            Some(ColliderKind::Clip) | None => is_hidden(face).then_some(palette::INVISIBLE_WALL),
        };
        if !is_solid(face) {
            *tint = Tint::HIDDEN;
        } else if let Some(color) = color.filter(|_| *tint == Tint::default()) {
            *tint = color.faded(STRENGTH).into();
        }
    }
}
