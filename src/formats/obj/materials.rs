//! MTL files. A missing or broken material gives a warning, and never an error.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::{DVec3, Vec2, Vec3};

use super::statements::{Header, Statement, number, statements};
use crate::files::{FileFinder, Files, decode_text, folder_of};
use crate::mesh::{Image, Material, Mesh, Texture, Wrap, intern, short_name, srgb_from_linear};
use crate::text::quoted;

const MAX_MTL_BYTES: u64 = 64 << 20;

/// The options of a texture, without their dash.
const OPTIONS: [&str; 13] =
    ["blendu", "blendv", "bm", "boost", "cc", "clamp", "imfchan", "mm", "o", "s", "t", "texres", "type"];

/// The `-s` and `-o` options of a material's texture.
#[derive(Clone, Copy)]
pub struct UvTransform {
    pub scale: Vec2,
    pub offset: Vec2,
}

impl Default for UvTransform {
    fn default() -> Self {
        Self { scale: Vec2::ONE, offset: Vec2::ZERO }
    }
}

/// The materials that a level's MTL files define, each with the folder that its file is in.
pub struct MaterialLibrary<'a> {
    definitions: Vec<(tobj::Material, PathBuf)>,
    by_name: HashMap<String, usize>,
    by_loose_name: HashMap<String, usize>,
    finder: FileFinder<'a>,
    image_numbers: HashMap<Image, usize>,
    missing_images: HashSet<String>,
    files: Vec<PathBuf>,
}

impl<'a> MaterialLibrary<'a> {
    /// Reads the files that the `mtllib` lines of the level at `path` name.
    pub fn open(
        files: &'a dyn Files,
        path: &Path,
        lines: &[String],
        header: Header,
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut library = Self {
            definitions: Vec::new(),
            by_name: HashMap::new(),
            by_loose_name: HashMap::new(),
            finder: FileFinder::new(files),
            image_numbers: HashMap::new(),
            missing_images: HashSet::new(),
            files: Vec::new(),
        };
        let mut seen_lines = HashSet::new();
        let mut seen_files = HashSet::new();
        for line in lines.iter().filter(|line| seen_lines.insert(*line)) {
            let found = library.find_files(path, line);
            if found.is_empty() {
                warnings.push(format!("the material file {} is missing", quoted(line)));
            }
            for file in found.into_iter().filter(|file| seen_files.insert(file.clone())) {
                let added = files.read(&file, MAX_MTL_BYTES).and_then(|bytes| {
                    let is_linear = header.is_from_blender || Header::of(&bytes).is_from_blender;
                    library.add(&decode_text(&bytes), &file, is_linear, warnings)
                });
                if let Err(error) = added {
                    warnings.push(format!("the material file {} cannot be read: {error}", file.display()));
                }
                library.files.push(file);
            }
        }
        library
    }

    /// The files that an `mtllib` line refers to. The line may be one name with spaces in it, or several
    /// names. If no such file exists, the level's own name with `.mtl` is tried, since renaming the files
    /// leaves the line stale.
    fn find_files(&mut self, level: &Path, line: &str) -> Vec<PathBuf> {
        let mut find = |name: &str| self.finder.find(folder_of(level), name);
        if let Some(whole) = find(line) {
            return vec![whole];
        }
        let escaped = line.replace("\\ ", "\0");
        let several: Vec<_> = escaped.split_whitespace().filter_map(|name| find(&name.replace('\0', " "))).collect();
        let same_stem = level.with_extension("mtl");
        let same_stem = same_stem.file_name().unwrap_or_default().to_string_lossy();
        if several.is_empty()
            && let Some(file) = find(&same_stem)
        {
            return vec![file];
        }
        several
    }

