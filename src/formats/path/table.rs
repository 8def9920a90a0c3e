//! The rows of a table, under its header.

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail};
use csv::{ReaderBuilder, StringRecord, Terminator};

use super::fields::Field;
use super::header::Header;
use super::sample::{Row, Value};
use crate::text::quoted;

pub fn rows(under_header: impl Read, header: Header) -> impl Iterator<Item = Result<Row>> {
    // With one terminator after every row, the reader's position tells the line that a row ends on.
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(header.delimiter)
        .terminator(Terminator::Any(header.terminator))
        .from_reader(under_header.chain(std::io::repeat(header.terminator).take(1)));
    let mut record = StringRecord::new();
    std::iter::from_fn(move || {
        loop {
            match reader.read_record(&mut record) {
                Err(error) => return Some(Err(error.into())),
                Ok(false) => return None,
                Ok(true) if is_blank_or_comment(&record) => {}
                Ok(true) => {
                    let line = header.line + (reader.position().line() - 1).max(reader.position().record());
                    return Some(row(&record, &header, line).with_context(|| format!("line {line}")));
                }
            }
        }
    })
}

/// A spreadsheet's errors, such as `#VALUE!` and `#N/A`, are no comments.
fn is_blank_or_comment(record: &StringRecord) -> bool {
    let text = record.as_slice().trim_ascii().as_bytes();
    text.is_empty() || text == b"#" || (text.starts_with(b"#") && !text[1].is_ascii_uppercase())
}

fn row(record: &StringRecord, Header { names, seconds_per_unit, .. }: &Header, line: u64) -> Result<Row> {
    if record.iter().skip(names.0.len()).any(|cell| !cell.trim_ascii().is_empty()) {
        bail!(
            "it has {} values, and the header has {} names; if the decimal mark is a comma, set the columns \
             apart with semicolons",
            record.len(),
            names.0.len()
        );
    }
    let mut row = Row::on_line(line);
    for (column, (name, field)) in names.0.iter().enumerate() {
        match (*field, record.get(column).unwrap_or_default().trim_ascii()) {
            (Some(Field::Time | Field::Position(_)), "") => bail!("the column {} has no value", quoted(name)),
            (None, _) | (_, "") => {}
            (Some(field), text) => {
                row.set(field, name, &Value::Text(text.into())).map_err(|error| anyhow!("the column {error}"))?
            }
        }
    }
    row.time = row.time.map(|time| time * seconds_per_unit);
    Ok(row)
}
