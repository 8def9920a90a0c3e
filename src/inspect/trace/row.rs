//! One row of a trace, and how it is put in words and numbers.

use glam::{DVec3, Vec3};

use crate::body::{Phase, StepUpResult};
use crate::geom::Feature;
use crate::level::Level;
use crate::sim::effects::Event;
use crate::solver::StepKind;
use crate::text::{counted, length, printable};
use crate::{Contact, Hit};

#[derive(Clone, Debug, PartialEq)]
pub enum TraceEvent {
    Gather(Vec<usize>),
    /// A push begins, at a position that nothing has checked yet.
    Wish,
    Pass {
        contact: Contact,
        depth: f32,
    },
    Step(StepKind),
    Phase(Phase),
    Cast {
        is_stopped: bool,
        /// What stopped it.
        touch: Option<Contact>,
    },
    StepUp(StepUpResult),
    /// The moving ground takes the body along.
    Carry,
    /// A mover has run into the body, or has carried it into something.
    MoverPush,
    /// A mover would have crushed the body, so the tick has started over.
    MoverWaits,
    /// What an entity has done, after the move.
    Entity(Event),
    /// A logged path's move, of which only the two ends are known.
    Logged,
    /// The straight line between those ends goes through a triangle.
    Crossing(Contact),
    /// The triangle that is nearest after the tick. `gap` is negative where the body is still inside it.
    Nearest {
        contact: Contact,
        gap: f32,
    },
    End,
}

impl TraceEvent {
    pub(super) fn crossing(Hit { point, normal, triangle, collider, .. }: Hit) -> Self {
        Self::Crossing(Contact { point, normal, triangle, collider, feature: Feature::Face })
    }

    pub fn contact(&self) -> Option<Contact> {
        match *self {
            Self::Pass { contact, .. } | Self::Crossing(contact) | Self::Nearest { contact, .. } => Some(contact),
            Self::Cast { touch, .. } => touch,
            _ => None,
        }
    }

    /// How deep the body is in the contact's triangle.
    pub fn depth(&self) -> Option<f32> {
        match *self {
            Self::Pass { depth, .. } => Some(depth),
            Self::Nearest { gap, .. } => (gap < 0.0).then_some(-gap),
            _ => None,
        }
    }
}

/// One event of a tick. `from` and `to` are positions of the centre of the body's lower sphere.
#[derive(Clone, Debug, PartialEq)]
pub struct TraceRow {
    pub event: TraceEvent,
    pub from: Vec3,
    pub to: Vec3,
}

pub fn feature_name(feature: Feature) -> &'static str {
    match feature {
        Feature::Face => "face",
        Feature::Edge => "edge",
        Feature::Corner => "corner",
    }
}

/// As in "face 5".
pub fn contact_label(contact: &Contact) -> String {
    format!("{} {}", feature_name(contact.feature), contact.triangle)
}

/// As in "the face of triangle 5".
fn long_name(contact: &Contact) -> String {
    let article = ["the", "an", "a"][contact.feature as usize];
    format!("{article} {} of triangle {}", feature_name(contact.feature), contact.triangle)
}

impl TraceRow {
    /// How far the row moves the body. A phase only says what the rows under it will try.
    pub fn moved(&self) -> f32 {
        if matches!(self.event, TraceEvent::Phase(_)) { 0.0 } else { self.from.distance(self.to) }
    }

    pub fn title(&self) -> String {
        match &self.event {
            TraceEvent::Gather(triangles) => format!("gather {}", triangles.len()),
            TraceEvent::Wish => "wish".into(),
            TraceEvent::Pass { contact, .. } => format!("pass: {}", contact_label(contact)),
            TraceEvent::Step(StepKind::Pushed) => "step".into(),
            TraceEvent::Step(StepKind::Refined) => "step undone".into(),
            TraceEvent::Step(StepKind::Cautious) => "cautious step".into(),
            TraceEvent::Phase(phase) => format!("{phase:?}").to_uppercase(),
            TraceEvent::Cast { touch: Some(contact), .. } => format!("cast: {}", contact_label(contact)),
            TraceEvent::Cast { is_stopped, .. } => if *is_stopped { "cast" } else { "cast: clear" }.into(),
            TraceEvent::Carry => "carry".into(),
            TraceEvent::MoverPush => "push by a mover".into(),
            TraceEvent::MoverWaits => "mover waits".into(),
            TraceEvent::Entity(event) => event.verb().into(),
            TraceEvent::Logged => "logged move".into(),
            TraceEvent::Crossing(contact) => format!("crosses {}", contact.triangle),
            TraceEvent::Nearest { contact, gap: ..0.0 } => format!("left in {}", contact_label(contact)),
            TraceEvent::Nearest { contact, .. } => format!("near {}", contact_label(contact)),
            TraceEvent::StepUp(StepUpResult::Taken) => "step up: taken".into(),
            TraceEvent::StepUp(_) => "step up: dropped".into(),
            TraceEvent::End => "end of tick".into(),
        }
    }

