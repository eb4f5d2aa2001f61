//! The kinds of evidence that a model can read.

use serde::{Deserialize, Serialize};

use crate::graph::GraphKind;

/// A kind of evidence about a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    Text,
    Dependencies,
    Amr,
    Types,
}

impl Source {
    const ALL: [Self; 4] = [Self::Text, Self::Dependencies, Self::Amr, Self::Types];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Dependencies => "dependencies",
            Self::Amr => "AMR",
            Self::Types => "entity types",
        }
    }

    pub(crate) fn of_graph(kind: GraphKind) -> Self {
        match kind {
            GraphKind::Dependency => Self::Dependencies,
            GraphKind::Amr => Self::Amr,
        }
    }
}

/// A set of sources. It always holds the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Source>", into = "Vec<Source>")]
pub(crate) struct Sources(u8);

impl Sources {
    pub const TEXT: Self = Self(1 << Source::Text as u8);

    pub fn contains(self, source: Source) -> bool {
        self == self.with(source)
    }

    pub fn with(self, source: Source) -> Self {
        Self(self.0 | 1 << source as u8)
    }

    pub fn without(self, source: Source) -> Self {
        Self(self.0 & !(1 << source as u8)).with(Source::Text)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Source> {
        Source::ALL.into_iter().filter(move |&source| self.contains(source))
    }

    pub fn graph_kinds(self) -> Vec<GraphKind> {
        let kinds = [GraphKind::Dependency, GraphKind::Amr].into_iter();
        kinds.filter(|&kind| self.contains(Source::of_graph(kind))).collect()
    }

    /// Every subset, ending with the whole. Saved models rely on this order.
    pub fn subsets(self) -> Vec<Self> {
        (1..=self.0)
            .map(Self)
            .filter(|set| set.contains(Source::Text) && self.union(*set) == self)
            .collect()
    }
}

impl From<Vec<Source>> for Sources {
    fn from(sources: Vec<Source>) -> Self {
        sources.into_iter().fold(Self::TEXT, Self::with)
    }
}

impl From<Sources> for Vec<Source> {
    fn from(sources: Sources) -> Self {
        sources.iter().collect()
    }
}
