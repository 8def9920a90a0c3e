use super::SideCounts;

/// How a tree's planes are chosen. Either way, queries give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "program", derive(strum::IntoStaticStr, strum::VariantArray), strum(serialize_all = "lowercase"))]
pub enum Builder {
    /// Scores a sample of planes at each node, and stops at leaves of about thirty triangles.
    /// With the feature `parallel` it uses every core, and makes the same tree.
    #[default]
    Fast,
    /// The builder of ATI's 2006 SDK. It scores every triangle's plane at each node and keeps one
    /// triangle there, so its time is quadratic at best.
    Classic,
}

/// The settings of a build.
///
/// A plane scores `cut_weight × cuts + unbalance_weight × |front − back|`, and the lowest score wins.
///
/// ```
/// use bspwalk::{BuildOptions, Builder};
///
/// let options = BuildOptions::default().with_builder(Builder::Classic).with_weights(8.0, 1.0);
/// assert_eq!(options.cut_weight, 8.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The builder. [`Builder::Fast`] by default.
    pub builder: Builder,
    /// The cost of each triangle that a plane cuts. 3 by default.
    pub cut_weight: f32,
    /// The cost of each triangle by which one side outnumbers the other. 1 by default.
    pub unbalance_weight: f32,
    /// The upper limit on [`Stats::bytes`](crate::Stats::bytes). 2 GiB by default. Values
    /// over 16 GiB count as 16 GiB, since the tree's indices have 32 bits.
    pub max_bytes: usize,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self { builder: Builder::Fast, cut_weight: 3.0, unbalance_weight: 1.0, max_bytes: 2 << 30 }
    }
}

impl BuildOptions {
    /// These options with another builder.
    #[must_use]
    pub fn with_builder(self, builder: Builder) -> Self {
        Self { builder, ..self }
    }

    /// These options with other weights. They must be finite, not negative and not both zero.
    #[must_use]
    pub fn with_weights(self, cut_weight: f32, unbalance_weight: f32) -> Self {
        Self { cut_weight, unbalance_weight, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), BuildError> {
        let weights @ [cut_weight, unbalance_weight] = [self.cut_weight, self.unbalance_weight];
        if weights.iter().all(|w| w.is_finite() && *w >= 0.0) && weights != [0.0; 2] {
            Ok(())
        } else {
            Err(BuildError::InvalidWeights { cut_weight, unbalance_weight })
        }
    }

    pub(super) fn byte_limit(&self) -> usize {
        self.max_bytes.min((u32::MAX as usize).saturating_mul(size_of::<u32>()))
    }

    pub(super) fn score(&self, counts: SideCounts) -> f64 {
        f64::from(self.cut_weight) * counts.cut as f64
            + f64::from(self.unbalance_weight) * counts.front.abs_diff(counts.back) as f64
    }
}

/// Why no tree was built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A weight is negative or not finite, or both are zero.
    #[error(
        "the weights must be finite, not negative and not both zero, \
         but the cut weight is {cut_weight} and the unbalance weight is {unbalance_weight}"
    )]
    InvalidWeights {
        /// The cut weight that was given.
        cut_weight: f32,
        /// The unbalance weight that was given.
        unbalance_weight: f32,
    },
    /// The tree would outgrow [`BuildOptions::max_bytes`].
    #[error(
        "the tree would outgrow its limit of {max_bytes} bytes; \
         use the fast builder, a higher cut weight or fewer triangles"
    )]
    TooLarge {
        /// The limit.
        max_bytes: usize,
    },
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("the build was cancelled")]
    Cancelled,
}
