//! What a conversion changed or left out, counted so that each kind is said once.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remark {
    Offsets(String),
    WidenedEntity,
    NoEntities,
    EmptyEntity,
    RelationOfEmptyEntity,
    Equivalence,
    Event,
    NameDiffers,
    RepeatedRelation,
    DroppedLabel(String),
    NoParse(&'static str),
    PartialParse(&'static str),
    FailedParse,
}

impl Remark {
    fn subject(&self) -> String {
        match self {
            Self::Offsets(unit) => format!("documents whose offsets count {unit}, converted"),
            Self::WidenedEntity => "discontinuous entities widened to one span".into(),
            Self::NoEntities => "documents without entities".into(),
            Self::EmptyEntity => "empty entities left out".into(),
            Self::RelationOfEmptyEntity => "relations left out with their empty entity".into(),
            Self::Equivalence => "equivalence (*) lines left out".into(),
            Self::Event => "events left out".into(),
            Self::NameDiffers => "entities whose name is not the text at their position".into(),
            Self::RepeatedRelation => "repeats of a relation left out".into(),
            Self::DroppedLabel(label) => format!("relations labelled {label:?} dropped"),
            Self::NoParse(graphs) => format!("documents without any {graphs}"),
            Self::PartialParse(graphs) => format!("documents with {graphs} for part of the text"),
            Self::FailedParse => "sentences for which the AMR parser gave no graph".into(),
        }
    }
}

/// How often each remark was made, and of which document first.
#[derive(Debug, Default)]
pub(super) struct Tally(BTreeMap<Remark, (usize, Option<String>)>);

impl Tally {
    pub fn add(&mut self, id: Option<&str>, remarks: impl IntoIterator<Item = Remark>) {
        for remark in remarks {
            self.0.entry(remark).or_insert_with(|| (0, id.map(str::to_owned))).0 += 1;
        }
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(remark, (count, id))| {
            let first = id.as_ref().map(|id| format!(", first in document {id:?}"));
            format!("{}: {count}{}", remark.subject(), first.unwrap_or_default())
        })
    }
}
