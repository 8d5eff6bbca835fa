//! Simplifies by moving points onto their neighbours, so every level uses the columns that the texture already has.
//!
//! Quadrics choose the order. They do not bound the error: to them a sword is free to shorten. So each removed site
//! stays a guest of a triangle, and a collapse is refused unless every guest keeps a host within the tolerance.
//! Klein, Liebich and Strasser, "Mesh Reduction with Error Control", 1996.

use std::ops::Range;

use foldhash::HashMap;

use super::chains::Chains;
use super::posed::{Each, Patch, Posed, Quadric};
use super::surface::{Guest, SPECK, Shape, Surface, Triangle};
use crate::Result;
use crate::progress::Stage;

/// Moving a point with more triangles than this costs more than it saves.
const LARGEST_FAN: usize = 48;
/// A collapse that moves more guests than this for each triangle keeps its neighbours still until the next sweep, or
/// a long flat strip would take quadratic time.
const CROWD: usize = 32;
/// A collapse keeps this share of the area that it touches, give or take half a pixel. By distance alone, a limb two
/// pixels wide could become a line.
const AREA_KEPT: f32 = 0.75;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Freedom {
    Free,
    /// It could not move when it was last tried, so it waits until a neighbour has.
    Settled,
    /// Another piece has it too.
    Locked,
}

/// One piece of a surface, with its own numbers for points, triangles and guests.
pub struct Simplifier<'a> {
    shape: &'a Shape<'a>,
    tolerance: f32,
    /// Each point's number in the whole mesh.
    points: Vec<u32>,
    positions: Vec<Posed>,
    locked: Vec<bool>,
    quadrics: Vec<Quadric>,
    /// For each point, the quadric error that its best move has, or 0 if that is not known.
    costs: Vec<f32>,
    /// For each point, its corners: three for each triangle.
    fans: Chains,
    triangles: Vec<Triangle>,
    alive: Vec<bool>,
    guests: Vec<Guest>,
    /// For each triangle, its guests.
    hosted: Chains,
}

/// What a collapse would do.
#[derive(Default)]
struct Trial {
    /// The corners of the point that moves.
    fan: Vec<u32>,
    /// The triangles that would be left where the change is.
    patches: Vec<(u32, Patch)>,
    dying: Vec<u32>,
    /// Points that would have no triangle left.
    leaving: Vec<u32>,
    /// Guests with their numbers, which new ones lack.
    moves: Vec<(u32, Guest)>,
}

impl<'a> Simplifier<'a> {
    #[inline(always)]
    pub fn new(shape: &'a Shape, surface: &Surface, piece: Range<usize>, freedom: &[Freedom], tolerance: f32) -> Self {
        let (mut triangles, mut points) = (surface.triangles[piece.clone()].to_vec(), Vec::new());
        let mut numbers = HashMap::with_capacity_and_hasher(piece.len(), Default::default());
        for point in triangles.iter_mut().flat_map(|triangle| &mut triangle.points) {
            *point = *numbers.entry(*point).or_insert_with(|| {
                points.push(*point);
                points.len() as u32 - 1
            });
        }
        let [first, end] =
            [piece.start, piece.end].map(|at| surface.guests.partition_point(|guest| (guest.host as usize) < at));
        let sites: usize = points.iter().map(|&point| shape.topology.sites_of(point).len()).sum();
        let freedom = || points.iter().map(|&point| freedom[point as usize]);
        let mut all = Simplifier {
            shape,
            tolerance,
            positions: points.iter().map(|&point| shape.positions[point as usize]).collect(),
            locked: freedom().map(|own| own == Freedom::Locked).collect(),
            quadrics: vec![Quadric::default(); points.len()],
            costs: freedom().map(|own| if own == Freedom::Free { 0.0 } else { f32::INFINITY }).collect(),
            fans: Chains::new(points.len(), 3 * piece.len()),
            alive: vec![true; piece.len()],
            guests: surface.guests[first..end].to_vec(),
            hosted: Chains::new(piece.len(), end - first + sites),
            points,
            triangles,
        };
        for (number, guest) in (0..).zip(&mut all.guests) {
            guest.host -= piece.start as u32;
            all.hosted.push(guest.host, number);
        }
        for (corner, point) in (0..).zip(all.triangles.iter().flat_map(|triangle| triangle.points)) {
            all.fans.push(point, corner);
        }
        for number in 0..piece.len() {
            all.add_planes(number as u32);
        }
        all
    }

