use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

/// The file's axis that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Up {
    #[default]
    Y,
    Z,
}

impl Up {
    pub fn vector(self) -> Vec3 {
        self.upright().transpose() * Vec3::Y
    }

    /// The rotation from the file's axes to axes with Y up.
    pub fn upright(self) -> Mat3 {
        match self {
            Self::Y => Mat3::IDENTITY,
            Self::Z => Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y),
        }
    }
}
