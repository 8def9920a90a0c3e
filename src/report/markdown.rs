//! The report as a comment on a pull request.

use glam::DVec3;

use super::content::{ChangesEntry, CheckedLevel, Content, FindingEntry, named, place};
use super::opener::Opener;
use crate::text::printable;

/// The first line. A job can find its earlier comment by it.
pub const SIGNATURE: &str = "<!-- bspwalk check -->";

/// The most rows of a list. With that, a comment stays far below GitHub's limit of 65,536 characters.
const MAX_ROWS: usize = 8;

/// The most characters of a sentence, a note or a command.
const MAX_CHARS: usize = 500;

pub fn comment(checked: CheckedLevel, content: &Content, opener: &Opener) -> String {
    let (level, frame) = (checked.level, &checked.level.frame);
    let sign = if content.failures.is_empty() { "✅" } else { "❌" };
    let mut parts = vec![
        format!("{SIGNATURE}\n### {sign} {}", code(&content.level)),
        format!("**{}**", content.verdict),
        prose(format!("{}. {}", content.describe_coverage(checked), content.warnings.join(" ")).trim_end()),
    ];
    let ways_to_open = |point: DVec3| {
        let point = frame.rounded_in_file(frame.local(point));
        let link = opener.link_to(level, point).filter(|link| link.len() <= 2 * MAX_CHARS);
        let link = link.map(|link| format!(" [Open it]({link})")).unwrap_or_default();
        format!("{link}\n  {}", code(&opener.command_to(point)))
    };
    parts.extend(content.changes.as_ref().map(|changes| changes_list(checked, changes, &ways_to_open)));

    let exits = content.exits.iter().map(|exit| {
        let steps: Vec<&str> = exit.steps.iter().map(|step| step.text.as_str()).collect();
        let way = if steps.len() > 1 { format!(" The way: {}.", steps.join("; ")) } else { String::new() };
        format!("{}: {}{}", code(&exit.name), prose(&exit.describe()), prose(&way))
    });
    parts.extend(list("**Exits**", exits));

    let (mut accepted, mut open): (Vec<_>, Vec<_>) = content.findings.iter().partition(|finding| finding.accepted);
    open.sort_by_key(|finding| (!finding.fails, finding.new != Some(true)));
    let finding = |finding: &&FindingEntry| {
        let remark = if finding.fails { "" } else { " (fails no check)" };
        let (summary, advice) = (prose(&finding.summary), &finding.advice);
        format!("{}{remark}. {summary} {advice}{}", heading(finding), ways_to_open(finding.position))
    };
    parts.extend(list("**Findings**", open.iter().map(finding)));

    let missed = content.goals.iter().filter(|goal| !goal.reached).map(|goal| {
        let name = goal.name.as_deref().map_or("Goal".into(), code);
        format!("{name} at {}. {}", place(goal.position), prose(&goal.describe(frame, content.complete)))
    });
    let reached = content.goals.iter().filter(|goal| goal.reached).count();
    let title = format!("**Goals:** {reached} of {} reached", content.goals.len());
    parts.extend(list(&title, missed).or((reached > 0).then_some(title)));

    let note = |finding: &&FindingEntry| match finding.note.split_whitespace().collect::<Vec<_>>().join(" ").as_str() {
        "" => heading(finding),
        note => format!("{}: {}", heading(finding), words_of(&[&shortened(note)])),
    };
    accepted.sort_by_key(|finding| finding.new != Some(true));
    let unfolded = if accepted.first().is_some_and(|finding| finding.new == Some(true)) { " open" } else { "" };
    let title = format!("<details{unfolded}><summary>{} accepted</summary>", accepted.len());
    parts.extend(list(&title, accepted.iter().map(note)).map(|list| list + "\n\n</details>"));
    parts.join("\n\n") + "\n"
}

fn heading(finding: &FindingEntry) -> String {
    let new = if finding.new == Some(true) { "**New:** " } else { "" };
    format!(
        "{new}**{}** at {}{}",
        finding.kind.0.title(),
        place(finding.position),
        prose(&named(", by ", &finding.object))
    )
}

