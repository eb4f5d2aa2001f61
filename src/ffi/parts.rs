//! Reading a document back.

use safer_ffi::prelude::*;

use super::arguments::{NONE, give, item, required};
use super::document::Document;
use super::error::Error;
use super::guard::guard;
use super::text::Text;
use crate::Result;

fn copy_out(
    document: Option<&Document>,
    out: Option<Out<'_, repr_c::Box<Text>>>,
    part: impl FnOnce(&crate::Document) -> Result<Option<&str>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let part = part(&required(document, "document")?.0)?;
        give(required(out, "out")?, Text::new(part.unwrap_or_default()))
    })
}

/// The id, or an empty text.
#[ffi_export]
pub extern "C" fn relgraph_document_id(
    document: Option<&Document>,
    out: Option<Out<'_, repr_c::Box<Text>>>,
) -> Option<repr_c::Box<Error>> {
    copy_out(document, out, |document| Ok(document.id().map(|id| id.as_str())))
}

#[ffi_export]
pub extern "C" fn relgraph_document_text(
    document: Option<&Document>,
    out: Option<Out<'_, repr_c::Box<Text>>>,
) -> Option<repr_c::Box<Error>> {
    copy_out(document, out, |document| Ok(Some(document.text())))
}

/// The dependency trees as CoNLL-U, or an empty text.
#[ffi_export]
pub extern "C" fn relgraph_document_conllu(
    document: Option<&Document>,
    out: Option<Out<'_, repr_c::Box<Text>>>,
) -> Option<repr_c::Box<Error>> {
    copy_out(document, out, |document| Ok(document.conllu()))
}

/// The AMR graphs as Penman, or an empty text.
#[ffi_export]
pub extern "C" fn relgraph_document_amr(
    document: Option<&Document>,
    out: Option<Out<'_, repr_c::Box<Text>>>,
) -> Option<repr_c::Box<Error>> {
    copy_out(document, out, |document| Ok(document.amr()))
}

#[ffi_export]
pub extern "C" fn relgraph_document_entity_count(document: Option<&Document>) -> usize {
    document.map_or(0, |document| document.0.entities().len())
}

/// Where an entity is in the text: in bytes, also for a document that came from JSON.
#[ffi_export]
pub extern "C" fn relgraph_document_entity_span(
    document: Option<&Document>,
    entity: usize,
    start_byte: Option<Out<'_, usize>>,
    end_byte: Option<Out<'_, usize>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (start, end) = (required(start_byte, "start_byte")?, required(end_byte, "end_byte")?);
        let span = item(required(document, "document")?.0.entities(), entity, "entity")?.span;
        start.write(span.start);
        end.write(span.end);
        Ok(())
    })
}

/// An entity's type, or an empty text.
#[ffi_export]
pub extern "C" fn relgraph_document_entity_type(
    document: Option<&Document>,
    entity: usize,
    out: Option<Out<'_, repr_c::Box<Text>>>,
) -> Option<repr_c::Box<Error>> {
    copy_out(document, out, |document| {
        Ok(item(document.entities(), entity, "entity")?.entity_type.as_deref())
    })
}

/// The number of listed pairs, or `RELGRAPH_NONE` if the document has no list or is NULL.
#[ffi_export]
pub extern "C" fn relgraph_document_relation_count(document: Option<&Document>) -> usize {
    document.and_then(|document| document.0.relations()).map_or(NONE, <[_]>::len)
}

/// A listed pair's entities, and its label or an empty text.
#[ffi_export]
pub extern "C" fn relgraph_document_relation(
    document: Option<&Document>,
    index: usize,
    head: Option<Out<'_, usize>>,
    tail: Option<Out<'_, usize>>,
    label: Option<Out<'_, repr_c::Box<Text>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| {
        let (head, tail) = (required(head, "head")?, required(tail, "tail")?);
        let listed = required(document, "document")?.0.relations().unwrap_or_default();
        let (label, pair) = (required(label, "label")?, item(listed, index, "relation")?);
        head.write(pair.head);
        tail.write(pair.tail);
        give(label, Text::new(pair.label.as_deref().unwrap_or_default()))
    })
}
