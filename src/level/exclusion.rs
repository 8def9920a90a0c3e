//! Matching the names that the user switches on or off against a mesh's objects and materials.

use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatchPattern;

use crate::mesh::{ColliderKind, Convention, Face, Mesh, without_note};
use crate::names::Named;
use crate::text::quoted;

/// The objects and materials that the user has switched on or off, as solid or as visible. A key is a full name, or
/// else is matched as [`KnownNames::matching`] says.
pub type Switches = BTreeMap<String, bool>;

/// Only `*` is a wildcard, since `?` is common in names whose encoding was lost.
pub(super) type Pattern = WildMatchPattern<'*', '\0'>;

pub fn switch(off: &mut BTreeSet<String>, names: impl IntoIterator<Item = String>, is_on: bool) {
    for name in names {
        if is_on {
            off.remove(&name);
        } else {
            off.insert(name);
        }
    }
}

/// A predicate for whether a face's object or material is one of `names`.
pub fn named_by(mesh: &Mesh, names: &BTreeSet<String>) -> impl Fn(&Face) -> bool + use<> {
    let objects: Vec<bool> = mesh.objects.iter().map(|name| names.contains(name)).collect();
    let materials: Vec<bool> = mesh.materials.iter().map(|m| !m.name.is_empty() && names.contains(&m.name)).collect();
    move |face| objects[face.object as usize] || materials[face.material as usize]
}

/// A predicate for whether a face is solid, if the `excluded` objects and materials are not.
pub fn solid_faces(mesh: &Mesh, excluded: &BTreeSet<String>) -> impl Fn(&Face) -> bool + use<> {
    let is_excluded = named_by(mesh, excluded);
    let is_replaced: Vec<bool> = mesh.objects.iter().map(|name| mesh.collision.replaced.contains(name)).collect();
    let is_collider: Vec<bool> = mesh.materials.iter().map(|material| material.collider.is_some()).collect();
    move |face| !is_excluded(face) && (is_collider[face.material as usize] || !is_replaced[face.object as usize])
}

/// A predicate for whether a face stops sight and shots. A clip brush does not, and a hull leaves that to the faces that it stands in for.
pub fn opaque_faces(mesh: &Mesh, excluded: &BTreeSet<String>) -> impl Fn(&Face) -> bool + use<> {
    let is_excluded = named_by(mesh, excluded);
    let is_replaced: Vec<bool> = mesh.objects.iter().map(|name| mesh.collision.replaced.contains(name)).collect();
    let colliders: Vec<Option<ColliderKind>> = mesh.materials.iter().map(|material| material.collider).collect();
    move |face| {
        let collider = colliders[face.material as usize];
        !is_excluded(face)
            && collider.is_none_or(|kind| kind != ColliderKind::Clip && !is_replaced[face.object as usize])
    }
}

/// The names of a mesh's objects and materials.
pub struct KnownNames<'a>(BTreeSet<&'a str>);

impl<'a> KnownNames<'a> {
    pub fn of(mesh: &'a Mesh) -> Self {
        Self::among(mesh.objects.iter().chain(mesh.materials.iter().map(|material| &material.name)))
    }

    pub fn among(names: impl Iterator<Item = &'a String>) -> Self {
        Self(names.map(String::as_str).collect())
    }

    /// `name` itself if it is a full name, or else all that it [matches](Self::matching), in order.
    pub fn best_matches(&self, name: &str) -> Vec<String> {
        if self.0.contains(name) && !name.is_empty() { vec![name.into()] } else { self.matching(name) }
    }

    /// The full names that `name` stands for. It matches in any letter case, and `*` stands for any letters. It also
    /// matches one side of `object/group`, one of the words of a `g` line, and a name without its note in brackets.
    ///
    /// A full name that has a `*`, as Quake's liquids do, matches only itself.
    pub fn matching(&self, name: &str) -> Vec<String> {
        if name.contains('*') && self.0.contains(name) {
            return vec![name.into()];
        }
        let pattern = Pattern::new_case_insensitive(name);
        let is_a_match = |known: &str| {
            let without_note = without_note(known);
            let mut parts = without_note.split('/').chain(without_note.split(['/', ' '])).chain([without_note, known]);
            !known.is_empty() && parts.any(|part| pattern.matches(part))
        };
        self.0.iter().filter(|known| is_a_match(known)).map(|known| (*known).into()).collect()
    }

