//! A body's settings by name, and the overrides that flags, setups and recordings give for them.
//!
//! A new field of [`WalkerSize`] needs only a variant of [`WalkerSetting`] and its [`Row`]. Its flag, its slider and
//! its field in setups and recordings follow from those.

use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::{IntoStaticStr, VariantArray};

use super::{Bodies, BodyConfig, Mode, SPEED, SphereConfig, WalkerConfig};
use crate::names::Named;
use crate::{Crouch, Solver, WalkerSize};

/// A crouch height that is within this fraction of two thirds is that, so that rounding in a file changes nothing.
const SAME_CROUCH: f32 = 1e-4;

/// One number of a walker. Its name is its field in JSON and, with dashes, its flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum WalkerSetting {
    Radius,
    Height,
    /// After the radius and the height, since it is compared with them when it is set.
    CrouchHeight,
    StepHeight,
    MaxSlope,
    JumpHeight,
    CrouchJumpHeight,
    Gravity,
    AirAcceleration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Quantity {
    Length,
    /// In degrees, whatever the level's unit.
    Angle,
    Acceleration,
}

/// What the program knows of a setting.
pub struct Row {
    get: fn(&WalkerSize) -> f32,
    set: fn(&mut WalkerSize, f32),
    pub quantity: Quantity,
    pub flag_help: &'static str,
    pub label: &'static str,
    pub tooltip: &'static str,
    /// In metres, degrees or m/s².
    pub slider: RangeInclusive<f32>,
}

impl WalkerSetting {
    pub fn row(self) -> Row {
        match self {
            Self::Radius => Row {
                get: |size| size.radius,
                set: |size, value| size.radius = value,
                quantity: Quantity::Length,
                flag_help: "The body's radius [default: 0.35m walking; flying, 0.3m, or 0.5m in a built-in scene or with verify]",
                label: "Radius",
                tooltip: "Half the capsule's width. A door must be wider than twice this.",
                slider: 0.0..=1.0,
            },
            Self::Height => Row {
                get: |size| size.height,
                set: |size, value| size.height = value,
                quantity: Quantity::Length,
                flag_help: "The walker's height [default: 1.8m]",
                label: "Height",
                tooltip: "From the feet to the top of the head.",
                slider: 0.0..=3.0,
            },
            Self::CrouchHeight => Row {
                get: |size| if size.can_crouch() { size.crouch_height() } else { f32::INFINITY },
                set: set_crouch_height,
                quantity: Quantity::Length,
                flag_help: "Its height when it crouches, or `none` if it cannot [default: two thirds of the height]",
                label: "Crouch height",
                tooltip: "Its height when it crouches. At the slider's right end it cannot crouch.",
                slider: 0.1..=3.0,
            },
            Self::StepHeight => Row {
                get: |size| size.step_height,
                set: |size, value| size.step_height = value,
                quantity: Quantity::Length,
                flag_help: "The highest ledge that it walks up [default: 0.3m]",
                label: "Step height",
                tooltip: "The highest ledge that it walks up without a jump.",
                slider: 0.0..=1.0,
            },
            Self::MaxSlope => Row {
                get: |size| size.max_slope,
                set: |size, value| size.max_slope = value,
                quantity: Quantity::Angle,
                flag_help: "The steepest slope that it stands on [default: 45]",
                label: "Slope limit",
                tooltip: "The steepest ground that it walks up and stands on. It slides off anything steeper.",
                slider: 0.0..=WalkerSize::STEEPEST,
            },
            Self::JumpHeight => Row {
                get: |size| size.jump_height,
                set: |size, value| size.jump_height = value,
                quantity: Quantity::Length,
                flag_help: "How high it jumps [default: 1m]",
                label: "Jump height",
                tooltip: "How high a jump lifts the feet. The round foot still catches a ledge 0.3 radii higher, at a slope limit of 45°.",
                slider: 0.0..=3.0,
            },
            Self::CrouchJumpHeight => Row {
                get: |size| size.crouch_jump_height,
                set: |size, value| size.crouch_jump_height = value,
                quantity: Quantity::Length,
                flag_help: "The most that it jumps when it is already crouched [default: unlimited]",
                label: "Crouch jump",
                tooltip: "The most that it jumps when it is already crouched. At the slider's right end, as high as when it stands.",
                slider: 0.0..=3.0,
            },
            Self::Gravity => Row {
                get: |size| size.gravity,
                set: |size, value| size.gravity = value,
                quantity: Quantity::Acceleration,
                flag_help: "Its downward acceleration, as a length a second squared [default: 9.81m]",
                label: "Gravity",
                tooltip: "With more of it, a jump of the same height is over sooner.",
                slider: 1.0..=30.0,
            },
            Self::AirAcceleration => Row {
                get: |size| size.air_acceleration,
                set: |size, value| size.air_acceleration = value,
                quantity: Quantity::Acceleration,
                flag_help: "How fast it steers in the air, as a length a second squared [default: unlimited]",
                label: "Air control",
                tooltip: "How fast steering changes its velocity in the air. At the slider's right end there is no limit.",
                slider: 0.0..=30.0,
            },
        }
    }

