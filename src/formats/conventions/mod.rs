//! What an export's engine would draw and collide with. `docs/solids.md` lists the conventions.
//!
//! A reader describes each node as a [`Part`]. The conventions then depend on the whole file: one `-col` makes every
//! node without a suffix not solid, and a proxy takes the place of the mesh that it names.

mod bounds;
mod names;
mod sky;
#[cfg(test)]
pub mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use glam::DVec3;

use self::bounds::Bounds;
pub use self::names::is_not_imported;
use self::names::{GodotSuffix, godot_suffix, split_lod, unreal_proxy_of};
use super::reader::{CollisionRules, Contents};
use crate::geom::{MAX_HULL_POINTS, convex_hull};
use crate::mesh::{Convention, HIDDEN_SUFFIX, MeshBuilder, intern};
use crate::task::yield_now;
use crate::text::{grouped, quoted};

/// A node of an export, or an object of an OBJ file.
#[derive(Default)]
pub struct Part<'a> {
    pub name: &'a str,
    /// Godot also takes `-col` and `-convcol` from the name of a node's mesh.
    pub mesh_name: &'a str,
    pub object: u32,
    pub faces: Range<usize>,
    /// How many copies of the mesh `faces` holds, if it is more than one.
    pub instances: usize,
    /// The faces that the reader has made of the node's own colliders.
    pub colliders: Range<usize>,
    pub is_hidden: bool,
    pub stated: Option<Stated>,
}

/// What the format itself says of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stated {
    /// It is under a node that is not imported.
    NotImported,
    /// It is in a later child of a LOD group.
    #[cfg_attr(not(feature = "fbx-reader"), expect(dead_code, reason = "only FBX has LOD groups"))]
    CoarserLod,
    Trigger,
    /// Its collider is its own mesh.
    OwnMesh,
    /// Its collider is [`Part::colliders`].
    Collider,
}

/// What of a part is collided with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Solid {
    Nothing,
    Faces,
    Hull,
    Colliders,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Treatment {
    is_drawn: bool,
    solid: Solid,
}

const PLAIN: Treatment = Treatment { is_drawn: true, solid: Solid::Faces };
const LEFT_OUT: Treatment = Treatment { is_drawn: false, solid: Solid::Nothing };

/// Finishes an export's mesh. With [`CollisionRules::All`] it only hides what the file hides.
pub async fn finish_export(mut builder: MeshBuilder, parts: &[Part<'_>], rules: CollisionRules) -> Result<Contents> {
    if rules == CollisionRules::All {
        let hidden = parts.iter().filter(|part| part.is_hidden).map(|part| &builder.mesh.objects[part.object as usize]);
        builder.mesh.hidden.extend(hidden.cloned());
        return Ok(Contents::new(builder.finish()?));
    }
    let survey = Survey::of(parts, rules, &mut builder);
    attach_proxies(&mut builder, parts);
    let conventions = &mut builder.mesh.collision.conventions;
    let mut treatments: Vec<Treatment> = parts.iter().map(|part| survey.treatment(part, conventions)).collect();
    let skies = leave_skies_out(&mut builder, parts, &mut treatments, &survey);
    let (objects, excluded) = sort_into_objects(&mut builder, parts, &treatments);
    for ((part, treatment), object) in parts.iter().zip(&treatments).zip(objects) {
        if skies.contains(&part.object) {
            builder.mesh.collision.skies.insert(builder.mesh.objects[object as usize].clone());
        }
        if treatment.solid == Solid::Hull {
            add_hulls(&mut builder, part, object).await?;
        }
    }
    Ok(Contents { excluded, ..Contents::new(builder.finish()?) })
}

impl Part<'_> {
    /// An OBJ file's object and its group each have a name.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.name.split('/')
    }

    fn godot_suffix(&self) -> Option<(GodotSuffix, bool)> {
        let of_mesh = godot_suffix(self.mesh_name)
            .filter(|(suffix, _)| matches!(suffix, GodotSuffix::Col | GodotSuffix::ConvCol));
        self.names().find_map(godot_suffix).or(of_mesh)
    }
}

