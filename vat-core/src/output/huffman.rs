//! Huffman codes for deflate's literals and lengths (RFC 1951, section 3.2).

pub const SYMBOLS: usize = 286;
/// Two codes fit in 32 bits beside a byte for their length.
pub const LONGEST: u32 = 12;

/// Bits in the order that they are written, and how many.
#[derive(Clone, Copy, Default)]
pub struct Code {
    pub bits: u32,
    pub length: u32,
}

/// A complete code for all symbols, even those that `counts` never saw.
pub fn fit(counts: &[u32; SYMBOLS]) -> [Code; SYMBOLS] {
    let mut by_count: [usize; SYMBOLS] = std::array::from_fn(|symbol| symbol);
    by_count.sort_by_key(|&symbol| counts[symbol]);
    // Raising the rarest counts shortens the longest codes. Counts are scaled so that the floor can be small.
    const SCALE: u64 = 1 << LONGEST;
    let mut floor = counts.iter().map(|&count| u64::from(count)).sum::<u64>().max(1);
    let depths = loop {
        let depths = tree_depths(by_count.map(|symbol| (u64::from(counts[symbol]) * SCALE).max(floor)));
        if depths.iter().all(|&depth| depth <= LONGEST) {
            break depths;
        }
        floor += floor.div_ceil(2);
    };

    let mut codes = [Code::default(); SYMBOLS];
    let mut next = [0u32; LONGEST as usize + 2];
    for (&symbol, &length) in by_count.iter().zip(&depths) {
        codes[symbol].length = length;
        next[length as usize + 1] += 1;
    }
    (1..next.len()).for_each(|length| next[length] = (next[length - 1] + next[length]) << 1);
    for code in &mut codes {
        code.bits = next[code.length as usize].reverse_bits() >> (32 - code.length);
        next[code.length as usize] += 1;
    }
    codes
}

/// The depth of each leaf, given their weights in ascending order. Joined nodes come out in ascending order too, so
/// two queues do the work of a heap.
fn tree_depths(leaves: [u64; SYMBOLS]) -> [u32; SYMBOLS] {
    const NODES: usize = 2 * SYMBOLS - 1;
    let (mut weights, mut parents) = ([0; NODES], [0; NODES]);
    weights[..SYMBOLS].copy_from_slice(&leaves);
    let (mut leaf, mut joined) = (0, SYMBOLS);
    for node in SYMBOLS..NODES {
        for _ in 0..2 {
            let take_leaf = leaf < SYMBOLS && (joined == node || weights[leaf] <= weights[joined]);
            let queue = if take_leaf { &mut leaf } else { &mut joined };
            weights[node] += weights[*queue];
            parents[*queue] = node;
            *queue += 1;
        }
    }
    let mut depths = [0; NODES];
    (0..NODES - 1).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
    std::array::from_fn(|leaf| depths[leaf])
}