    pub fn get(self, size: WalkerSize) -> f32 {
        (self.row().get)(&size)
    }

    pub fn set(self, size: &mut WalkerSize, value: f32) {
        (self.row().set)(size, value);
    }

    /// The word that stands for an infinite value in flags, links and JSON, if the setting can have one.
    pub fn infinite_word(self) -> Option<&'static str> {
        match self {
            Self::CrouchHeight => Some("none"),
            Self::CrouchJumpHeight | Self::AirAcceleration => Some("unlimited"),
            _ => None,
        }
    }

    /// A value as JSON has it.
    pub fn written(self, value: f32) -> Written {
        self.infinite_word()
            .filter(|_| value == f32::INFINITY)
            .map_or(Written::Number(value), |word| Written::Word(word.into()))
    }

    /// Whether its value depends on the level's unit.
    pub fn has_unit(self) -> bool {
        self.row().quantity != Quantity::Angle
    }
}

fn set_crouch_height(size: &mut WalkerSize, height: f32) {
    size.crouch = Crouch::TwoThirds;
    if height == f32::INFINITY {
        size.crouch = Crouch::Never;
    } else if height.is_nan() || (height / size.crouch_height() - 1.0).abs() > SAME_CROUCH {
        size.crouch = Crouch::To(height);
    }
}

#[derive(Serialize, Deserialize, strum::Display)]
#[serde(untagged, expecting = "invalid type; it must be a number")]
pub enum Written {
    #[strum(to_string = "{0}")]
    Number(f32),
    #[strum(to_string = "{0}")]
    Word(String),
}

/// A value for some of a walker's settings. In JSON it is an object with a field for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WalkerOverrides<T = f32>([Option<T>; WalkerSetting::VARIANTS.len()]);

impl<T: Copy> Default for WalkerOverrides<T> {
    fn default() -> Self {
        Self([None; _])
    }
}

impl<T: Copy> WalkerOverrides<T> {
    pub fn from_fn(mut value: impl FnMut(WalkerSetting) -> Option<T>) -> Self {
        Self(std::array::from_fn(|index| value(WalkerSetting::VARIANTS[index])))
    }

    pub fn get(&self, setting: WalkerSetting) -> Option<T> {
        self.0[setting as usize]
    }

    #[must_use]
    pub fn with(mut self, setting: WalkerSetting, value: Option<T>) -> Self {
        self.0[setting as usize] = value;
        self
    }

    pub fn given(&self) -> impl Iterator<Item = (WalkerSetting, T)> {
        WalkerSetting::all().filter_map(|setting| Some((setting, self.get(setting)?)))
    }

    /// These values, and those of `fallback` where there are none.
    #[must_use]
    pub fn or(self, fallback: Self) -> Self {
        Self::from_fn(|setting| self.get(setting).or(fallback.get(setting)))
    }
}

impl WalkerOverrides {
    /// Every setting, as `size` has it.
    pub fn of(size: WalkerSize) -> Self {
        Self::from_fn(|setting| Some(setting.get(size)))
    }
}

impl Serialize for WalkerOverrides {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.given().map(|(setting, value)| (setting.name(), setting.written(value))))
    }
}

impl<'de> Deserialize<'de> for WalkerOverrides {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for WalkerOverrides {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with a body's settings")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            let Some(setting) = WalkerSetting::all().find(|setting| setting.name() == name) else {
                let known = WalkerSetting::listed();
                return Err(Error::custom(format!("unknown field `{name}`; a walker's sizes are {known}")));
            };
            if self.get(setting).is_some() {
                return Err(Error::duplicate_field(setting.name()));
            }
            let value = match fields.next_value().map_err(|error| Error::custom(format!("{name}: {error}")))? {
                Some(Written::Number(number)) => Some(number),
                Some(Written::Word(word)) if Some(word.as_str()) == setting.infinite_word() => Some(f32::INFINITY),
                Some(Written::Word(_)) => {
                    let or_word = setting.infinite_word().map(|word| format!(" or \"{word}\"")).unwrap_or_default();
                    return Err(Error::custom(format!("{name}: invalid type; it must be a number{or_word}")));
                }
                None => None,
            };
            self = self.with(setting, value);
        }
        Ok(self)
    }
}

