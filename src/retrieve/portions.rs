//! Cuts work into portions, so that few vectors are held at once.

use crate::document::{Document, Relation};

/// A portion ends with the piece that takes it past this many pairs.
const PORTION_PAIRS: usize = 1024;
/// A document is analysed again for each piece of it, so pieces are larger.
const PIECE_PAIRS: usize = 8192;

#[derive(Default)]
pub(super) struct Portion<'a> {
    pub selections: Vec<(&'a Document, Vec<Relation>)>,
    /// The place that came with each selection's document.
    pub places: Vec<usize>,
    pub pair_count: usize,
}

/// A document without pairs is kept too, so that its faults are found.
pub(super) fn portions<'a>(
    documents: impl Iterator<Item = (usize, &'a Document, &'a [Relation])>,
) -> impl Iterator<Item = Portion<'a>> {
    let mut pieces = documents.flat_map(|(place, document, pairs)| {
        let pieces = pairs.chunks(PIECE_PAIRS).chain(pairs.is_empty().then_some(pairs));
        pieces.map(move |piece| (place, document, piece))
    });
    std::iter::from_fn(move || {
        let mut portion = Portion::default();
        while portion.pair_count.max(portion.places.len()) < PORTION_PAIRS
            && let Some((place, document, pairs)) = pieces.next()
        {
            portion.selections.push((document, pairs.to_vec()));
            portion.places.push(place);
            portion.pair_count += pairs.len();
        }
        (!portion.places.is_empty()).then_some(portion)
    })
}
