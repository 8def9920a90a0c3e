//! What a setup holds. Points are in the level file's own coordinates.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::check::KnownFinding;
use crate::entity::{Roles, Target};
use crate::formats::CollisionRules;
use crate::level::{Frame, Level, LevelRequest, Switches, Viewpoint};
use crate::mesh::{GameMode, Up};
use crate::sim::{Bodies, BodyOverrides, Mode, Quantity, WalkerSetting};
use crate::text::quoted;
use crate::verify::PathOptions;

/// In metres.
const MAX_BODY_LENGTH: f32 = 10_000.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    pub up: Option<Up>,
    pub scale: Option<f64>,
    pub collision: Option<CollisionRules>,
    pub game_mode: Option<GameMode>,
    pub solid: Switches,
    pub visible: Switches,
    pub roles: Roles,
    /// In metres, so that it still holds when the level's unit changes.
    pub body: Option<BodyOverrides>,
    pub start: Option<Viewpoint>,
    pub goals: Vec<Target>,
    pub forbidden: Vec<Target>,
    pub views: Vec<NamedView>,
    /// Findings that are meant to be there, and so fail no check.
    pub accepted: Vec<KnownFinding>,
    /// How a logged path is read and judged.
    pub verify: PathOptions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedView {
    pub name: String,
    #[serde(default)]
    pub note: String,
    pub eye: DVec3,
    pub look_at: DVec3,
}

impl NamedView {
    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint { eye: self.eye, look_at: self.look_at }
    }
}

/// The name may be in any letter case.
pub fn view_named(views: &[NamedView], name: &str) -> Result<Viewpoint> {
    let view = views.iter().find(|view| view.name.to_lowercase() == name.to_lowercase());
    view.map(NamedView::viewpoint).with_context(|| {
        let names: Vec<String> = views.iter().map(|view| quoted(&view.name)).collect();
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        format!("there is no view named {}; the setup has {known}", quoted(name))
    })
}

impl Setup {
    /// `request`, with this setup's switches and start. The setup's choices apply only where
    /// the request has none.
    pub fn fill(&self, request: LevelRequest) -> LevelRequest {
        LevelRequest {
            up: request.up.or(self.up),
            scale: request.scale.or(self.scale),
            collision: request.collision.or(self.collision),
            game_mode: request.game_mode.or(self.game_mode),
            solid_switches: self.solid.clone().into_iter().chain(request.solid_switches).collect(),
            start: self.start,
            roles: self.roles.clone().into_iter().chain(request.roles).collect(),
            ..request
        }
    }

    /// `other`, with each field that this setup has changed since `base`.
    pub fn merged(&self, base: &Self, other: Self) -> Self {
        Self {
            up: newer(&self.up, &base.up, other.up),
            scale: newer(&self.scale, &base.scale, other.scale),
            collision: newer(&self.collision, &base.collision, other.collision),
            game_mode: newer(&self.game_mode, &base.game_mode, other.game_mode),
            solid: merged_by_name(&self.solid, &base.solid, other.solid),
            visible: merged_by_name(&self.visible, &base.visible, other.visible),
            roles: merged_by_name(&self.roles, &base.roles, other.roles),
            body: merged_body(self.body, base.body, other.body),
            start: newer(&self.start, &base.start, other.start),
            goals: newer(&self.goals, &base.goals, other.goals),
            forbidden: newer(&self.forbidden, &base.forbidden, other.forbidden),
            views: newer(&self.views, &base.views, other.views),
            accepted: newer(&self.accepted, &base.accepted, other.accepted),
            verify: newer(&self.verify, &base.verify, other.verify),
        }
    }

    /// The bodies that `level` starts with.
    pub fn bodies(&self, level: &Level) -> Result<Bodies> {
        self.body_in(&level.frame).applied_to(Bodies::first_in(level)).context("the setup's body")
    }

    pub(super) fn body_in(&self, frame: &Frame) -> BodyOverrides {
        self.body.unwrap_or_default().converted(|metres| metres * frame.units(1.0))
    }

