//! Reads an earlier report's JSON, to compare a check with.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use serde::Deserialize;

use crate::check::{Baseline, FileBox, FindingKind, KnownFinding, KnownGround, KnownTarget};
use crate::files::{Files, decode_text};
use crate::names::ByName;
use crate::text::{printable, printable_error};

const MAX_BASELINE_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
struct EarlierFinding {
    kind: ByName<FindingKind>,
    position: DVec3,
    summary: String,
    #[serde(default)]
    ground: Vec<FileBox>,
}

/// What a later check needs of the JSON.
#[derive(Deserialize)]
struct EarlierReport {
    level: Option<String>,
    complete: bool,
    findings: Vec<EarlierFinding>,
    ground: Option<KnownGround>,
    #[serde(default)]
    goals: Vec<KnownTarget>,
    #[serde(default)]
    exits: Vec<KnownTarget>,
}

/// Reads what `check --json` has printed. It comes with the name of its level.
pub fn read_baseline(files: &dyn Files, path: &Path) -> Result<(Baseline, String)> {
    let bytes = files.read(path, MAX_BASELINE_BYTES)?;
    ensure!(!bytes.is_empty(), "it is empty; a shell empties a file before the command runs that prints into it");
    let earlier: EarlierReport = serde_json::from_str(&decode_text(&bytes))
        .map_err(printable_error)
        .context("it is not what `check --json` prints")?;
    let (level, ground) = earlier
        .level
        .zip(earlier.ground)
        .context("it is from an earlier version, which kept no ground; check the earlier level again")?;
    ensure!(earlier.complete, "its search is not complete, so it cannot say what is new");
    ground.validate()?;
    let known = |EarlierFinding { kind, position, summary, ground }| KnownFinding {
        kind,
        position,
        summary: printable(&summary),
        note: String::new(),
        ground,
        extent: None,
    };
    let findings = earlier.findings.into_iter().map(known).collect();
    Ok((Baseline { findings, ground, exits: earlier.exits, goals: earlier.goals }, level))
}
