//! The materials of a Quake III map. A shader is named for its image, unless a script describes it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};

use super::lumps::name;
use super::map_builder::MapBuilder;
use crate::files::{FileFinder, Files, decode_text, folder_of};
use crate::mesh::{HIDDEN_SUFFIX, Image, Lighting, LiquidKind, Material, Texture};

/// Flags of a shader's contents.
const SOLID: u32 = 0x1;
const LIQUIDS: [(u32, LiquidKind); 3] = [(8, LiquidKind::Lava), (16, LiquidKind::Slime), (32, LiquidKind::Water)];
const PLAYER_CLIP: u32 = 0x1_0000;
const TRANSLUCENT: u32 = 0x2000_0000;

/// Flags of its surface.
const SKY: u32 = 0x4;
const NOT_DRAWN: u32 = 0x80;
const NO_LIGHTMAP: u32 = 0x400;

/// Beams, glows and liquids are blended in stages, which this one value stands in for.
const EFFECT_OPACITY: f32 = 0.3;

const MAX_SCRIPTS: usize = 500;
const MAX_SCRIPT_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Shader {
    name: [u8; 64],
    surface: u32,
    contents: u32,
}

impl Shader {
    pub fn is_solid(&self) -> bool {
        self.contents & (SOLID | PLAYER_CLIP) != 0
    }

    pub fn liquid(&self) -> Option<LiquidKind> {
        LIQUIDS.into_iter().find(|(flag, _)| self.contents & flag != 0).map(|(_, kind)| kind)
    }

    pub fn only_stops_players(&self) -> bool {
        self.contents & SOLID == 0
    }
}

/// What a script says of a shader.
#[derive(Default)]
struct Script {
    /// The image that the map editor shows, and then those of the stages.
    images: Vec<String>,
    has_holes: bool,
}

/// One for each shader. Images are only looked for for those whose numbers are in `drawn`.
pub fn materials_of(
    shaders: &[Shader],
    drawn: &BTreeSet<u32>,
    files: &dyn Files,
    map: &Path,
    out: &mut MapBuilder,
) -> Vec<Material> {
    let folders = [folder_of(map).join(".."), folder_of(map).to_owned()];
    let scripts = read_scripts(files, &folders);
    let mut finder = FileFinder::new(files);
    // A compiler lists a shader again, as not drawn, for its faces that nobody can see. Materials are hidden by name.
    let shown_names: BTreeSet<String> =
        shaders.iter().filter(|shader| shader.surface & NOT_DRAWN == 0).map(|shader| name(&shader.name)).collect();
    let mut materials = Vec::new();
    for (number, shader) in (0..).zip(shaders) {
        let mut name = name(&shader.name);
        let script = scripts.get(&name);
        let lighting = match (shader.surface & SKY, shader.surface & NO_LIGHTMAP) {
            (SKY, _) => Lighting::Sky,
            (_, NO_LIGHTMAP) => Lighting::Unlit,
            _ => Lighting::Lightmap,
        };
        let mut texture = None;
        if shader.surface & NOT_DRAWN != 0 && drawn.contains(&number) {
            if shown_names.contains(&name) {
                name += HIDDEN_SUFFIX;
            }
            out.builder.mesh.hidden.insert(name.clone());
        } else if drawn.contains(&number) {
            let mut images = std::iter::once(&name).chain(script.into_iter().flat_map(|script| &script.images));
            let path = images.find_map(|image| find_image(&mut finder, &folders, image));
            let cutoff = if script.is_some_and(|script| script.has_holes) { 0.5 } else { 0.0 };
            texture =
                path.map(|path| Texture { cutoff, ..Texture::of(out.add_image(Image::File { path, mask: None })) });
            if texture.is_none() {
                out.missing_textures.insert(name.clone());
            }
        }
        let is_an_effect = shader.contents & TRANSLUCENT != 0 && texture.is_none_or(|texture| texture.cutoff == 0.0);
        let opacity = if is_an_effect { EFFECT_OPACITY } else { 1.0 };
        materials.push(Material { name, texture, opacity, lighting, ..Material::default() });
    }
    materials
}

/// The game tries each of its formats, whatever extension the name has.
fn find_image(finder: &mut FileFinder, folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let names = ["tga", "jpg", "png"].map(|extension| Path::new(name).with_extension(extension));
    folders.iter().find_map(|folder| names.iter().find_map(|name| finder.find(folder, &name.to_string_lossy())))
}

fn read_scripts(files: &dyn Files, folders: &[PathBuf]) -> HashMap<String, Script> {
    let paths = folders.iter().flat_map(|folder| files.list(&folder.join("scripts")));
    let paths = paths.filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("shader")));
    let mut scripts = HashMap::new();
    for bytes in paths.take(MAX_SCRIPTS).filter_map(|path| files.read(&path, MAX_SCRIPT_BYTES).ok()) {
        add_scripts(&decode_text(&bytes).to_lowercase(), &mut scripts);
    }
    scripts
}

/// A script is a name and a block in braces, with one statement a line and an inner block for each stage.
fn add_scripts(text: &str, scripts: &mut HashMap<String, Script>) {
    let mut depth = 0usize;
    let mut current = "";
    for line in text.lines().map(|line| line.split("//").next().unwrap_or_default()) {
        let words: Vec<&str> =
            line.split(|c: char| c.is_whitespace() || matches!(c, '{' | '}')).filter(|word| !word.is_empty()).collect();
        match words[..] {
            [name, ..] if depth == 0 => current = name,
            ["qer_editorimage", image, ..] => scripts.entry(current.into()).or_default().images.insert(0, image.into()),
            ["map" | "clampmap", image, ..] | ["animmap", _, image, ..] if !image.starts_with('$') => {
                scripts.entry(current.into()).or_default().images.push(image.into())
            }
            ["alphafunc", ..] => scripts.entry(current.into()).or_default().has_holes = true,
            _ => {}
        }
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
    }
}
