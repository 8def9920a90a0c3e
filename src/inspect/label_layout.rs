//! Finds each label a place near its point where it covers no other.

use glam::Vec2;

/// How many of its own heights a label may move.
const MAX_STEPS: i32 = 3;

/// A rectangle's least corner and its greatest.
pub type Corners = [Vec2; 2];

/// The labels that come first get the best places.
pub struct LabelLayout {
    room: Corners,
    taken: Vec<Corners>,
}

impl LabelLayout {
    pub fn new(room: Corners, taken: Vec<Corners>) -> Self {
        Self { room, taken }
    }

    /// The middle of the nearest free place to `wanted`, which is then taken. `None` if all near ones are taken.
    pub fn place(&mut self, wanted: Vec2, size: Vec2) -> Option<Vec2> {
        let step = Vec2::new(size.y.max(size.x / 2.0), size.y) * 1.05;
        let directions = [(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)];
        let moves = (1..=MAX_STEPS).flat_map(|steps| directions.map(|(x, y)| glam::ivec2(x, y) * steps));
        let mut middles = std::iter::once(wanted).chain(moves.map(|steps| wanted + steps.as_vec2() * step));
        let corners = |middle: Vec2| [middle - size / 2.0, middle + size / 2.0];
        let middle = middles.find(|middle| self.is_free(corners(*middle)))?;
        self.taken.push(corners(middle));
        Some(middle)
    }

    fn is_free(&self, [min, max]: Corners) -> bool {
        let overlaps = |[low, high]: &Corners| min.cmplt(*high).all() && max.cmpgt(*low).all();
        min.cmpge(self.room[0]).all() && max.cmple(self.room[1]).all() && !self.taken.iter().any(overlaps)
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn crowd_of_labels_never_overlaps_and_the_first_stays_where_it_is_wanted() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut layout = LabelLayout::new([Vec2::ZERO, Vec2::splat(300.0)], Vec::new());
        assert_eq!(layout.place(Vec2::splat(150.0), vec2(40.0, 20.0)), Some(Vec2::splat(150.0)));
        let mut placed = vec![(Vec2::splat(150.0), vec2(40.0, 20.0))];
        for _ in 0..200 {
            let (wanted, size) = (vec2(random.f32(), random.f32()) * 300.0, vec2(20.0 + 60.0 * random.f32(), 20.0));
            let Some(middle) = layout.place(wanted, size) else { continue };
            for (other, other_size) in &placed {
                let gap = (middle - other).abs() - (size + other_size) / 2.0;
                assert!(gap.max_element() > -1e-3, "{middle} covers {other}");
            }
            placed.push((middle, size));
        }
        assert!(placed.len() > 40, "only {} labels have a place", placed.len());
    }
}
