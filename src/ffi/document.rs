//! Building a document piece by piece.

use std::ffi::c_char;

use safer_ffi::prelude::*;

use super::arguments::{contents, give, optional_utf8, required, utf8};
use super::error::Error;
use super::guard::guard;
use crate::document::Span;

/// A text with its entities, pairs and graphs. Threads may share it once it is built.
#[derive_ReprC]
#[repr(opaque)]
pub struct Document(pub(super) crate::Document);

/// Makes a document of a copy of `text`.
#[ffi_export]
pub unsafe extern "C" fn relgraph_document_new(
    text: *const c_char,
    length: usize,
    out: Option<Out<'_, repr_c::Box<Document>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        // SAFETY: the caller gives the length.
        let text = unsafe { contents(text, length, "text") }?;
        give(required(out, "out")?, Document(crate::Document::new(text)?))
    })
}

/// Names the document in results. The default is its place in its batch, counted from 1.
#[ffi_export]
pub extern "C" fn relgraph_document_set_id(
    document: Option<&mut Document>,
    id: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        required(document, "document")?.0.set_id(utf8(id, "id")?);
        Ok(())
    })
}

/// Adds the entity from `start_byte` up to, but not including, `end_byte`. Entities are numbered
/// from 0 as they are added. `entity_type` may be NULL.
#[ffi_export]
pub extern "C" fn relgraph_document_add_entity(
    document: Option<&mut Document>,
    start_byte: usize,
    end_byte: usize,
    entity_type: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let entity_type = optional_utf8(entity_type, "entity_type")?;
        let span = Span::new(start_byte, end_byte);
        required(document, "document")?.0.add_entity(span, entity_type).map(drop)
    })
}

/// Lists an ordered pair of entities: to learn from, or with a NULL `label` to classify.
/// In a document that has no list, every pair within a sentence is a candidate.
#[ffi_export]
pub extern "C" fn relgraph_document_add_relation(
    document: Option<&mut Document>,
    head: usize,
    tail: usize,
    label: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        required(document, "document")?.0.add_relation(head, tail, optional_utf8(label, "label")?)
    })
}

/// Gives the document an empty list of pairs, like `"relations": []`.
#[ffi_export]
pub extern "C" fn relgraph_document_clear_relations(
    document: Option<&mut Document>,
) -> Option<repr_c::Box<Error>> {
    guard(|| required(document, "document")?.0.set_relations(Some(Vec::new())))
}

/// Attaches dependency trees as CoNLL-U, in text order. They are read when they are used.
#[ffi_export]
pub unsafe extern "C" fn relgraph_document_set_conllu(
    document: Option<&mut Document>,
    conllu: *const c_char,
    length: usize,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        // SAFETY: the caller gives the length.
        let conllu = unsafe { contents(conllu, length, "conllu") }?;
        required(document, "document")?.0.set_conllu(conllu)
    })
}

/// Attaches AMR graphs as Penman, in text order. They are read when they are used.
#[ffi_export]
pub unsafe extern "C" fn relgraph_document_set_amr(
    document: Option<&mut Document>,
    amr: *const c_char,
    length: usize,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        // SAFETY: the caller gives the length.
        let amr = unsafe { contents(amr, length, "amr") }?;
        required(document, "document")?.0.set_amr(amr)
    })
}

#[ffi_export]
pub extern "C" fn relgraph_document_free(document: Option<repr_c::Box<Document>>) {
    drop(document);
}
