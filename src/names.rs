//! How enums are spelled in flags, links and JSON. Each enum gets its names from strum's derives.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::VariantArray;

/// Any enum that derives `VariantArray` and `IntoStaticStr`.
pub trait Named: VariantArray + Copy + Into<&'static str> {
    fn name(self) -> &'static str {
        self.into()
    }

    fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// The name may be in any letter case.
    fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|value| value.name().eq_ignore_ascii_case(name))
    }

    /// For an error message, as in "`fast`, `classic`".
    fn listed() -> String {
        Self::all().map(|value| format!("`{}`", value.name())).collect::<Vec<_>>().join(", ")
    }
}

impl<T: VariantArray + Copy + Into<&'static str>> Named for T {}

/// Reads and writes the value as its name. Unlike serde's derive, it reads any letter case, and it keeps serde out
/// of the public interface of the library's enums.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ByName<T>(pub T);

impl<T: Named> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

impl<'de, T: Named> Deserialize<'de> for ByName<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let unknown = || D::Error::custom(format!("unknown variant `{name}`, expected one of {}", T::listed()));
        T::from_name(&name).map(Self).ok_or_else(unknown)
    }
}
