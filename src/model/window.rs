//! The pieces that the encoder sees for a pair: its context, cut to length if need be.

use std::cmp::Reverse;
use std::ops::Range;

/// Cut windows start on multiples of this where they can, so that nearby pairs share one.
const GRID: usize = 64;

/// One run of a document's pieces, or two with the middle dropped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Window {
    runs: [Range<usize>; 2],
    pub is_cut: bool,
    /// The pieces before which the head's and the tail's start and end markers stand.
    markers: Option<[usize; 4]>,
}

impl Window {
    /// At most `limit` pieces of `context` that hold both entities, unless they cannot both fit.
    pub fn around(
        entities: [Range<usize>; 2],
        context: Range<usize>,
        limit: usize,
    ) -> Option<Self> {
        let single = |run: Range<usize>, is_cut| Self {
            runs: [run.clone(), run.end..run.end],
            is_cut,
            markers: None,
        };
        if context.len() <= limit {
            return Some(single(context, false));
        }
        let [a, b] = entities;
        let (first, second) = if a.start <= b.start { (a, b) } else { (b, a) };
        let hull = first.start..first.end.max(second.end);
        if hull.len() <= limit {
            return Some(single(widen(hull, context, limit), true));
        }
        // Overlapping entities get here only if they are too long together.
        let spare = limit.checked_sub(first.len() + second.len())?;
        let before = (spare / 4).min(first.start - context.start);
        let after = (spare / 4).min(context.end - second.end);
        let inside = spare - before - after;
        let runs = [
            first.start - before..first.end + inside / 2,
            second.start - inside.div_ceil(2)..second.end + after,
        ];
        Some(Self { runs, is_cut: true, markers: None })
    }

    /// Puts a marker on each side of both entities.
    pub fn with_markers(self, [head, tail]: [Range<usize>; 2]) -> Self {
        Self { markers: Some([head.start, head.end, tail.start, tail.end]), ..self }
    }

    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        self.runs.iter().filter(|run| run.start < run.end).cloned()
    }

    pub fn pieces(&self) -> impl Iterator<Item = usize> {
        self.runs().flatten()
    }

    /// Where the kept ones of `pieces` lie in the sequence, with any markers between them.
    pub fn rows(&self, pieces: Range<usize>) -> Range<usize> {
        let markers_before =
            |piece| self.markers.iter().flatten().filter(|&&marker| marker < piece).count();
        let (start, end) = (self.unmarked_row(pieces.start), self.unmarked_row(pieces.end));
        if start == end {
            return 0..0;
        }
        start + markers_before(pieces.start + 1)..end + markers_before(pieces.end)
    }

    /// The rows of the head's start and end markers and of the tail's.
    pub fn marker_rows(&self) -> Option<[usize; 4]> {
        let markers = self.markers?;
        // Where markers meet, ends come before starts, and entities nest.
        let order = |index: usize| {
            let is_start = index.is_multiple_of(2);
            (
                markers[index],
                is_start,
                Reverse(markers[index ^ 1]),
                if is_start { index } else { 4 - index },
            )
        };
        let rank = |index| (0..4).filter(|&other| order(other) < order(index)).count();
        Some(std::array::from_fn(|index| self.unmarked_row(markers[index]) + rank(index)))
    }

    /// Row 0 is the start piece.
    fn unmarked_row(&self, piece: usize) -> usize {
        1 + self.runs.iter().map(|run| piece.clamp(run.start, run.end) - run.start).sum::<usize>()
    }
}

/// Grows `hull` to `length` pieces within `context`, about evenly on both sides.
fn widen(hull: Range<usize>, context: Range<usize>, length: usize) -> Range<usize> {
    let spare = length - hull.len();
    let centred = hull.start.saturating_sub(spare / 2).max(context.start);
    let snapped = centred - (centred - context.start) % GRID;
    let start = if centred - snapped <= spare / 4 { snapped } else { centred };
    let start = start.min(context.end - length);
    start..start + length
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn markers_nest_around_their_entities() {
        let marked = |entities: [Range<usize>; 2]| {
            Window::around(entities.clone(), 0..6, 10).unwrap().with_markers(entities)
        };
        assert_eq!(marked([3..5, 1..3]).marker_rows(), Some([6, 9, 2, 5]));
        assert_eq!(marked([3..5, 1..3]).rows(3..5), 7..9);
        assert_eq!(marked([1..2, 1..4]).marker_rows(), Some([3, 5, 2, 8]));
        assert_eq!(marked([1..2, 1..2]).marker_rows(), Some([2, 6, 3, 5]));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(4000))]

        #[test]
        fn a_window_is_full_and_holds_both_entities(
            starts in [0..900usize, 0..900usize],
            lengths in [1..40usize, 1..40usize],
            margins in [0..300usize, 0..300usize],
            limit in 1..600usize,
        ) {
            let entities = [0, 1].map(|i| 300 + starts[i]..300 + starts[i] + lengths[i]);
            let hull = entities[0].start.min(entities[1].start)..entities[0].end.max(entities[1].end);
            let context = hull.start - margins[0]..hull.end + margins[1];
            let window = Window::around(entities.clone(), context.clone(), limit);
            prop_assert_eq!(window.is_some(), hull.len().min(lengths[0] + lengths[1]) <= limit);
            if let Some(window) = window {
                let pieces: Vec<usize> = window.pieces().collect();
                prop_assert_eq!(pieces.len(), limit.min(context.len()));
                prop_assert_eq!(window.is_cut, limit < context.len());
                prop_assert!(pieces.is_sorted_by(|a, b| a < b));
                prop_assert!(pieces.iter().all(|piece| context.contains(piece)));
                for entity in entities {
                    let found = window.rows(entity.clone()).map(|row| pieces[row - 1]);
                    prop_assert!(found.eq(entity));
                }
            }
        }
    }
}