    fn add(&mut self, text: &str, file: &Path, is_linear: bool, warnings: &mut Vec<String>) -> Result<()> {
        let mut clean = String::new();
        let mut names = Vec::new();
        for statement in statements(text) {
            match &*statement.keyword() {
                // tobj refuses an empty name, so give it each material's number and keep the names here.
                "newmtl" => {
                    writeln!(clean, "newmtl {}", names.len())?;
                    names.push(short_name(statement.name()).to_owned());
                }
                _ if names.is_empty() => {}
                // tobj has no field for emission, so it is passed in that of the ambient colour, which is not used.
                keyword @ ("kd" | "ke") => match color(&statement, is_linear) {
                    Some(DVec3 { x, y, z }) => {
                        writeln!(clean, "{} {x} {y} {z}", if keyword == "kd" { "Kd" } else { "Ka" })?
                    }
                    None => warnings.push(format!("{}, line {}: this is no colour", file.display(), statement.line)),
                },
                keyword @ ("d" | "tr") => {
                    if let Some(opacity) = opacity(&statement, keyword == "tr") {
                        writeln!(clean, "d {opacity}")?;
                    }
                }
                _ if statement.name().is_empty() => {}
                "map_ke" => writeln!(clean, "map_Ka {}", statement.name())?,
                "map_kd" => writeln!(clean, "map_Kd {}", statement.name())?,
                "map_d" => writeln!(clean, "map_d {}", statement.name())?,
                _ => {}
            }
        }
        for (name, definition) in names.into_iter().zip(tobj::load_mtl_buf(&mut clean.as_bytes())?.0) {
            self.by_loose_name.entry(loose_name(&name)).or_insert(self.definitions.len());
            self.by_name.entry(name).or_insert(self.definitions.len());
            self.definitions.push((definition, folder_of(file).to_owned()));
        }
        Ok(())
    }

    /// The material that `usemtl name` refers to. The material's image is added to `mesh`.
    pub fn material(&mut self, name: String, level_folder: &Path, mesh: &mut Mesh) -> (Material, UvTransform) {
        let Some(&index) = self.by_name.get(&name).or_else(|| self.by_loose_name.get(&loose_name(&name))) else {
            if !name.is_empty() && !self.definitions.is_empty() {
                mesh.warnings.push(format!("the material {} is not defined", quoted(&name)));
            }
            return (Material { name, ..Material::default() }, UvTransform::default());
        };
        let (definition, folder) = self.definitions[index].clone();
        let map = definition.diffuse_texture.as_deref().map(TextureMap::parse).unwrap_or_default();
        let mask = definition.dissolve_texture.as_deref().map(TextureMap::parse).unwrap_or_default();
        let glow = definition.ambient_texture.as_deref().map(TextureMap::parse).unwrap_or_default();
        let [path, mask, glow_path] =
            [map.file, mask.file, glow.file].map(|file| self.find_image([&folder, level_folder], file, mesh));
        let mut add_image = |path, mask| intern(&mut mesh.images, &mut self.image_numbers, Image::File { path, mask });
        // Exporters often leave a stale `Kd` beside a texture, so the texture is not tinted by `Kd`.
        let texture = path.map(|path| Texture {
            cutoff: 0.5,
            wrap: [if map.clamps { Wrap::Clamp } else { Wrap::Repeat }; 2],
            ..Texture::of(add_image(path.clone(), mask.filter(|mask| *mask != path)))
        });
        let emission_texture = glow_path.map(|path| add_image(path, None));
        let [color, emission] = [definition.diffuse, definition.ambient].map(|rgb| Some(DVec3::from(rgb?).as_vec3()));
        let material = Material {
            name,
            // Maya writes a black colour beside each texture, which must not show if the texture is missing.
            color: color.filter(|color| map.file.is_empty() || *color != Vec3::ZERO),
            texture,
            opacity: definition.dissolve.unwrap_or(1.0) as f32,
            emission: if emission_texture.is_some() { Vec3::ONE } else { emission.unwrap_or_default() },
            emission_texture,
            ..Material::default()
        };
        (material, map.transform)
    }

    /// The MTL files that were read, and the paths at which missing files were expected.
    pub fn into_files(self) -> Vec<PathBuf> {
        [self.files, self.finder.missing].concat()
    }

    fn find_image(&mut self, folders: [&Path; 2], name: &str, mesh: &mut Mesh) -> Option<PathBuf> {
        if name.is_empty() {
            return None;
        }
        let found = folders.into_iter().find_map(|folder| self.finder.find(folder, name));
        if found.is_none() && self.missing_images.insert(name.to_owned()) {
            mesh.warnings.push(format!("the texture {} is missing", quoted(name)));
        }
        found
    }
}

