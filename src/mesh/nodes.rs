//! What a file says of its nodes, for their roles: which is under which, and their custom properties.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::builder::{HIDDEN_SUFFIX, short_name};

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

    /// Keeps the properties of each node that has a role among them, and returns its name as an entity.
    /// It gets a number if another node has its name, so that the role stays its own.
    pub fn add_roles(&mut self, nodes: &[(&str, Option<&Map<String, Value>>)]) -> Vec<Option<String>> {
        let has_a_role =
            |properties: &&Map<String, Value>| properties.keys().any(|key| key.eq_ignore_ascii_case("role"));
        let plain = nodes.iter().filter(|(_, properties)| properties.filter(has_a_role).is_none());
        let mut taken: Option<HashSet<&str>> = None;
        let add = |(name, properties): &(&str, Option<&Map<String, Value>>)| {
            let properties = properties.filter(has_a_role)?;
            let taken = taken.get_or_insert_with(|| plain.clone().map(|(name, _)| short_name(name)).collect());
            let name = if name.is_empty() { "node" } else { short_name(name) };
            let numbered = (self.properties.len() + 1..).map(|number| format!("{name}#{number}"));
            let is_free = |name: &String| !self.properties.contains_key(name) && !taken.contains(name.as_str());
            let unique = std::iter::once(name.into()).chain(numbered).find(is_free)?;
            self.properties.insert(unique.clone(), properties.clone());
            Some(unique)
        };
        nodes.iter().map(add).collect()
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

/// What the readers add to an object's name, where its parts are treated differently.
const NOTES: [&str; 7] =
    [HIDDEN_SUFFIX, " (solid)", " (not solid)", " (with proxy)", " (invisible)", " (proxy)", " (no hull)"];

/// A name without a reader's notes. What the file itself has in brackets stays, as in Unity's `Door (1)`.
pub fn without_note(name: &str) -> &str {
    NOTES
        .iter()
        .find_map(|note| name.strip_suffix(note))
        .map_or(name, |rest| rest.strip_suffix(HIDDEN_SUFFIX).unwrap_or(rest))
}
