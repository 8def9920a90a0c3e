//! Private options of the solver, to compare it with itself and to break it in lessons.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tuning {
    /// A body that still overlaps after this many passes of one push is taken not to fit.
    pub max_passes: u32,
    pub faults: Faults,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { max_passes: 16, faults: Faults::default() }
    }
}

/// With any of these, the solver's fallbacks are off too, or they would hide the fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Faults {
    pub one_pass: bool,
    /// Edges and corners do not push.
    pub faces_only: bool,
    /// Each overlapping triangle pushes in turn, as listed, and no plane is kept.
    pub listed_order: bool,
    pub no_sub_steps: bool,
}

impl Faults {
    pub fn any(self) -> bool {
        self != Self::default()
    }
}
