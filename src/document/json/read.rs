//! Reads a document from JSON.

use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use super::object::{Fields, Key, Object};
use super::{Offsets, Unknown};
use crate::document::{Document, Entity, Id, MAX_BYTES, Relation, Span, check_entity_count};
use crate::graph::lines::{BOM, too_long};
use crate::{Error, Result};

impl Document {
    /// Reads one JSON object. Its offsets count Unicode code points.
    pub fn from_json(json: &str) -> Result<Self> {
        let json = json.trim_start_matches(BOM);
        if json.len() > MAX_BYTES {
            return Err(too_long("document"));
        }
        let Object::<DocumentFields>(fields, unknown) =
            serde_json::from_str(json).map_err(|error| explain(&error, json))?;
        let DocumentFields { id, text, entities, relations, conllu, amr } = fields;
        check_entity_count(entities.len())?;
        let offsets = Offsets::of(&text);
        let mut document = Self { id, text, conllu, amr, ..Self::default() };
        document.unknown.of_document = unknown;

        (document.entities, document.unknown.of_entities) = split(entities);
        for (index, Entity { span, .. }) in document.entities.iter_mut().enumerate() {
            span.check_within(offsets.code_points, "code points", index)?;
            *span = Span::new(offsets.byte(span.start), offsets.byte(span.end));
        }
        if let Some((relations, unknown)) = relations.map(split) {
            document.set_relations(Some(relations))?;
            document.unknown.of_relations = unknown;
        }
        Ok(document)
    }
}

/// Parts the objects' known fields from the few unknown ones, which keep their object's index.
fn split<F: Into<T>, T>(objects: Vec<Object<F>>) -> (Vec<T>, Vec<(usize, Unknown)>) {
    let mut unknown = Vec::new();
    let known = objects.into_iter().enumerate().map(|(index, Object(fields, keys))| {
        unknown.extend((!keys.is_empty()).then_some((index, keys)));
        fields.into()
    });
    (known.collect(), unknown)
}

fn explain(error: &serde_json::Error, json: &str) -> Error {
    let message = error.to_string();
    let mut message = message.replace(" at line 1 column ", " at column ");
    // A wrong value is quoted in full, and may be megabytes long.
    if message.len() > 400 {
        let cut =
            message.floor_char_boundary(200)..message.floor_char_boundary(message.len() - 150);
        message.replace_range(cut, "…");
    }
    let is_whole_object = serde_json::from_str::<IgnoredAny>(json).is_ok()
        && json.trim_ascii_start().starts_with('{');
    if is_whole_object {
        return Error::input(message);
    }
    Error::input(format_args!("invalid JSON: {message}; each line must hold one whole object"))
}

/// The id of a document that cannot be read, if the JSON is sound up to there.
pub(in crate::document) fn find_id(json: &str) -> Option<Id> {
    struct IdVisitor<'a>(&'a mut Option<Id>);

    impl<'de> Visitor<'de> for IdVisitor<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
            while map.next_key()?.is_some_and(|Key(key)| key != "id") {
                map.next_value::<IgnoredAny>()?;
            }
            map.next_value().map(|id| *self.0 = id)
        }
    }

    let mut id = None;
    // Stopping at the id is an error to the JSON reader, and no concern here.
    let _ = serde_json::Deserializer::from_str(json).deserialize_map(IdVisitor(&mut id));
    id
}

#[derive(Default)]
struct DocumentFields {
    id: Option<Id>,
    text: String,
    entities: Vec<Object<EntityFields>>,
    relations: Option<Vec<Object<RelationFields>>>,
    conllu: Option<String>,
    amr: Option<String>,
}

impl Fields for DocumentFields {
    const NAME: &str = "a document";
    const KEYS: &[&str] = &["text", "entities", "id", "relations", "conllu", "amr"];
    const REQUIRED: usize = 2;

    fn read<'de, M: MapAccess<'de>>(&mut self, key: &str, map: &mut M) -> Result<(), M::Error> {
        match key {
            "text" => self.text = map.next_value()?,
            "entities" => self.entities = map.next_value()?,
            "id" => self.id = map.next_value()?,
            "relations" => self.relations = map.next_value()?,
            "conllu" => self.conllu = map.next_value()?,
            _ => self.amr = map.next_value()?,
        }
        Ok(())
    }
}

/// The two numbers and the optional name that both an entity and a relation consist of.
#[derive(Default)]
struct Triple<const IS_ENTITY: bool>(usize, usize, Option<String>);

type EntityFields = Triple<true>;
type RelationFields = Triple<false>;

impl<const IS_ENTITY: bool> Fields for Triple<IS_ENTITY> {
    const NAME: &str = if IS_ENTITY { "an entity" } else { "a relation" };
    const KEYS: &[&str] =
        if IS_ENTITY { &["start", "end", "type"] } else { &["head", "tail", "label"] };
    const REQUIRED: usize = 2;

    fn read<'de, M: MapAccess<'de>>(&mut self, key: &str, map: &mut M) -> Result<(), M::Error> {
        match key {
            "start" | "head" => self.0 = map.next_value::<Index>()?.0,
            "end" | "tail" => self.1 = map.next_value::<Index>()?.0,
            _ => self.2 = map.next_value()?,
        }
        Ok(())
    }
}

impl From<EntityFields> for Entity {
    fn from(Triple(start, end, entity_type): EntityFields) -> Self {
        Self { span: Span { start, end }, entity_type }
    }
}

impl From<RelationFields> for Relation {
    fn from(Triple(head, tail, label): RelationFields) -> Self {
        Self { head, tail, label }
    }
}

/// An offset or an index. Data frames write these as `4.0`.
struct Index(usize);

impl<'de> Deserialize<'de> for Index {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_u64(Index(0))
    }
}

impl Visitor<'_> for Index {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number, 0 or more")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number.try_into().unwrap_or(usize::MAX)))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        is_whole
            .then_some(Self(number as usize))
            .ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }
}