    /// A longer pattern wins over a shorter one, and a full name over both. Returns the keys that match nothing.
    pub fn apply<'s>(&self, off: &mut BTreeSet<String>, switches: &'s Switches) -> Vec<&'s String> {
        let mut in_order: Vec<_> = switches.iter().collect();
        in_order.sort_by_key(|(name, _)| (self.0.contains(name.as_str()), name.len()));
        let mut unmatched = Vec::new();
        for (name, is_on) in in_order {
            let names = self.best_matches(name);
            unmatched.extend(names.is_empty().then_some(name));
            switch(off, names, *is_on);
        }
        unmatched
    }
}

/// The switches that turn one set of names that are off into another. They keep the patterns of `earlier`, which are
/// also meant for objects that the level has yet to get.
pub fn switches_between(
    mesh: &Mesh,
    earlier: &Switches,
    off_before: &BTreeSet<String>,
    off_now: &BTreeSet<String>,
) -> Switches {
    let mut switches: Switches =
        earlier.iter().filter(|(name, _)| name.contains('*')).map(|(name, is_on)| (name.clone(), *is_on)).collect();
    let mut off = off_before.clone();
    let known = if earlier.is_empty() { KnownNames(BTreeSet::new()) } else { KnownNames::of(mesh) };
    switches.retain(|name, _| !known.0.contains(name.as_str()));
    known.apply(&mut off, &switches);
    // A switch that changes nothing today may do so again under other collision rules.
    let still_holds = |(name, is_on): &(&String, &bool)| {
        !name.contains('*') && off_now.contains(*name) != **is_on && known.0.contains(name.as_str())
    };
    switches.extend(earlier.iter().filter(still_holds).map(|(name, is_on)| (name.clone(), *is_on)));
    switches.extend(off.symmetric_difference(off_now).map(|name| (name.clone(), !off_now.contains(name))));
    switches
}

pub fn unmatched_warning(name: &str) -> String {
    format!("no object or material is named {}, so that name is passed over", quoted(name))
}

/// Warnings for the materials among `excluded` whose exclusion does not do what it would without colliders.
pub fn futile_exclusions(mesh: &Mesh, excluded: &BTreeSet<String>) -> Vec<String> {
    let advice = "name its object, or give --collision all";
    let mut warnings = Vec::new();
    if mesh.collision.conventions.contains(&Convention::ClipHulls) && excluded.contains(ColliderKind::Clip.name()) {
        warnings.push(
            "the map's hull has no walls behind its clip brushes, so excluding them leaves holes; give --collision all"
                .into(),
        );
    }
    if !mesh.collision.replaced.is_empty() && !excluded.is_empty() {
        let can_be_solid = solid_faces(mesh, &BTreeSet::new());
        let in_use: BTreeSet<&String> =
            mesh.faces.iter().filter(|face| can_be_solid(face)).map(|face| &mesh.material_of(face).name).collect();
        let is_futile = |name: &&String| !in_use.contains(name) && !mesh.objects.contains(name);
        let names = excluded.iter().filter(is_futile);
        warnings.extend(names.map(|name| {
            format!("excluding {} changes nothing, since a hull is solid in place of its faces; {advice}", quoted(name))
        }));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switch_is_kept_while_the_collision_rules_make_it_needless() {
        let mesh = Mesh { objects: vec!["Bush".into()], ..Mesh::default() };
        let earlier = Switches::from([("Bush".into(), true)]);
        assert_eq!(switches_between(&mesh, &earlier, &BTreeSet::new(), &BTreeSet::new()), earlier);
    }
}
