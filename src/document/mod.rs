//! A text with its entities, the pairs to relate, and the graphs of its sentences.

mod alignment;
mod amr;
mod analysis;
pub mod corpus;
mod id;
mod json;
mod layer;
pub(crate) mod locate;
mod path;
mod reader;
mod sentences;
mod span;
mod trim;

pub use analysis::{Analysis, MAX_ENTITIES_PER_SENTENCE, Note};
pub use id::Id;
pub use layer::LocatedGraph;
pub use path::{Anchor, Path, PathNode};
pub use reader::{BadDocument, Line, Lines, Reader};
pub use span::Span;
pub use trim::Trimmed;

pub use crate::graph::{GraphKind, MAX_BYTES, Step};

use crate::graph::lines::too_long;
use crate::{Error, Result};

/// The most entities in one document.
pub const MAX_ENTITIES: usize = 100_000;

/// A mention in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    pub span: Span,
    pub entity_type: Option<String>,
}

/// An ordered pair of entities, by their indices, with its label if that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relation {
    pub head: usize,
    pub tail: usize,
    pub label: Option<String>,
}

/// A text and its annotations. Its spans and indices are always valid; its graphs are kept as
/// text until [`analyze`](Self::analyze) reads them.
#[derive(Clone, Debug, Default)]
pub struct Document {
    id: Option<Id>,
    /// Whether the id is only the line number.
    default_id: bool,
    line: Option<usize>,
    text: String,
    entities: Vec<Entity>,
    relations: Option<Vec<Relation>>,
    conllu: Option<String>,
    amr: Option<String>,
    unknown: json::UnknownKeys,
}

impl Document {
    pub fn new(text: impl AsRef<str> + Into<String>) -> Result<Self> {
        check_size([Some(text.as_ref())])?;
        Ok(Self { text: text.into(), ..Self::default() })
    }

    /// The id as it was given, or else the line number if the document was read from a file.
    pub fn id(&self) -> Option<&Id> {
        self.id.as_ref()
    }

    pub fn set_id(&mut self, id: impl Into<Id>) {
        (self.id, self.default_id) = (Some(id.into()), false);
    }

    /// The line of its file, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// Records the document's place in its file or batch, which is also its id if it has no other.
    pub fn set_line(&mut self, line: usize) {
        self.line = Some(line);
        if self.id.is_none() || self.default_id {
            (self.id, self.default_id) = (Some(line.into()), true);
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Adds an entity and returns its index. The span must hold one or more whole characters.
    pub fn add_entity(&mut self, span: Span, entity_type: Option<&str>) -> Result<usize> {
        let index = self.entities.len();
        check_entity_count(index + 1)?;
        span.check_within(self.text.len(), "bytes", index)?;
        if let Some(offset) =
            [span.start, span.end].into_iter().find(|&at| !self.text.is_char_boundary(at))
        {
            return Err(Error::input(format_args!(
                "entity {index}: byte {offset} is inside a character"
            )));
        }
        self.entities.push(Entity { span, entity_type: entity_type.map(str::to_owned) });
        Ok(index)
    }

    /// Panics if there is no such entity.
    pub fn entity_text(&self, entity: usize) -> &str {
        &self.text[self.entities[entity].span.range()]
    }

    /// Panics if there is no such entity.
    pub fn entity_type(&self, entity: usize) -> Option<&str> {
        self.entities[entity].entity_type.as_deref()
    }

    /// The listed pairs. `None` means that every pair within a sentence is a candidate.
    pub fn relations(&self) -> Option<&[Relation]> {
        self.relations.as_deref()
    }

    pub fn add_relation(&mut self, head: usize, tail: usize, label: Option<&str>) -> Result<()> {
        let relation = Relation { head, tail, label: label.map(str::to_owned) };
        self.check_relation(self.relations().map_or(0, <[_]>::len), &relation)?;
        self.relations.get_or_insert_default().push(relation);
        Ok(())
    }

    pub fn set_relations(&mut self, relations: Option<Vec<Relation>>) -> Result<()> {
        for (index, relation) in relations.iter().flatten().enumerate() {
            self.check_relation(index, relation)?;
        }
        self.relations = relations;
        self.unknown.of_relations.clear();
        Ok(())
    }

    pub fn conllu(&self) -> Option<&str> {
        self.conllu.as_deref()
    }

    /// Attaches the dependency trees of any of the sentences, in text order.
    pub fn set_conllu(&mut self, conllu: impl AsRef<str> + Into<String>) -> Result<()> {
        check_size([Some(self.text()), Some(conllu.as_ref()), self.amr()])?;
        self.conllu = Some(conllu.into());
        Ok(())
    }

    pub fn amr(&self) -> Option<&str> {
        self.amr.as_deref()
    }

    /// Attaches the AMRs of any of the sentences, in Penman notation and text order.
    pub fn set_amr(&mut self, amr: impl AsRef<str> + Into<String>) -> Result<()> {
        check_size([Some(self.text()), self.conllu(), Some(amr.as_ref())])?;
        self.amr = Some(amr.into());
        Ok(())
    }

    /// Whether graphs of that kind are attached. They may still turn out to be unreadable.
    pub fn has_graph(&self, kind: GraphKind) -> bool {
        let source = match kind {
            GraphKind::Dependency => self.conllu(),
            GraphKind::Amr => self.amr(),
        };
        source.is_some_and(|source| !source.trim_ascii_start().is_empty())
    }

    /// The graph to use when none is named: the AMR, unless there are only dependencies.
    pub fn main_graph(&self) -> GraphKind {
        let only_dependencies =
            self.has_graph(GraphKind::Dependency) && !self.has_graph(GraphKind::Amr);
        if only_dependencies { GraphKind::Dependency } else { GraphKind::Amr }
    }

    fn check_relation(&self, index: usize, relation: &Relation) -> Result<()> {
        let count = self.entities.len();
        match [("head", relation.head), ("tail", relation.tail)].iter().find(|end| end.1 >= count) {
            Some((end, entity)) => Err(Error::input(format_args!(
                "relation {index}: {end} {entity} is not an entity; the document has {count}, counted from 0"
            ))),
            None => Ok(()),
        }
    }
}

/// Comes before any copy, for which there might be no room.
fn check_size<const N: usize>(parts: [Option<&str>; N]) -> Result<()> {
    let bytes: usize = parts.into_iter().flatten().map(str::len).sum();
    if bytes > MAX_BYTES { Err(too_long("document")) } else { Ok(()) }
}

fn check_entity_count(count: usize) -> Result<()> {
    if count > MAX_ENTITIES {
        return Err(Error::limit(format_args!(
            "the document has more than the limit of {MAX_ENTITIES} entities"
        )));
    }
    Ok(())
}
