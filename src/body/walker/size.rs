use crate::BodyError;

/// A slope that is at the limit stays walkable after its corners were rounded.
const SLOPE_SLACK_DEGREES: f64 = 0.01;

/// The most that a height may be, in radii. The work of a tick grows with it.
const TALLEST: f32 = 1000.0;

/// A walker's sizes, in the level's units. The defaults are for metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkerSize {
    /// The capsule's radius. 0.35 by default.
    pub radius: f32,
    /// From its lowest point to its highest: at least two radii. 1.8 by default.
    pub height: f32,
    /// The highest ledge that it walks up, which is under its height. 0.3 by default.
    pub step_height: f32,
    /// The steepest slope that it stands on, in degrees, up to 85. 45 by default.
    pub max_slope: f32,
    /// How high a jump lifts it. 1 by default.
    pub jump_height: f32,
    /// In units a second squared. 9.81 by default.
    pub gravity: f32,
}

impl Default for WalkerSize {
    fn default() -> Self {
        Self { radius: 0.35, height: 1.8, step_height: 0.3, max_slope: 45.0, jump_height: 1.0, gravity: 9.81 }
    }
}

impl WalkerSize {
    /// Steeper than this, a tiny move sideways would be a huge one up or down.
    pub(crate) const STEEPEST: f32 = 85.0;

    /// These sizes with every length, and gravity, multiplied by `factor`: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            radius: self.radius * factor,
            height: self.height * factor,
            step_height: self.step_height * factor,
            max_slope: self.max_slope,
            jump_height: self.jump_height * factor,
            gravity: self.gravity * factor,
        }
    }

    /// Two thirds of the height, or two radii if that is more.
    pub fn crouch_height(&self) -> f32 {
        (self.height * 2.0 / 3.0).max(2.0 * self.radius)
    }

    /// The least upward part that the normal of a walkable face has.
    pub(crate) fn walkable_cosine(&self) -> f64 {
        (f64::from(self.max_slope) + SLOPE_SLACK_DEGREES).to_radians().cos()
    }

    pub(crate) fn height_when(&self, crouched: bool) -> f32 {
        if crouched { self.crouch_height() } else { self.height }
    }

    pub(crate) fn validate(&self) -> Result<(), BodyError> {
        let Self { radius, height, step_height, max_slope, jump_height, gravity } = *self;
        BodyError::check_radius(radius)?;
        let rules = [
            ("height", height, (2.0 * radius..=TALLEST * radius).contains(&height), "from 2 to 1000 times the radius"),
            ("step height", step_height, (0.0..height).contains(&step_height), "zero or more, and under the height"),
            ("slope limit", max_slope, (0.0..=Self::STEEPEST).contains(&max_slope), "from 0 to 85 degrees"),
            ("jump height", jump_height, jump_height >= 0.0, "zero or more"),
            ("gravity", gravity, gravity >= 0.0, "zero or more"),
        ];
        match rules.into_iter().find(|(_, value, holds, _)| !holds || !value.is_finite()) {
            Some((name, value, _, rule)) => Err(BodyError::InvalidSize { name, value, rule }),
            None => Ok(()),
        }
    }
}
