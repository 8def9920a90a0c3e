//! The file formats: one table of readers, and a file or folder for each.
//!
//! A reader is given a file's bytes and the [`Files`](crate::files::Files) that it lies in, and
//! returns a mesh.

mod archive;
pub mod ati;
pub mod bspw;
mod conventions;
#[cfg(feature = "fbx-reader")]
mod fbx;
mod gltf;
mod head;
mod identify;
#[cfg(feature = "viewer")]
mod images;
mod obj;
mod own_json;
pub mod path;
#[cfg(test)]
pub use quake::testing as map_testing;
mod quake;
mod reader;
pub mod sandbox;
mod table;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod unsupported;

pub use archive::{SeveralLevels, choose_level, has_extension};
pub use identify::{FileKind, check_replaces_only, identify, openable_extensions};
#[cfg(feature = "viewer")]
pub use images::load_textures;
pub use obj::textures_named_in;
pub use own_json::{LESSONS_FORMAT, SETUP_FORMAT};
pub use quake::MapEntities;
pub use reader::{CollisionRules, Contents, MAX_FILE_BYTES, ReadInput, ReadOptions, Role};
pub use table::{ARCHIVE_EXTENSIONS, describe_level_files, level_extensions};
