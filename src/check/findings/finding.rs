//! What a designer must know about one spot of a level.

use glam::Vec3;
use strum::{IntoStaticStr, VariantArray};

use crate::check::routing::pilot::Witness;
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::WalkerSetting;
use crate::text::{area, printable};

/// In metres.
const WAIST: f32 = 1.0;

/// What is wrong at a spot. Findings are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// The body can leave the level.
    Fall,
    /// A way onto the ground that has made the search stop at its limit.
    Escape,
    /// The player can neither go on nor die, or needs a key that is lost, or a key or a switch that was left behind.
    Trap,
    /// The player gets to a place that must never be reached.
    Forbidden,
    /// A tick has broken one of the solver's own rules.
    Fault,
    /// Only dying leads on.
    DeadEnd,
    /// Some ground is only just out of reach.
    NearMiss,
}

impl FindingKind {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Fall => "Fall",
            Self::Escape => "Escape",
            Self::Trap => "Trap",
            Self::Forbidden => "Forbidden place",
            Self::Fault => "Fault",
            Self::DeadEnd => "Dead end",
            Self::NearMiss => "Near miss",
        }
    }

    /// Whether it fails a check, unless it is accepted.
    pub fn fails_a_check(self) -> bool {
        !matches!(self, Self::DeadEnd | Self::NearMiss)
    }
}

/// Positions, lengths and areas are in the level's units.
#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    pub position: Vec3,
    /// The ground from which the body goes into the trouble.
    pub approach: Vec3,
    /// Points all over the opening, the trap, or the ground that is missed.
    pub ground: Vec<Vec3>,
    /// The box around `ground`.
    pub extent: Aabb,
    /// Of a trap or a dead end, or beyond a near miss.
    pub area: Option<f32>,
    /// Of a fall over open edges, how far they reach.
    pub span: Option<f32>,
    /// For a near miss, the limit and the value of it that gets the body through.
    pub eased: Option<(WalkerSetting, f32)>,
    pub summary: String,
    pub witness: Witness,
    /// False if the search has a way there that the pilot could not play, so that there is no recording.
    pub is_played: bool,
    /// Other ways to show it, in case the pilot fails.
    pub(in crate::check) spare_witnesses: Vec<Witness>,
    /// Replaces the usual advice for its kind.
    pub(in crate::check) own_advice: Option<&'static str>,
}

impl Finding {
    pub(in crate::check) fn new(
        kind: FindingKind,
        position: Vec3,
        ground: Vec<Vec3>,
        summary: String,
        witness: Witness,
    ) -> Self {
        let extent = Aabb::around(ground.iter().copied());
        Self {
            kind,
            position,
            approach: position,
            ground,
            extent,
            area: None,
            span: None,
            eased: None,
            summary,
            witness,
            is_played: true,
            spare_witnesses: Vec::new(),
            own_advice: None,
        }
    }

    #[must_use]
    pub(in crate::check) fn unplayed(self) -> Self {
        let summary = format!("{} The walker could not play the way there in the running level.", self.summary);
        Self { summary, is_played: false, ..self }
    }

    /// What findings of one kind are sorted by.
    pub fn size(&self) -> f32 {
        self.area.unwrap_or(self.extent.min.distance(self.extent.max))
    }

    /// As in "Trap, 7.2 m², stable".
    pub fn headline(&self, level: &Level) -> String {
        let size = match self.area {
            Some(size) => Some(area(level.frame.square_metres(size))),
            None => self.span.map(|span| format!("{:.0} m", level.frame.metres(span))),
        };
        let parts = [Some(self.kind.title().into()), size, self.object(level).map(printable)];
        parts.into_iter().flatten().collect::<Vec<String>>().join(", ")
    }

    /// What to change in the level.
    pub fn advice(&self) -> String {
        if let Some(advice) = self.own_advice {
            return advice.into();
        }
        match self.kind {
            FindingKind::Fall if self.span.is_some() => {
                "Put a wall or an invisible barrier along the edge, or a kill volume below it."
            }
            FindingKind::Fall => "Close the gap, or put a kill volume below it.",
            FindingKind::Escape => "Close this way out, or make the land beyond it not solid.",
            FindingKind::Trap => "Add a way out, such as steps, a ramp or a ladder, or close the way in.",
            FindingKind::Forbidden => "Block the route: remove what the player climbs on, or add an invisible wall.",
            FindingKind::Fault => {
                "Fill in the narrow gap or the sharp corner here, or cover it with a simpler collider."
            }
            FindingKind::DeadEnd => {
                "Nothing, if the player is meant to die here. Otherwise add a way out, or close the way in."
            }
            FindingKind::NearMiss => {
                let change = match self.eased {
                    Some((WalkerSetting::Radius, _)) => "widen the opening",
                    Some((WalkerSetting::StepHeight, _)) => "lower the step",
                    Some((WalkerSetting::MaxSlope, _)) => "flatten the slope",
                    Some((WalkerSetting::JumpHeight, _)) => "bring the ledge lower or nearer",
                    _ => "raise the opening",
                };
                return format!("If the player is meant to get there, {change}. If not, make it plainly impossible.");
            }
        }
        .into()
    }

    /// The name of the object that the player stands on or is stopped by, if the level names its objects.
    pub fn object<'a>(&self, level: &'a Level) -> Option<&'a str> {
        // At the feet the floor would always be the nearest, and an opening or a trap is better known by its walls.
        let is_about_the_floor = matches!(self.kind, FindingKind::Fall | FindingKind::Forbidden | FindingKind::DeadEnd);
        let lift = if is_about_the_floor { 0.0 } else { level.frame.units(WAIST) };
        let nearest = level.tree.closest_point(self.position + level.frame.up.vector() * lift, f32::INFINITY)?;
        Some(level.names(nearest.triangle).0).filter(|name| !name.is_empty())
    }
}
