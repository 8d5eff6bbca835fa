//! Where a column and a row lie in a bake's image files.
//!
//! Columns are cut into bands of `width`. The bands, each with all its rows, are stacked into one tall list of
//! lines, so the texel above is the same vertex a frame earlier. The list is cut into pages of `page_height`.

use std::ops::Range;

/// How a texture is cut up to fit a size limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Columns in the whole texture.
    pub columns: u32,
    /// Rows in the whole texture.
    pub rows: u32,
    /// The width of a band, and of every page.
    pub width: u32,
    /// The height of every page but the last.
    pub page_height: u32,
}

impl Layout {
    /// The layout with the fewest bands whose pages are at most this wide and high. All must be above 0.
    #[cfg(feature = "bake")]
    pub fn fit(columns: u32, rows: u32, [widest, highest]: [u32; 2]) -> Layout {
        // Equal bands leave less than one unused column each.
        let width = columns.div_ceil(columns.div_ceil(widest));
        let tall = Layout { columns, rows, width, page_height: highest };
        Layout { page_height: tall.lines().min(highest.into()) as u32, ..tall }
    }

    /// The height of all pages together.
    pub fn lines(self) -> u64 {
        u64::from(self.columns.div_ceil(self.width)) * u64::from(self.rows)
    }

    /// The number of pages.
    pub fn pages(self) -> u64 {
        self.lines().div_ceil(self.page_height.into())
    }

    /// The lines that a page holds.
    pub fn page_lines(self, page: u64) -> Range<u64> {
        let height = u64::from(self.page_height);
        page * height..self.lines().min((page + 1) * height)
    }

    /// The row that a line holds, and which columns of it. The last band's lines may end in unused texels.
    pub fn line(self, line: u64) -> (u32, Range<u32>) {
        let first = (line / u64::from(self.rows)) as u32 * self.width;
        ((line % u64::from(self.rows)) as u32, first..self.columns.min(first + self.width))
    }

    /// Where a line's texels are in the list of all rows.
    pub fn texels(self, line: u64) -> Range<usize> {
        let (row, columns) = self.line(line);
        let start = row as usize * self.columns as usize;
        start + columns.start as usize..start + columns.end as usize
    }
}
