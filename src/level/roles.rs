//! Finds the objects that each role is for. A role comes from the file or from the setup, which wins.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use glam::Vec3;

use super::exclusion::{Pattern, solid_faces};
use crate::entity::{Blueprint, MAX_ENTITIES, Role, RoleKind, Roles, Target};
use crate::geom::Aabb;
use crate::mesh::{Face, Marker, MarkerKind, Mesh, Up};
use crate::names::Named;
use crate::text::{grouped, quoted};

/// One role, with what its names stand for.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub role: Role,
    /// In order. Empty for a node with no mesh.
    pub objects: Vec<u32>,
    /// Around its objects or its node, and the same for its `to`.
    pub bounds: Aabb,
    pub destination: Option<Aabb>,
    /// The name of its key's assignment.
    pub needs: Option<String>,
}

/// The middle of the underside of some bounds, which is taken for an object's position.
pub fn foot_of(bounds: Aabb, up: Vec3) -> Vec3 {
    bounds.center() - up * (bounds.max - bounds.min).dot(up) / 2.0
}

/// What each name in a mesh stands for.
struct Names<'a> {
    mesh: &'a Mesh,
    /// With the objects under each, in order.
    all: BTreeMap<&'a str, Vec<u32>>,
    object_bounds: Vec<Aabb>,
}

impl<'a> Names<'a> {
    fn of(mesh: &'a Mesh) -> Self {
        let mut object_bounds = vec![Aabb::EMPTY; mesh.objects.len()];
        for face in mesh.faces.iter().filter(|face| !face.is_skipped()) {
            let bounds = &mut object_bounds[face.object as usize];
            *bounds = bounds.union(mesh.triangle(face).bounds());
        }
        let mut all: BTreeMap<&str, Vec<u32>> = mesh.markers.iter().map(|marker| (&*marker.name, Vec::new())).collect();
        for (object, whole) in
            (0..).zip(&mesh.objects).filter(|(object, _)| object_bounds[*object as usize] != Aabb::EMPTY)
        {
            for name in mesh.nodes.names_of(whole) {
                let objects = all.entry(name).or_default();
                objects.extend((objects.last() != Some(&object)).then_some(object));
            }
        }
        Self { mesh, all, object_bounds }
    }

    /// The name itself if there is such, or else all that it matches as a pattern, in any letter case.
    fn matching(&self, name: &str) -> Vec<&'a str> {
        if let Some((exact, _)) = self.all.get_key_value(name) {
            return vec![exact];
        }
        let pattern = Pattern::new_case_insensitive(name);
        self.all.keys().copied().filter(|known| pattern.matches(known)).collect()
    }

    fn bounds_of_objects(&self, objects: &[u32]) -> Aabb {
        objects.iter().map(|object| self.object_bounds[*object as usize]).fold(Aabb::EMPTY, Aabb::union)
    }

    /// A node's position is its origin, even if there are meshes under it.
    fn bounds(&self, name: &str) -> Aabb {
        match self.mesh.markers.iter().find(|marker| marker.name == name) {
            Some(node) => Aabb::around([(node.position - self.mesh.origin).as_vec3()]),
            None => self.bounds_of_objects(&self.all[name]),
        }
    }

    fn place(&self, target: &Target) -> Result<Aabb> {
        let name = match target {
            Target::Point(position) | Target::NamedPoint { position, .. } => {
                return Ok(Aabb::around([(*position - self.mesh.origin).as_vec3()]));
            }
            Target::Name(name) => name,
        };
        let matches = self.matching(name);
        let first = self.bounds(matches.first().with_context(|| format!("`to`: {}", nothing_is_named(name)))?);
        let is_one_place = matches.iter().take(8).all(|other| self.bounds(other) == first);
        ensure!(is_one_place, "`to`: {} names several places", quoted(name));
        Ok(first)
    }
}

fn nothing_is_named(name: &str) -> String {
    format!("no object or node is named {}", quoted(name))
}

