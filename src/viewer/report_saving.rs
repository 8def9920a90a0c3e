//! Saves the window's check as the report that `check --report` writes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::platform::{self, FILES, saved_files};
use super::saves::Saves;
use super::workspace::Workspace;
use crate::check::spots_of;
use crate::entity::RoleKind;
use crate::files::folder_of;
use crate::level::Source;
use crate::report::{CheckedLevel, Content, Opener, check_report_path};
use crate::setup::{Setup, read_setup};

/// `setup_file` is the setup that the level was opened by, or saved to.
pub fn save_report(workspace: &Workspace, setup_file: Option<&Source>, path: PathBuf, saves: &mut Saves) -> Result<()> {
    let Workspace { document, check, .. } = workspace;
    let result = check.result().context("there is no report until the check has ended")?;
    let format = check_report_path(saved_files(), &path)?;
    let (level, report, changes) = (document.level.clone(), Arc::clone(&result.report), result.changes.clone());
    let goals = spots_of(&level, &check.goals, RoleKind::Goal)?;
    let accepted = check.accepted.clone();

    let saved_setup = setup_file.and_then(|source| Some((source, read_setup(FILES, source.file()?).ok()?.1)));
    let (source, own) = saved_setup.unwrap_or((&level.source, Setup::default()));
    let opener = Opener {
        source: as_a_colleague_names_it(source, &path),
        choices: document.setup(),
        site: platform::page_address(),
        address: source.file().and_then(platform::download_address),
        start: None,
    };
    let opener = opener.with_check(&level, &report.settings, own.bodies(&level)?);
    saves.start(path, async move |path| {
        let changes = changes.as_ref();
        let checked =
            CheckedLevel { level: &level, report: &report, goals: &goals, accepted: &accepted, allowed: &[], changes };
        let text = format.text(checked, &Content::of(checked, None).await, &opener).await;
        platform::save(path, |out| Ok(out.write_all(text.as_bytes())?))
    });
    Ok(())
}

/// From the report's folder, since this machine's own paths are of no use to whoever gets the report.
fn as_a_colleague_names_it(source: &Source, report: &Path) -> Source {
    let relative = |file: &PathBuf| {
        let name = Source::File(file.clone()).name_from(FILES, folder_of(report));
        if name.has_root() { name.file_name().unwrap_or_default().into() } else { name }
    };
    match source {
        Source::BuiltIn(_) => source.clone(),
        Source::File(file) => Source::File(relative(file)),
        Source::Packed { archive, entry } => Source::Packed { archive: relative(archive), entry: entry.clone() },
    }
}
