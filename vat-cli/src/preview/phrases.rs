//! Chooses, among colours that look alike, the one that a GIF's LZW compression will store for nothing.

/// The 256 indices, and the two codes that clear and end.
const FIRST_PHRASE: usize = 258;
const MOST_PHRASES: usize = 4096;

/// Follows the encoder's dictionary through one frame. If the two disagreed, the file would only be larger.
pub struct Phrases {
    /// For each phrase, the indices that make a longer one, with its code.
    longer: Vec<Vec<(u8, usize)>>,
    current: Option<usize>,
}

impl Phrases {
    pub fn new() -> Phrases {
        Phrases { longer: vec![Vec::new(); FIRST_PHRASE], current: None }
    }

    /// The next pixel's index: one that continues the phrase if its `error` is within `tolerance`, or else `best`.
    pub fn choose(&mut self, best: u8, tolerance: u8, error: impl Fn(u8) -> u8) -> u8 {
        if let Some(current) = self.current {
            let nearest = self.longer[current].iter().min_by_key(|&&(index, _)| (error(index), index != best));
            if let Some(&(index, code)) = nearest.filter(|&&(index, _)| error(index) <= tolerance.max(error(best))) {
                self.current = Some(code);
                return index;
            }
            let code = self.longer.len();
            self.longer[current].push((best, code));
            self.longer.push(Vec::new());
            if self.longer.len() > MOST_PHRASES {
                *self = Phrases::new();
            }
        }
        self.current = Some(best.into());
        best
    }
}