fn in_role(name: &str) -> String {
    format!("the role of {}", quoted(name))
}

/// The roles that hold, in order of name, and what is wrong with each of the others.
pub fn assign_roles(mesh: &Mesh, of_setup: &Roles) -> (Vec<Assignment>, Vec<Error>) {
    if of_setup.is_empty() && mesh.nodes.properties.is_empty() {
        return (Vec::new(), Vec::new());
    }
    let (names, mut faults) = (Names::of(mesh), Vec::new());
    let roles = roles_by_name(&names, of_setup, &mut faults);
    let mut objects: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    for (object, whole) in
        (0..).zip(&mesh.objects).filter(|(object, _)| names.object_bounds[*object as usize] != Aabb::EMPTY)
    {
        if let Some(name) = mesh.nodes.names_of(whole).find(|name| roles.contains_key(name)) {
            objects.entry(name).or_default().push(object);
        }
    }

    let mut assignments = Vec::new();
    for (name, (role, is_exact)) in roles.into_iter().filter(|(_, (role, _))| role.role != RoleKind::None) {
        let objects = objects.remove(name).unwrap_or_default();
        let is_a_point = role.role.suits_a_point() && names.all[name].is_empty();
        // A pattern also matches the groups around its objects, and the nodes that they lead to.
        if objects.is_empty() && !is_a_point && !is_exact {
            continue;
        }
        match assignment(&names, name, role, objects) {
            Ok(assignment) => assignments.push(assignment),
            Err(fault) => faults.push(fault.context(in_role(name))),
        }
    }
    if assignments.len() > MAX_ENTITIES {
        let (count, limit) = (grouped(assignments.len()), grouped(MAX_ENTITIES));
        return (Vec::new(), vec![anyhow!("{count} objects have a role, and the limit is {limit}")]);
    }
    for index in 0..assignments.len() {
        match assignments[index].role.needs.as_ref().map(|key| key_named(mesh, &assignments, key)).transpose() {
            Ok(key) => assignments[index].needs = key,
            Err(fault) => faults.push(fault.context(in_role(&assignments[index].name))),
        }
    }
    (assignments, faults)
}

/// Each with whether it was given for that very name. A longer pattern wins over a shorter one, and a full name over both.
fn roles_by_name<'a>(names: &Names<'a>, of_setup: &Roles, faults: &mut Vec<Error>) -> BTreeMap<&'a str, (Role, bool)> {
    let mut roles = BTreeMap::new();
    let mut in_order: Vec<_> = of_setup.iter().collect();
    in_order.sort_by_key(|(key, _)| (names.all.contains_key(key.as_str()), key.len()));
    for (key, role) in in_order {
        let matches = names.matching(key);
        let is_usable = |name: &&str| role.role.suits_a_point() || !names.all[name].is_empty();
        let is_exact = !key.contains('*') || !matches.iter().any(is_usable);
        faults.extend(matches.is_empty().then(|| anyhow!(nothing_is_named(key)).context("roles")));
        roles.extend(matches.into_iter().map(|name| (name, (role.clone(), is_exact))));
    }
    for (name, properties) in &names.mesh.nodes.properties {
        // A node of another scene is not in the mesh.
        if let Some((name, _)) = names.all.get_key_value(name.as_str()).filter(|(name, _)| !roles.contains_key(*name)) {
            match Role::from_properties(properties) {
                Ok(role) => _ = roles.insert(name, (role, true)),
                Err(fault) => faults.push(fault.context(in_role(name))),
            }
        }
    }
    roles
}

fn assignment(names: &Names, name: &str, role: Role, objects: Vec<u32>) -> Result<Assignment> {
    role.validate()?;
    ensure!(
        !objects.is_empty() || role.role.suits_a_point(),
        "the role {} needs a mesh, and this node has none",
        role.role.name()
    );
    let bounds = if objects.is_empty() { names.bounds(name) } else { names.bounds_of_objects(&objects) };
    let destination = role.to.as_ref().map(|to| names.place(to)).transpose()?;
    Ok(Assignment { name: name.into(), role, objects, bounds, destination, needs: None })
}