    #[inline(always)]
    fn add_planes(&mut self, number: u32) {
        let points = self.triangles[number as usize].points;
        let normal = self.patch(points).normal();
        let face = Quadric::plane(&normal, &self.positions[points[0] as usize]);
        for corner in 0..3 {
            let [near, far] = [points[corner], points[(corner + 1) % 3]];
            self.quadrics[near as usize].add(&face);
            // A wall along an open edge keeps notches and holes from closing.
            let shares_edge = |(looked, other): (usize, u32)| {
                looked == LARGEST_FAN || other / 3 != number && self.triangles[other as usize / 3].points.contains(&far)
            };
            if !(self.locked[near as usize] && self.locked[far as usize]
                || self.fans.get(near).enumerate().any(shares_edge))
            {
                let edge = self.positions[far as usize] - self.positions[near as usize];
                let per_length = normal.length().map(|length| 4.0 / (length + 1e-18));
                let facing = edge.cross(&normal).scaled(edge.length() * per_length);
                let wall = Quadric::plane(&facing, &self.positions[near as usize]);
                self.quadrics[near as usize].add(&wall);
                self.quadrics[far as usize].add(&wall);
            }
        }
    }

    #[inline(always)]
    fn patch(&self, points: [u32; 3]) -> Patch {
        Patch::new(&self.positions, points)
    }

    /// Collapses all that it can, the cheapest first, and gives what is left.
    #[inline(always)]
    pub fn simplify(mut self, stage: &Stage) -> Result<Surface> {
        const SWEEPS: usize = 24;
        const FIRST_CEILINGS: [f32; 3] = [0.15, 0.3, 0.55];
        let (mut trial, mut options) = (Trial::default(), Vec::new());
        let mut points: Vec<_> = (0..self.points.len() as u32).filter(|&point| !self.locked[point as usize]).collect();
        let mut grown = vec![usize::MAX; self.points.len()];
        for sweep in 0..SWEEPS {
            let ceiling = (self.tolerance * FIRST_CEILINGS.get(sweep).unwrap_or(&1.0)).powi(2);
            points.retain(|&point| !self.fans.is_empty(point));
            let mut collapsed = 0;
            for &from in &points {
                // A point that has just taken another waits, or one point would sweep up a whole flat side.
                if self.costs[from as usize] > ceiling || grown[from as usize] == sweep {
                    continue;
                }
                let Some(to) = self.find_move(from, ceiling, &mut options, &mut trial) else { continue };
                self.collapse(from, to, &trial);
                let crowded = trial.moves.len() > CROWD * trial.fan.len();
                for &(_, neighbour) in &options {
                    self.costs[neighbour as usize] = 0.0;
                    if crowded || neighbour == to {
                        grown[neighbour as usize] = sweep;
                    }
                }
                collapsed += 1;
            }
            stage.advance(0)?;
            if sweep >= FIRST_CEILINGS.len() && collapsed * 100 <= points.len() {
                break;
            }
        }
        Ok(self.finish())
    }

    fn finish(self) -> Surface {
        let mut left = Surface { triangles: Vec::new(), guests: Vec::with_capacity(self.guests.len()) };
        for (number, triangle) in (0..).zip(&self.triangles).filter(|&(number, _)| self.alive[number as usize]) {
            let host = left.triangles.len() as u32;
            left.guests.extend(self.hosted.get(number).map(|guest| Guest { host, ..self.guests[guest as usize] }));
            let points = triangle.points.map(|point| self.points[point as usize]);
            left.triangles.push(Triangle { points, ..*triangle });
        }
        left
    }

