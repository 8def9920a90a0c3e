//! The `.bspw` file around a tree: its header, coordinate frame and checksum. `docs/formats.md` has the layout.

use std::io::{self, Read, Write};

use glam::{DVec3, Vec3};

use super::Bsp;
use super::encoding::{Decoder, LoadError, VERSION, require};

/// As in PNG, the line endings and the end-of-file byte reveal a transfer that converted the file as text.
pub(crate) const MAGIC: &[u8; 8] = b"BSPW\r\n\x1a\n";

/// The magic, the version and the length of the body.
const HEADER_BYTES: u64 = 20;

/// The longest body that is read. Even the largest tree is smaller.
const MAX_BODY_BYTES: u64 = 32 << 30;

/// A tree from a `.bspw` file, and the coordinate frame of the level that the tree was built from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// The tree.
    pub tree: Bsp,
    /// The tree's origin, in the level's coordinates. `bspwalk build` recentres a level that lies far
    /// from its own origin, so subtract this from the points of a query, and add it to the points of a result.
    pub origin: DVec3,
    /// The level's unit vector that points up.
    pub up: Vec3,
    /// Metres in one of the level's units.
    pub scale: f64,
    /// The `bspwalk` program's own data, such as names and colours, which the library does not interpret.
    #[cfg_attr(not(feature = "program"), expect(dead_code))]
    pub(crate) level_data: Vec<u8>,
}

impl Bsp {
    /// Writes the tree as a `.bspw` file.
    ///
    /// The file is labelled as being in metres with Y up. A tree with another unit or up axis still
    /// loads unchanged; to view such a tree, give the program `--scale` and `--up`.
    ///
    /// # Errors
    ///
    /// Any error of the writer.
    pub fn save(&self, writer: impl Write) -> io::Result<()> {
        self.save_with(DVec3::ZERO, Vec3::Y, 1.0, &[], writer)
    }

    pub(crate) fn save_with(
        &self,
        origin: DVec3,
        up: Vec3,
        scale: f64,
        level_data: &[u8],
        mut writer: impl Write,
    ) -> io::Result<()> {
        let mut body = Vec::with_capacity(self.bytes() + level_data.len());
        body.extend([origin.x, origin.y, origin.z, scale].into_iter().flat_map(f64::to_le_bytes));
        body.extend(up.to_array().into_iter().flat_map(f32::to_le_bytes));
        self.encode(&mut body);
        body.extend(level_data);
        let header = [MAGIC.as_slice(), &VERSION.to_le_bytes(), &(body.len() as u64).to_le_bytes()].concat();
        for part in [&header, &body, checksum(&header, &body).to_le_bytes().as_slice()] {
            writer.write_all(part)?;
        }
        writer.flush()
    }

    /// Reads a `.bspw` file, and nothing past its end. The tree is not rebuilt, and every index is checked.
    ///
    /// ```
    /// # use bspwalk::{Bsp, BuildOptions};
    /// # let tree = Bsp::build([], BuildOptions::default())?;
    /// let mut file = Vec::new();
    /// tree.save(&mut file)?;
    /// let saved = Bsp::load(file.as_slice())?;
    /// assert_eq!(saved.tree.stats().nodes, tree.stats().nodes);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the reader fails, or the data is cut short, damaged or of a later version.
    pub fn load(mut reader: impl Read) -> Result<Saved, LoadError> {
        let header = read_exactly(&mut reader, HEADER_BYTES)?;
        let mut fields = Decoder(header.strip_prefix(MAGIC).ok_or(LoadError::NotATree)?);
        match fields.u32()? {
            VERSION => {}
            other => return Err(LoadError::UnknownVersion(other)),
        }
        let length = fields.u64()?;
        require(length <= MAX_BODY_BYTES, "its length is impossible")?;
        let body = read_exactly(&mut reader, length)?;
        let stored_checksum = Decoder(&read_exactly(&mut reader, 4)?).u32()?;
        require(stored_checksum == checksum(&header, &body), "its checksum is wrong")?;

        let mut fields = Decoder(&body);
        let origin = DVec3::new(fields.f64()?, fields.f64()?, fields.f64()?);
        let scale = fields.f64()?;
        let up = fields.vec3()?;
        require(
            origin.is_finite() && scale.is_finite() && scale > 0.0 && up.is_normalized(),
            "its frame is impossible",
        )?;
        let tree = Self::decode(&mut fields)?;
        Ok(Saved { tree, origin, up, scale, level_data: fields.0.to_vec() })
    }
}

fn checksum(header: &[u8], body: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header);
    hasher.update(body);
    hasher.finalize()
}

/// The buffer grows only as data arrives, so a damaged `length` cannot cause a huge allocation.
fn read_exactly(reader: &mut impl Read, length: u64) -> Result<Vec<u8>, LoadError> {
    let mut bytes = Vec::new();
    reader.take(length).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == length { Ok(bytes) } else { Err(LoadError::CutShort) }
}
