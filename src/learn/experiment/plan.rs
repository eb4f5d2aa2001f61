//! The plan file, and the runs that it asks for.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::condition::{Case, Condition, SCRATCH, Shots};
use super::named::Named;
use crate::learn::TrainOptions;
use crate::network::read_file;
use crate::{Error, Result};

const MAX_RUNS: usize = 100_000;

/// A checked plan. Its keys are described in `docs/experiments.md`.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The plain encoder's folder. Replace it if [`Self::encoder_name`] is not a path.
    pub encoder_folder: PathBuf,
    /// The folder that the plan's paths are relative to.
    pub(super) base: PathBuf,
    pub(super) keys: Keys,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a plan: one JSON object")]
pub(super) struct Keys {
    pub encoder: String,
    pub layers: Option<usize>,
    pub lowercase: Option<bool>,
    pub corpora: Named<String, CorpusFiles>,
    pub targets: Vec<String>,
    #[serde(default)]
    pub sources: Vec<String>,
    #[serde(default)]
    pub models: Named<String, Named<Case, PathBuf>>,
    pub cases: Vec<Case>,
    pub shots: Vec<Shots>,
    pub seeds: Vec<u64>,
    #[serde(default)]
    pub types: bool,
    #[serde(default)]
    pub method: Method,
    pub unlabelled: Option<bool>,
    pub training: Option<Training>,
    pub source_training: Option<Training>,
    #[serde(default)]
    pub source_per_seed: bool,
    #[serde(default)]
    pub few_shot_dev: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with the corpus's `train` and `test` files")]
pub(super) struct CorpusFiles {
    pub train: PathBuf,
    pub dev: Option<PathBuf>,
    pub test: Option<PathBuf>,
    #[serde(default)]
    pub negatives: bool,
    pub none_label: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Method {
    #[default]
    Fit,
    Train,
}

/// Training options without those that the experiment sets for each run.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub(super) struct Training(pub TrainOptions);

impl TryFrom<Map<String, Value>> for Training {
    type Error = String;

    fn try_from(options: Map<String, Value>) -> Result<Self, String> {
        if let Some(key) = options.keys().find(|key| ["seed", "checkpoint"].contains(&key.as_str()))
        {
            return Err(format!("the experiment sets the training option `{key}` itself"));
        }
        serde_json::from_value(options.into()).map(Self).map_err(|cause| cause.to_string())
    }
}

impl Plan {
    /// Reads a plan, whose paths are relative to its own folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_json(&read_file(path)?, path.parent().unwrap_or(path))
            .map_err(|error| error.in_file(path))
    }

    /// Reads a plan whose paths are relative to `base`.
    pub fn from_json(json: &str, base: impl AsRef<Path>) -> Result<Self> {
        let mut keys: Keys = serde_json::from_str(json).map_err(Error::input)?;
        keys.check()?;
        keys.shots.sort_unstable();
        keys.cases.sort_unstable();
        let base = base.as_ref().to_owned();
        Ok(Self { encoder_folder: base.join(&keys.encoder), base, keys })
    }

    /// The encoder as the plan gives it.
    pub fn encoder_name(&self) -> &str {
        &self.keys.encoder
    }

    /// Every run, a whole seed at a time, with the runs that share their examples side by side.
    pub fn conditions(&self) -> Vec<Condition> {
        let Keys { targets, sources, cases, shots, seeds, .. } = &self.keys;
        let mut conditions = Vec::new();
        for &seed in seeds {
            let is_new = |shots: &&Shots| seed == seeds[0] || self.keys.varies_by_seed(**shots);
            for target in targets {
                for &case in cases {
                    for &shots in shots.iter().filter(is_new) {
                        let others = sources.iter().filter(|source| *source != target);
                        conditions.extend([None].into_iter().chain(others.cloned().map(Some)).map(
                            |source| Condition {
                                target: target.clone(),
                                source,
                                case,
                                shots,
                                seed,
                            },
                        ));
                    }
                }
            }
        }
        conditions
    }
}

impl Keys {
    /// Repeating a run that nothing random enters would only fake a deviation of zero.
    fn varies_by_seed(&self, shots: Shots) -> bool {
        shots != Shots::Full || self.method == Method::Train || self.source_per_seed
    }