    pub fn sentence(&self, level: &Level) -> String {
        let in_metres = |units: f32| length(level.frame.metres(units));
        let distance = in_metres(self.from.distance(self.to));
        match &self.event {
            TraceEvent::Gather(triangles) => {
                format!(
                    "The tree finds {} that may be the first to touch. No other is looked at.",
                    counted(triangles.len(), "triangle")
                )
            }
            TraceEvent::Wish => format!("The body is put {distance} further on, whatever is there."),
            TraceEvent::Pass { contact, depth } => {
                format!("It is {} deep in {}, and is pushed by {distance}.", in_metres(*depth), long_name(contact))
            }
            TraceEvent::Step(StepKind::Pushed) => format!("The step ends {distance} from where it began."),
            TraceEvent::Step(StepKind::Refined) => {
                "That push failed, went too far or may have hopped a gap, so the step is done again in shorter ones."
                    .into()
            }
            TraceEvent::Step(StepKind::Cautious) => {
                format!("No push works here, so it moves {distance} within the planes of all that is near.")
            }
            TraceEvent::Phase(Phase::Depenetrate) => "It is pushed out of whatever it starts in.".into(),
            TraceEvent::Phase(Phase::Sideways) => {
                format!("It slides sideways by up to {distance}. What is too steep acts as an upright wall.")
            }
            TraceEvent::Phase(Phase::Lift) => {
                format!("Something low held it up, so it starts over with a lift of up to {distance}.")
            }
            TraceEvent::Phase(Phase::Drop) => format!("It looks for ground up to {distance} below."),
            TraceEvent::Phase(Phase::Rise) => format!("It rises by up to {distance}."),
            TraceEvent::Phase(Phase::Fall) => format!("It falls by up to {distance}."),
            TraceEvent::Phase(Phase::Float) => format!("It swims or climbs by up to {distance}, with no gravity."),
            TraceEvent::Phase(Phase::Trial) => {
                format!("It tries a move of {distance}, only to see whether there is room.")
            }
            TraceEvent::Cast { touch: Some(contact), .. } => format!(
                "After {distance} it touches {}, where the normal is {:.1}° from up.",
                long_name(contact),
                contact.normal.angle_between(level.frame.up.vector()).to_degrees()
            ),
            TraceEvent::Cast { is_stopped: true, .. } => format!("It is stopped after {distance}."),
            TraceEvent::Cast { is_stopped: false, .. } => format!("It goes all {distance} and touches nothing."),
            TraceEvent::Carry => format!("What it stands on has moved, and takes it along by {distance}."),
            TraceEvent::MoverPush => {
                format!("Something has run into it, or it was carried into something, and it is pushed by {distance}.")
            }
            TraceEvent::MoverWaits => {
                "A mover has left it no room. So the tick starts over, and that mover goes less far.".into()
            }
            TraceEvent::Entity(event) => {
                format!("After the move, an entity acts: {}.", printable(&event.describe(level)))
            }
            TraceEvent::Logged => format!("The log has the body {distance} from the sample before."),
            TraceEvent::Crossing(contact) => {
                format!("The straight line from the sample before goes through triangle {}.", contact.triangle)
            }
            TraceEvent::Nearest { contact, gap: gap @ ..0.0 } => {
                format!("The body is left {} deep in {}.", in_metres(-gap), long_name(contact))
            }
            TraceEvent::Nearest { contact, gap } => {
                format!("The body is {} from {}, and nothing is nearer.", in_metres(*gap), long_name(contact))
            }
            TraceEvent::StepUp(StepUpResult::Taken) => {
                "This attempt wins: it stands on ground, got further, and rose no more than a step.".into()
            }
            TraceEvent::StepUp(StepUpResult::NoGround) => "This attempt loses: it found nothing to stand on.".into(),
            TraceEvent::StepUp(StepUpResult::TooHigh) => {
                "This attempt loses: the ledge is higher than the step height.".into()
            }
            TraceEvent::StepUp(StepUpResult::NoFurther) => {
                "This attempt loses: it got no further than the move without a lift.".into()
            }
            TraceEvent::End => format!("The body ends the tick {distance} from where it began it."),
        }
    }

    /// The row as tab-separated values in the file's coordinates, with the columns of [`TABLE_HEADER`]. `lift` is
    /// from the body's position to the centre of its lower ball.
    pub(super) fn numbers(&self, level: &Level, lift: Vec3) -> String {
        let xyz = |v: DVec3| format!("{}\t{}\t{}", v.x, v.y, v.z);
        let [from, to] = [self.from, self.to].map(|center| xyz(level.frame.in_file(center - lift)));
        let depth = self.event.depth().map(|depth| depth.to_string()).unwrap_or_default();
        let contact = match self.event.contact() {
            Some(contact) => format!("{}\t{}", xyz(level.frame.in_file(contact.point)), xyz(contact.normal.into())),
            None => "\t".repeat(5),
        };
        format!("{}\t{from}\t{to}\t{depth}\t{contact}", self.title())
    }
}

pub(super) const TABLE_HEADER: &str =
    "what\tfrom x\tfrom y\tfrom z\tto x\tto y\tto z\tdepth\tpoint x\tpoint y\tpoint z\tnormal x\tnormal y\tnormal z";
