//! Puts back the few points that stray from a level in poses that it was not made from.

use super::posed::Patch;
use super::surface::{Guest, Shape, Triangle};

/// A level with one guest for each removed point, and how far each gets from its spot in any row.
pub struct Level {
    pub triangles: Vec<Triangle>,
    pub guests: Vec<Guest>,
    /// Not a number for a guest that has yet to be measured.
    pub distances: Vec<f32>,
}

impl Level {
    /// Splits in three, at its farthest guest, each triangle with a guest beyond `limit`. Its edges stay as they are.
    pub fn mend(&mut self, shape: &Shape, limit: f32) {
        let mut farthest = vec![(limit, None); self.triangles.len()];
        for (&guest, &distance) in self.guests.iter().zip(&self.distances) {
            if distance > farthest[guest.host as usize].0 {
                farthest[guest.host as usize] = (distance, Some(guest));
            }
        }
        let mut split = |stray: Guest| {
            let (whole, site) = (self.triangles[stray.host as usize], shape.topology.sites[stray.site as usize]);
            let weights = [1.0 - stray.shares[0] - stray.shares[1], stray.shares[0], stray.shares[1]];
            let nearest = (0..3).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0);
            let [first, second, third] = [0, 1, 2].map(|corner| {
                let mut part = whole;
                part.points[corner] = site.point;
                part.sites[corner] = if site.chart == whole.chart { stray.site } else { whole.sites[nearest] };
                part
            });
            self.triangles[stray.host as usize] = first;
            self.triangles.extend([second, third]);
            [stray.host, self.triangles.len() as u32 - 2, self.triangles.len() as u32 - 1]
        };
        let splits: Vec<_> = farthest.into_iter().map(|(_, stray)| stray.map(&mut split)).collect();

        for (guest, distance) in self.guests.iter_mut().zip(&mut self.distances) {
            let position = &shape.positions[shape.point(guest) as usize];
            let spot =
                |part: u32| (part, Patch::new(shape.positions, self.triangles[part as usize].points).nearest(position));
            let spots = splits[guest.host as usize].into_iter().flatten().map(spot);
            if let Some((part, (shares, _))) = spots.min_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b)) {
                (guest.host, guest.shares, *distance) = (part, shares, f32::NAN);
            }
        }
    }
}