fn changes_list(checked: CheckedLevel, changes: &ChangesEntry, ways_to_open: &dyn Fn(DVec3) -> String) -> String {
    let frame = &checked.level.frame;
    let title = format!("**Since the baseline:** {}.", changes.summary);
    let gained = changes.gained.iter().map(|piece| {
        let needs = piece.needs.map(|needs| format!(" {}", needs.sentence())).unwrap_or_default();
        format!("Gained: {}.{needs}{}", prose(&piece.describe(frame)), ways_to_open(piece.position))
    });
    let ways = changes.ways.iter().map(|sentence| prose(sentence));
    let lost = changes.lost.iter().map(|piece| format!("Lost: {}.", prose(&piece.describe(frame))));
    let gone = changes.gone.iter().map(|gone| format!("Gone: {} at {}.", gone.kind.0.title(), place(gone.position)));
    let rows = [first_rows(ways), first_rows(gained), first_rows(lost), first_rows(gone)].concat();
    if rows.is_empty() { title } else { format!("{title}\n{rows}") }
}

/// `None` if there are no rows.
fn list(title: &str, rows: impl Iterator<Item = String>) -> Option<String> {
    let rows = first_rows(rows);
    (!rows.is_empty()).then(|| format!("{title}\n{rows}"))
}

fn first_rows(mut rows: impl Iterator<Item = String>) -> String {
    let first: String = rows.by_ref().take(MAX_ROWS).map(|row| format!("\n- {row}")).collect();
    match rows.count() {
        0 => first,
        more => format!("{first}\n- and {more} more"),
    }
}

fn shortened(text: &str) -> String {
    let text = printable(text);
    text.char_indices().nth(MAX_CHARS).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
}

/// A code span. Only there does GitHub make nothing of a text: a backslash does not stop a mention or an address.
fn code(text: &str) -> String {
    let text = shortened(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Sentences that may hold a user's words. Names in quotes become code, and so does any other word that is not plain.
fn prose(text: &str) -> String {
    words_of(&shortened(text).split('"').collect::<Vec<_>>())
}

/// Every second part is a name.
fn words_of(parts: &[&str]) -> String {
    let mut runs: Vec<(bool, String)> = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let is_a_name = index % 2 == 1 && index + 1 < parts.len();
        let words: Vec<&str> = if is_a_name { vec![part] } else { part.split_inclusive(' ').collect() };
        for word in words {
            let is_code = is_a_name || !is_plain(word);
            // Two code spans that touch would run their fences together.
            match runs.last_mut() {
                Some((true, run)) if is_code => *run += word,
                _ => runs.push((is_code, word.into())),
            }
        }
    }
    let written = |(is_code, run): (bool, String)| match is_code {
        true => code(run.trim_end()) + &run[run.trim_end().len()..],
        false => run,
    };
    runs.into_iter().map(written).collect()
}

/// Words and numbers, with the punctuation of a sentence after them.
fn is_plain(word: &str) -> bool {
    let word = word.trim_end_matches([' ', '.', ':', '?', '!']);
    let is_a_number = word.chars().all(|c| c.is_ascii_digit() || "().,-°%;".contains(c));
    is_a_number || word.chars().all(|c| c.is_alphanumeric() || "(),;'\"/-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::quoted;

    #[test]
    fn names_become_code_and_plain_words_stay() {
        assert_eq!(prose(r#"Take "Key_Red", 2.5 m² (at -1.0,2)."#), "Take `Key_Red`, 2.5 m² (at -1.0,2).");
        assert_eq!(prose("ask @ann, see www.a.test or #12 <b>"), "ask `@ann,` see `www.a.test` or `#12 <b>`");
        assert_eq!(words_of(&[r#"The "well" is 2" wide, w/ Ann!"#]), r#"The "well" is 2" wide, w/ Ann!"#);
        assert_eq!(prose(&quoted("a`b")), "`` a`b ``");
        assert_eq!(prose(&quoted("x\"![](y)\"`")), "`` x![](y)` ``");
    }
}
