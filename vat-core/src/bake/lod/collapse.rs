//! Simplifies by moving points onto their neighbours, so every level uses the columns that the texture already has.
//!
//! Quadrics choose the order. They do not bound the error: to them a sword is free to shorten. So each removed site
//! stays a guest of a triangle, and a collapse is refused unless every guest keeps a host within the tolerance.
//! Klein, Liebich and Strasser, "Mesh Reduction with Error Control", 1996.

use std::ops::ControlFlow;

use super::posed::{Patch, Posed, Quadric};
use super::topology::{Site, Topology};

/// Moving a point with more triangles than this costs more than it saves.
const LARGEST_FAN: usize = 48;
/// A triangle with more guests than this changes once a sweep, or a long flat strip would take quadratic time.
const CROWD: usize = 64;
/// The triangles near a vanishing speck, by number, that are asked to host it.
const SPECK_SEARCH: usize = 1024;
/// A chart or a loose part that is under this many tolerances across covers a few pixels, and may vanish.
const SPECK: f32 = 2.5;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub points: [u32; 3],
    /// What each corner looks like. After a collapse across a seam it is a site of another point.
    pub sites: [u32; 3],
    chart: u32,
    alive: bool,
}

/// A removed site, and the spot on a triangle that stands in for it.
#[derive(Clone, Copy)]
pub struct Guest {
    pub site: u32,
    pub shares: [f32; 2],
}

pub struct Simplifier<'a> {
    topology: &'a Topology,
    positions: &'a [Posed],
    quadrics: Vec<Quadric>,
    triangles: Vec<Triangle>,
    /// For each triangle.
    guests: Vec<Vec<Guest>>,
    /// For each point, its triangles. Dead ones are dropped as they are met.
    fans: Vec<Vec<u32>>,
    /// For each point, its sites.
    sites: Vec<Vec<u32>>,
    /// For each site that names a chart, the chart's largest area.
    chart_areas: Vec<f32>,
    /// For each point, the quadric error that its best move has, or 0 if that is not known.
    costs: Vec<f32>,
    /// The triangles that were alive at the start of this sweep.
    living: Vec<u32>,
}

/// What a collapse would do.
#[derive(Default)]
struct Trial {
    /// The triangles that would be left where the change is.
    patches: Vec<(u32, Patch)>,
    dying: Vec<u32>,
    /// Points that would have no triangle left.
    leaving: Vec<u32>,
    moves: Vec<(u32, Guest)>,
}

