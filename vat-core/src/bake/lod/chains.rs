//! Many short lists that change, without an allocation for each.

const END: u32 = u32::MAX;

/// Lists of numbered items. An item is in at most one.
pub struct Chains {
    first: Vec<u32>,
    next: Vec<u32>,
}

impl Chains {
    pub fn new(lists: usize, items: usize) -> Chains {
        Chains { first: vec![END; lists], next: vec![END; items] }
    }

    /// From the newest item on.
    #[inline(always)]
    pub fn get(&self, list: u32) -> impl Iterator<Item = u32> {
        let mut item = self.first[list as usize];
        std::iter::from_fn(move || self.next.get(item as usize).map(|&next| std::mem::replace(&mut item, next)))
    }

    #[inline(always)]
    pub fn push(&mut self, list: u32, item: u32) {
        self.next[item as usize] = std::mem::replace(&mut self.first[list as usize], item);
    }

    #[inline(always)]
    pub fn clear(&mut self, list: u32) {
        self.first[list as usize] = END;
    }

    pub fn is_empty(&self, list: u32) -> bool {
        self.first[list as usize] == END
    }

    /// Walks as far as the item, which must be in the list.
    #[inline(always)]
    pub fn remove(&mut self, list: u32, item: u32) {
        let before = self.get(list).take_while(|&other| other != item).last();
        let after = self.next[item as usize];
        *before.map_or(&mut self.first[list as usize], |before| &mut self.next[before as usize]) = after;
    }
}
