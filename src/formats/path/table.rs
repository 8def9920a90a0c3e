//! The rows of a table, under its header.

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail};
use csv::{ReaderBuilder, StringRecord, Terminator};
use glam::DVec3;

use super::header::Header;
use super::sample::{Row, Sample};
use crate::text::quoted;

pub fn rows(under_header: &str, header: Header) -> impl Iterator<Item = Result<Row>> {
    // With one terminator after every row, the reader's position tells the line that a row ends on.
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(header.delimiter)
        .terminator(Terminator::Any(header.terminator))
        .from_reader(under_header.as_bytes().chain(std::io::repeat(header.terminator).take(1)));
    let mut record = StringRecord::new();
    std::iter::from_fn(move || {
        loop {
            match reader.read_record(&mut record) {
                Err(error) => return Some(Err(error.into())),
                Ok(false) => return None,
                Ok(true) if is_blank_or_comment(&record) => {}
                Ok(true) => {
                    let line = header.line + (reader.position().line() - 1).max(reader.position().record());
                    return Some(
                        Cells { record: &record, header: &header }.row(line).with_context(|| format!("line {line}")),
                    );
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

struct Cells<'a> {
    record: &'a StringRecord,
    header: &'a Header,
}

impl Cells<'_> {
    fn row(&self, line: u64) -> Result<Row> {
        let Header { names, time, seconds_per_unit, position, velocity, grounded, crouched, teleport, .. } =
            self.header;
        if (names.len()..self.record.len()).any(|column| !self.text(column).is_empty()) {
            bail!(
                "it has {} values, and the header has {} names; if the decimal mark is a comma, set the columns \
                 apart with semicolons",
                self.record.len(),
                names.len()
            );
        }
        let given_velocity = velocity.filter(|columns| columns.iter().any(|column| !self.text(*column).is_empty()));
        let sample = Sample {
            time: 0.0,
            position: self.vector(*position)?,
            velocity: given_velocity
                .map(|columns| self.vector(columns))
                .transpose()?
                .map(|velocity| velocity.as_vec3()),
            grounded: self.flag(*grounded)?,
            crouched: self.flag(*crouched)?.unwrap_or(false),
            teleport: self.flag(*teleport)?.unwrap_or(false),
        };
        let time = time.map(|column| self.number(column)).transpose()?.map(|time| time * seconds_per_unit);
        Ok(Row { line, time, sample })
    }

    fn text(&self, column: usize) -> &str {
        self.record.get(column).unwrap_or_default().trim_ascii()
    }

    fn vector(&self, [x, y, z]: [usize; 3]) -> Result<DVec3> {
        Ok(DVec3::new(self.number(x)?, self.number(y)?, self.number(z)?))
    }

    fn number(&self, column: usize) -> Result<f64> {
        let text = self.text(column);
        let number = text.parse().or_else(|_| text.trim_matches('"').replace(',', ".").parse());
        number.ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| self.refusal(column, "a number"))
    }

    /// `None` for an empty cell, or a column that the table lacks.
    fn flag(&self, column: Option<usize>) -> Result<Option<bool>> {
        let Some(column) = column.filter(|column| !self.text(*column).is_empty()) else { return Ok(None) };
        // Spreadsheets translate the two words.
        let is_one_of = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(self.text(column)));
        let is_true = is_one_of(["true", "yes", "wahr", "vrai", "verdadero"]);
        if is_true || is_one_of(["false", "no", "falsch", "faux", "falso"]) {
            return Ok(Some(is_true));
        }
        self.number(column).map(|number| Some(number != 0.0)).map_err(|_| self.refusal(column, "true, false, 1 or 0"))
    }

    fn refusal(&self, column: usize, expected: &str) -> anyhow::Error {
        let name = quoted(&self.header.names[column]);
        match self.text(column) {
            "" => anyhow!("the column {name} has no value"),
            text => {
                anyhow!("the column {name} has {}, which is not {expected}", quoted(text))
            }
        }
    }
}
