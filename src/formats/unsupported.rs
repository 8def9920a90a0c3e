//! Formats that are recognised but not supported. The error names the format, and says what to do instead.

use super::head::FileHead;
use super::table::mesh_format_names;

/// What the user can do with an unsupported file.
#[derive(Clone, Copy)]
enum Advice {
    Export,
    Convert,
    Custom(&'static str),
}

use Advice::{Convert, Custom, Export};

const FROM_EDITOR: Advice =
    Custom("export it as OBJ from a map editor such as TrenchBroom, or convert it with a BSP-to-OBJ tool");
const UNPACK: Advice = Custom("unpack it, and open the level inside");
const OPEN_LEVEL: Advice = Custom("open the level file that uses it");

const BLENDER: (&str, Advice) = ("a Blender file", Export);
const UNKNOWN: (&str, Advice) = ("in a format that is not read", Export);

/// Each row has the bytes that a file may start with, the name of its format, and the advice for the user.
const SIGNATURES: &[(&[&[u8]], &str, Advice)] = &[
    #[cfg(not(feature = "fbx-reader"))]
    (&[b"Kaydara FBX", b"; FBX"], "an FBX file, which only a full build of the desktop program reads", Convert),
    (&[b"BLENDER"], BLENDER.0, BLENDER.1),
    (
        &[b"2PSB", b"IBSP", b"QBSP", b"VBSP", b"RBSP"],
        "a compiled map of Quake II, Source or another such game",
        FROM_EDITOR,
    ),
    (&[b"version https://git-lfs"], "a Git LFS pointer, not the file itself", Custom("run `git lfs pull`")),
    (&[b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!"], "a compressed file", UNPACK),
    (&[b"\x89PNG", b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1", b"RIFF", b"DDS "], "an image", OPEN_LEVEL),
    (&[b"ply\n", b"ply\r"], "a PLY file", Convert),
    (&[b"solid "], "an STL file", Convert),
    (&[b"PXR-USDC", b"#usda"], "a USD file", Convert),
    (&[b"<!DOCTYPE html", b"<!doctype html", b"<html"], "a web page", Custom("download the level's raw file")),
    (&[b"<?xml"], "an XML file, such as Collada", Convert),
    // The usual first characters of an OBJ or a JSON file, encoded as UTF-16 without a byte-order mark.
    (
        &[
            b"#\0 \0", b"v\0 \0", b"o\0 \0", b"m\0t\0", b"\0#\0 ", b"\0v\0 ", b"\0o\0 ", b"\0m\0t", b"{\0\"\0",
            b"{\0\r\0", b"{\0\n\0",
        ],
        "UTF-16 text with no byte-order mark",
        Custom("save it as UTF-8"),
    ),
];

/// The error message for the file, if it is of a recognised but unsupported format.
pub fn known_refusal(head: &FileHead) -> Option<String> {
    let text = head.text.as_deref().unwrap_or_default();
    let by_signature =
        SIGNATURES.iter().find(|(signatures, ..)| signatures.iter().any(|start| head.starts_with(start)));
    let kind = match (head.extension.as_str(), by_signature) {
        // Blender compresses its files, so going by the signature would wrongly advise unpacking them.
        ("blend", _) if head.is_binary() || !text.is_ascii() => BLENDER,
        (_, Some(&(_, what, advice))) => (what, advice),
        _ if head.bytes.is_empty() => ("an empty file", Custom("export it again")),
        _ if text.lines().any(|line| line.trim_start().starts_with("\"classname\" \"")) => {
            ("a Quake or Source map's source", FROM_EDITOR)
        }
        ("mtl", _) if head.json().is_none() => ("a material file", OPEN_LEVEL),
        ("bin", _) if head.is_binary() => ("a buffer file", OPEN_LEVEL),
        ("stl" | "3ds" | "max" | "skp" | "mb", _) if head.is_binary() => UNKNOWN,
        _ => return None,
    };
    Some(message(kind))
}

/// The error message for a file whose format is not recognised.
pub fn unknown_refusal() -> String {
    message(UNKNOWN)
}

fn message((what, advice): (&str, Advice)) -> String {
    match advice {
        Export => format!("this is {what}; export the level as {}", mesh_format_names()),
        Convert => format!("this is {what}; import it into Blender, and export it as {}", mesh_format_names()),
        Custom(advice) => format!("this is {what}; {advice}"),
    }
}
