//! brat's standoff format: a `.txt` file, and a `.ann` file of spans, relations and events.

mod annotations;
pub(super) mod files;
mod offsets;

use foldhash::{HashMap, HashSet};

use self::annotations::Annotations;
use super::notices::Remark;
use super::record::{Mention, Record};
use crate::document::Relation;
use crate::graph::lines::{BOM, MAX_BYTES, too_long};
use crate::{Error, Result};

const FAULTS_SHOWN: usize = 5;

/// An error's line is one of `annotations`.
pub(super) fn read(stored_text: &str, annotations: &str) -> Result<Record> {
    if stored_text.len().max(annotations.len()) > MAX_BYTES {
        return Err(too_long("document"));
    }
    let text = stored_text.trim_start_matches(BOM);
    let (annotations, mut faults) = Annotations::parse(annotations);
    if !faults.is_empty() {
        return Err(joined(faults));
    }
    let placement = offsets::place(&annotations.spans, text, text.len() < stored_text.len());
    faults.extend(undefined_ids(&annotations));
    let placement = match placement {
        Ok(placement) if faults.is_empty() => placement,
        other => return Err(joined(other.err().into_iter().flatten().chain(faults).collect())),
    };

    let mut record = Record { text: text.to_owned(), ..Record::default() };
    record.remarks.extend(placement.remark);
    record.remarks.extend(vec![Remark::Equivalence; annotations.equivalences]);
    record.remarks.extend(annotations.spans.is_empty().then_some(Remark::NoEntities));
    let mut indices = HashMap::default();
    for (span, bytes) in annotations.spans.iter().zip(placement.spans) {
        if span.words.trim().is_empty() {
            record.remarks.push(Remark::EmptyEntity);
            continue;
        }
        record.remarks.extend((span.fragments.len() > 1).then_some(Remark::WidenedEntity));
        indices.insert(span.id, record.mentions.len());
        record.mentions.push(Mention { bytes, kind: Some(span.kind.to_owned()) });
    }
    for event in &annotations.events {
        if let Some(&index) = indices.get(event.trigger) {
            indices.insert(event.id, index);
        }
    }
    for arc in &annotations.arcs {
        match arc.ends.map(|id| indices.get(id)) {
            [Some(&head), Some(&tail)] => {
                record.relations.push(Relation { head, tail, label: Some(arc.label.to_owned()) });
            }
            _ => record.remarks.push(Remark::RelationOfEmptyEntity),
        }
    }
    Ok(record)
}

fn undefined_ids(annotations: &Annotations) -> Vec<Error> {
    let mut defined: HashSet<&str> = annotations.spans.iter().map(|span| span.id).collect();
    let undefined = |line, id, missing| {
        Error::input(format_args!("{id} refers to the undefined {missing}")).at_line(line)
    };
    let mut faults = Vec::new();
    for event in annotations.events.iter().filter(|event| !defined.contains(event.trigger)) {
        faults.push(undefined(event.line, event.id, event.trigger));
    }
    defined.extend(annotations.events.iter().map(|event| event.id));
    for arc in &annotations.arcs {
        let missing = arc.ends.into_iter().filter(|end| !defined.contains(end));
        faults.extend(missing.map(|end| undefined(arc.line, arc.id, end)));
    }
    faults
}

/// One error for the document, at its first faulty line, that names the next few as well.
fn joined(mut faults: Vec<Error>) -> Error {
    faults.sort_by_key(Error::line);
    let mut causes: Vec<String> = faults.iter().take(FAULTS_SHOWN).map(Error::to_string).collect();
    if let Some(first) = faults.first() {
        causes[0] = first.cause().to_owned();
    }
    if faults.len() > FAULTS_SHOWN {
        causes.push(format!("and {} more", faults.len() - FAULTS_SHOWN));
    }
    Error::input(causes.join("; ")).at_line(faults.first().and_then(Error::line).unwrap_or(1))
}
