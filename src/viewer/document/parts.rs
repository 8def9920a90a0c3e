//! The level's objects and materials, as the Level panel lists them.

use std::collections::{BTreeMap, BTreeSet};

use crate::entity::RoleKind;
use crate::level::solid_faces;
use crate::mesh::{Mesh, without_note};

pub struct Parts {
    /// Without the nameless default one.
    pub material_names: Vec<String>,
    /// The objects with no role whose names suggest one.
    pub suggested_roles: Vec<(String, RoleKind)>,
    /// For each object and each material, the materials of its faces that can be solid.
    solid_materials: BTreeMap<String, BTreeSet<String>>,
}

impl Parts {
    pub fn of(mesh: &Mesh) -> Self {
        let mut seen = BTreeSet::from([""]);
        let names = mesh.materials.iter().map(|material| material.name.as_str()).filter(|name| seen.insert(name));
        let can_be_solid = solid_faces(mesh, &BTreeSet::new());
        let runs = mesh.faces.chunk_by(|a, b| (a.object, a.material) == (b.object, b.material)).map(|run| &run[0]);
        let mut solid_materials = BTreeMap::<_, BTreeSet<_>>::new();
        for face in runs.filter(|face| can_be_solid(face)) {
            let material = &mesh.material_of(face).name;
            for name in
                [&mesh.objects[face.object as usize]].into_iter().chain(Some(material).filter(|name| !name.is_empty()))
            {
                solid_materials.entry(name.clone()).or_default().insert(material.clone());
            }
        }
        let with_an_entity: BTreeSet<u32> = mesh
            .faces
            .iter()
            .zip(&mesh.entity_of_face)
            .filter(|(_, id)| id.is_some())
            .map(|(face, _)| face.object)
            .collect();
        // A game's entities are what their classes say.
        let plain =
            (0..).zip(&mesh.objects).filter(|(object, _)| !with_an_entity.contains(object) && mesh.map.is_none());
        let plain = plain.map(|(_, name)| without_note(name));
        let suggested_roles = plain.filter_map(|name| Some((name.into(), RoleKind::suggested_by(name)?))).collect();
        Self { suggested_roles, material_names: names.map(String::from).collect(), solid_materials }
    }

    /// False for a material of faces that a hull stands in for.
    pub fn can_be_solid(&self, name: &str) -> bool {
        self.solid_materials.contains_key(name)
    }

    /// An object is not solid if none of its materials is.
    pub fn is_solid(&self, name: &str, excluded: &BTreeSet<String>) -> bool {
        !excluded.contains(name)
            && self.materials_of(name).any(|material| material.is_empty() || !excluded.contains(material))
    }

    /// The names to switch on to make these solid: their own, and their materials' where those are all off.
    pub fn needed_to_be_solid(&self, names: Vec<String>, excluded: &BTreeSet<String>) -> Vec<String> {
        let is_off = |name: &&String| {
            self.materials_of(name).all(|material| !material.is_empty() && excluded.contains(material))
        };
        let materials: Vec<String> =
            names.iter().filter(is_off).flat_map(|name| self.materials_of(name)).cloned().collect();
        [names, materials].concat()
    }

    fn materials_of(&self, name: &str) -> impl Iterator<Item = &String> {
        self.solid_materials.get(name).into_iter().flatten()
    }
}
