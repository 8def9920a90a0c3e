//! Parsers for the values of flags that several commands have.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::DVec3;

use crate::entity::Target;
use crate::level::{Length, parse_point};
use crate::names::Named;

/// A parser for a flag that takes one of an enum's names.
pub fn one_of<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::all().map(T::name))
        .try_map(|name| T::from_name(&name).ok_or("it is not one of the names"))
}

pub fn point(text: &str) -> Result<DVec3, &'static str> {
    parse_point(text).ok_or("write three numbers like 4,1.7,-2")
}

/// Text that is only numbers and commas is meant as a point, and any other is a name.
pub fn target(text: &str) -> Result<Target, &'static str> {
    let is_numeric = text.split(',').all(|part| part.trim().is_empty() || part.trim().parse::<f64>().is_ok());
    if is_numeric && (text.contains(',') || text.trim().is_empty()) {
        point(text).map(Target::Point)
    } else {
        Ok(Target::Name(text.into()))
    }
}

pub fn length(text: &str) -> Result<Length, &'static str> {
    let number = |text: &str| text.trim().parse().map_err(|_| "write a number, such as 35 or 0.35m");
    match text.strip_suffix('m') {
        Some(metres) => number(metres).map(Length::Metres),
        None => number(text).map(Length::Units),
    }
}

/// A length that is finite, and zero or more.
pub fn distance(text: &str) -> Result<Length, &'static str> {
    let parsed @ (Length::Units(number) | Length::Metres(number)) = length(text)?;
    (0.0..1e15).contains(&number).then_some(parsed).ok_or("write a length that is zero or more")
}