    pub fn trains_source(&self, name: &String) -> bool {
        self.sources.contains(name) && !self.models.0.contains_key(name)
    }

    /// A key that would change nothing is more likely a mistake than meant.
    fn idle_key(&self) -> Option<String> {
        let trains_targets = self.method == Method::Train;
        let trains_sources = self.sources.iter().any(|name| self.trains_source(name));
        let is_shared = trains_sources && self.source_training.is_none();
        let (fitted, untrained) = ("`method` is not \"train\"", "no source is to be trained");
        let keys = [
            ("training", self.training.is_some() && !trains_targets && !is_shared, fitted),
            ("unlabelled", self.unlabelled.is_some() && trains_targets, "`method` is not \"fit\""),
            ("few_shot_dev", self.few_shot_dev && !trains_targets, fitted),
            ("source_training", self.source_training.is_some() && !trains_sources, untrained),
            ("source_per_seed", self.source_per_seed && !trains_sources, untrained),
        ];
        let (key, _, cause) = keys.into_iter().find(|&(_, is_idle, _)| is_idle)?;
        Some(format!("`{key}` has no effect, since {cause}"))
    }

    fn check(&self) -> Result<()> {
        let mut runs = self.sources.len() + 1;
        for count in [
            count_distinct("targets", &self.targets)?,
            count_distinct("cases", &self.cases.iter().map(|case| case.key()).collect::<Vec<_>>())?,
            count_distinct("shots", &self.shots)?,
            count_distinct("seeds", &self.seeds)?,
        ] {
            runs = runs.saturating_mul(count);
        }
        if runs > MAX_RUNS {
            return Err(Error::limit(format!("the grid has {runs} runs: the limit is {MAX_RUNS}")));
        }
        if !self.sources.is_empty() {
            count_distinct("sources", &self.sources)?;
        }
        let faults = (self.targets.iter().filter_map(|target| self.target_fault(target)))
            .chain(self.sources.iter().filter_map(|source| self.source_fault(source)));
        let unused = self.models.0.keys().filter(|name| !self.sources.contains(name));
        let unused = unused.map(|name| format!("{name:?} is in `models` but not in `sources`"));
        faults
            .chain(unused)
            .chain(self.idle_key())
            .next()
            .map_or(Ok(()), |fault| Err(Error::input(fault)))
    }

    fn target_fault(&self, name: &str) -> Option<String> {
        let cause = match self.corpora.0.get(name) {
            None => "is not in `corpora`",
            Some(CorpusFiles { test: None, .. }) => "has no `test` file",
            Some(CorpusFiles { dev: None, .. }) if self.few_shot_dev => "has no `dev` file",
            Some(_) => return None,
        };
        Some(format!("the target {name:?} {cause}"))
    }

    fn source_fault(&self, name: &str) -> Option<String> {
        let cause = match self.models.0.get(name) {
            _ if name == SCRATCH => "is always run, and is not to be listed".into(),
            _ if self.targets == [name] => "has no target but itself".into(),
            Some(models) => {
                let case = self.cases.iter().find(|case| !models.0.contains_key(case))?;
                format!("has no {:?} folder in `models`", case.key())
            }
            None if self.corpora.0.contains_key(name) => return None,
            None => "is in neither `corpora` nor `models`".into(),
        };
        Some(format!("the source {name:?} {cause}"))
    }
}

fn count_distinct<T: Ord + fmt::Display>(key: &str, values: &[T]) -> Result<usize> {
    let mut seen = BTreeSet::new();
    match values.iter().find(|value| !seen.insert(*value)) {
        Some(value) => Err(Error::input(format!("`{key}` lists {:?} twice", value.to_string()))),
        None if values.is_empty() => Err(Error::input(format!("`{key}` is empty"))),
        None => Ok(values.len()),
    }
}