    /// The neighbour that a point can move to, with the collapse in `trial` and all its neighbours in `options`.
    #[inline(always)]
    fn find_move(&mut self, from: u32, ceiling: f32, options: &mut Vec<(f32, u32)>, trial: &mut Trial) -> Option<u32> {
        const TRIES: usize = 2;
        self.costs[from as usize] = f32::INFINITY;
        trial.fan.clear();
        trial.fan.extend(self.fans.get(from).take(LARGEST_FAN + 1));
        if trial.fan.len() > LARGEST_FAN {
            return None;
        }
        options.clear();
        let quadric = self.quadrics[from as usize].mean();
        for &corner in &trial.fan {
            for step in [1, 2] {
                let to = self.triangles[corner as usize / 3].points[(corner as usize + step) % 3];
                if options.iter().all(|option| option.1 != to) {
                    options.push((quadric.error(&self.positions[to as usize]), to));
                }
            }
        }
        for tried in 0..options.len().min(TRIES) {
            let cheaper = |best: usize, other: usize| if options[other].0 < options[best].0 { other } else { best };
            let cheapest = (tried + 1..options.len()).fold(tried, cheaper);
            options.swap(tried, cheapest);
            let (cost, to) = options[tried];
            if cost > ceiling {
                self.costs[from as usize] = cost;
                break;
            }
            if self.try_collapse(from, to, trial) {
                return Some(to);
            }
        }
        None
    }

    #[inline(always)]
    fn try_collapse(&self, from: u32, to: u32, trial: &mut Trial) -> bool {
        let Trial { fan, patches, dying, leaving, moves } = trial;
        patches.clear();
        dying.clear();
        leaving.clear();
        moves.clear();
        let [mut area, mut area_left] = [Each::default(); 2];
        for &corner in fan.iter() {
            let before = self.triangles[corner as usize / 3].points;
            let faced = self.patch(before).normal();
            area = area + faced.length();
            if before.contains(&to) {
                dying.push(corner / 3);
                continue;
            }
            let patch = self.patch(before.map(|point| if point == from { to } else { point }));
            let faces = patch.normal();
            // A triangle of no area could turn over unnoticed at the next collapse.
            if faces.dot(&faced).sum() < 1e-3 * faced.dot(&faced).sum() {
                return false;
            }
            area_left = area_left + faces.length();
            patches.push((corner / 3, patch));
        }
        if (area.map(|twice| twice * AREA_KEPT) - area_left).max() > self.tolerance.powi(2) {
            return false;
        }

        let survivors = |point: u32| self.fans.get(point).map(|corner| corner / 3).filter(|own| !dying.contains(own));
        leaving.push(from);
        for point in dying.iter().flat_map(|&number| self.triangles[number as usize].points) {
            let joins_fan = point == to && !patches.is_empty();
            if !joins_fan && !leaving.contains(&point) && survivors(point).next().is_none() {
                if self.locked[point as usize] {
                    return false;
                }
                leaving.push(point);
            }
        }

        for &point in leaving.iter() {
            let mut sites = self.shape.topology.sites_of(self.points[point as usize]).iter();
            let is_visible =
                |site: &&u32| self.shape.is_visible(self.shape.topology.sites[**site as usize], self.tolerance);
            for &site in sites.next().into_iter().chain(sites.filter(is_visible)) {
                moves.push((NONE, Guest { site, host: NONE, shares: [0.0; 2] }));
            }
        }
        let (mut corners, mut done, mut widened) = (fan.iter(), 0, false);
        loop {
            for (_, guest) in &mut moves[done..] {
                let mut searched = 0;
                while !self.find_host(guest, &patches[searched..]) {
                    if std::mem::replace(&mut widened, true) {
                        return false;
                    }
                    // The other triangles round the point that stays can be hosts too, and for a speck any that is near.
                    searched = patches.len();
                    for number in survivors(to).take(LARGEST_FAN) {
                        patches.push((number, self.patch(self.triangles[number as usize].points)));
                    }
                    if patches.is_empty() {
                        self.add_hosts_for_speck(dying, patches);
                    }
                }
            }
            let Some(corner) = corners.next() else { return true };
            done = moves.len();
            moves.extend(self.hosted.get(corner / 3).map(|number| (number, self.guests[number as usize])));
        }
    }

