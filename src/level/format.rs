//! Telling a file's format by its contents. The extension only settles what they leave open.

use std::path::Path;

use anyhow::{Result, bail};

use crate::bsp::MAGIC;
use crate::files;
use crate::text::decode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Obj,
    Gltf,
    Bspw,
    Ati,
    Recording,
}

/// How much of a file's start is looked at.
const HEAD_BYTES: u64 = 4096;

const EXPORT: &str = "export the level as glTF (.glb) or OBJ";
const CONVERT: &str = "import it into Blender, and export it as glTF (.glb) or OBJ";
const FROM_EDITOR: &str =
    "export it as OBJ from a map editor such as TrenchBroom, or convert it with a BSP-to-OBJ tool";
const UNPACK: &str = "unpack it, and open the level inside";
const OPEN_LEVEL: &str = "open the .obj or .gltf file that uses it";

/// How other files start, what they are, and what to do about it.
const OTHERS: &[(&[&[u8]], &str, &str)] = &[
    (&[b"Kaydara FBX", b"; FBX"], "an FBX file", CONVERT),
    (&[b"BLENDER"], "a Blender file", EXPORT),
    (
        &[b"\x1d\0\0\0", b"\x1e\0\0\0", b"BSP2", b"2PSB", b"IBSP", b"VBSP", b"RBSP"],
        "a compiled Quake or Source map",
        FROM_EDITOR,
    ),
    (&[b"version https://git-lfs"], "a Git LFS pointer, not the file itself", "run `git lfs pull`"),
    (&[b"PK\x03\x04", b"PK\x05\x06"], "a zip archive", UNPACK),
    (&[b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!"], "a compressed file", UNPACK),
    (&[b"\x89PNG", b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1", b"RIFF", b"DDS "], "an image", OPEN_LEVEL),
    (&[b"ply\n", b"ply\r"], "a PLY file", CONVERT),
    (&[b"solid "], "an STL file", CONVERT),
    (&[b"PXR-USDC", b"#usda"], "a USD file", CONVERT),
    (&[b"<!DOCTYPE html", b"<!doctype html", b"<html"], "a web page", "download the level's raw file"),
    (&[b"<?xml"], "an XML file, such as Collada", CONVERT),
];

/// For a format that is not read, the error says what it is.
pub fn identify_file(path: &Path) -> Result<Format> {
    identify(&files::read_start(path, HEAD_BYTES)?, path)
}

fn identify(head: &[u8], path: &Path) -> Result<Format> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let text = decode(head);
    let text = text.trim_end_matches('\0').trim_start();
    let starts_with = |magic: &&[u8]| head.starts_with(magic) || text.as_bytes().starts_with(magic);
    let has_vertices = text.split(['\n', '\r']).filter(|line| line.starts_with("v ")).count() >= 3;
    let (is_binary, is_json) = (text.contains('\0') && !has_vertices, text.starts_with('{'));
    let (what, advice) = match (OTHERS.iter().find(|(magics, ..)| magics.iter().any(starts_with)), extension.as_str()) {
        _ if head.starts_with(&MAGIC[..4]) => return Ok(Format::Bspw),
        _ if head.starts_with(b"glTF") => return Ok(Format::Gltf),
        // Blender compresses its files.
        (_, "blend") if is_binary || !text.is_ascii() => ("a Blender file", EXPORT),
        (Some(&(_, what, advice)), _) => (what, advice),
        _ if head.is_empty() => ("an empty file", "export it again"),
        (_, "bspw") if is_binary => return Ok(Format::Bspw),
        _ if text.lines().any(|line| line.trim_start().starts_with("\"classname\" \"")) => {
            ("a Quake or Source map's source", FROM_EDITOR)
        }
        _ if is_json
            && !text.contains("\"asset\"")
            && ["\"inputs\"", "\"level\""].iter().any(|key| text.contains(key)) =>
        {
            return Ok(Format::Recording);
        }
        _ if is_json && !is_binary => return Ok(Format::Gltf),
        (_, "mtl") => ("a material file", OPEN_LEVEL),
        (_, "stl" | "3ds" | "max" | "skp" | "mb" | "bin") if is_binary => ("in a format that is not read", EXPORT),
        // An ATI file has no header, but its first node ends in flags from 0 to 3.
        _ if is_binary && (extension == "bsp" || matches!(head.get(36..40), Some([0..=3, 0, 0, 0]))) => {
            return Ok(Format::Ati);
        }
        _ if is_binary => ("in a format that is not read", EXPORT),
        _ => return Ok(Format::Obj),
    };
    bail!("this is {what}; {advice}")
}

/// Refuses to let a save overwrite another kind of file than its own, which it calls a `noun`.
pub fn check_replaces_only(path: &Path, own: &[Format], noun: &str) -> Result<()> {
    let is_free = path.metadata().map_or(true, |there| there.len() == 0);
    let is_own = || identify_file(path).is_ok_and(|format| own.contains(&format));
    anyhow::ensure!(is_free || is_own(), "{} is there already, and is no {noun}; choose another name", path.display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contents_win_over_the_extension() {
        let ati_node = [[0, 0, 128, 63]; 9].concat().into_iter().chain([2, 0, 0, 0]).collect::<Vec<u8>>();
        for (head, format) in [
            (b"v 0 0 0\n\0\0".as_slice(), Format::Obj),
            (b"v\0 \x000\0", Format::Obj),
            (b"\xef\xbb\xbf\n{\"asset\"", Format::Gltf),
            (b"glTF\x02\0", Format::Gltf),
            (MAGIC, Format::Bspw),
            (&ati_node, Format::Ati),
        ] {
            for name in ["level.obj", "level.GLB", "level"] {
                assert_eq!(identify(head, Path::new(name)).unwrap(), format, "{head:?} as {name}");
            }
        }
    }

    #[test]
    fn other_formats_are_named_with_a_way_out() {
        for (head, name, expected) in [
            (b"Kaydara FBX Binary  \0".as_slice(), "a.obj", "FBX file; import it"),
            (b"\x28\xb5\x2f\xfd\0", "a.blend", "Blender file; export"),
            (b"\x1d\0\0\0", "e1m1.bsp", "Quake"),
            (b"// Game: Quake\n{\n\"classname\" \"worldspawn\"", "e1m1.map", "Quake"),
            (b"PK\x03\x04", "a.glb", "zip archive; unpack"),
            (b"version https://git-lfs.github.com/spec/v1\n", "a.bspw", "git lfs pull"),
        ] {
            let message = identify(head, Path::new(name)).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