/// What the conventions need to know of the whole file.
struct Survey {
    /// Whether the suffixes that could be a part of a name count.
    is_for_godot: bool,
    /// Whether a node needs a collider or a suffix to be solid.
    needs_collider: bool,
    /// The faces of the meshes that Unreal's proxies stand in for.
    proxied: HashSet<Range<usize>>,
    /// The finest level of detail of each name.
    finest_lods: HashMap<String, u32>,
}

impl Survey {
    fn of(parts: &[Part], rules: CollisionRules, builder: &mut MeshBuilder) -> Self {
        let suffixes: Vec<_> = parts.iter().filter_map(Part::godot_suffix).collect();
        let is_beyond_doubt = suffixes.iter().any(|(_, is_certain)| *is_certain);
        builder.mesh.collision.has_doubtful_suffixes =
            !is_beyond_doubt && suffixes.iter().any(|(suffix, _)| *suffix == GodotSuffix::Col);
        let is_for_godot = is_beyond_doubt || rules == CollisionRules::Godot;
        let collides = |suffix| !matches!(suffix, GodotSuffix::Rigid | GodotSuffix::NoImport | GodotSuffix::Helper);
        let needs_collider = (is_for_godot && suffixes.iter().any(|(suffix, _)| collides(*suffix)))
            || parts.iter().any(|part| matches!(part.stated, Some(Stated::OwnMesh | Stated::Collider)));

        let mut finest_lods = HashMap::new();
        for (name, level) in parts.iter().flat_map(Part::names).map(split_lod) {
            let finest = finest_lods.entry(name).or_insert(level);
            *finest = level.min(*finest);
        }
        Self { is_for_godot, needs_collider, proxied: proxied_meshes(parts, builder), finest_lods }
    }

    fn treatment(&self, part: &Part, found: &mut BTreeSet<Convention>) -> Treatment {
        let (treatment, convention) = self.own_treatment(part).unwrap_or_else(|| {
            let solid = if self.needs_collider || part.is_hidden { Solid::Nothing } else { Solid::Faces };
            (Treatment { is_drawn: true, solid }, part.is_hidden.then_some(Convention::HiddenNodes))
        });
        found.extend(convention);
        Treatment { is_drawn: treatment.is_drawn && !part.is_hidden, ..treatment }
    }

    /// What a convention says of this very part. The glTF reader notes the physics extensions itself.
    fn own_treatment(&self, part: &Part) -> Option<(Treatment, Option<Convention>)> {
        let drawn = |solid| Treatment { is_drawn: true, solid };
        let unseen = |solid| Treatment { is_drawn: false, solid };
        if let Some(stated) = part.stated {
            return Some(match stated {
                Stated::NotImported => (LEFT_OUT, Some(Convention::GodotSuffixes)),
                Stated::CoarserLod => (LEFT_OUT, Some(Convention::Lods)),
                Stated::Trigger => (drawn(Solid::Nothing), None),
                Stated::OwnMesh => (drawn(Solid::Faces), None),
                Stated::Collider => (drawn(Solid::Colliders), None),
            });
        }
        if let Some((suffix, _)) = part.godot_suffix().filter(|_| self.is_for_godot) {
            let treatment = match suffix {
                GodotSuffix::Col => drawn(Solid::Faces),
                GodotSuffix::ConvCol | GodotSuffix::Rigid => drawn(Solid::Hull),
                GodotSuffix::ColOnly => unseen(Solid::Faces),
                GodotSuffix::ConvColOnly => unseen(Solid::Hull),
                GodotSuffix::NoImport | GodotSuffix::Helper => LEFT_OUT,
            };
            return Some((treatment, Some(Convention::GodotSuffixes)));
        }
        if part.names().any(|name| unreal_proxy_of(name).is_some()) {
            return Some((unseen(Solid::Hull), Some(Convention::UnrealProxies)));
        }
        // A level that was exported with only its coarser meshes keeps them.
        if part.names().map(split_lod).any(|(name, level)| level > self.finest_lods[&name]) {
            return Some((LEFT_OUT, Some(Convention::Lods)));
        }
        self.proxied.contains(&part.faces).then_some((drawn(Solid::Nothing), Some(Convention::UnrealProxies)))
    }
}

