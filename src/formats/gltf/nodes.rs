//! The scene's nodes. They are parsed here in `f64`, because gltf-json's `f32` would round the position of a
//! level that is far from the origin.

use anyhow::{Context, Result, ensure};
use glam::{DMat4, DQuat, DVec3, DVec4};
use serde::Deserialize;
use serde_json::Value;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::lists::{MAX_ITEMS, item, typed};
use crate::formats::conventions::is_not_imported;
use crate::mesh::{Convention, Marker, Nodes, Up};
use crate::text::{grouped, quoted};

/// Some exporters split an object into one mesh for each material, under a parent node that has the object's
/// name. A node with no mesh and at most this many children is taken to be such a wrapper.
const MAX_WRAPPER_CHILDREN: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Graph {
    scene: usize,
    scenes: Vec<SceneRoots>,
    nodes: Vec<Node>,
    skins: Vec<Skin>,
    asset: Value,
    /// The document's own, which hold the shapes of the colliders.
    pub extensions: Value,
    #[serde(skip)]
    pub names: Nodes,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Skin {
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SceneRoots {
    nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    name: Option<String>,
    children: Vec<usize>,
    mesh: Option<usize>,
    skin: Option<usize>,
    weights: Option<Vec<f64>>,
    extensions: Extensions,
    /// Its name as an entity, if its `extras` give it a role.
    #[serde(skip)]
    role_name: Option<String>,
    /// `None` if the file's transform cannot be read. The node and its children are then left out.
    #[serde(skip)]
    transform: Option<DMat4>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Transform {
    matrix: Option<DMat4>,
    translation: Option<DVec3>,
    rotation: Option<DVec4>,
    scale: Option<DVec3>,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    visibility: Option<Visibility>,
    #[serde(rename = "KHR_physics_rigid_bodies")]
    khr_body: Option<Box<Value>>,
    #[serde(rename = "OMI_physics_body")]
    omi_body: Option<Box<Value>>,
}

#[derive(Deserialize)]
struct Instancing {
    attributes: InstanceAccessors,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct InstanceAccessors {
    translation: Option<usize>,
    rotation: Option<usize>,
    scale: Option<usize>,
}

/// The default scene.
pub struct Scene<'a> {
    pub meshes: Vec<PlacedMesh<'a>>,
    pub bodies: Vec<PlacedBody<'a>>,
    /// Each with the index in `meshes` of its node's mesh.
    pub markers: Vec<(Marker, Option<usize>)>,
    skins: &'a [Skin],
    /// For each node, in the scene or not.
    world_transforms: Vec<DMat4>,
}

/// A node that has one of the physics extensions.
pub struct PlacedBody<'a> {
    pub name: &'a str,
    pub parent_name: Option<&'a str>,
    pub node: usize,
    /// The index in [`Scene::meshes`] of the node's mesh.
    pub placed_mesh: Option<usize>,
    pub transform: DMat4,
    pub convention: Convention,
    pub extension: &'a Value,
}

/// What a node has from its ancestors.
#[derive(Clone, Copy, Default)]
struct Inherited<'a> {
    transform: DMat4,
    wrapper_name: Option<&'a str>,
    /// That of the nearest node with a role.
    role_name: Option<&'a str>,
    is_hidden: bool,
    is_not_imported: bool,
}

/// A mesh at its place in the scene.
pub struct PlacedMesh<'a> {
    pub name: Option<&'a str>,
    /// Its name as an entity, if it has a role.
    pub role_name: Option<&'a str>,
    /// The parent's name, if the parent is only a wrapper. See [`MAX_WRAPPER_CHILDREN`].
    pub parent_name: Option<&'a str>,
    pub node: usize,
    pub mesh: usize,
    pub skin: Option<usize>,
    /// The weights of the morph targets, if the node has its own.
    pub weights: Option<&'a [f64]>,
    pub is_hidden: bool,
    pub is_not_imported: bool,
    transform: DMat4,
    instances: InstanceAccessors,
}

fn compose(translation: DVec3, rotation: Option<DVec4>, scale: Option<DVec3>) -> DMat4 {
    let rotation = rotation.and_then(DVec4::try_normalize).map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DMat4::from_scale_rotation_translation(scale.unwrap_or(DVec3::ONE), rotation, translation)
}

