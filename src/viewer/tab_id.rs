use crate::names::Named;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TabId {
    Play,
    Check,
    Inspect,
    Learn,
}

impl TabId {
    /// In the order of the tab bar.
    pub const ALL: [Self; 4] = [Self::Play, Self::Check, Self::Inspect, Self::Learn];
}

/// As links spell them.
impl Named for TabId {
    const NAMES: &'static [&'static str] = &["explore", "check", "inspect", "learn"];
    const VALUES: &'static [Self] = &Self::ALL;
}
