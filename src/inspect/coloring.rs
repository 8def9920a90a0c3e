//! Ways of colouring every triangle of the level.

use super::draw::{Color, Tint};
use super::palette;
use crate::level::Level;

const STRENGTH: f32 = 0.6;

/// A face that is closer to upright than this cosine is a wall, and nobody expects to stand on it.
const WALL: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Coloring {
    #[default]
    None,
    /// By a slope limit in degrees.
    Walkable(f32),
}

/// A tint for each triangle, and what each colour means.
#[derive(Default)]
pub struct Painting {
    pub tints: Vec<Tint>,
    pub legend: Vec<(Color, String)>,
}

pub fn paint(level: &Level, coloring: Coloring) -> Painting {
    let mut tints = vec![Tint::default(); level.tree.triangles().len()];
    let legend = match coloring {
        Coloring::None => Vec::new(),
        Coloring::Walkable(limit) => walkable(level, limit, &mut tints),
    };
    Painting { tints, legend }
}

fn walkable(level: &Level, limit: f32, tints: &mut [Tint]) -> Vec<(Color, String)> {
    let least = crate::WalkerSize { max_slope: limit, ..Default::default() }.walkable_cosine() as f32;
    for (index, triangle) in level.tree.members() {
        let cosine = triangle.normal().dot(level.frame.up.vector()).abs();
        if cosine > WALL {
            tints[index] =
                Tint::from(if cosine >= least { palette::WALKABLE } else { palette::TOO_STEEP }.faded(STRENGTH))
                    .upper_side_only();
        }
    }
    vec![(palette::WALKABLE, format!("stands: up to {limit}°")), (palette::TOO_STEEP, "slides off".into())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ramps_are_coloured_by_the_slope_limit() {
        let level = Level::built_in("wedge");
        let (roof, floor) = (2, 0);
        let [gentle, strict] = [21.0, 19.0].map(|limit| paint(&level, Coloring::Walkable(limit)).tints);
        assert!(gentle[roof] == gentle[floor] && strict[floor] == gentle[floor] && strict[roof] != strict[floor]);
    }
}