/// What the user has given of [`Bodies`], in the same units. Its JSON is a setup's `body`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyOverrides {
    pub mode: Option<Mode>,
    #[serde(skip)]
    pub solver: Option<Solver>,
    pub sphere_radius: Option<f32>,
    #[serde(flatten)]
    pub walker: WalkerOverrides,
    pub speed: Option<f32>,
}

impl BodyOverrides {
    /// Every setting, as `bodies` has it.
    pub fn of(bodies: Bodies) -> Self {
        Self {
            mode: Some(bodies.mode),
            solver: Some(bodies.sphere.solver),
            sphere_radius: Some(bodies.sphere.radius()),
            walker: WalkerOverrides::of(bodies.walker.size()),
            speed: Some(bodies.speed),
        }
    }

    /// The same settings in another unit. The speed is always in metres a second, and stays.
    #[must_use]
    pub fn converted(self, convert_length: impl Fn(f32) -> f32) -> Self {
        let walker = WalkerOverrides::from_fn(|setting| {
            let value = self.walker.get(setting)?;
            Some(if setting.has_unit() { convert_length(value) } else { value })
        });
        Self { sphere_radius: self.sphere_radius.map(&convert_length), walker, ..self }
    }

    /// `defaults`, with each value that is given replaced.
    pub fn applied_to(&self, defaults: Bodies) -> Result<Bodies> {
        let speed = self.speed.unwrap_or(defaults.speed);
        ensure!(
            SPEED.contains(&speed),
            "the speed must be from {} to {} m/s, but it is {speed} m/s",
            SPEED.start(),
            SPEED.end()
        );
        let mode = self.mode.unwrap_or(defaults.mode);
        Ok(Bodies { mode, sphere: self.sphere(defaults)?, walker: self.walker(defaults)?, speed })
    }

    /// As [`applied_to`](Self::applied_to), for the mode's own body. What the other body would get is not checked.
    pub fn current(&self, defaults: Bodies) -> Result<BodyConfig> {
        Ok(match self.mode.unwrap_or(defaults.mode) {
            Mode::Fly => BodyConfig::Fly(self.sphere(defaults)?),
            Mode::Noclip => BodyConfig::Noclip(self.sphere(defaults)?),
            Mode::Walk => BodyConfig::Walk(self.walker(defaults)?),
        })
    }

    fn sphere(&self, Bodies { sphere, .. }: Bodies) -> Result<SphereConfig> {
        Ok(SphereConfig::new(self.sphere_radius.unwrap_or(sphere.radius()), self.solver.unwrap_or(sphere.solver))?)
    }

    fn walker(&self, Bodies { walker, .. }: Bodies) -> Result<WalkerConfig> {
        let mut size = walker.size();
        for (setting, value) in self.walker.given() {
            setting.set(&mut size, value);
        }
        Ok(WalkerConfig::new(size)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::Frame;
    use crate::sim::presets::Preset;

    /// A field of `WalkerSize` that had no row would keep its default here, and would not be scaled.
    #[test]
    fn table_has_every_field_with_its_unit() {
        let size = Preset::Quake3.size();
        let overrides = BodyOverrides { walker: WalkerOverrides::of(size), ..BodyOverrides::default() };
        let defaults = Bodies::default_for(&Frame::default());
        let doubled = overrides.converted(|length| 2.0 * length).applied_to(defaults).unwrap();
        assert_eq!(doubled.walker.size(), size.scaled(2.0));
    }

    #[test]
    fn mistake_in_the_json_is_refused_by_its_field() {
        for (json, expected) in [
            (r#"{"hieght": 2}"#, "unknown field `hieght`; a walker's sizes are `radius`, `height`"),
            (r#"{"solver": "classic"}"#, "unknown field `solver`"),
            (r#"{"height": 2, "height": 3}"#, "duplicate field `height`"),
            (r#"{"height": "tall"}"#, "height: invalid type"),
        ] {
            let error = serde_json::from_str::<BodyOverrides>(json).unwrap_err().to_string();
            assert!(error.contains(expected), "{json}: {error}");
        }
    }

    #[test]
    fn every_preset_comes_back_from_json_over_any_other() {
        for (preset, other) in Preset::all().flat_map(|preset| Preset::all().map(move |other| (preset, other))) {
            let json = serde_json::to_string(&WalkerOverrides::of(preset.size())).unwrap();
            let overrides: BodyOverrides = serde_json::from_str(&json).unwrap();
            let defaults = Bodies::default_for(&Frame::default()).with_preset(other, &Frame::default());
            assert_eq!(overrides.applied_to(defaults).unwrap().walker.size(), preset.size(), "{json} over {other:?}");
        }
    }

    #[test]
    fn null_is_not_given() {
        let overrides: BodyOverrides = serde_json::from_str(r#"{"mode": null, "height": null}"#).unwrap();
        assert_eq!(overrides, BodyOverrides::default());
    }
}
