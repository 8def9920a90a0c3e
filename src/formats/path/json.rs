//! A log of JSON objects: one on each line, or all in one array.

use std::io::BufRead;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::Map;

use super::fields::{Field, Meaning, Names, meaning_of};
use super::sample::{Row, Value};
use crate::text::{printable_error, quoted};

/// An object that is longer than this many bytes has lost its end.
const MAX_OBJECT_BYTES: usize = 1 << 20;

/// The most keys whose meanings are remembered, and listed.
const MAX_KEYS: usize = 200;

/// Reads one object at a time, so that a long log is never held whole.
pub struct JsonRows<R> {
    text: R,
    line: u64,
    object: Vec<u8>,
    keys: Vec<(String, Option<Meaning>)>,
}

/// Whether a text starts as such a log does.
pub fn starts_with_a_sample(text: &str) -> bool {
    JsonRows::new(text.as_bytes()).next().is_some_and(|row| row.is_ok_and(|row| row.sample().is_ok()))
}

impl<R: BufRead> JsonRows<R> {
    pub fn new(text: R) -> Self {
        Self { text, line: 1, object: Vec::new(), keys: Vec::new() }
    }

    /// Those of the objects so far.
    pub fn names(&self) -> Names {
        let used =
            |meaning: &Option<Meaning>| meaning.filter(|own| !is_outranked(&self.keys, own)).map(|own| own.field);
        let mut names: Vec<_> = self.keys.iter().map(|(key, meaning)| (key.clone(), used(meaning))).collect();
        names.sort_by_key(|(_, field)| *field);
        Names(names)
    }

    /// Copies the next object's text, and returns the line that it starts on. `None` at the end of the file.
    fn find_object(&mut self) -> Result<Option<u64>> {
        self.object.clear();
        let (mut first_line, mut depth, mut is_in_a_string, mut is_escaped) = (None, 0, false, false);
        loop {
            let buffer = self.text.fill_buf()?;
            let (mut used, is_at_the_end) = (0, buffer.is_empty());
            for &byte in buffer {
                used += 1;
                self.line += u64::from(byte == b'\n');
                match byte {
                    b'{' if depth == 0 => (first_line, depth) = (Some(self.line), 1),
                    _ if depth == 0 && (byte.is_ascii_whitespace() || b"[],\0".contains(&byte)) => continue,
                    _ if depth == 0 => {
                        bail!("line {}: a sample must be an object, such as {{\"position\": [1, 2, 3]}}", self.line)
                    }
                    _ if is_escaped => is_escaped = false,
                    b'\\' => is_escaped = true,
                    b'"' => is_in_a_string ^= true,
                    b'{' if !is_in_a_string => depth += 1,
                    b'}' if !is_in_a_string => depth -= 1,
                    _ => {}
                }
                self.object.push(byte);
                if depth == 0 {
                    break;
                }
            }
            self.text.consume(used);
            // The parser says what is wrong with an object that does not end.
            if is_at_the_end || (first_line.is_some() && depth == 0) || self.object.len() > MAX_OBJECT_BYTES {
                return Ok(first_line);
            }
        }
    }

    fn meaning(&mut self, key: &str) -> Option<Meaning> {
        if let Some((_, meaning)) = self.keys.iter().find(|(known, _)| known == key) {
            return *meaning;
        }
        let meaning = meaning_of(key);
        if self.keys.len() < MAX_KEYS {
            self.keys.push((key.into(), meaning));
        }
        meaning
    }

    fn row(&mut self, line: u64) -> Result<Row> {
        let object: Map<String, serde_json::Value> = serde_json::from_slice(&self.object).map_err(|error| {
            let place = format!("line {} column", error.line());
            printable_error(
                error.to_string().replace(&place, &format!("line {} column", line + error.line() as u64 - 1)),
            )
        })?;
        let values = object.iter().filter(|(_, value)| !value.is_null());
        let given: Vec<_> = values.filter_map(|(key, value)| Some((self.meaning(key)?, key, value))).collect();
        if let Some((key, _)) = object.iter().find(|(_, value)| given.is_empty() && value[0].is_object()) {
            bail!("the samples are inside {}; give only that array", quoted(key));
        }
        let mut row = Row::on_line(line);
        for &(meaning, key, value) in
            given.iter().filter(|(own, ..)| !given.iter().any(|(other, ..)| other.outranks(*own)))
        {
            set(&mut row, meaning.field, key, value)?;
            if meaning.field == Field::Time {
                row.time = row.time.zip(Some(meaning.checked_seconds_per_unit(key)?)).map(|(time, unit)| time * unit);
            }
        }
        Ok(row)
    }
}

fn is_outranked(keys: &[(String, Option<Meaning>)], own: &Meaning) -> bool {
    keys.iter().filter_map(|(_, other)| *other).any(|other| other.outranks(*own))
}

fn set(row: &mut Row, field: Field, key: &str, value: &serde_json::Value) -> Result<()> {
    use serde_json::Value::{Array, Bool, Number, Object, String};
    let axis_field = |axis: usize| {
        if field == Field::Position(None) { Field::Position(Some(axis)) } else { Field::Velocity(Some(axis)) }
    };
    let is_a_vector = matches!(field, Field::Position(None) | Field::Velocity(None));
    match value {
        Number(number) => row.set(field, key, &Value::Number(number.as_f64().unwrap_or(f64::NAN))),
        Bool(flag) => row.set(field, key, &Value::Text(if *flag { "true" } else { "false" }.into())),
        String(text) if text.is_empty() => Ok(()),
        // Godot's `JSON.stringify` writes a vector so.
        String(text) if is_a_vector && text.starts_with('(') => {
            let numbers = text.trim_matches(['(', ')']).split(',').map(|number| String(number.trim().into()));
            set(row, field, key, &Array(numbers.collect()))
        }
        String(text) => row.set(field, key, &Value::Text(text.into())),
        Array(numbers) if is_a_vector => {
            ensure!(numbers.len() == 3, "{} must have three numbers", quoted(key));
            numbers.iter().enumerate().try_for_each(|(axis, number)| set(row, axis_field(axis), key, number))
        }
        Object(axes) if is_a_vector => ["x", "y", "z"].iter().enumerate().try_for_each(|(axis, letter)| {
            let number = axes.iter().find(|(name, _)| name.eq_ignore_ascii_case(letter));
            set(row, axis_field(axis), key, number.ok_or_else(|| anyhow!("{} has no {letter}", quoted(key)))?.1)
        }),
        _ => bail!("{} must be a number, a word, true or false", quoted(key)),
    }
}

impl<R: BufRead> Iterator for JsonRows<R> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        let line = self.find_object().transpose()?;
        Some(line.and_then(|line| self.row(line).map_err(|error| error.context(format!("line {line}")))))
    }
}
