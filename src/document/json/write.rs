//! Writes a document as JSON.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Offsets, Unknown};
use crate::document::Document;

impl Document {
    /// The document on one line, with offsets in code points and any unknown keys it was read with.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a document's keys are strings")
    }
}

impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let offsets = Offsets::of(&self.text);
        let mut map = serializer.serialize_map(None)?;
        if let Some(id) = self.id().filter(|_| !self.default_id) {
            map.serialize_entry("id", id)?;
        }
        map.serialize_entry("text", &self.text)?;
        let entities = self.entities.iter().enumerate().map(|(index, entity)| Item {
            numbers: [
                ("start", offsets.code_point(entity.span.start)),
                ("end", offsets.code_point(entity.span.end)),
            ],
            name: ("type", entity.entity_type.as_deref()),
            unknown: unknown_at(&self.unknown.of_entities, index),
        });
        map.serialize_entry("entities", &entities.collect::<Vec<_>>())?;
        if let Some(relations) = self.relations() {
            let relations = relations.iter().enumerate().map(|(index, relation)| Item {
                numbers: [("head", relation.head), ("tail", relation.tail)],
                name: ("label", relation.label.as_deref()),
                unknown: unknown_at(&self.unknown.of_relations, index),
            });
            map.serialize_entry("relations", &relations.collect::<Vec<_>>())?;
        }
        write_optional(&mut map, ("conllu", self.conllu()))?;
        write_optional(&mut map, ("amr", self.amr()))?;
        finish(map, Some(&self.unknown.of_document))
    }
}

/// An entity or a relation.
struct Item<'a> {
    numbers: [(&'a str, usize); 2],
    name: (&'a str, Option<&'a str>),
    unknown: Option<&'a Unknown>,
}

impl Serialize for Item<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.numbers.iter().try_for_each(|(key, number)| map.serialize_entry(key, number))?;
        write_optional(&mut map, self.name)?;
        finish(map, self.unknown)
    }
}

fn unknown_at(unknown: &[(usize, Unknown)], index: usize) -> Option<&Unknown> {
    Some(&unknown[unknown.binary_search_by_key(&index, |keys| keys.0).ok()?].1)
}

fn write_optional<M: SerializeMap>(
    map: &mut M,
    (key, value): (&str, Option<&str>),
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, value))
}

fn finish<M: SerializeMap>(mut map: M, unknown: Option<&Unknown>) -> Result<M::Ok, M::Error> {
    unknown.into_iter().flatten().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
    map.end()
}