    fn add_hosts_for_speck(&self, dying: &[u32], patches: &mut Vec<(u32, Patch)>) {
        const HOSTS: usize = 8;
        /// The triangles on each side, by number, that are asked.
        const SEARCH: usize = 128;
        let corners = self.triangles[dying[0] as usize].points.map(|point| self.positions[point as usize]);
        let sides = (0..3).map(|corner| corners[corner] - corners[(corner + 1) % 3]);
        if sides.map(|side| side.dot(&side).max()).fold(0.0, f32::max) > (SPECK * self.tolerance).powi(2) {
            return;
        }
        let (here, place, allowed) = (dying[0] as usize, corners[0].at(0), self.tolerance.powi(2));
        let nearby = (1..SEARCH).flat_map(|step| [here + step, here.wrapping_sub(step)]);
        for number in nearby.filter(|&number| self.alive.get(number) == Some(&true)) {
            let points = self.triangles[number].points;
            let [a, b, c] = points.map(|point| self.positions[point as usize].at(0));
            let is_near = place.clamp(a.min(b).min(c), a.max(b).max(c)).distance_squared(place) <= allowed;
            if is_near && !dying.contains(&(number as u32)) {
                let patch = self.patch(points);
                patches.extend((patch.nearest(&corners[0]).1 <= allowed).then_some((number as u32, patch)));
                if patches.len() == HOSTS {
                    return;
                }
            }
        }
    }

    /// Gives a guest a spot on its old host if that will still do, and otherwise on the nearest that will.
    #[inline(always)]
    fn find_host(&self, guest: &mut Guest, patches: &[(u32, Patch)]) -> bool {
        let (site, old_host) = (self.shape.topology.sites[guest.site as usize], guest.host);
        let (any_chart, allowed) = (!self.shape.is_visible(site, self.tolerance), self.tolerance.powi(2));
        let (mut found, mut nearest) = (false, allowed);
        let first = patches.iter().position(|(number, _)| *number == old_host).unwrap_or(0);
        for index in first..first + patches.len() {
            let (host, patch) = &patches[index.checked_sub(patches.len()).unwrap_or(index)];
            if any_chart || self.triangles[*host as usize].chart == site.chart {
                let (shares, squared) = patch.nearest(&self.shape.positions[site.point as usize]);
                if squared <= nearest {
                    (found, nearest, guest.host, guest.shares) = (true, squared, *host, shares);
                    if *host == old_host || 4.0 * squared <= allowed {
                        break;
                    }
                }
            }
        }
        found
    }

    #[inline(always)]
    fn collapse(&mut self, from: u32, to: u32, trial: &Trial) {
        let site_at = |triangle: &Triangle, point: u32| {
            triangle.sites[triangle.points.iter().position(|&other| other == point).unwrap_or(0)]
        };
        self.fans.clear(from);
        for &corner in &trial.fan {
            let (number, moved) = (corner / 3, corner as usize % 3);
            let mut triangle = self.triangles[number as usize];
            self.hosted.clear(number);
            if trial.dying.contains(&number) {
                self.alive[number as usize] = false;
                for other in [(moved + 1) % 3, (moved + 2) % 3] {
                    self.fans.remove(triangle.points[other], 3 * number + other as u32);
                }
                continue;
            }
            // Across a seam the corner keeps its own UV, which stretches its chart and does not smear another.
            let mut dying = trial.dying.iter().map(|&number| &self.triangles[number as usize]);
            let same_side = dying.find(|other| site_at(other, from) == triangle.sites[moved]);
            triangle.sites[moved] = same_side.map_or(triangle.sites[moved], |other| site_at(other, to));
            triangle.points[moved] = to;
            self.triangles[number as usize] = triangle;
            self.fans.push(to, corner);
        }
        for &(mut number, guest) in &trial.moves {
            if number == NONE {
                number = self.guests.len() as u32;
                self.guests.push(guest);
            }
            self.guests[number as usize] = guest;
            self.hosted.push(guest.host, number);
        }
        let quadric = self.quadrics[from as usize];
        self.quadrics[to as usize].add(&quadric);
    }
}
