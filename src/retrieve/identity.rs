//! What makes two pairs the same. Ids cannot, since they default to line numbers.

use twox_hash::XxHash3_64;

use super::MAX_CONTEXT_BYTES;
use super::example::Passage;
use crate::document::{Document, Span};

/// Pairs that share either hash are the same.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    /// Of the context and the entities' places in it, whatever document is around them.
    pub passage: u64,
    /// Of the document's text and the entities' places in it, however a parser splits it into
    /// sentences. Saved indexes hold it.
    pub origin: u64,
}

impl Identity {
    pub fn new(passage: Passage, origin: u64) -> Self {
        // A longer context is in no index, so it need not be read to the end.
        let text = &passage.text.as_bytes()[..passage.text.len().min(MAX_CONTEXT_BYTES + 1)];
        Self { passage: with_spans(XxHash3_64::oneshot(text), passage.spans), origin }
    }

    pub fn hashes(self) -> [u64; 2] {
        [self.passage, self.origin]
    }
}

/// Identifies the pairs of a document, whose text is hashed once.
pub(super) fn identifier<'a>(
    document: &'a Document,
) -> impl Fn(Span, [usize; 2]) -> (Passage<'a>, Identity) {
    let text = XxHash3_64::oneshot(document.text().as_bytes());
    move |context, entities| {
        let passage = Passage::new(document, context, entities);
        let origin = with_spans(text, entities.map(|entity| document.entities()[entity].span));
        (passage, Identity::new(passage, origin))
    }
}

fn with_spans(text: u64, [head, tail]: [Span; 2]) -> u64 {
    let offsets = [head.start, head.end, tail.start, tail.end].map(|at| (at as u64).to_le_bytes());
    XxHash3_64::oneshot_with_seed(text, offsets.as_flattened())
}
