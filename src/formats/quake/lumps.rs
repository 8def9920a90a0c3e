//! A map is a list of lumps, each an array of one kind of record.

use anyhow::{Context, Result};
use bytemuck::Pod;

use crate::files::decode_text;

pub const DAMAGED: &str = "the map is damaged or cut short; download or compile it again";

pub struct Lumps<'a> {
    pub file: &'a [u8],
    /// Where in the file the list starts. Each of its entries is an offset and a length.
    pub directory: usize,
}

impl<'a> Lumps<'a> {
    pub fn bytes(&self, number: usize) -> Result<&'a [u8]> {
        let [offset, length]: [u32; 2] = record(self.file, self.directory + 8 * number)?;
        range(self.file, offset, length)
    }

    /// Maps are little-endian, as is every machine that this program runs on.
    pub fn records<T: Pod>(&self, number: usize) -> Result<Vec<T>> {
        Ok(self.bytes(number)?.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

pub fn record<T: Pod>(bytes: &[u8], offset: usize) -> Result<T> {
    let bytes = bytes.get(offset..).and_then(|rest| rest.get(..size_of::<T>()));
    bytes.map(bytemuck::pod_read_unaligned).context(DAMAGED)
}

pub fn item<T>(list: &[T], index: u32) -> Result<&T> {
    list.get(index as usize).context(DAMAGED)
}

pub fn range<T>(list: &[T], first: u32, count: u32) -> Result<&[T]> {
    list.get(first as usize..).and_then(|rest| rest.get(..count as usize)).context(DAMAGED)
}

/// A name in a field of fixed length, in lower case. The games ignore letter case.
pub fn name(field: &[u8]) -> String {
    decode_text(field.split(|byte| *byte == 0).next().unwrap_or_default()).to_lowercase()
}

/// Counts how often the records of one lump are used. A sound map uses each about once, and a
/// damaged one could use all of them for each of its faces.
pub struct UseBudget(usize);

impl UseBudget {
    pub fn of(records: usize) -> Self {
        Self::of_work(records, 4)
    }

    /// For work of up to `each` steps a record. Even a map with few records has some work to do.
    pub fn of_work(records: usize, each: usize) -> Self {
        Self((records + 64).saturating_mul(each))
    }

    pub fn spend(&mut self, count: usize) -> Result<()> {
        self.0 = self.0.checked_sub(count).context(DAMAGED)?;
        Ok(())
    }
}
