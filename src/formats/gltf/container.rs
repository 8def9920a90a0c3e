//! Unpacking a GLB, and parsing the JSON document of a glTF or GLB file.

use anyhow::{Context, Result, ensure};
use gltf_json::Root;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::lists::{check_list_lengths, typed};
use super::nodes::Graph;
use crate::files::decode_text;
use crate::text::quoted;

/// The document, its node graph, and the binary chunk of a GLB.
pub fn parse<'a>(bytes: &'a [u8], warnings: &mut Vec<String>) -> Result<(Root, Graph, Option<&'a [u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let broken = "its JSON is broken or cut short; export it again";
    let json = decode_text(json);
    let json = json.trim_end_matches('\0');
    check_list_lengths(json)?;
    let mut document: Value = serde_json::from_str(json).context(broken)?;
    let version = document.pointer("/asset/version").and_then(Value::as_str).unwrap_or("2.0");
    ensure!(version.starts_with('2'), "this is glTF {}; export it as glTF 2.0", quoted(version));
    if let Some(required) = document["extensionsRequired"].as_array() {
        required.iter().filter_map(Value::as_str).try_for_each(check_extension)?;
    }

    ensure!(document.is_object(), "it is not valid glTF; export it again");
    let nodes = document.get_mut("nodes").and_then(Value::as_array_mut).into_iter().flatten();
    let extras: Vec<Value> = nodes.map(|node| node.get_mut("extras").map(Value::take).unwrap_or_default()).collect();
    simplify(&mut document);
    let graph = Graph::read(&document, &extras, warnings)?;
    // Remove what is not needed from gltf-json, which would refuse the file over a fault in those parts. The
    // nodes and scenes have already been read into `graph`.
    if let Some(lists) = document.as_object_mut() {
        lists.retain(|name, _| !["nodes", "scenes", "animations", "skins", "cameras"].contains(&name.as_str()));
    }
    if let Some(materials) = document.get_mut("materials").and_then(Value::as_array_mut) {
        let used_keys = [
            "name",
            "pbrMetallicRoughness",
            "alphaMode",
            "alphaCutoff",
            "emissiveFactor",
            "emissiveTexture",
            "extensions",
        ];
        for material in materials.iter_mut().filter_map(Value::as_object_mut) {
            material.retain(|key, _| used_keys.contains(&key.as_str()));
        }
    }
    clear_invalid_items::<gltf_json::Material>(&mut document, "materials", warnings);
    clear_invalid_items::<gltf_json::Texture>(&mut document, "textures", warnings);
    clear_invalid_items::<gltf_json::Image>(&mut document, "images", warnings);
    clear_invalid_items::<gltf_json::texture::Sampler>(&mut document, "samplers", warnings);
    Ok((typed(&document).context("it is not valid glTF; export it again")?, graph, binary))
}

/// Drops `extras`, which may hold anything, and makes a number such as `6.0` an integer. gltf-json refuses both.
fn simplify(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.remove("extras");
            object.values_mut().for_each(simplify);
        }
        Value::Array(items) => items.iter_mut().for_each(simplify),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|float| float.fract() == 0.0 && (0.0..1e15).contains(float)) {
                *number = (whole as u64).into();
            }
        }
        _ => {}
    }
}

/// Replaces each invalid item of a list with an empty one of the same name, and adds a warning. One broken
/// material or texture then does not make the whole level fail.
fn clear_invalid_items<T: DeserializeOwned>(document: &mut Value, list: &str, warnings: &mut Vec<String>) {
    let Some(items) = document.get_mut(list).and_then(Value::as_array_mut) else { return };
    for (index, item) in items.iter_mut().enumerate() {
        if let Err(error) = typed::<T>(item) {
            warnings.push(format!("{list}[{index}] is broken, and is passed over: {error}"));
            *item = serde_json::json!({"name": item["name"].as_str()});
        }
    }
}

/// Splits a GLB into its JSON chunk and its optional binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = "the file is cut short; export it again";
    let word = |at: usize| {
        bytes.get(at..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word) as usize).context(cut_short)
    };
    let chunk = |at: usize| {
        let length = word(at)?;
        bytes.get(at + 8..).and_then(|rest| rest.get(..length)).context(cut_short)
    };
    ensure!(word(4)? == 2, "this is a GLB of version {}; export it as glTF 2.0", word(4)?);
    ensure!(word(8)? <= bytes.len(), cut_short);
    let json = chunk(12)?;
    let next = 20 + json.len();
    let has_binary = bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, has_binary.then(|| chunk(next)).transpose()?))
}

/// Refuses a required extension, unless this reader supports it or it has no effect on the geometry.
pub fn check_extension(name: &str) -> Result<()> {
    const READ: &[&str] = &[
        "KHR_physics_rigid_bodies",
        "KHR_implicit_shapes",
        "OMI_physics_body",
        "OMI_physics_shape",
        "KHR_mesh_quantization",
        "EXT_mesh_gpu_instancing",
        "KHR_node_visibility",
        super::compression::DRACO,
    ];
    const TOPICS: [&str; 5] = ["_texture", "_materials_", "_lights_", "_animation_", "_meshopt_compression"];
    ensure!(
        READ.contains(&name) || TOPICS.iter().any(|topic| name.contains(topic)),
        "it requires the extension {}, which is not read. Export it again without that extension",
        quoted(name)
    );
    Ok(())
}