impl PlacedMesh<'_> {
    /// The world transform of each instance. A node without GPU instancing has one.
    pub fn transforms(&self, buffers: &Buffers) -> Result<impl ExactSizeIterator<Item = DMat4>> {
        let open = |index: Option<usize>| index.map(|index| Accessor::open(index, buffers)).transpose();
        let parts = [open(self.instances.translation)?, open(self.instances.rotation)?, open(self.instances.scale)?];
        let count = parts.iter().flatten().map(|accessor| accessor.count).min().unwrap_or(1);
        Ok((0..count).map(move |i| {
            let [translation, rotation, scale] = parts.each_ref().map(|accessor| accessor.as_ref()?.get(i));
            self.transform * compose(translation.unwrap_or_default().truncate(), rotation, scale.map(DVec4::truncate))
        }))
    }
}

impl<'a> Scene<'a> {
    fn add(&mut self, index: usize, node: &'a Node, own: Inherited<'a>, is_from_unreal: bool) {
        let Inherited { transform, wrapper_name, role_name, is_hidden, is_not_imported } = own;
        let name = node.role_name.as_deref().or(node.name.as_deref()).unwrap_or_default();
        // An object is known to be a part of an entity by its name.
        let wrapper_name = if node.role_name.is_some() { None } else { role_name.or(wrapper_name) };
        let placed_mesh = node.mesh.map(|_| self.meshes.len());
        self.markers.extend(
            Marker::of_node(name, node.mesh.is_some() && node.role_name.is_none(), transform, Up::Y, is_from_unreal)
                .map(|marker| (marker, placed_mesh)),
        );
        let khr = node.extensions.khr_body.as_deref().map(|body| (Convention::KhrPhysics, body));
        let omi = node.extensions.omi_body.as_deref().map(|body| (Convention::OmiPhysics, body));
        if let Some((convention, extension)) = khr.or(omi).filter(|_| !is_not_imported) {
            self.bodies.push(PlacedBody {
                name,
                parent_name: wrapper_name,
                node: index,
                placed_mesh,
                transform,
                convention,
                extension,
            });
        }
        if let Some(mesh) = node.mesh {
            self.meshes.push(PlacedMesh {
                name: node.name.as_deref(),
                role_name: node.role_name.as_deref(),
                parent_name: wrapper_name,
                node: index,
                mesh,
                skin: node.skin,
                weights: node.weights.as_deref(),
                is_hidden,
                is_not_imported,
                // The joints place a skinned mesh, and glTF does not apply its node's transform.
                transform: if node.skin.is_some() { DMat4::IDENTITY } else { transform },
                instances: node.extensions.instancing.as_ref().map(|found| found.attributes).unwrap_or_default(),
            });
        }
    }

    /// For each joint of a skin, the matrix that takes a vertex to its place in the default pose.
    pub fn joint_matrices(&self, skin: usize, buffers: &Buffers) -> Result<Vec<DMat4>> {
        let Skin { joints, inverse_bind_matrices } = item(self.skins, skin, "skins")?;
        let inverses = inverse_bind_matrices.map(|index| Accessor::open(index, buffers)).transpose()?;
        let matrix = |(number, &joint)| {
            let inverse = inverses.as_ref().and_then(|inverses| inverses.matrix(number)).unwrap_or_default();
            Ok(*item(&self.world_transforms, joint, "nodes")? * inverse)
        };
        joints.iter().enumerate().map(matrix).collect::<Result<_>>().with_context(|| format!("skins[{skin}]"))
    }
}

impl Graph {
    /// `extras` are those of each node.
    pub fn read(document: &Value, extras: &[Value], warnings: &mut Vec<String>) -> Result<Self> {
        let mut graph: Self = typed(document).context("it is not valid glTF; export it again")?;
        let names = graph.nodes.iter().map(|node| node.name.as_deref().unwrap_or_default());
        let with_extras: Vec<_> =
            names.enumerate().map(|(index, name)| (name, extras.get(index).and_then(Value::as_object))).collect();
        let role_names = graph.names.add_roles(&with_extras);
        for (index, (node, role_name)) in graph.nodes.iter_mut().zip(role_names).enumerate() {
            node.role_name = role_name;
            match typed(&document["nodes"][index]) {
                Ok(Transform { matrix, translation, rotation, scale }) => {
                    node.transform = matrix.or(Some(compose(translation.unwrap_or_default(), rotation, scale)));
                }
                // Some exporters write nulls for an object that is scaled to zero.
                Err(error) => warnings.push(format!(
                    "passed over the node {}, whose transform is broken: nodes[{index}].{error}",
                    quoted(node.name.as_deref().unwrap_or_default())
                )),
            }
        }
        for parent in &graph.nodes {
            let names = parent.children.iter().filter_map(|child| graph.nodes.get(*child)?.name.as_deref());
            names.for_each(|name| graph.names.set_parent(name, parent.name.as_deref().unwrap_or_default()));
        }
        Ok(graph)
    }

