//! What an object's name says about its collision, to Godot and to Unreal.

/// Godot's import hints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GodotSuffix {
    Col,
    ConvCol,
    ColOnly,
    ConvColOnly,
    /// A rigid body, whose shape is its convex hull.
    Rigid,
    /// It is left out, with all its children.
    NoImport,
    /// A navigation mesh or an occluder.
    Helper,
}

const GODOT_SUFFIXES: [(&str, GodotSuffix); 8] = [
    ("col", GodotSuffix::Col),
    ("convcol", GodotSuffix::ConvCol),
    ("colonly", GodotSuffix::ColOnly),
    ("convcolonly", GodotSuffix::ConvColOnly),
    ("rigid", GodotSuffix::Rigid),
    ("noimp", GodotSuffix::NoImport),
    ("navmesh", GodotSuffix::Helper),
    ("occonly", GodotSuffix::Helper),
];

const UNREAL_PREFIXES: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];

/// The suffix, and whether it is beyond doubt. `stone_col` may be a column.
pub fn godot_suffix(name: &str) -> Option<(GodotSuffix, bool)> {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c <= ' ' || matches!(c, '.' | '_'));
    let (start, word) = name.split_at(name.rfind(['-', '_', '$'])? + 1);
    let (_, suffix) = GODOT_SUFFIXES.into_iter().find(|(known, _)| word.eq_ignore_ascii_case(known))?;
    let is_doubtful = suffix == GodotSuffix::Rigid || (suffix == GodotSuffix::Col && start.ends_with('_'));
    Some((suffix, !is_doubtful))
}

pub fn is_not_imported(name: &str) -> bool {
    godot_suffix(name).is_some_and(|(suffix, _)| suffix == GodotSuffix::NoImport)
}

/// If `name` is that of a proxy, the names that its mesh may have, in lower case and the likeliest first.
pub fn unreal_proxy_of(name: &str) -> Option<[String; 4]> {
    let (prefix, rest) = without_namespace(name).split_at_checked(4)?;
    UNREAL_PREFIXES.iter().find(|known| prefix.eq_ignore_ascii_case(known))?;
    let (original, copy) = split_copy_number(rest);
    let unnumbered = split_number(original, "_").map_or(original, |(start, _)| start);
    Some([rest, &format!("{unnumbered}{copy}"), original, unnumbered].map(str::to_lowercase))
}

/// The name without its `_LOD1`, in lower case, and that number. A name with none is level 0.
pub fn split_lod(name: &str) -> (String, u32) {
    let name = without_namespace(name).to_lowercase();
    let (original, copy) = split_copy_number(&name);
    split_number(original, "_lod").map_or_else(|| (name.clone(), 0), |(start, level)| (format!("{start}{copy}"), level))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkyName {
    None,
    /// It has the word "sky", which a map's sealing brushes have too.
    Likely,
    /// A sky box, dome or sphere.
    Certain,
}

pub fn sky_name(name: &str) -> SkyName {
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    if ["skybox", "skydome", "skysphere"].iter().any(|word| letters.contains(word)) {
        return SkyName::Certain;
    }
    // `NightSky` and `SkyPlane` have the word, and `Skyscraper` has not.
    let ends_a_word = |(index, _): (usize, _)| !name[index + 3..].starts_with(char::is_lowercase);
    if name.to_ascii_lowercase().match_indices("sky").any(ends_a_word) { SkyName::Likely } else { SkyName::None }
}

/// Maya writes `level:Wall`.
fn without_namespace(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// Blender names a copy `Wall.001`, Unity `Wall (1)`, and other tools `Wall_LOD1_1`.
fn split_copy_number(name: &str) -> (&str, &str) {
    let in_brackets = || split_number(name.strip_suffix(')')?, " (");
    let after_a_lod =
        || split_number(name, "_").filter(|(start, _)| split_number(&start.to_lowercase(), "_lod").is_some());
    name.split_at(
        split_number(name, ".").or_else(in_brackets).or_else(after_a_lod).map_or(name.len(), |(start, _)| start.len()),
    )
}

fn split_number<'a>(name: &'a str, separator: &str) -> Option<(&'a str, u32)> {
    let (start, digits) = name.rsplit_once(separator)?;
    Some((start, digits.parse().ok()?))
}
