//! Finds the items of a list that are the same, without copying them.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::{FoldHasher, RandomState};
use hashbrown::HashTable;

use crate::format::Lists;

/// Which of a list of items are the same.
pub struct Classes {
    /// Each item's class. Classes are numbered as they first appear.
    pub of_item: Vec<u32>,
    /// Each class's first item.
    pub first: Vec<u32>,
}

pub fn classify(count: usize, hash: impl Fn(usize, &mut FoldHasher), same: impl Fn(usize, usize) -> bool) -> Classes {
    let state = RandomState::default();
    let hash = |item: usize| {
        let mut hasher = state.build_hasher();
        hash(item, &mut hasher);
        hasher.finish()
    };
    let (mut table, mut first) = (HashTable::<u32>::with_capacity(count), Vec::<u32>::new());
    let classify_item = |item: usize| {
        let example = |class: &u32| first[*class as usize] as usize;
        let entry = table.entry(hash(item), |class| same(example(class), item), |class| hash(example(class)));
        let class = *entry.or_insert(first.len() as u32).get();
        if class as usize == first.len() {
            first.push(item as u32);
        }
        class
    };
    Classes { of_item: (0..count).map(classify_item).collect(), first }
}

/// A list for each key below `keys`, with its items in their order: a counting sort.
pub fn group_by(items: impl Iterator<Item = u32> + Clone, keys: usize, key: impl Fn(u32) -> u32) -> Lists<u32> {
    let mut starts = vec![0u32; keys + 1];
    items.clone().for_each(|item| starts[key(item) as usize + 1] += 1);
    (0..keys).for_each(|key| starts[key + 1] += starts[key]);
    let (mut sorted, mut next) = (vec![0; starts[keys] as usize], starts.clone());
    for item in items {
        let place = &mut next[key(item) as usize];
        sorted[*place as usize] = item;
        *place += 1;
    }
    Lists { starts, items: sorted }
}
