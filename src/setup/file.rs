//! Reading and writing a setup as JSON.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Setup;
use crate::entity::Roles;
use crate::files::{Files, decode_text};
use crate::formats::{FileKind, SETUP_FORMAT, check_replaces_only, identify};
use crate::level::{LevelRequest, Source};
use crate::text::printable_error;
use crate::verify::PathOptions;

/// If `request` names a setup file, returns that setup, and the request with the setup's level as its source.
pub fn resolve_setup(request: LevelRequest, files: &dyn Files) -> Result<(LevelRequest, Option<Setup>)> {
    match &request.source {
        Source::File(path) if matches!(identify(files, path), Ok(FileKind::Setup)) => {
            let (source, setup) = read_setup(files, path)?;
            let is_there = source.file().is_none_or(|level| files.exists(level));
            ensure!(is_there, "{}: its level, {source}, is missing; put it there, or correct `level`", request.source);
            Ok((LevelRequest { source, ..request }, Some(setup)))
        }
        _ => Ok((request, None)),
    }
}

/// The setup, with its level. An error names the file.
pub fn read_setup(files: &dyn Files, path: &Path) -> Result<(Source, Setup)> {
    let parsed = files.read(path, SETUP_FORMAT.max_bytes).and_then(|bytes| parse(&decode_text(&bytes)));
    let (level, setup) = parsed.with_context(|| format!("the setup {} cannot be read", Source::File(path.into())))?;
    Ok((Source::named(files, &level, path.parent().unwrap_or(path)), setup))
}

/// A map keeps the last of two equal keys, as a bad merge leaves them. A struct refuses them.
#[derive(Deserialize)]
#[expect(dead_code, reason = "only the parsing matters")]
struct EachFieldOnce {
    level: Option<IgnoredAny>,
    up: Option<IgnoredAny>,
    scale: Option<IgnoredAny>,
    start: Option<IgnoredAny>,
    visible: Option<IgnoredAny>,
    goals: Option<IgnoredAny>,
    forbidden: Option<IgnoredAny>,
    views: Option<IgnoredAny>,
    accepted: Option<IgnoredAny>,
    collision: Option<IgnoredAny>,
    game_mode: Option<IgnoredAny>,
    solid: Option<IgnoredAny>,
    roles: Option<IgnoredAny>,
    body: Option<IgnoredAny>,
    verify: Option<IgnoredAny>,
}

fn parse(json: &str) -> Result<(PathBuf, Setup)> {
    let mut fields: Map<String, Value> = serde_json::from_str(json)?;
    SETUP_FORMAT.check_header(&fields)?;
    serde_json::from_str::<EachFieldOnce>(json)?;
    fields.remove("format");
    fields.remove("version");
    let level = fields.remove("level");
    let level = level.as_ref().and_then(Value::as_str).filter(|level| !level.is_empty());
    let level = level.context("its `level` must be the path of a level, or a built-in scene's name")?;
    let setup: Setup = serde_path_to_error::deserialize(Value::Object(fields)).map_err(printable_error)?;
    setup.validate()?;
    Ok((level.into(), setup))
}

/// Fails unless `path` is free, or holds a setup that can be read. A damaged one may still be mended by hand.
pub fn check_setup_path(files: &dyn Files, path: &Path) -> Result<()> {
    check_replaces_only(files, path, "setup", SETUP_FORMAT.version, |kind| matches!(kind, FileKind::Setup))?;
    if files.length(path).is_ok_and(|length| length > 0) {
        read_setup(files, path).context("it is left as it is; choose another name")?;
    }
    Ok(())
}

/// `level` is the level's name, as seen from the file. Each field and each item of a list has one line, which
/// keeps the changes small in a diff.
pub fn write_setup(setup: &Setup, level: &Path, out: &mut dyn Write) -> Result<()> {
    let Setup {
        up,
        scale,
        collision,
        game_mode,
        solid,
        visible,
        roles,
        body,
        start,
        goals,
        forbidden,
        views,
        accepted,
        verify,
    } = setup;
    let fields = [
        ("format", line(&SETUP_FORMAT.name)?),
        ("version", line(&SETUP_FORMAT.version)?),
        ("level", line(&level)?),
        ("up", line(up)?),
        ("scale", line(scale)?),
        ("collision", line(collision)?),
        ("game_mode", line(game_mode)?),
        ("solid", line(solid)?),
        ("visible", line(visible)?),
        ("roles", lines_by_name(roles)?),
        ("body", line(body)?),
        ("start", line(start)?),
        ("goals", lines(goals)?),
        ("forbidden", lines(forbidden)?),
        ("views", lines(views)?),
        ("accepted", lines(accepted)?),
        ("verify", line(&Some(verify).filter(|verify| **verify != PathOptions::default()))?),
    ];
    let is_written =
        |(name, value): &(&str, String)| value != "null" || !matches!(*name, "collision" | "game_mode" | "verify");
    let fields: Vec<_> =
        fields.into_iter().filter(is_written).map(|(name, value)| format!("  \"{name}\": {value}")).collect();
    let text = format!("{{\n{}\n}}\n", fields.join(",\n"));
    let limit = SETUP_FORMAT.max_bytes;
    ensure!(
        text.len() as u64 <= limit,
        "it would be over {} MiB, which is the limit; accept fewer findings",
        limit >> 20
    );
    Ok(out.write_all(text.as_bytes())?)
}

fn line(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

fn lines(items: &[impl Serialize]) -> Result<String> {
    let items: Vec<String> = items.iter().map(line).collect::<Result<_>>()?;
    Ok(if items.is_empty() { "[]".into() } else { format!("[\n    {}\n  ]", items.join(",\n    ")) })
}

fn lines_by_name(roles: &Roles) -> Result<String> {
    let entry = |(name, role)| Ok(format!("{}: {}", line(name)?, line(role)?));
    let entries: Vec<String> = roles.iter().map(entry).collect::<Result<_>>()?;
    Ok(if entries.is_empty() { "{}".into() } else { format!("{{\n    {}\n  }}", entries.join(",\n    ")) })
}
