//! Sorting a list of triangles against many planes, which is nearly all of a build's time.

use glam::{Vec3, Vec4};

use crate::geom::{Plane, Triangle};

/// How many triangles lie on each side of a plane. One that is cut counts on neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tally {
    pub front: usize,
    pub back: usize,
    pub cut: usize,
}

/// Triangles laid out four to a SIMD register.
#[derive(Default)]
pub(super) struct Packs {
    /// Indexed by pack, corner and axis. Spare lanes hold NaN, which is on no side.
    packs: Vec<[[Vec4; 3]; 3]>,
    count: usize,
}

impl Packs {
    pub fn fill<T>(&mut self, items: &[T], triangle: impl Fn(&T) -> Triangle) {
        let spare = Triangle::from([Vec3::NAN; 3]);
        self.count = items.len();
        self.packs.clear();
        self.packs.extend(items.chunks(4).map(|some| {
            let lanes = [0, 1, 2, 3].map(|lane| some.get(lane).map_or(spare, &triangle));
            [0, 1, 2].map(|corner| [0, 1, 2].map(|axis| Vec4::from(lanes.map(|t| t.corners[corner][axis]))))
        }));
    }

    /// The largest coordinate.
    pub fn magnitude(&self) -> f32 {
        let coordinates = self.packs.iter().flatten().flatten();
        coordinates.fold(Vec4::ZERO, |most, four| Vec4::select(four.abs().cmpgt(most), four.abs(), most)).max_element()
    }

    /// Agrees with [`Triangle::side`] on every triangle, to the bit.
    pub fn tally(&self, plane: &Plane, tolerance: f32) -> Tally {
        let [nx, ny, nz] = plane.normal.to_array().map(Vec4::splat);
        let (mut not_in_front, mut cut) = (0, 0);
        // Counting in floats keeps the loop in SIMD registers. It is exact for a batch this small.
        for batch in self.packs.chunks(1 << 20) {
            let (mut behind_sum, mut cut_sum) = (Vec4::ZERO, Vec4::ZERO);
            for pack in batch {
                let distance = |[x, y, z]: &[Vec4; 3]| nx * *x + ny * *y + nz * *z - plane.offset;
                let (a, b, c) = (distance(&pack[0]), distance(&pack[1]), distance(&pack[2]));
                let behind = a.min(b).min(c).cmplt(Vec4::splat(-tolerance));
                let ahead = a.max(b).max(c).cmpgt(Vec4::splat(tolerance));
                behind_sum += Vec4::select(behind, Vec4::ONE, Vec4::ZERO);
                cut_sum += Vec4::select(behind & ahead, Vec4::ONE, Vec4::ZERO);
            }
            not_in_front += behind_sum.element_sum() as usize;
            cut += cut_sum.element_sum() as usize;
        }
        Tally { front: self.count - not_in_front, back: not_in_front - cut, cut }
    }
}
