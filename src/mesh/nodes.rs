//! What a file says of its nodes, for their roles: which is under which, and their custom properties.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::builder::short_name;

/// A file may nest its nodes deeper, but then a role does not reach down that far.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Nodes {
    /// Each name's parent, or `None` if nodes of that name have different ones.
    parents: BTreeMap<String, Option<String>>,
    /// The custom properties of each node that has a `role` among them.
    pub properties: BTreeMap<String, Map<String, Value>>,
}

impl Nodes {
    pub fn set_parent(&mut self, name: &str, parent: &str) {
        let (name, parent) = (short_name(name), short_name(parent));
        if !name.is_empty() && !parent.is_empty() && name != parent {
            let known = self.parents.entry(name.into()).or_insert_with(|| Some(parent.into()));
            known.take_if(|known| known != parent);
        }
    }

    /// A collision proxy goes with the mesh that it stands in for, wherever its own node is.
    pub fn attach(&mut self, name: &str, to: &str) {
        self.parents.insert(name.into(), Some(to.into()));
    }

    /// If `properties` give a role, keeps them and returns the node's name. A namesake gets a number, to be an entity of its own.
    pub fn add_role(&mut self, name: &str, properties: &Map<String, Value>) -> Option<String> {
        properties.keys().find(|key| key.eq_ignore_ascii_case("role"))?;
        let name = if name.is_empty() { "node" } else { short_name(name) };
        let numbered = (self.properties.len() + 1..).map(|number| format!("{name}#{number}"));
        let unique = std::iter::once(name.into()).chain(numbered).find(|name| !self.properties.contains_key(name))?;
        self.properties.insert(unique.clone(), properties.clone());
        Some(unique)
    }

    /// The names that an object goes by, from its own to that of its outermost ancestor.
    pub fn names_of<'a>(&'a self, object: &'a str) -> impl Iterator<Item = &'a str> {
        let whole = without_note(object);
        let (outer, own) = whole.rsplit_once('/').unwrap_or(("", whole));
        let parent = |name: &&str| self.parents.get(*name)?.as_deref();
        let ancestors = move |name| std::iter::successors(parent(&name), parent).take(MAX_DEPTH);
        [own, whole, object, outer]
            .into_iter()
            .chain(ancestors(own))
            .chain(ancestors(outer))
            .filter(|name| !name.is_empty())
    }
}

/// A name without what has been added to it in brackets, such as " (hidden)".
pub fn without_note(name: &str) -> &str {
    name.strip_suffix(')').and_then(|start| start.rsplit_once(" (")).map_or(name, |(start, _)| start)
}
