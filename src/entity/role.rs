//! A role, as a designer writes it in a node's custom properties or in a setup. `docs/roles.md` describes each.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::{IntoStaticStr, VariantArray};

use crate::names::Named;

/// The largest number in a role, in metres, seconds or degrees.
const MAX_NUMBER: f32 = 10_000.0;

/// By the name of an object or a node, which may have `*`.
pub type Roles = BTreeMap<String, Role>;

/// A place as the user gives it. A point is in the file's coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "three numbers, the name of an object or a node, or a `name` with a `position`")]
pub enum Target {
    Point(DVec3),
    Name(String),
    /// A point with a name of the user's own.
    NamedPoint {
        name: String,
        position: DVec3,
    },
}

impl Target {
    pub fn point(&self) -> Option<DVec3> {
        match self {
            Self::Point(position) | Self::NamedPoint { position, .. } => Some(*position),
            Self::Name(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RoleKind {
    /// Takes back the role that the file gives.
    #[default]
    None,
    Door,
    Lift,
    Platform,
    Key,
    Ladder,
    Water,
    Teleporter,
    Launcher,
    Kill,
    Exit,
    Start,
    Goal,
    Forbidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum RoleField {
    Rise,
    To,
    Speed,
    Wait,
    Turn,
    Needs,
}

impl RoleKind {
    pub fn fields(self) -> &'static [RoleField] {
        use RoleField::{Needs, Rise, Speed, To, Turn, Wait};
        match self {
            Self::Door | Self::Lift => &[Rise, To, Speed, Wait, Needs],
            Self::Platform => &[Rise, To, Speed, Wait, Turn],
            Self::Ladder => &[Speed],
            Self::Teleporter => &[To],
            Self::Launcher => &[To, Rise],
            _ => &[],
        }
    }

    pub fn is_a_mover(self) -> bool {
        matches!(self, Self::Door | Self::Lift | Self::Platform)
    }

    /// A volume is never solid.
    pub fn is_a_volume(self) -> bool {
        !self.is_a_mover() && !matches!(self, Self::None | Self::Forbidden)
    }

    /// Whether its object is drawn only in the collision view.
    pub fn is_unseen(self) -> bool {
        self.is_a_volume() && !matches!(self, Self::Key | Self::Ladder | Self::Water)
    }

    /// Whether a node with no mesh can have it.
    pub fn suits_a_point(self) -> bool {
        matches!(self, Self::None | Self::Start | Self::Goal | Self::Forbidden)
    }

    /// The role that an object of this name is likely meant for. A name alone never gives one.
    pub fn suggested_by(name: &str) -> Option<Self> {
        const OTHER_WORDS: [(&str, RoleKind); 7] = [
            ("elevator", RoleKind::Lift),
            ("lever", RoleKind::Key),
            ("teleport", RoleKind::Teleporter),
            ("jumppad", RoleKind::Launcher),
            ("killzone", RoleKind::Kill),
            ("lava", RoleKind::Kill),
            ("finish", RoleKind::Exit),
        ];
        let name = name.to_lowercase();
        let words: Vec<&str> = name.split(|c: char| !c.is_alphabetic()).collect();
        let own_words = Self::all().filter(|kind| !kind.suits_a_point()).map(|kind| (kind.name(), kind));
        own_words.chain(OTHER_WORDS).find(|(word, _)| words.contains(word)).map(|(_, kind)| kind)
    }
}

/// In metres, seconds and degrees.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Role {
    pub role: RoleKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rise: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<String>,
}

impl Role {
    /// From a node's custom properties, which have a `role`. Names and the role may be in any letter case.
    ///
    /// Editors keep data of their own there too. So a property is passed over if it is no field and could be no slip
    /// for one: if its name is not plain lower case, or its value is a list or a table.
    pub fn from_properties(properties: &Map<String, Value>) -> Result<Self> {
        let mut own = Map::new();
        for (name, value) in properties {
            let lower = name.to_lowercase();
            let is_known = lower == "role" || RoleField::from_name(&lower).is_some();
            let could_be_a_slip =
                name.chars().all(|c| c.is_ascii_lowercase()) && !value.is_object() && !value.is_array();
            if let ("role", Some(word)) = (lower.as_str(), value.as_str()) {
                own.insert(lower, word.trim().to_lowercase().into());
            } else if is_known || could_be_a_slip {
                own.insert(lower, value.clone());
            }
        }
        Ok(serde_path_to_error::deserialize(Value::Object(own))?)
    }

    pub fn speed(&self) -> f32 {
        self.speed.unwrap_or(match self.role {
            RoleKind::Door => 3.0,
            RoleKind::Ladder => 2.5,
            _ => 2.0,
        })
    }

    pub fn wait(&self) -> f32 {
        self.wait.unwrap_or(match self.role {
            RoleKind::Door => 3.0,
            RoleKind::Lift => 2.0,
            _ => 1.0,
        })
    }

    /// How far over its higher end a launcher's flight goes.
    pub fn launch_rise(&self) -> f32 {
        self.rise.unwrap_or(1.0)
    }

    fn has(&self, field: RoleField) -> bool {
        match field {
            RoleField::Rise => self.rise.is_some(),
            RoleField::To => self.to.is_some(),
            RoleField::Speed => self.speed.is_some(),
            RoleField::Wait => self.wait.is_some(),
            RoleField::Turn => self.turn.is_some(),
            RoleField::Needs => self.needs.is_some(),
        }
    }

    pub fn validate(&self) -> Result<()> {
        let (kind, fields) = (self.role.name(), self.role.fields());
        for field in RoleField::all().filter(|field| self.has(*field)) {
            let names: Vec<&str> = fields.iter().map(|field| field.name()).collect();
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            ensure!(fields.contains(&field), "the role {kind} has no field `{}`; it has {known}", field.name());
        }
        let least_rise = if self.role == RoleKind::Launcher { 0.01 } else { -MAX_NUMBER };
        let numbers = [
            ("rise", self.rise, least_rise),
            ("speed", self.speed, 0.01),
            ("wait", self.wait, 0.0),
            ("turn", self.turn, -MAX_NUMBER),
        ];
        for (name, value, least) in numbers {
            let is_in_range = value.is_none_or(|value| (least..=MAX_NUMBER).contains(&value));
            ensure!(is_in_range, "`{name}` must be from {least} to {MAX_NUMBER}");
        }
        if let Some(point) = self.to.as_ref().and_then(Target::point) {
            ensure!(point.abs().max_element() <= 1e12, "`to` has a number beyond 1e12");
        }
        let has_travel = self.rise.is_some() || self.to.is_some();
        ensure!(
            !(self.role.is_a_mover() && self.rise.is_some() && self.to.is_some()),
            "give `rise` or `to`, and not both"
        );
        match self.role {
            RoleKind::Lift => ensure!(has_travel, "a lift needs `rise` or `to`"),
            RoleKind::Platform => ensure!(has_travel || self.turn.is_some(), "a platform needs `rise`, `to` or `turn`"),
            RoleKind::Teleporter | RoleKind::Launcher => {
                _ = self.to.as_ref().context(format!("a {kind} needs `to`"))?
            }
            _ => {}
        }
        Ok(())
    }
}
