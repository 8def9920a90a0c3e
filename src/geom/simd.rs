//! Four vectors at once, with an SIMD register for each axis.

use std::ops::{Add, BitAnd, Index, Mul, Not, Sub};

use glam::{Vec3, Vec4};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vec3x4([Vec4; 3]);

impl Vec3x4 {
    pub const ZERO: Self = Self([Vec4::ZERO; 3]);

    #[inline]
    pub fn new([p, q, r, s]: [Vec3; 4]) -> Self {
        Self([Vec4::new(p.x, q.x, r.x, s.x), Vec4::new(p.y, q.y, r.y, s.y), Vec4::new(p.z, q.z, r.z, s.z)])
    }

    #[inline]
    pub fn splat(vector: Vec3) -> Self {
        Self([Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)])
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self[0].as_ref()[lane], self[1].as_ref()[lane], self[2].as_ref()[lane])
    }

    #[inline]
    pub fn set_lane(&mut self, lane: usize, vector: Vec3) {
        for (axis, coordinate) in self.0.iter_mut().zip(vector.to_array()) {
            axis.as_mut()[lane] = coordinate;
        }
    }

    #[inline]
    pub fn dot(self, other: Self) -> Vec4 {
        self[0] * other[0] + self[1] * other[1] + self[2] * other[2]
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, Vec4::min)
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, Vec4::max)
    }

    #[inline]
    pub fn map(self, operation: impl Fn(Vec4) -> Vec4) -> Self {
        Self([operation(self[0]), operation(self[1]), operation(self[2])])
    }

    #[inline]
    fn zip(self, other: Self, operation: impl Fn(Vec4, Vec4) -> Vec4) -> Self {
        Self([operation(self[0], other[0]), operation(self[1], other[1]), operation(self[2], other[2])])
    }
}

impl Index<usize> for Vec3x4 {
    type Output = Vec4;

    #[inline]
    fn index(&self, axis: usize) -> &Vec4 {
        &self.0[axis]
    }
}

impl Add for Vec3x4 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, Vec4::add)
    }
}

impl Sub for Vec3x4 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, Vec4::sub)
    }
}

impl Mul<Vec4> for Vec3x4 {
    type Output = Self;

    #[inline]
    fn mul(self, factors: Vec4) -> Self {
        self.map(|axis| axis * factors)
    }
}

/// A mask of the four SIMD lanes, with one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lanes(u32);

impl Lanes {
    /// The lanes in which `low < high`, which leaves out any lane with a NaN.
    #[inline]
    pub fn less_than(low: Vec4, high: Vec4) -> Self {
        Self(low.cmplt(high).bitmask())
    }

    /// The lanes in which `low <= high`, which leaves out any lane with a NaN.
    #[inline]
    pub fn at_most(low: Vec4, high: Vec4) -> Self {
        Self(low.cmple(high).bitmask())
    }

    /// The lanes whose item passes `test`.
    #[inline]
    pub fn matching<T>(items: [T; 4], mut test: impl FnMut(T) -> bool) -> Self {
        Self(items.into_iter().enumerate().map(|(lane, item)| u32::from(test(item)) << lane).sum())
    }

    /// The first `count` lanes.
    #[inline]
    pub fn first(count: usize) -> Self {
        debug_assert!(count <= 4, "there are no {count} lanes");
        Self((1 << count) - 1)
    }

    #[inline]
    pub fn any(self) -> bool {
        self.0 != 0
    }

    #[inline]
    pub fn has(self, lane: usize) -> bool {
        self.0 & (1 << lane) != 0
    }

    /// `inside` in the lanes of the mask, and `outside` in the others.
    #[inline]
    pub fn select(self, inside: Vec4, outside: Vec4) -> Vec4 {
        Vec4::from_array(std::array::from_fn(|lane| if self.has(lane) { inside[lane] } else { outside[lane] }))
    }

    /// The indices of the lanes in the mask, lowest first.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let lane = self.any().then(|| self.0.trailing_zeros() as usize % 4)?;
            self.0 &= self.0 - 1;
            Some(lane)
        })
    }
}

/// The lanes of several masks. One loop over all of them mispredicts fewer branches than a loop for each mask.
pub(crate) struct JoinedLanes(u64);

impl JoinedLanes {
    pub const MAX_MASKS: usize = 16;
}

impl FromIterator<Lanes> for JoinedLanes {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Lanes>>(masks: I) -> Self {
        Self(masks.into_iter().enumerate().fold(0, |bits, (place, lanes)| bits | u64::from(lanes.0) << (4 * place)))
    }
}

impl Iterator for JoinedLanes {
    /// The place of a mask, and a lane in it.
    type Item = (usize, usize);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let bit = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some((bit / 4, bit % 4))
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Lanes {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 0b1111)
    }
}