/// A proxy stands in for the meshes of its name that it lies on. If it lies on none, it does for all of them.
fn proxied_meshes(parts: &[Part], builder: &MeshBuilder) -> HashSet<Range<usize>> {
    /// Among more meshes of one name, looking for those under each proxy would take too long.
    const MAX_NAMESAKES: usize = 20_000;
    let proxies: Vec<_> =
        parts.iter().filter_map(|part| Some((part, part.names().find_map(unreal_proxy_of)?))).collect();
    let bounds = |part: &Part| Bounds::around(builder.triangles_of(part.faces.clone()).flatten());
    let mut by_name: HashMap<String, Vec<(&Part, Bounds)>> = HashMap::new();
    for part in parts.iter().filter(|_| !proxies.is_empty()) {
        part.names().for_each(|name| by_name.entry(split_lod(name).0).or_default().push((part, bounds(part))));
    }
    let (mut proxied, mut whole_names) = (HashSet::new(), HashSet::new());
    for (proxy, names) in proxies {
        let own = bounds(proxy);
        let namesakes = || names.iter().filter_map(|name| by_name.get_key_value(&split_lod(name).0));
        let lists = namesakes().map(|(_, meshes)| meshes).filter(|meshes| meshes.len() <= MAX_NAMESAKES);
        let mut under_it =
            lists.map(|meshes| meshes.iter().filter(|(_, bounds)| bounds.overlaps(own)).collect::<Vec<_>>());
        let meshes = under_it.find(|meshes| !meshes.is_empty()).or_else(|| {
            namesakes().next().filter(|(name, _)| whole_names.insert(*name)).map(|(_, meshes)| meshes.iter().collect())
        });
        proxied.extend(meshes.into_iter().flatten().map(|(mesh, _)| mesh.faces.clone()));
    }
    proxied
}

/// So a proxy moves with its mesh, if that has a role.
fn attach_proxies(builder: &mut MeshBuilder, parts: &[Part]) {
    let proxies: Vec<_> = parts.iter().filter_map(|part| Some((part.name, unreal_proxy_of(part.name)?))).collect();
    let meshes = parts.iter().filter(|_| !proxies.is_empty());
    let by_name: HashMap<String, &str> = meshes.map(|part| (split_lod(part.name).0, part.name)).collect();
    for (proxy, names) in proxies {
        if let Some(mesh) = names.iter().find_map(|name| by_name.get(name)) {
            builder.mesh.nodes.attach(proxy, mesh);
        }
    }
}

/// Makes the skies not solid, unless they are meant to be, and returns their objects.
fn leave_skies_out(
    builder: &mut MeshBuilder,
    parts: &[Part],
    treatments: &mut [Treatment],
    survey: &Survey,
) -> Vec<u32> {
    let mut counts = vec![false; builder.mesh.objects.len()];
    for (part, treatment) in parts.iter().zip(&*treatments) {
        counts[part.object as usize] |= *treatment != LEFT_OUT;
    }
    let mut skies = sky::find_skies(builder, counts);
    for part in parts {
        skies.retain(|sky| *sky != part.object || survey.own_treatment(part).is_none());
    }
    for (_, treatment) in parts.iter().zip(treatments).filter(|(part, _)| skies.contains(&part.object)) {
        treatment.solid = Solid::Nothing;
    }
    for sky in &skies {
        sky::light_as_a_sky(builder, *sky);
        builder.mesh.collision.conventions.insert(Convention::Sky);
    }
    skies
}

