use crate::BodyError;

/// Added to the slope limit, so that a slope built exactly at the limit stays walkable despite `f32` rounding.
const SLOPE_SLACK_DEGREES: f64 = 0.01;

/// The greatest height allowed, in radii. The work of a tick grows with the height.
const MAX_HEIGHT: f32 = 1000.0;

/// How low a walker crouches.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Crouch {
    /// To two thirds of its height.
    #[default]
    TwoThirds,
    /// To this height.
    To(f32),
    /// It ignores a wish to crouch.
    Never,
}

/// A walker's sizes, in the level's units. The defaults are for metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkerSize {
    /// The capsule's radius. 0.35 by default.
    pub radius: f32,
    /// The capsule's full height, with both caps: at least two radii. 1.8 by default.
    pub height: f32,
    /// The highest ledge that the walker steps up, which must be less than `height`. 0.3 by default.
    pub step_height: f32,
    /// The steepest slope that the walker can stand on, in degrees, up to 85. 45 by default.
    pub max_slope: f32,
    /// How high a jump lifts the walker. 1 by default.
    pub jump_height: f32,
    /// The most that a jump lifts a walker that is already crouched. Infinite by default, so that `jump_height` holds.
    pub crouch_jump_height: f32,
    /// The downward acceleration, in units per second squared. 9.81 by default.
    pub gravity: f32,
    /// How low the walker crouches.
    pub crouch: Crouch,
    /// How fast steering changes the velocity of a walker in the air, in units per second squared. With 0 it
    /// keeps the velocity that it left the ground with. Infinite by default, so that it steers as on the ground.
    pub air_acceleration: f32,
}

impl Default for WalkerSize {
    fn default() -> Self {
        Self {
            radius: 0.35,
            height: 1.8,
            step_height: 0.3,
            max_slope: 45.0,
            jump_height: 1.0,
            crouch_jump_height: f32::INFINITY,
            gravity: 9.81,
            crouch: Crouch::TwoThirds,
            air_acceleration: f32::INFINITY,
        }
    }
}

impl WalkerSize {
    /// The highest `max_slope` allowed. On steeper ground, a tiny move sideways would be a huge move up or down.
    pub(crate) const STEEPEST: f32 = 85.0;

    /// These sizes with another radius.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// These sizes with another height.
    #[must_use]
    pub fn with_height(self, height: f32) -> Self {
        Self { height, ..self }
    }

    /// These sizes with another step height.
    #[must_use]
    pub fn with_step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// These sizes with another slope limit.
    #[must_use]
    pub fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// These sizes with another jump height.
    #[must_use]
    pub fn with_jump_height(self, jump_height: f32) -> Self {
        Self { jump_height, ..self }
    }

    /// These sizes with another gravity.
    #[must_use]
    pub fn with_gravity(self, gravity: f32) -> Self {
        Self { gravity, ..self }
    }

    /// These sizes with another way to crouch.
    #[must_use]
    pub fn with_crouch(self, crouch: Crouch) -> Self {
        Self { crouch, ..self }
    }

    /// These sizes with another limit for a jump from a crouch.
    #[must_use]
    pub fn with_crouch_jump_height(self, crouch_jump_height: f32) -> Self {
        Self { crouch_jump_height, ..self }
    }

    /// These sizes with another air acceleration.
    #[must_use]
    pub fn with_air_acceleration(self, air_acceleration: f32) -> Self {
        Self { air_acceleration, ..self }
    }

    /// These sizes with every length and acceleration multiplied by `factor`: 100 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            radius: self.radius * factor,
            height: self.height * factor,
            step_height: self.step_height * factor,
            max_slope: self.max_slope,
            jump_height: self.jump_height * factor,
            crouch_jump_height: self.crouch_jump_height * factor,
            gravity: self.gravity * factor,
            crouch: if let Crouch::To(height) = self.crouch { Crouch::To(height * factor) } else { self.crouch },
            air_acceleration: self.air_acceleration * factor,
        }
    }

    /// The capsule's height while it is crouched: at least two radii, and at most the full height.
    pub fn crouch_height(&self) -> f32 {
        let wanted = match self.crouch {
            Crouch::TwoThirds => self.height * 2.0 / 3.0,
            Crouch::To(height) => height.min(self.height),
            Crouch::Never => self.height,
        };
        wanted.max(2.0 * self.radius)
    }

    pub(crate) fn can_crouch(&self) -> bool {
        self.crouch != Crouch::Never
    }

    /// Whether the walker has momentum in the air.
    pub(crate) fn has_limited_air_control(&self) -> bool {
        self.air_acceleration.is_finite()
    }

    /// A face is walkable if the dot product of its normal with the up vector is at least this.
    pub(crate) fn walkable_cosine(&self) -> f64 {
        (f64::from(self.max_slope) + SLOPE_SLACK_DEGREES).to_radians().cos()
    }

    pub(crate) fn height_when(&self, crouched: bool) -> f32 {
        if crouched { self.crouch_height() } else { self.height }
    }

    pub(crate) fn validate(&self) -> Result<(), BodyError> {
        let Self {
            radius,
            height,
            step_height,
            max_slope,
            jump_height,
            crouch_jump_height,
            gravity,
            crouch,
            air_acceleration,
        } = *self;
        let crouch_height = if let Crouch::To(height) = crouch { height } else { height };
        BodyError::check_radius(radius)?;
        let rules = [
            (
                "height",
                height,
                (2.0 * radius..=MAX_HEIGHT * radius).contains(&height),
                "from 2 to 1000 times as long as the radius",
            ),
            ("step height", step_height, (0.0..height).contains(&step_height), "zero or more, and under the height"),
            ("slope limit", max_slope, (0.0..=Self::STEEPEST).contains(&max_slope), "from 0 to 85 degrees"),
            ("jump height", jump_height, jump_height >= 0.0, "zero or more"),
            (
                "crouch jump height",
                crouch_jump_height.clamp(f32::MIN, f32::MAX),
                crouch_jump_height >= 0.0,
                "zero or more",
            ),
            ("gravity", gravity, gravity >= 0.0, "zero or more"),
            ("crouch height", crouch_height, crouch_height > 0.0, "above zero"),
            ("air acceleration", air_acceleration.clamp(f32::MIN, f32::MAX), air_acceleration >= 0.0, "zero or more"),
        ];
        match rules.into_iter().find(|(_, value, is_in_range, _)| !is_in_range || !value.is_finite()) {
            Some((name, value, _, rule)) => Err(BodyError::InvalidSize { name, value, rule }),
            None => Ok(()),
        }
    }
}
