//! Links: what is open, as text that follows the `#` of the page's address. `docs/browser.md` lists the fields.
//!
//! People keep links, so a field never changes its meaning.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec3, vec2};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned};
use serde_json::Map;

use super::tab_command::{LearnProgress, TabId};
use crate::bsp::WallPick;
use crate::formats::CollisionRules;
use crate::level::{BuiltIn, Frame, Switches, TreeChoice, format_point, parse_point};
use crate::mesh::{FloorPlan, GameMode, Up};
use crate::names::{ByName, Named};
use crate::report::{format_body, link_fields};
use crate::sim::{BodyOverrides, Mode};
use crate::text::{printable, printable_error, quoted};

const MAX_LINK_BYTES: usize = 200_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub scene: Option<&'static BuiltIn>,
    /// The address of a level, a setup, a recording or a file of lessons.
    pub file: Option<String>,
    /// The level to open, if `file` is an archive.
    pub entry: Option<PathBuf>,
    /// Counted from 1, among the lessons of `file`, or else the built-in ones.
    pub lesson: Option<usize>,
    pub up: Option<Up>,
    pub scale: Option<f64>,
    pub tree: TreeChoice,
    pub collision: Option<CollisionRules>,
    pub game_mode: Option<GameMode>,
    pub solid: Switches,
    /// They replace those of the scene, which is the sandbox unless the link names another.
    pub walls: Option<FloorPlan>,
    pub progress: LearnProgress,
    pub view: LinkedView,
}

/// Where the user is, and in which tab.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkedView {
    pub tab: Option<TabId>,
    pub mode: Option<Mode>,
    /// In metres, and only what differs from the body that the level starts with.
    pub body: Option<BodyOverrides>,
    /// One of the setup's named views.
    pub name: Option<String>,
    pub eye: Option<DVec3>,
    pub look_at: Option<DVec3>,
    /// The level is checked, and the finding at this point is shown.
    pub finding: Option<DVec3>,
    /// Where that check starts, if not at the level's own starts.
    pub start: Option<DVec3>,
}

/// The link that the user means by typing `text`, if that is a page's address with a link, or a file's address.
/// With `may_be_relative`, any text is an address.
pub fn as_link(text: &str, may_be_relative: bool) -> Option<String> {
    let is_address = may_be_relative || ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme));
    match text.split_once('#') {
        Some((page, link)) if (is_address || page.is_empty()) && link.contains('=') => Some(link.into()),
        _ => is_address.then(|| Link { file: Some(text.into()), ..Link::default() }.to_string()),
    }
}

impl FromStr for Link {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_LINK_BYTES, "it is over {} kB long, which is the limit", MAX_LINK_BYTES / 1000);
        let mut link = Self::default();
        for field in text.split('&').filter(|field| !field.is_empty()) {
            let (name, value) = field.split_once('=').unwrap_or((field, ""));
            link.set(name, &percent_decode_str(value).decode_utf8_lossy()).with_context(|| quoted(name))?;
        }
        let has_other_level = link.file.is_some() || link.lesson.is_some();
        ensure!(link.scene.is_none() || !has_other_level, "it names a scene, and also a file or a lesson; keep one");
        ensure!(link.entry.is_none() || link.file.is_some(), "it names an entry, but no file");
        ensure!(link.view.start.is_none() || link.view.finding.is_some(), "it names a start, but no finding");
        Ok(link)
    }
}

