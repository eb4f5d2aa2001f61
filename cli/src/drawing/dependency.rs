//! A dependency tree as arcs over its words.

use super::canvas::{Canvas, Font, Pen, Point, at};
use super::scene::{Edge, Scene};
use super::sentence;

const LEVEL: f32 = 24.0;
const CORNER: f32 = 9.0;
/// The room between the feet of two arcs on one word.
const FOOT: f32 = 7.0;

/// Draws from `origin` rightwards and down, and returns the far corner. Node `i` is word `i`.
pub fn draw(canvas: &mut Canvas, scene: &Scene, origin: Point) -> Point {
    let mut arcs: Vec<&Edge> = scene.edges.iter().collect();
    arcs.sort_by_key(|arc| arc.parent.abs_diff(arc.child));
    let levels = levels(&arcs, scene.words.len());
    let (feet, widths) = feet(&arcs, scene);

    let mut centres = sentence::side_by_side(widths.iter().copied(), origin.x);
    for (arc, foot) in arcs.iter().zip(&feet) {
        let length = (centres[arc.parent] + foot - centres[arc.child]).abs();
        let lacking = Font::role(arc.on_path).width(&arc.role) + 2.0 * CORNER + 4.0 - length;
        centres[arc.parent.max(arc.child)..].iter_mut().for_each(|x| *x += lacking.max(0.0));
    }

    let base = origin.y + LEVEL * levels.iter().max().map_or(0.0, |&top| top as f32 + 0.6);
    let mut shapes: Vec<_> = (0..arcs.len())
        .map(|index| {
            let (arc, top) = (arcs[index], base - LEVEL * (levels[index] as f32 + 0.2));
            (arc, centres[arc.parent] + feet[index], centres[arc.child], top)
        })
        .collect();
    shapes.sort_by_key(|(arc, ..)| arc.on_path);
    for &(arc, from, to, top) in &shapes {
        let (turn, low, pen) = (CORNER.copysign(to - from), top + CORNER, Pen::edge(arc.on_path));
        let rise =
            format!("M{}V{low:.1}Q{} {}", at(from, base), at(from, top), at(from + turn, top));
        let fall = format!("H{:.1}Q{} {}V{:.1}", to - turn, at(to, top), at(to, low), base - 6.0);
        canvas.stroke(rise + &fall, pen);
        canvas.arrowhead(at(to, base), 1.0, pen);
    }
    for &(arc, from, to, top) in &shapes {
        canvas.label(at((from + to) / 2.0, top), &arc.role, Font::role(arc.on_path));
    }

    let y = base + 3.0 + sentence::HEIGHT / 2.0;
    sentence::draw(canvas, &scene.words, &centres, y);
    let right = centres.last().zip(widths.last()).map_or(origin.x, |(x, width)| x + width / 2.0);
    at(right, y + sentence::HEIGHT / 2.0)
}

/// The height of each arc, shortest first: one above every shorter arc that it overlaps.
fn levels(arcs: &[&Edge], words: usize) -> Vec<usize> {
    let mut over_gap = vec![0; words];
    let level = |arc: &&Edge| {
        let gaps = &mut over_gap[arc.parent.min(arc.child)..arc.parent.max(arc.child)];
        let level = 1 + gaps.iter().max().unwrap_or(&0);
        gaps.fill(level);
        level
    };
    arcs.iter().map(level).collect()
}

/// How far from its head's centre each arc starts, and the width that each word then needs.
/// Shorter arcs stand further out, so that the arcs of one head do not cross.
fn feet(arcs: &[&Edge], scene: &Scene) -> (Vec<f32>, Vec<f32>) {
    let mut taken = vec![[0.0_f32; 2]; scene.words.len()];
    let mut feet = vec![0.0; arcs.len()];
    for (arc, foot) in arcs.iter().zip(&mut feet).rev() {
        let rightwards = arc.child > arc.parent;
        let reach = &mut taken[arc.parent][usize::from(rightwards)];
        *reach += FOOT + if *reach == 0.0 { 2.0 } else { 0.0 };
        *foot = if rightwards { *reach } else { -*reach };
    }
    let width = |(word, [left, right]): (_, [f32; 2])| {
        sentence::width(word).max(2.0 * left.max(right) + FOOT)
    };
    (feet, scene.words.iter().zip(taken).map(width).collect())
}