    /// The default scene, or all nodes if there is no scene. Its meshes are in the file's order.
    pub fn flatten(&self) -> Result<Scene<'_>> {
        let (parentless, world_transforms) = self.roots_and_world_transforms()?;
        let roots = if self.scenes.is_empty() { &parentless } else { &item(&self.scenes, self.scene, "scenes")?.nodes };
        let first_filled = || self.scenes.iter().map(|scene| &scene.nodes).find(|nodes| !nodes.is_empty());
        let roots = if roots.is_empty() { first_filled().unwrap_or(roots) } else { roots };
        let mut scene =
            Scene { meshes: Vec::new(), bodies: Vec::new(), markers: Vec::new(), skins: &self.skins, world_transforms };
        let is_from_unreal = self.asset["generator"].as_str().is_some_and(|generator| generator.contains("Unreal"));
        let visited = self.visit(roots, &mut 0, |index, node, own| scene.add(index, node, own, is_from_unreal));
        visited.with_context(|| format!("scenes[{}]", self.scene))?;
        Ok(scene)
    }

    /// The meshes of a node and of all under it, each with its transform to the space of the node's parent.
    /// `reached` counts the nodes that all calls have visited.
    pub fn meshes_under(&self, root: usize, reached: &mut usize) -> Result<Vec<(usize, DMat4)>> {
        let mut meshes = Vec::new();
        self.visit(&[root], reached, |_, node, own| meshes.extend(node.mesh.map(|mesh| (mesh, own.transform))))?;
        Ok(meshes)
    }

    /// Visits the nodes under `roots` in the file's order, each with what it has from itself and its ancestors.
    fn visit<'a>(
        &'a self,
        roots: &[usize],
        reached: &mut usize,
        mut visitor: impl FnMut(usize, &'a Node, Inherited<'a>),
    ) -> Result<()> {
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, Inherited::default())).collect();
        *reached += roots.len();
        while let Some((index, parent)) = stack.pop() {
            let node = item(&self.nodes, index, "nodes")?;
            *reached += node.children.len();
            // A node with several parents is placed once under each, so a small file can expand to a huge scene.
            ensure!(*reached <= MAX_ITEMS, "the scene has over {} nodes, which is the limit", grouped(MAX_ITEMS));
            let Some(local) = node.transform else { continue };
            let name = node.name.as_deref();
            let own = Inherited {
                transform: parent.transform * local,
                wrapper_name: parent.wrapper_name,
                role_name: node.role_name.as_deref().or(parent.role_name),
                is_hidden: parent.is_hidden
                    || node.extensions.visibility.as_ref().is_some_and(|own| own.visible == Some(false)),
                is_not_imported: parent.is_not_imported || name.is_some_and(is_not_imported),
            };
            visitor(index, node, own);
            let wrapper_name = name.filter(|_| node.mesh.is_none() && node.children.len() <= MAX_WRAPPER_CHILDREN);
            stack.extend(node.children.iter().rev().map(|&child| (child, Inherited { wrapper_name, ..own })));
        }
        Ok(())
    }

    /// The nodes with no parent, and where each node is under one of its parents. Fails if the graph has a cycle.
    ///
    /// The check is a topological sort: remove nodes that have no parent left, until there are none. Any node
    /// that remains is on a cycle or under one.
    fn roots_and_world_transforms(&self) -> Result<(Vec<usize>, Vec<DMat4>)> {
        let mut parent_counts = vec![0usize; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            for &child in &node.children {
                item(&self.nodes, child, "nodes").with_context(|| format!("nodes[{index}].children"))?;
                parent_counts[child] += 1;
            }
        }
        let mut transforms: Vec<DMat4> = self.nodes.iter().map(|node| node.transform.unwrap_or_default()).collect();
        let roots: Vec<usize> = (0..parent_counts.len()).filter(|&node| parent_counts[node] == 0).collect();
        let mut pending = roots.clone();
        while let Some(node) = pending.pop() {
            for &child in &self.nodes[node].children {
                parent_counts[child] -= 1;
                if parent_counts[child] == 0 {
                    transforms[child] = transforms[node] * transforms[child];
                    pending.push(child);
                }
            }
        }
        match parent_counts.iter().position(|&left| left > 0) {
            Some(node) => anyhow::bail!("nodes[{node}] is in a cycle of nodes, or under one; export it again"),
            None => Ok((roots, transforms)),
        }
    }
}
