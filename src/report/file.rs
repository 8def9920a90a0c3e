//! A report as a file.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::content::{CheckedLevel, Content};
use super::opener::Opener;
use super::{markdown, page};
use crate::files::Files;
use crate::formats::has_extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportFormat {
    Page,
    Markdown,
}

impl ReportFormat {
    pub const EXTENSIONS: [&str; 3] = ["html", "htm", "md"];

    pub async fn text(self, checked: CheckedLevel<'_>, content: &Content, opener: &Opener) -> String {
        match self {
            Self::Page => page::page(checked, content, opener).await,
            Self::Markdown => markdown::comment(checked, content, opener),
        }
    }
}

/// The format that `path` asks for. It fails unless `path` is free, or holds another report.
pub fn check_report_path(files: &dyn Files, path: &Path) -> Result<ReportFormat> {
    const HEAD_BYTES: u64 = 256;
    let name = path.display();
    ensure!(has_extension(path, ReportFormat::EXTENSIONS), "a report's name must end in .html or .md, unlike {name}");
    let (format, signature) = match has_extension(path, ["md"]) {
        true => (ReportFormat::Markdown, markdown::SIGNATURE),
        false => (ReportFormat::Page, page::SIGNATURE),
    };
    if files.exists(path) {
        let head = files.read_start(path, HEAD_BYTES).with_context(|| name.to_string())?;
        let is_a_report = head.is_empty() || String::from_utf8_lossy(&head).contains(signature);
        ensure!(is_a_report, "{name} is there already, and is no report; choose another name");
    }
    Ok(format)
}