impl Link {
    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "scene" => self.scene = Some(scene(value)?),
            "file" => self.file = Some(value.into()),
            "entry" => self.entry = Some(value.into()),
            "lesson" => self.lesson = Some(value.parse().ok().context("it must be a lesson's number")?),
            "up" => self.up = Some(from_word(value)?),
            "scale" => self.scale = Some(Frame::check_scale(value.parse().ok().context("it must be a number")?)?),
            "builder" => self.tree.builder = Some(from_word::<ByName<_>>(value)?.0),
            "weights" => [self.tree.cut_weight, self.tree.unbalance_weight] = numbers(value)?.map(Some),
            "collision" => self.collision = Some(from_word(value)?),
            "game-mode" => self.game_mode = Some(from_word(value)?),
            "solid" | "not-solid" => _ = self.solid.insert(value.into(), name == "solid"),
            "body" => self.view.body = Some(body(value)?),
            "walls" => self.walls = Some(FloorPlan::checked(&rows(value)?)?),
            "tool" => self.progress.tool = Some(from_word(value)?),
            "picks" => self.progress.picks = rows(value)?.into_iter().map(pick).collect(),
            "prediction" => self.progress.prediction = Some(printable(value)),
            "tab" => self.view.tab = Some(from_word::<ByName<_>>(value)?.0),
            "mode" => self.view.mode = Some(from_word(value)?),
            "view" => self.view.name = Some(value.into()),
            "eye" => self.view.eye = Some(point(value)?),
            "look-at" => self.view.look_at = Some(point(value)?),
            "finding" => self.view.finding = Some(point(value)?),
            "start" => self.view.start = Some(point(value)?),
            _ => bail!("no field has this name; a link starts with scene=, lesson=, walls= or file="),
        }
        Ok(())
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scene, file, entry, lesson, up, scale, tree, collision, game_mode, solid, walls, progress, view } =
            self;
        let TreeChoice { builder, cut_weight, unbalance_weight } = tree;
        let LearnProgress { tool, picks, prediction } = progress;
        let LinkedView { tab, mode, body, name, eye, look_at, finding, start } = view;
        let wall = |[from, to]: &[glam::Vec2; 2]| format!("{},{},{},{}", from.x, from.y, to.x, to.y);
        let pick = |pick: &WallPick| Some(format!("{},{},{}", pick.wall, pick.point?.x, pick.point?.z));
        let picks: Vec<String> = picks.iter().filter_map(pick).collect();
        // The prediction is not last, since a mail program would cut its full stop off.
        let level_fields = [
            ("scene", scene.map(|scene| scene.name.into())),
            ("file", file.clone()),
            ("entry", entry.as_ref().map(|entry| entry.to_string_lossy().into())),
            ("prediction", prediction.clone()),
            ("lesson", lesson.map(|number| number.to_string())),
            ("up", up.and_then(to_word)),
            ("scale", scale.map(|scale| scale.to_string())),
            ("collision", collision.and_then(to_word)),
            ("game-mode", game_mode.and_then(to_word)),
            ("builder", builder.map(|builder| builder.name().into())),
            ("weights", cut_weight.zip(*unbalance_weight).map(|(cut, unbalance)| format!("{cut},{unbalance}"))),
        ];
        let switches =
            solid.iter().map(|(name, is_solid)| (if *is_solid { "solid" } else { "not-solid" }, Some(name.clone())));
        let view_fields = [
            ("walls", walls.as_ref().map(|plan| plan.walls.iter().map(wall).collect::<Vec<_>>().join(";"))),
            ("tool", tool.and_then(to_word)),
            ("picks", (!picks.is_empty()).then(|| picks.join(";"))),
            ("tab", tab.map(|tab| tab.name().into())),
            ("mode", mode.and_then(to_word)),
            ("body", body.map(format_body)),
            ("view", name.clone()),
            ("eye", eye.map(format_point)),
            ("look-at", look_at.map(format_point)),
            ("start", start.map(format_point)),
            ("finding", finding.map(format_point)),
        ];
        f.write_str(&link_fields(level_fields.into_iter().chain(switches).chain(view_fields)))
    }
}

fn scene(name: &str) -> Result<&'static BuiltIn> {
    let names: Vec<_> = BuiltIn::ALL.iter().map(|scene| scene.name).collect();
    BuiltIn::named(name)
        .with_context(|| format!("{} is none of the built-in scenes: {}", quoted(name), names.join(", ")))
}

/// An enum's value, spelled as in JSON.
fn from_word<T: DeserializeOwned>(word: &str) -> Result<T> {
    T::deserialize(StrDeserializer::<de::value::Error>::new(&word[..word.floor_char_boundary(40)]))
        .map_err(printable_error)
}

fn to_word(value: impl Serialize) -> Option<String> {
    Some(serde_json::to_value(value).ok()?.as_str()?.into())
}

/// As in `radius:0.3;height:1.2`, with the names of a setup's `body`.
fn body(text: &str) -> Result<BodyOverrides> {
    let mut fields = Map::new();
    for field in text.split(';').filter(|_| text != "default") {
        let (name, value) = field.split_once(':').context("it must be `default`, or as in radius:0.3;height:1.2")?;
        fields.insert(name.into(), numbers(value).map_or_else(|_| value.into(), |[number]| number.into()));
    }
    serde_json::from_value(fields.into()).map_err(printable_error)
}

fn point(text: &str) -> Result<DVec3> {
    parse_point(text).context("it must be three numbers, such as 12,0.5,-3")
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N]> {
    let number = |word: &str| word.parse().ok().filter(|number: &f32| number.is_finite());
    let numbers: Option<Vec<f32>> = text.split(',').map(number).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.with_context(|| format!("{} is not {N} numbers; the link may have been cut short", quoted(text)))
}

fn rows<const N: usize>(text: &str) -> Result<Vec<[f32; N]>> {
    text.split_terminator(';').map(numbers).collect()
}

fn pick([wall, x, z]: [f32; 3]) -> WallPick {
    WallPick { wall: wall as usize, point: Some(FloorPlan::on_floor(vec2(x, z))) }
}
