//! What sets one run apart from the others.

use std::fmt;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::graph::GraphKind;
use crate::learn::Graphs;

/// What tables call a start from the plain encoder.
pub(super) const SCRATCH: &str = "scratch";

/// The graphs that a run reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Case {
    #[serde(alias = "Baseline")]
    Baseline,
    #[serde(alias = "+Dep")]
    Dep,
    #[serde(alias = "+AMR")]
    Amr,
    #[serde(alias = "+Both")]
    Both,
}

impl Case {
    /// As a plan spells it.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Dep => "dep",
            Self::Amr => "amr",
            Self::Both => "both",
        }
    }

    pub(super) fn kinds(self) -> &'static [GraphKind] {
        match self {
            Self::Baseline => &[],
            Self::Dep => &[GraphKind::Dependency],
            Self::Amr => &[GraphKind::Amr],
            Self::Both => &[GraphKind::Dependency, GraphKind::Amr],
        }
    }

    pub(super) fn graphs(self) -> Graphs {
        match *self.kinds() {
            [] => Graphs::None,
            [kind] => Graphs::Only(kind),
            _ => Graphs::Auto,
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Baseline => "Baseline",
            Self::Dep => "+Dep",
            Self::Amr => "+AMR",
            Self::Both => "+Both",
        })
    }
}

/// How much of the target's training data a run learns from. In JSON, a number or `"full"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "Value")]
pub enum Shots {
    PerLabel(NonZeroUsize),
    Full,
}

impl Shots {
    pub(super) fn limit(self) -> Option<NonZeroUsize> {
        match self {
            Self::PerLabel(count) => Some(count),
            Self::Full => None,
        }
    }
}

impl TryFrom<Value> for Shots {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match NonZeroUsize::deserialize(&value) {
            Ok(count) => Ok(Self::PerLabel(count)),
            Err(_) if value == "full" => Ok(Self::Full),
            Err(_) => Err(format!("`shots` takes whole numbers from 1, or \"full\", not {value}")),
        }
    }
}

impl Serialize for Shots {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::PerLabel(count) => count.serialize(serializer),
            Self::Full => serializer.collect_str(self),
        }
    }
}

impl fmt::Display for Shots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PerLabel(count) => count.fmt(f),
            Self::Full => f.write_str("full"),
        }
    }
}

/// One point of the grid.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Condition {
    pub target: String,
    /// `None` is a start from the plain encoder.
    pub source: Option<String>,
    pub case: Case,
    pub shots: Shots,
    pub seed: u64,
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, case, shots, seed, .. } = self;
        let source = Factor::Source.level(self);
        let (target, source) = (target.escape_debug(), source.escape_debug());
        write!(f, "{target} from {source}, {case}, K = {shots}, seed {seed}")
    }
}

/// A way in which runs differ, other than by seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Factor {
    Setting,
    Source,
    Target,
    Case,
    Shots,
}

impl Factor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Setting => "setting",
            Self::Source => "source",
            Self::Target => "target",
            Self::Case => "case",
            Self::Shots => "K",
        }
    }

    pub fn level(self, condition: &Condition) -> String {
        match self {
            Self::Setting => condition.source.as_ref().map_or(SCRATCH, |_| "transfer").into(),
            Self::Source => condition.source.as_deref().unwrap_or(SCRATCH).into(),
            Self::Target => condition.target.clone(),
            Self::Case => condition.case.to_string(),
            Self::Shots => condition.shots.to_string(),
        }
    }
}