/// The names of the textures that an MTL file with these bytes uses.
pub fn textures_named_in(bytes: &[u8]) -> Vec<String> {
    let is_texture = |statement: &Statement| matches!(&*statement.keyword(), "map_kd" | "map_ke" | "map_d");
    let text = decode_text(bytes);
    statements(&text).filter(is_texture).map(|statement| TextureMap::parse(statement.name()).file.into()).collect()
}

/// A material's name in lower case and without a trailing comment, for when the exact name matches nothing. A
/// `#` before a digit starts no comment, since 3ds Max makes names like `Material #25`.
fn loose_name(name: &str) -> String {
    let is_comment = |after: &str| !after.starts_with(|c: char| c.is_ascii_digit());
    name.split_once(" #").filter(|(_, after)| is_comment(after)).map_or(name, |(name, _)| name).trim().to_lowercase()
}

/// Exporters disagree on the direction of `d` and `Tr`, and none means a surface to be wholly clear.
/// So such a value is passed over.
fn opacity(statement: &Statement, is_transparency: bool) -> Option<f64> {
    let value = statement.words().find_map(number)?;
    let opacity = if is_transparency { 1.0 - value } else { value };
    (opacity > 0.0 && opacity < 1.0).then_some(opacity)
}

/// In sRGB.
fn color(statement: &Statement, is_linear: bool) -> Option<DVec3> {
    let values: Vec<f64> = statement.words().map(number).collect::<Option<_>>()?;
    let color = match values[..] {
        [grey] => DVec3::splat(grey),
        [r, g, b, ..] => DVec3::new(r, g, b),
        _ => return None,
    };
    // Some exporters write colours from 0 to 255.
    let full_scale = if color.max_element() >= 2.0 && !is_linear { 255.0 } else { 1.0 };
    let color = color.is_finite().then(|| (color / full_scale).clamp(DVec3::ZERO, DVec3::ONE))?;
    Some(if is_linear { srgb_from_linear(color.as_vec3()).into() } else { color })
}

/// What follows `map_Kd`: a file name that may have spaces, with options before it or after it.
#[derive(Default)]
struct TextureMap<'a> {
    file: &'a str,
    transform: UvTransform,
    clamps: bool,
}

impl<'a> TextureMap<'a> {
    fn parse(text: &'a str) -> Self {
        let mut map = Self::default();
        map.file = map.read_options(text);
        let starts_an_option = |&(at, _): &(usize, &str)| {
            let word = map.file[at + 2..].split_whitespace().next().unwrap_or_default();
            OPTIONS.iter().any(|option| word.eq_ignore_ascii_case(option))
        };
        if let Some((at, _)) = map.file.match_indices(" -").find(starts_an_option) {
            let (file, options) = map.file.split_at(at);
            map.file = file.trim_end();
            map.read_options(&format!("{} end", options.trim_start()));
        }
        map
    }

    /// Returns what follows the options. The last word is never taken for a part of one.
    fn read_options<'t>(&mut self, mut rest: &'t str) -> &'t str {
        let split = |text: &'t str| text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()));
        while let Some((option, after)) = split(rest).filter(|(word, _)| word.starts_with('-')) {
            let option = option.to_ascii_lowercase();
            let mut values = Vec::new();
            rest = after;
            while let Some((value, after)) = split(rest).and_then(|(word, after)| Some((number(word)?, after))) {
                values.push(value as f32);
                rest = after;
            }
            let pair = |default| Vec2::new(values[0], values.get(1).copied().unwrap_or(default));
            match (option.as_str(), split(rest)) {
                (_, Some((word, after))) if values.is_empty() => {
                    self.clamps |= option == "-clamp" && word.eq_ignore_ascii_case("on");
                    rest = after;
                }
                _ if values.is_empty() => {}
                ("-s", _) => self.transform.scale = pair(1.0),
                ("-o", _) => self.transform.offset = pair(0.0),
                _ => {}
            }
        }
        rest
    }
}