    pub fn validate(&self) -> Result<()> {
        if let Some(scale) = self.scale {
            Frame::check_scale(scale).context("scale")?;
        }
        if let Some(body) = self.body {
            check_body(body).context("body")?;
        }
        self.verify.validate().context("verify")?;
        if let Some(start) = self.start {
            check_viewpoint(start).context("start")?;
        }
        for (name, role) in &self.roles {
            role.validate().with_context(|| format!("the role of {}", quoted(name)))?;
        }
        for (index, view) in self.views.iter().enumerate() {
            check_viewpoint(view.viewpoint()).with_context(|| format!("views[{index}]"))?;
        }
        for (field, targets) in [("goals", &self.goals), ("forbidden", &self.forbidden)] {
            for (index, target) in targets.iter().enumerate() {
                if let Some(point) = target.point() {
                    check_point(point).with_context(|| format!("{field}[{index}]"))?;
                }
            }
        }
        for (index, accepted) in self.accepted.iter().enumerate() {
            ensure!(accepted.extent.is_some() || !accepted.ground.is_empty(), "accepted[{index}] has no `ground`");
        }
        Ok(())
    }
}

fn newer<T: Clone + PartialEq>(own: &T, base: &T, other: T) -> T {
    if own == base { other } else { own.clone() }
}

fn merged_by_name<T: Clone + PartialEq>(
    own: &BTreeMap<String, T>,
    base: &BTreeMap<String, T>,
    other: BTreeMap<String, T>,
) -> BTreeMap<String, T> {
    let names = own.keys().chain(base.keys()).chain(other.keys());
    names
        .filter_map(|name| Some((name.clone(), newer(&own.get(name), &base.get(name), other.get(name))?.clone())))
        .collect()
}

/// The walker's sizes go together, since a mix of two walkers may be one that cannot be made.
fn merged_body(
    own: Option<BodyOverrides>,
    base: Option<BodyOverrides>,
    other: Option<BodyOverrides>,
) -> Option<BodyOverrides> {
    if own == base {
        return other;
    }
    let [own, base, other] = [own, base, other].map(Option::unwrap_or_default);
    Some(BodyOverrides {
        mode: newer(&own.mode, &base.mode, other.mode),
        solver: None,
        sphere_radius: newer(&own.sphere_radius, &base.sphere_radius, other.sphere_radius),
        walker: newer(&own.walker, &base.walker, other.walker),
        speed: newer(&own.speed, &base.speed, other.speed),
    })
}

/// `bodies`, as a setup keeps them.
pub fn body_in_metres(mut bodies: Bodies, frame: &Frame) -> BodyOverrides {
    // Nobody wants to come back to a level with its collision off.
    if bodies.mode == Mode::Noclip {
        bodies.mode = Mode::Fly;
    }
    // Rounding undoes the error of the two conversions, so that a preset comes back exactly.
    let metres = |units: f32| ((f64::from(units) * frame.scale * 1e5).round() / 1e5) as f32;
    let body = BodyOverrides::of(bodies).converted(metres);
    // It must not round a capsule into one that cannot be made.
    let size = bodies.walker.size();
    let height = metres(size.height).max(2.0 * metres(size.radius));
    let step_height = metres(size.step_height).min(0.999 * height);
    let walker =
        body.walker.with(WalkerSetting::Height, Some(height)).with(WalkerSetting::StepHeight, Some(step_height));
    BodyOverrides { solver: None, walker, ..body }
}

fn check_body(body: BodyOverrides) -> Result<()> {
    let lengths = body.walker.given().filter(|(setting, _)| setting.row().quantity == Quantity::Length);
    let lengths = lengths.filter(|(setting, metres)| setting.infinite_word().is_none() || metres.is_finite());
    let mut lengths = lengths.map(|(_, metres)| metres).chain(body.sphere_radius);
    ensure!(lengths.all(|metres| metres <= MAX_BODY_LENGTH), "a length is over {MAX_BODY_LENGTH} m");
    body.applied_to(Bodies::default_for(&Frame::default()))?;
    Ok(())
}

fn check_viewpoint(Viewpoint { eye, look_at }: Viewpoint) -> Result<()> {
    check_point(eye)?;
    check_point(look_at)?;
    ensure!(eye != look_at, "look_at is where the eye is");
    Ok(())
}

fn check_point(point: DVec3) -> Result<()> {
    ensure!(point.abs().max_element() <= Frame::MAX_COORDINATE, "it has a number beyond {:e}", Frame::MAX_COORDINATE);
    Ok(())
}