/// Returns each part's object, and the names of the objects that are not solid.
///
/// Objects and materials are switched by name. So a part that is treated in a way of its own gets a name of its own.
fn sort_into_objects(
    builder: &mut MeshBuilder,
    parts: &[Part],
    treatments: &[Treatment],
) -> (Vec<u32>, BTreeSet<String>) {
    let mesh = &mut builder.mesh;
    let old_names = std::mem::take(&mut mesh.objects);
    let mut owners: HashMap<&str, Treatment> = HashMap::new();
    owners.extend(
        mesh.materials
            .iter()
            .filter(|material| !material.name.is_empty())
            .map(|material| (material.name.as_str(), PLAIN)),
    );
    for (part, _) in parts.iter().zip(treatments).filter(|(_, treatment)| **treatment == PLAIN) {
        owners.insert(&old_names[part.object as usize], PLAIN);
    }
    let mut numbers = HashMap::new();
    let mut excluded = BTreeSet::new();
    let mut objects = Vec::with_capacity(parts.len());
    for (part, &treatment) in parts.iter().zip(treatments) {
        let old_name = &old_names[part.object as usize];
        let is_owner = *owners.entry(old_name).or_insert(treatment) == treatment;
        let name = if is_owner { old_name.clone() } else { format!("{old_name}{}", treatment.suffix()) };
        let is_in = [
            !treatment.is_drawn,
            treatment.solid == Solid::Nothing,
            matches!(treatment.solid, Solid::Hull | Solid::Colliders),
        ];
        for (set, _) in [&mut mesh.hidden, &mut excluded, &mut mesh.collision.replaced]
            .into_iter()
            .zip(is_in)
            .filter(|(_, is_in)| *is_in)
        {
            set.insert(name.clone());
        }
        let object = intern(&mut mesh.objects, &mut numbers, name) as u32;
        for faces in [&part.faces, &part.colliders] {
            mesh.faces[faces.clone()].iter_mut().for_each(|face| face.object = object);
        }
        objects.push(object);
    }
    (objects, excluded)
}

impl Treatment {
    fn suffix(self) -> &'static str {
        match (self.is_drawn, self.solid) {
            (true, Solid::Faces) => " (solid)",
            (true, Solid::Nothing) => " (not solid)",
            (true, Solid::Hull | Solid::Colliders) => " (with proxy)",
            (false, Solid::Nothing) => HIDDEN_SUFFIX,
            (false, Solid::Faces) => " (invisible)",
            (false, Solid::Hull | Solid::Colliders) => " (proxy)",
        }
    }
}

async fn add_hulls(builder: &mut MeshBuilder, part: &Part<'_>, object: u32) -> Result<()> {
    let count = (part.faces.len() / part.instances.max(1)).max(1);
    for first in part.faces.clone().step_by(count) {
        yield_now().await;
        let triangles = builder.triangles_of(first..part.faces.end.min(first + count)).collect();
        let hull = hull_or_triangles(triangles, part.name, &mut builder.mesh.warnings);
        builder.add_proxy(hull, object)?;
    }
    Ok(())
}

/// The convex hull of the triangles of the node `name` or, with a warning, the triangles themselves.
pub fn hull_or_triangles(triangles: Vec<[DVec3; 3]>, name: &str, warnings: &mut Vec<String>) -> Vec<[DVec3; 3]> {
    convex_hull(triangles.iter().flatten().copied()).unwrap_or_else(|| {
        let (name, limit) = (quoted(name), grouped(MAX_HULL_POINTS));
        let warning = format!(
            "{name} has no convex hull, since it has no area or over {limit} points; its triangles are solid instead"
        );
        if warnings.last() != Some(&warning) {
            warnings.push(warning);
        }
        triangles
    })
}