fn key_named(mesh: &Mesh, assignments: &[Assignment], name: &str) -> Result<String> {
    let keys = || assignments.iter().filter(|other| other.role.role == RoleKind::Key);
    if keys().any(|key| key.name == name) {
        return Ok(name.into());
    }
    let pattern = Pattern::new_case_insensitive(name);
    let is_named = |object: &u32| mesh.nodes.names_of(&mesh.objects[*object as usize]).any(|own| pattern.matches(own));
    match keys().filter(|key| key.objects.iter().any(is_named)).collect::<Vec<_>>()[..] {
        [key] => Ok(key.name.clone()),
        [] => bail!("`needs`: nothing that has the role key is named {}", quoted(name)),
        _ => bail!("`needs`: {} names several keys", quoted(name)),
    }
}

/// Makes movers solid and volumes not, and hides the volumes that are not drawn.
pub fn mark_objects(mesh: &mut Mesh, assignments: &[Assignment], excluded: &mut BTreeSet<String>) {
    if assignments.is_empty() {
        return;
    }
    let is_solid = solid_faces(mesh, excluded);
    let solid_objects: BTreeSet<u32> =
        mesh.faces.iter().filter(|face| is_solid(face)).map(|face| face.object).collect();
    for Assignment { role: Role { role: kind, .. }, objects, .. } in assignments {
        // A mover whose proxy is solid needs nothing more.
        let has_a_solid = objects.iter().any(|object| solid_objects.contains(object));
        for &object in objects {
            let name = &mesh.objects[object as usize];
            if kind.is_a_volume() {
                excluded.insert(name.clone());
            } else if kind.is_a_mover() && !has_a_solid {
                excluded.remove(name);
            }
            mesh.hidden.extend(kind.is_unseen().then(|| name.clone()));
        }
    }
}

/// Says of each face which entity it is a part of. A role wins over a game's own entity.
pub fn mark_faces(mesh: &mut Mesh, of_map: &[Blueprint], assignments: &[Assignment]) {
    if of_map.is_empty() && assignments.is_empty() {
        return;
    }
    let mut of_object = vec![None; mesh.objects.len()];
    for (id, assignment) in (of_map.len() as u16..).zip(assignments) {
        assignment.objects.iter().for_each(|object| of_object[*object as usize] = Some(id));
    }
    let mut of_face = vec![None; mesh.faces.len()];
    for (id, blueprint) in (0..).zip(of_map) {
        blueprint.faces.iter().for_each(|face| of_face[*face as usize] = Some(id));
    }
    let owner =
        |(face, own): (&Face, Option<u16>)| of_object[face.object as usize].or(own).filter(|_| !face.is_skipped());
    mesh.entity_of_face = mesh.faces.iter().zip(of_face).map(owner).collect();
}

/// The starts that roles give take the place of those that were only known by their names.
pub fn mark_starts(mesh: &mut Mesh, assignments: &[Assignment], up: Up) {
    let starts = || assignments.iter().filter(|assignment| assignment.role.role == RoleKind::Start);
    if starts().next().is_none() {
        return;
    }
    for marker in &mut mesh.markers {
        if starts().any(|start| start.name == marker.name) {
            marker.kind = MarkerKind::Start;
        } else if marker.kind == MarkerKind::Start {
            marker.kind = MarkerKind::Node;
        }
    }
    for start in starts() {
        if !mesh.markers.iter().any(|marker| marker.name == start.name) {
            let position = mesh.origin + foot_of(start.bounds, up.vector()).as_dvec3();
            mesh.markers.push(Marker { kind: MarkerKind::Start, name: start.name.clone(), position, facing: None });
        }
    }
}
