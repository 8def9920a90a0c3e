//! The table of readers. The file dialog's filter, the help and the error messages follow from it.

use super::reader::{Reader, Role};
use super::{ati, bspw, gltf, obj, quake, sandbox};

/// If two readers accept a file, the earlier one is used.
pub const READERS: &[Reader] = &[
    sandbox::READER,
    obj::READER,
    gltf::READER,
    #[cfg(feature = "fbx-reader")]
    super::fbx::READER,
    quake::READER,
    bspw::READER,
    ati::READER,
];

pub const ARCHIVE_EXTENSIONS: [&str; 3] = ["zip", "pk3", "pak"];

pub fn level_extensions() -> impl Iterator<Item = &'static str> {
    READERS.iter().flat_map(|reader| reader.extensions).copied()
}

/// The formats that a modelling program can export, as in "OBJ, glTF or GLB".
pub fn mesh_format_names() -> String {
    list_names(Role::Export)
}

/// Every kind of level file, worded to follow "an" in a sentence: "OBJ or glTF file, a compiled Quake map, ...".
pub fn describe_level_files() -> String {
    let [exports, maps, trees] = [Role::Export, Role::GameMap, Role::SavedTree].map(list_names);
    format!("{exports} file, a compiled {maps} map, a zip of one of those, a saved tree ({trees})")
}

fn list_names(role: Role) -> String {
    let names: Vec<&str> =
        READERS.iter().filter(|reader| reader.role == role).flat_map(|reader| reader.names).copied().collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}
