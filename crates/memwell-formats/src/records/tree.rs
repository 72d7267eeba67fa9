//! The branch of a conversation's tree that was last on the screen.

use std::collections::{HashMap, HashSet};

pub(super) struct Node<'a> {
    pub(super) id: &'a str,
    pub(super) parent: Option<&'a str>,
}

/// Places in `nodes`, which are in order of time, from the root down. Without a `leaf` that exists,
/// the branch ends at the latest one. A cycle or a missing parent ends it.
pub(super) fn live_branch(nodes: &[Node], leaf: Option<&str>) -> Vec<usize> {
    let places: HashMap<_, _> = nodes.iter().enumerate().map(|(at, node)| (node.id, at)).collect();
    let parents: HashSet<_> = nodes.iter().filter_map(|node| node.parent).collect();
    let latest =
        || nodes.iter().rposition(|node| !parents.contains(node.id)).or(nodes.len().checked_sub(1));
    let leaf = leaf.and_then(|id| places.get(id).copied()).or_else(latest);
    let mut seen = HashSet::new();
    let upwards = std::iter::successors(leaf, |&at| places.get(nodes[at].parent?).copied());
    let mut branch: Vec<_> = upwards.take_while(|&at| seen.insert(at)).collect();
    branch.reverse();
    branch
}
