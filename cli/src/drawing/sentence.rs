//! The row of words under a graph.

use super::canvas::{Canvas, Font, INK, at};
use super::scene::{Part, Word};

pub const HEIGHT: f32 = 28.0;
const PADDING: f32 = 6.0;
const GAP: f32 = 4.0;

fn font(word: &Word) -> Font {
    Font { size: 16.0, colour: INK, bold: word.part.is_entity() }
}

/// The room that a word takes in the row.
pub fn width(word: &Word) -> f32 {
    font(word).width(&word.text) + 2.0 * PADDING + GAP
}

/// Draws the words at `centres`, with one box around each run that has a part in the pair.
pub fn draw(canvas: &mut Canvas, words: &[Word], centres: &[f32], y: f32) {
    let placed: Vec<(&Word, f32)> = words.iter().zip(centres.iter().copied()).collect();
    for run in placed.chunk_by(|(a, _), (b, _)| a.part == b.part && a.part.is_entity()) {
        let ((first, left), (last, right)) = (run[0], run[run.len() - 1]);
        if first.part != Part::Other {
            let left = left - (width(first) - GAP) / 2.0;
            let right = right + (width(last) - GAP) / 2.0;
            let centre = at((left + right) / 2.0, y);
            canvas.rectangle(centre, right - left, HEIGHT, 5.0, first.part.paint());
        }
    }
    for (word, x) in placed {
        canvas.text(at(x, y), &word.text, font(word));
    }
}

/// The centres of things of these widths, side by side from `left`.
pub fn side_by_side(widths: impl IntoIterator<Item = f32>, mut left: f32) -> Vec<f32> {
    let centre = |width: f32| {
        left += width;
        left - width / 2.0
    };
    widths.into_iter().map(centre).collect()
}
