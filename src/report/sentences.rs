//! The report for a terminal.

use std::io::{self, Write};

use super::content::{ChangesEntry, CheckedLevel, Content, ExitEntry, FindingEntry, named, place};
use crate::level::Frame;
use crate::text::quoted;

/// The most pieces of ground in a list.
const MAX_PIECES: usize = 5;

const RECORDING: &str = "\n  Its recording is ";

pub fn write_sentences(out: &mut impl Write, checked: CheckedLevel, content: &Content) -> io::Result<()> {
    let (level, frame) = (checked.level, &checked.level.frame);
    let (coverage, collision) = (content.describe_coverage(checked), level.describe_collision());
    writeln!(out, "{coverage} in {} (collision: {collision}). The check took {:.1} s.", level.source, content.seconds)?;
    // The command has put the warning of an incomplete search on standard error.
    let of_the_search = checked.report.warning(level);
    for warning in content.warnings.iter().filter(|warning| Some(*warning) != of_the_search.as_ref()) {
        writeln!(out, "{warning}")?;
    }
    if content.findings.is_empty() && content.complete {
        writeln!(out, "It found no fall, no trap and no near miss.")?;
    }
    content.exits.iter().try_for_each(|exit| write_exit(out, exit))?;
    content.findings.iter().try_for_each(|finding| write_finding(out, finding))?;
    for goal in &content.goals {
        write!(out, "\nGoal at {}{}", place(goal.position), named(", ", &goal.name))?;
        write!(out, "\n  {}{}", goal.describe(frame, content.complete), named(RECORDING, &goal.recording))?;
        writeln!(out, "{}", named("\n  That of the way back is ", &goal.return_recording))?;
    }
    if !content.unreached.is_empty() {
        writeln!(out, "\nThe largest floors that are not reached")?;
    }
    for piece in content.unreached.iter().take(MAX_PIECES) {
        writeln!(out, "  {}", piece.describe(frame))?;
    }
    content.changes.as_ref().map_or(Ok(()), |changes| write_changes(out, changes, frame))
}

fn write_exit(out: &mut impl Write, exit: &ExitEntry) -> io::Result<()> {
    write!(out, "\nExit at {}, {}\n  {}", place(exit.position), quoted(&exit.name), exit.describe())?;
    for (number, step) in (1..).zip(&exit.steps) {
        write!(out, "\n  {number:>2}. {} (at {})", step.text, place(step.position))?;
    }
    writeln!(out, "{}{}", named(RECORDING, &exit.recording), named("\n  The way there is ", &exit.closest_recording))
}

fn write_finding(out: &mut impl Write, finding: &FindingEntry) -> io::Result<()> {
    let status = match (finding.accepted, finding.note.as_str()) {
        (true, "") => " (accepted)".into(),
        (true, note) => format!(" (accepted: {})", quoted(note)),
        (false, _) if finding.new == Some(true) => " (new)".into(),
        (false, _) => String::new(),
    };
    write!(
        out,
        "\n{} at {}{}{status}",
        finding.kind.0.title(),
        place(finding.position),
        named(", by ", &finding.object)
    )?;
    writeln!(out, "\n  {}{}", finding.summary, named(RECORDING, &finding.recording))
}

fn write_changes(out: &mut impl Write, changes: &ChangesEntry, frame: &Frame) -> io::Result<()> {
    writeln!(out, "\nSince the baseline: {}", changes.summary)?;
    for sentence in &changes.ways {
        writeln!(out, "  {sentence}")?;
    }
    for gone in &changes.gone {
        writeln!(out, "  Gone: {} at {}", gone.kind.0.title(), place(gone.position))?;
    }
    for (change, pieces) in [("Gained", &changes.gained), ("Lost", &changes.lost)] {
        for piece in pieces {
            writeln!(out, "  {change}: {}{}", piece.describe(frame), named("; its recording is ", &piece.recording))?;
        }
    }
    Ok(())
}