impl<'a> Simplifier<'a> {
    #[inline(always)]
    pub fn new(topology: &'a Topology, positions: &'a [Posed]) -> Simplifier<'a> {
        let points = topology.points();
        let triangle = |sites: &[u32; 3]| {
            let [a, b, c] = sites.map(|site| topology.sites[site as usize]);
            let alive = a.point != b.point && b.point != c.point && c.point != a.point;
            Triangle { points: [a.point, b.point, c.point], sites: *sites, chart: a.chart, alive }
        };
        let mut all = Simplifier {
            topology,
            positions,
            quadrics: vec![Quadric::default(); points],
            triangles: topology.triangles.iter().map(triangle).collect(),
            guests: vec![Vec::new(); topology.triangles.len()],
            fans: (0..points).map(|_| Vec::with_capacity(8)).collect(),
            sites: vec![Vec::new(); points],
            chart_areas: vec![0.0; topology.sites.len()],
            costs: vec![0.0; points],
            living: (0..topology.triangles.len() as u32).collect(),
        };
        (0..).zip(&topology.sites).for_each(|(number, site)| all.sites[site.point as usize].push(number));
        for (number, triangle) in (0..).zip(&all.triangles).filter(|(_, triangle)| triangle.alive) {
            triangle.points.iter().for_each(|&point| all.fans[point as usize].push(number));
        }
        for number in 0..all.triangles.len() {
            all.add_planes(all.triangles[number]);
        }
        all
    }

    #[inline(always)]
    fn add_planes(&mut self, Triangle { points, chart, alive, .. }: Triangle) {
        if !alive {
            return;
        }
        let normal = self.patch(points).normal();
        let length = normal.dot(&normal).map(f32::sqrt);
        self.chart_areas[chart as usize] += length.max() / 2.0;
        let face = Quadric::plane(&normal, &self.positions[points[0] as usize]);
        for corner in 0..3 {
            let ends = [points[corner], points[(corner + 1) % 3]].map(|point| point as usize);
            self.quadrics[ends[0]].add(&face);
            // A wall along an open edge keeps notches and holes from closing.
            let [near, far] =
                if self.fans[ends[0]].len() < self.fans[ends[1]].len() { ends } else { [ends[1], ends[0]] };
            let mut sharing = self.fans[near].iter().filter(|&&other| self.has(other, far as u32));
            if self.fans[near].len() <= LARGEST_FAN && sharing.nth(1).is_none() {
                let edge = self.positions[far] - self.positions[near];
                let weight = edge.dot(&edge).map(f32::sqrt) * length.map(|length| 4.0 / (length + 1e-18));
                let wall = Quadric::plane(&edge.cross(&normal).scaled(weight), &self.positions[near]);
                ends.into_iter().for_each(|end| self.quadrics[end].add(&wall));
            }
        }
    }

    fn has(&self, triangle: u32, point: u32) -> bool {
        self.triangles[triangle as usize].points.contains(&point)
    }

    #[inline(always)]
    fn patch(&self, points: [u32; 3]) -> Patch {
        let [a, b, c] = points;
        Patch::new([&self.positions[a as usize], &self.positions[b as usize], &self.positions[c as usize]])
    }

    /// The triangles that are left, in their first order, with their guests.
    pub fn level(&self) -> impl Iterator<Item = (Triangle, &[Guest])> {
        let all =
            self.living.iter().map(|&number| (self.triangles[number as usize], &self.guests[number as usize][..]));
        all.filter(|(triangle, _)| triangle.alive)
    }

    /// Collapses all that it can within `tolerance`, the cheapest first. Points that are `pinned` stay.
    #[inline(always)]
    pub fn simplify(
        &mut self,
        tolerance: f32,
        pinned: impl Fn(u32) -> bool,
        stop: impl Fn() -> bool,
    ) -> ControlFlow<()> {
        const SWEEPS: usize = 24;
        const TRIES: usize = 2;
        let (mut trial, mut options) = (Trial::default(), Vec::new());
        let mut points: Vec<_> = (0..self.fans.len() as u32).filter(|&point| !pinned(point)).collect();
        let mut grown = vec![usize::MAX; self.fans.len()];
        self.costs.iter_mut().filter(|cost| cost.is_infinite()).for_each(|cost| *cost = 0.0);
        for sweep in 0..SWEEPS {
            let ceiling = (tolerance * [0.15, 0.3, 0.55].get(sweep).unwrap_or(&1.0)).powi(2);
            points.retain(|&point| !self.fans[point as usize].is_empty());
            self.living.retain(|&number| self.triangles[number as usize].alive);
            let mut collapsed = 0;
            for &from in &points {
                // A point that has just taken another waits, or one point would sweep up a whole flat side.
                if self.costs[from as usize] > ceiling || grown[from as usize] == sweep {
                    continue;
                }
                self.list_options(from, &mut options);
                self.costs[from as usize] = f32::INFINITY;
                for tried in 0..options.len().min(TRIES) {
                    let cheaper =
                        |best: usize, other: usize| if options[other].0 < options[best].0 { other } else { best };
                    let cheapest = (tried + 1..options.len()).fold(tried, cheaper);
                    options.swap(tried, cheapest);
                    let (cost, to) = options[tried];
                    if cost > ceiling {
                        self.costs[from as usize] = cost;
                        break;
                    }
                    if self.try_collapse(from, to, tolerance, &mut trial)
                        && !trial.leaving.iter().any(|&point| pinned(point))
                    {
                        self.collapse(from, to, &trial);
                        options.iter().for_each(|&(_, neighbour)| self.costs[neighbour as usize] = 0.0);
                        (grown[to as usize], collapsed) = (sweep, collapsed + 1);
                        for &(host, _) in
                            trial.patches.iter().filter(|(host, _)| self.guests[*host as usize].len() > CROWD)
                        {
                            self.triangles[host as usize]
                                .points
                                .iter()
                                .for_each(|&point| grown[point as usize] = sweep);
                        }
                        break;
                    }
                }
            }
            if stop() {
                return ControlFlow::Break(());
            }
            if ceiling >= tolerance * tolerance && collapsed * 100 <= points.len() {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    /// A point's neighbours, with the cost of moving it to each.
    #[inline(always)]
    fn list_options(&mut self, from: u32, options: &mut Vec<(f32, u32)>) {
        let (fan, triangles) = (&mut self.fans[from as usize], &self.triangles);
        fan.retain(|&number| triangles[number as usize].alive);
        options.clear();
        if fan.len() > LARGEST_FAN {
            return;
        }
        let quadric = self.quadrics[from as usize].mean();
        for &number in fan.iter() {
            for to in triangles[number as usize].points {
                if to != from && options.iter().all(|option| option.1 != to) {
                    options.push((quadric.error(&self.positions[to as usize]), to));
                }
            }
        }
    }

    #[inline(always)]
    fn try_collapse(&self, from: u32, to: u32, tolerance: f32, trial: &mut Trial) -> bool {
        let Trial { patches, dying, leaving, moves } = trial;
        patches.clear();
        dying.clear();
        leaving.clear();
        moves.clear();
        let fan = &self.fans[from as usize];
        for &number in fan {
            let points = self.triangles[number as usize].points;
            if points.contains(&to) {
                dying.push(number);
                continue;
            }
            let patch = self.patch(points.map(|point| if point == from { to } else { point }));
            if patch.normal().dot(&self.patch(points).normal()).sum() < 0.0 {
                return false;
            }
            patches.push((number, patch));
        }

        let survives = |number: &u32| self.triangles[*number as usize].alive && !dying.contains(number);
        leaving.push(from);
        for point in dying.iter().flat_map(|&number| self.triangles[number as usize].points) {
            let joins_fan = point == to && !patches.is_empty();
            if !joins_fan && !leaving.contains(&point) && !self.fans[point as usize].iter().any(survives) {
                leaving.push(point);
            }
        }

        let own = leaving.iter().flat_map(|&point| &self.sites[point as usize]).map(|&site| (site, u32::MAX));
        let hosted =
            fan.iter().flat_map(|&number| self.guests[number as usize].iter().map(move |guest| (guest.site, number)));
        let mut widened = false;
        for (site, old_host) in own.chain(hosted) {
            let mut searched = 0;
            let host = loop {
                if let Some(host) = self.find_host(site, old_host, &patches[searched..], tolerance) {
                    break host;
                }
                if std::mem::replace(&mut widened, true) {
                    return false;
                }
                // The other triangles round the point that stays can be hosts too, and for a speck any that is near.
                searched = patches.len();
                let around = self.fans[to as usize].iter().rev().take(LARGEST_FAN).copied().filter(survives);
                for number in around {
                    patches.push((number, self.patch(self.triangles[number as usize].points)));
                }
                if patches.is_empty() {
                    self.add_hosts_for_speck(dying, tolerance, patches);
                }
            };
            moves.push(host);
        }
        true
    }

    fn add_hosts_for_speck(&self, dying: &[u32], tolerance: f32, patches: &mut Vec<(u32, Patch)>) {
        const HOSTS: usize = 8;
        let corners = self.triangles[dying[0] as usize].points.map(|point| self.positions[point as usize]);
        let longest =
            (0..3).map(|corner| corners[corner] - corners[(corner + 1) % 3]).map(|side| side.dot(&side).max());
        if longest.fold(0.0, f32::max) > (SPECK * tolerance).powi(2) {
            return;
        }
        let here = self.living.partition_point(|&number| number < dying[0]);
        let nearby = (1..SPECK_SEARCH).flat_map(|step| [here + step, here.wrapping_sub(step)]);
        let place = corners[0].at(0);
        for &number in nearby.filter_map(|index| self.living.get(index)) {
            let Triangle { points, alive, .. } = self.triangles[number as usize];
            let [a, b, c] = points.map(|point| self.positions[point as usize].at(0));
            let is_near =
                place.clamp(a.min(b).min(c), a.max(b).max(c)).distance_squared(place) <= tolerance * tolerance;
            if alive && is_near && !dying.contains(&number) {
                let patch = self.patch(points);
                patches.extend((patch.nearest(&corners[0]).1 <= tolerance * tolerance).then_some((number, patch)));
                if patches.len() == HOSTS {
                    return;
                }
            }
        }
    }

    /// Its old host if that will still do, and otherwise the nearest that will.
    #[inline(always)]
    fn find_host(&self, site: u32, old_host: u32, patches: &[(u32, Patch)], tolerance: f32) -> Option<(u32, Guest)> {
        let Site { point, chart, .. } = self.topology.sites[site as usize];
        // A patch of colour that is large enough to see must stay where it is.
        let any_chart = self.chart_areas[chart as usize] <= (SPECK * tolerance).powi(2);
        let (mut best, mut nearest) = (None, tolerance * tolerance);
        let first = patches.iter().position(|(number, _)| *number == old_host).unwrap_or(0);
        for index in first..first + patches.len() {
            let (number, patch) = &patches[index.checked_sub(patches.len()).unwrap_or(index)];
            if any_chart || self.triangles[*number as usize].chart == chart {
                let (shares, squared) = patch.nearest(&self.positions[point as usize]);
                if squared <= nearest {
                    (best, nearest) = (Some((*number, Guest { site, shares })), squared);
                    if *number == old_host || 4.0 * squared <= tolerance * tolerance {
                        break;
                    }
                }
            }
        }
        best
    }

    #[inline(always)]
    fn collapse(&mut self, from: u32, to: u32, trial: &Trial) {
        let corner =
            |triangle: &Triangle, point: u32| triangle.points.iter().position(|&other| other == point).unwrap_or(0);
        for number in std::mem::take(&mut self.fans[from as usize]) {
            self.guests[number as usize].clear();
            let mut triangle = self.triangles[number as usize];
            triangle.alive = !trial.dying.contains(&number);
            if triangle.alive {
                // Across a seam the corner keeps its own UV, which stretches its chart and does not smear another.
                let (moved, dying) =
                    (corner(&triangle, from), trial.dying.iter().map(|&n| &self.triangles[n as usize]));
                let same_side =
                    dying.into_iter().find(|other| other.sites[corner(other, from)] == triangle.sites[moved]);
                triangle.sites[moved] = same_side.map_or(triangle.sites[moved], |other| other.sites[corner(other, to)]);
                triangle.points[moved] = to;
                self.fans[to as usize].push(number);
            }
            self.triangles[number as usize] = triangle;
        }
        trial.leaving.iter().for_each(|&point| self.fans[point as usize].clear());
        trial.moves.iter().for_each(|&(host, guest)| self.guests[host as usize].push(guest));
        let quadric = self.quadrics[from as usize];
        self.quadrics[to as usize].add(&quadric);
    }
}
