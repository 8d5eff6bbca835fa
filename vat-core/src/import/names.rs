//! Matching and making names.

use std::collections::{HashMap, HashSet};

use wildmatch::WildMatch;

use super::scene::{Node, Scene};
use crate::error::{ensure, quoted};
use crate::{Error, Result};

/// For each name, whether any pattern matches it. A pattern that is exactly a name matches only that name.
pub fn matching(kind: &'static str, patterns: &[String], names: &[&str]) -> Result<Vec<bool>> {
    let all: HashSet<&str> = if patterns.is_empty() { HashSet::new() } else { names.iter().copied().collect() };
    let (exact, wild): (Vec<_>, Vec<_>) = patterns.iter().map(String::as_str).partition(|name| all.contains(name));
    let exact: HashSet<_> = exact.into_iter().collect();
    let mut chosen: Vec<_> = names.iter().map(|name| exact.contains(name)).collect();
    for pattern in wild {
        let (matcher, mut found) = (WildMatch::new(pattern), false);
        for (chosen, _) in chosen.iter_mut().zip(names).filter(|(_, name)| !name.is_empty() && matcher.matches(name)) {
            (*chosen, found) = (true, true);
        }
        if !found {
            return Err(Error::unknown_name(kind, pattern, names.iter().copied()));
        }
    }
    Ok(chosen)
}

/// The one node that a name or pattern matches. Of a joint and a mesh that is named after it, the joint.
pub fn find_node(scene: &Scene, pattern: &str) -> Result<usize> {
    find_preferring(&scene.nodes, pattern, &scene.joint_flags())
}

pub(super) fn find_preferring(nodes: &[Node], pattern: &str, preferred: &[bool]) -> Result<usize> {
    let names: Vec<_> = nodes.iter().map(|node| node.name.as_str()).collect();
    let chosen = matching("node", &[pattern.into()], &names)?;
    let mut found: Vec<_> = (0..nodes.len()).filter(|&node| chosen[node]).collect();
    let is_preferred = |node: &usize| preferred.get(*node) == Some(&true) && names[*node] == pattern;
    if found.iter().any(is_preferred) {
        found.retain(is_preferred);
    }
    let list = || quoted(&found.iter().map(|&node| names[node].to_owned()).collect::<Vec<_>>());
    ensure!(
        found.len() == 1,
        InvalidOption,
        "{} nodes match {pattern:?}, and it must be just one: {}",
        found.len(),
        list()
    );
    Ok(found[0])
}

/// Keeps each name's first use, and numbers the rest without taking a name that another clip has.
pub fn make_unique(names: &[String]) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut uses: HashMap<String, usize> = HashMap::new();
    let unique = |(index, name): (usize, &String)| {
        let base = if name.is_empty() { format!("clip_{index}") } else { name.clone() };
        if name.is_empty() && taken.insert(base.clone()) {
            return base;
        }
        let mut unnamed = 1;
        let used = if name.is_empty() { &mut unnamed } else { uses.entry(base.clone()).or_default() };
        loop {
            *used += 1;
            if *used == 1 {
                return base;
            }
            let numbered = format!("{base}_{used}");
            if taken.insert(numbered.clone()) {
                return numbered;
            }
        }
    };
    names.iter().enumerate().map(unique).collect()
}

/// Whether a clip's name is one that a tool gave it, and so says nothing about the motion.
pub fn is_stock(clip: &str) -> bool {
    const STOCK: &[&str] =
        &["", "action", "anim", "animation", "armature", "armatureaction", "default", "scene", "take", "unreal take"];
    const LAYERS: &[&str] = &["baselayer", "base layer", "layer", "mixamo.com"];
    // Blender names a clip from FBX "Object|Take|Layer".
    clip.to_lowercase().split('|').all(|piece| {
        let word = piece.trim_end_matches(|c: char| c.is_ascii_digit() || " _.".contains(c));
        STOCK.contains(&word) || LAYERS.contains(&word)
    })
}

/// A node's name without its namespace. Converters often drop Mixamo's colon, or turn it into an underscore.
pub fn without_namespace(name: &str) -> &str {
    match (name.rsplit_once(':'), name.strip_prefix("mixamorig")) {
        (Some((_, bare)), _) => bare,
        (None, Some(rest)) => rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_'),
        (None, None) => name,
    }
}
