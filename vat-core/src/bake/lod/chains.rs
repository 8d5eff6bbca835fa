//! Many short lists that change, without an allocation for each.

const END: u32 = u32::MAX;

/// Lists of numbered items. An item is in at most one.
pub struct Chains {
    first: Vec<u32>,
    next: Vec<u32>,
    previous: Vec<u32>,
}

impl Chains {
    pub fn new(lists: usize, items: usize) -> Chains {
        Chains { first: vec![END; lists], next: vec![END; items], previous: vec![END; items] }
    }

    /// From the newest item on.
    #[inline(always)]
    pub fn get(&self, list: u32) -> impl Iterator<Item = u32> {
        let mut item = self.first[list as usize];
        std::iter::from_fn(move || self.next.get(item as usize).map(|&next| std::mem::replace(&mut item, next)))
    }

    #[inline(always)]
    pub fn push(&mut self, list: u32, item: u32) {
        let after = std::mem::replace(&mut self.first[list as usize], item);
        (self.previous[item as usize], self.next[item as usize]) = (END, after);
        if let Some(previous) = self.previous.get_mut(after as usize) {
            *previous = item;
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, list: u32) {
        self.first[list as usize] = END;
    }

    pub fn is_empty(&self, list: u32) -> bool {
        self.first[list as usize] == END
    }

    /// The item must be in the list.
    #[inline(always)]
    pub fn remove(&mut self, list: u32, item: u32) {
        let (before, after) = (self.previous[item as usize], self.next[item as usize]);
        *self.next.get_mut(before as usize).unwrap_or(&mut self.first[list as usize]) = after;
        if let Some(previous) = self.previous.get_mut(after as usize) {
            *previous = before;
        }
    }
}
