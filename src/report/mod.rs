//! A check's result as something to hand over: JSON, sentences, a page with plans, and a comment in Markdown.

mod baseline;
mod content;
mod file;
mod markdown;
mod opener;
mod page;
mod plan;
mod sentences;
mod storeys;
#[cfg(test)]
mod tests;

pub use baseline::read_baseline;
pub use content::{CheckedLevel, Content, Recorder};
pub use file::{ReportFormat, check_report_path};
pub use opener::{Opener, format_body, link_fields};
pub use sentences::write_sentences;
