//! The command and the link that open a level as it was checked.

use std::path::Path;

use glam::DVec3;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::check::CheckSettings;
use crate::formats::has_extension;
use crate::level::{Level, Source, StartBasis, format_point};
use crate::names::Named;
use crate::setup::{Setup, body_in_metres};
use crate::sim::{Bodies, BodyOverrides, WalkerOverrides};
use crate::text::printable;

/// Where `scripts/web --serve` has the browser version.
pub const LOCAL_SITE: &str = "http://localhost:8000/";

const PATH_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'/');

/// What stays as it is keeps numbers and addresses readable. Mail and chat programs take it as a part of a link.
const LINK_ESCAPED: &AsciiSet = &PATH_ESCAPED.remove(b',').remove(b';').remove(b':');

/// A flag or a field of a link, by its name. It is left out if it has no value.
type Field = (&'static str, Option<String>);

#[derive(Clone, Debug, Default)]
pub struct Opener {
    /// A level or a setup.
    pub source: Source,
    /// What the user has chosen on top of that: the frame, what is solid, and the body.
    pub choices: Setup,
    /// The feet, if they are not at the level's own starts.
    pub start: Option<DVec3>,
    /// The address of the browser version.
    pub site: Option<String>,
    /// That of the source's file, if it does not lie beside the browser version.
    pub address: Option<String>,
}

impl Opener {
    /// Adds the check's start and, if it is not that of `own`, its walker. `own` is what the source has by itself.
    #[must_use]
    pub fn with_check(mut self, level: &Level, settings: &CheckSettings, own: Bodies) -> Self {
        let frame = &level.frame;
        let checked = Bodies { walker: settings.walker, speed: frame.metres(settings.speed), ..own };
        let [checked, own, first] = [checked, own, Bodies::first_in(level)].map(|bodies| body_in_metres(bodies, frame));
        // A flag changes the setup's body, but a link's body starts from the level's.
        let changed = |value: Option<f32>, others: [Option<f32>; 2]| value.filter(|_| others != [value; 2]);
        let walker = |setting| changed(checked.walker.get(setting), [own, first].map(|body| body.walker.get(setting)));
        self.choices.body = (checked != own).then(|| BodyOverrides {
            walker: WalkerOverrides::from_fn(walker),
            speed: changed(checked.speed, [own.speed, first.speed]),
            ..BodyOverrides::default()
        });
        self.start = (settings.start_basis == StartBasis::Given).then(|| frame.rounded_in_file(settings.first_start()));
        self
    }

    /// For a POSIX shell. `flags` come last.
    pub fn command(&self, flags: &[Field]) -> String {
        let mut words = vec!["bspwalk".into(), self.source.to_string()];
        if words[1].starts_with('-') {
            words[1].insert_str(0, "./");
        }
        // A name that starts with a dash would be taken for a flag.
        let mut add = |name: &str, value: String| match value.starts_with('-') && matches!(name, "solid" | "exclude") {
            true => words.push(format!("--{name}={value}")),
            false => words.extend([format!("--{name}"), value]),
        };
        for (name, is_solid) in &self.choices.solid {
            add(if *is_solid { "solid" } else { "exclude" }, name.clone());
        }
        if let Some(body) = self.choices.body {
            add("mode", "walk".into());
            for (setting, value) in body.walker.given() {
                let unit = if setting.has_unit() && value.is_finite() { "m" } else { "" };
                add(&setting.name().replace('_', "-"), format!("{}{unit}", setting.written(value)));
            }
            if let Some(speed) = body.speed {
                add("speed", format!("{speed}m"));
            }
        }
        for (name, value) in self.shared_fields().iter().chain(flags) {
            if let Some(value) = value {
                add(name, value.clone());
            }
        }
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }

    pub fn command_to(&self, finding: DVec3) -> String {
        self.command(&[("finding", Some(format_point(finding)))])
    }

    /// `None` if there is no site, or if the browser version cannot read the level.
    pub fn link_to(&self, level: &Level, finding: DVec3) -> Option<String> {
        let is_fbx = has_extension(Path::new(&level.source.title()), ["fbx"]);
        let site = self.site.as_ref().filter(|_| !is_fbx)?;
        let address = |path: &Path| self.address.clone().or_else(|| address_beside_the_page(path));
        let mut fields: Vec<Field> = match &self.source {
            Source::BuiltIn(scene) => vec![("scene", Some(scene.name.into()))],
            Source::File(path) => vec![("file", address(path))],
            Source::Packed { archive, entry } => {
                vec![("file", address(archive)), ("entry", Some(entry.to_string_lossy().into()))]
            }
        };
        let switch =
            |(name, is_solid): (&String, &bool)| (if *is_solid { "solid" } else { "not-solid" }, Some(name.clone()));
        fields.extend(self.choices.solid.iter().map(switch));
        fields.push(("body", self.choices.body.map(format_body)));
        fields.extend(self.shared_fields());
        fields.push(("finding", Some(format_point(finding))));
        Some(format!("{site}#{}", link_fields(fields)))
    }

    /// Those that are spelled alike as flags and in links.
    fn shared_fields(&self) -> [Field; 5] {
        let Setup { up, scale, collision, game_mode, .. } = self.choices;
        [
            ("up", up.map(|up| format!("{up:?}").to_lowercase())),
            ("scale", scale.map(|scale| scale.to_string())),
            ("collision", collision.map(|rules| format!("{rules:?}").to_lowercase())),
            ("game-mode", game_mode.map(|mode| mode.name().into())),
            ("start", self.start.map(format_point)),
        ]
    }
}

fn shell_word(word: &str) -> String {
    // `shlex` would also quote commas and `=`, which makes every point harder to read.
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,=/".contains(c)) {
        return word.into();
    }
    // A control character would act as a key when it is pasted, even between quotes.
    shlex::try_quote(&printable(word)).unwrap_or_default().into()
}

/// A path from the project's root is kept. Any other says nothing of the site, so only its last part is.
fn address_beside_the_page(path: &Path) -> Option<String> {
    let path = if path.has_root() || path.starts_with("..") { Path::new(path.file_name()?) } else { path };
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Some(utf8_percent_encode(&path, PATH_ESCAPED).to_string())
}

/// What follows the `#` of a link.
pub fn link_fields(fields: impl IntoIterator<Item = Field>) -> String {
    let field = |(name, value): Field| Some(format!("{name}={}", utf8_percent_encode(&value?, LINK_ESCAPED)));
    fields.into_iter().filter_map(field).collect::<Vec<_>>().join("&")
}

/// As in `radius:0.3;height:1.2`, or `default`.
pub fn format_body(body: BodyOverrides) -> String {
    let sizes = body.walker.given().map(|(setting, value)| format!("{}:{}", setting.name(), setting.written(value)));
    let others = [("sphere_radius", body.sphere_radius), ("speed", body.speed)];
    let others = others.into_iter().filter_map(|(name, value)| Some(format!("{name}:{}", value?)));
    let fields: Vec<String> = sizes.chain(others).collect();
    if fields.is_empty() { "default".into() } else { fields.join(";") }
}
