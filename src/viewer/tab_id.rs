use strum::{IntoStaticStr, VariantArray};

/// In the order of the tab bar, and named as links spell them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TabId {
    #[strum(serialize = "explore")]
    Play,
    Check,
    Inspect,
    Learn,
}
