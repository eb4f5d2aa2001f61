//! What an index keeps of a labelled pair.

use std::sync::Arc;

use crate::document::{Document, Id, Span};

/// A labelled pair in an index.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// The id of the document that it came from, and its entities' indices there.
    pub id: Option<Id>,
    pub head: usize,
    pub tail: usize,
    pub label: Arc<str>,
    /// The sentences that hold both entities, without whitespace around them.
    pub context: Arc<str>,
    pub head_text: String,
    pub tail_text: String,
    /// Where the entities are in `context`.
    pub head_span: Span,
    pub tail_span: Span,
}

/// A context without the whitespace around it, and the places of two entities in it.
#[derive(Clone, Copy)]
pub(super) struct Passage<'a> {
    pub text: &'a str,
    pub spans: [Span; 2],
}

impl<'a> Passage<'a> {
    pub fn new(document: &'a Document, context: Span, entities: [usize; 2]) -> Self {
        let rest = document.text()[context.range()].trim_start();
        let (start, text) = (context.end - rest.len(), rest.trim_end());
        let place = |offset: usize| offset.saturating_sub(start).min(text.len());
        let spans = entities.map(|entity| document.entities()[entity].span);
        Self { text, spans: spans.map(|span| Span::new(place(span.start), place(span.end))) }
    }
}
