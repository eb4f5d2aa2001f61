//! The options of every call, under the names that the command line gives them.

use std::borrow::Cow;
use std::fmt::Display;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use safer_ffi::prelude::*;

use super::arguments::{give, invalid, required, utf8};
use super::error::Error;
use super::guard::guard;
use super::progress::Watch;
use crate::document::corpus::{self, Direction, LabelMap, Pairing};
use crate::learn::{EncoderOptions, ExampleOptions, TrainOptions};
use crate::model::By;
use crate::retrieve::RetrieveOptions;
use crate::retrieve::ask::{Descriptions, PromptOptions, Template};
use crate::{Result, Runtime};

/// Settings for any call, which reads those that concern it. Threads may share it once it is set.
#[derive_ReprC]
#[repr(opaque)]
#[derive(Clone, Default)]
pub struct Options {
    pub(super) runtime: Runtime,
    pub(super) examples: ExampleOptions,
    pub(super) training: TrainOptions,
    pub(super) corpus: corpus::Options,
    pub(super) retrieving: RetrieveOptions,
    pub(super) prompting: PromptOptions,
    pub(super) watch: Watch,
    pub(super) by: Option<By>,
    pub(super) top: usize,
    pub(super) listed_only: bool,
    layers: Option<usize>,
    lowercase: Option<bool>,
}

impl Options {
    pub(super) fn or_default(options: Option<&Self>) -> Cow<'_, Self> {
        options.map(Cow::Borrowed).unwrap_or_default()
    }

    pub(super) fn encoder(&self, folder: &str) -> EncoderOptions {
        let mut encoder = EncoderOptions::new(folder);
        (encoder.layers, encoder.lowercase) = (self.layers, self.lowercase);
        encoder
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let Self { runtime, examples, training, corpus, retrieving, prompting, .. } = self;
        let value = Value { name, text: value };
        match name {
            "device" => runtime.device = value.text.parse()?,
            "precision" => runtime.precision = value.text.parse()?,
            "threads" => runtime.threads = Some(value.positive()?),

            "graph" => examples.graphs = value.text.parse()?,
            "no-types" => examples.no_types = value.flag()?,
            "negatives" => {
                examples.negatives = value.flag()?;
                corpus.negatives = examples.negatives;
            }
            "none-label" => examples.none_label = Some(value.text.into()),
            "shots" => examples.shots = Some(value.positive()?),
            "seed" => {
                examples.seed = value.whole()?;
                (training.seed, retrieving.seed) = (examples.seed, examples.seed);
            }
            "no-unlabelled" => examples.no_unlabelled = value.flag()?,
            "layers" => self.layers = Some(value.whole()?),
            "lowercase" => self.lowercase = Some(value.flag()?),

            "arch" => training.architecture = Some(value.text.parse()?),
            "objective" => training.objective = Some(value.text.parse()?),
            "paper" => training.paper = value.flag()?,
            "epochs" => training.epochs = Some(value.positive()?),
            "batch-size" => training.batch_size = Some(value.positive()?),
            "learning-rate" => training.learning_rate = Some(value.parse("a number")?),
            "patience" => training.patience = Some(value.positive()?),
            "inverse-edges" => training.inverse_edges = Some(value.flag()?),
            "bases" => training.bases = Some(value.whole()?),
            "checkpoint" => training.checkpoint = Some(value.text.into()),
            "checkpoint-interval" => {
                training.checkpoint_interval = Some(Duration::from_secs(value.whole()?))
            }

            "top" => self.top = value.whole()?,
            "listed-only" => self.listed_only = value.flag()?,

            "by" => self.by = Some(value.text.parse()?),
            "k" => retrieving.k = value.positive()?,
            "random" => retrieving.random = value.flag()?,

            "descriptions" => prompting.descriptions = Descriptions::open(value.text)?,
            "template" => prompting.template = Template::open(value.text)?,
            "budget" => prompting.budget = value.positive()?.get(),
            "system" => prompting.system = value.flag()?,
            "agreement" => prompting.agreement = Some(value.text.parse()?),

            "conllu" => corpus.conllu = Some(value.text.into()),
            "amr" => corpus.amr = Some(value.text.into()),
            "ids" => corpus.ids = Some(value.text.into()),
            "labels" => corpus.labels = LabelMap::open(value.text)?,
            "pair-by" => {
                corpus.pairing = value.either(("text", Pairing::Text), ("id", Pairing::Id))?
            }
            "direction" => {
                corpus.direction =
                    value.either(("label", Direction::Label), ("given", Direction::Given))?
            }
            _ => return Err(invalid(format_args!("there is no option {name:?}"))),
        }
        Ok(())
    }
}

/// An option's value, not yet read.
struct Value<'a> {
    name: &'a str,
    text: &'a str,
}

impl Value<'_> {
    fn positive(&self) -> Result<NonZeroUsize> {
        self.parse("a whole number above 0")
    }

    fn whole<T: FromStr>(&self) -> Result<T> {
        self.parse("a whole number")
    }

    fn flag(&self) -> Result<bool> {
        self.either(("true", true), ("false", false))
    }

    fn parse<T: FromStr>(&self, expected: &str) -> Result<T> {
        self.text.parse().map_err(|_| self.is_not(expected))
    }

    fn either<T>(&self, first: (&str, T), second: (&str, T)) -> Result<T> {
        let refusal = self.is_not(format_args!("{} or {}", first.0, second.0));
        let mut choices = [first, second].into_iter();
        choices.find(|(name, _)| name.eq_ignore_ascii_case(self.text)).map(|it| it.1).ok_or(refusal)
    }

    fn is_not(&self, expected: impl Display) -> crate::Error {
        invalid(format_args!("option {} takes {expected}, not {:?}", self.name, self.text))
    }
}

/// Makes options that hold the defaults.
#[ffi_export]
pub extern "C" fn relgraph_options_new(
    out: Option<Out<'_, repr_c::Box<Options>>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| give(required(out, "out")?, Options::default()))
}

/// Sets an option as the command line spells it: `--shots 5` is "shots" and "5". A flag takes
/// "true" or "false". An unknown name or an impossible value is an error.
#[ffi_export]
pub extern "C" fn relgraph_options_set(
    options: Option<&mut Options>,
    name: Option<char_p::Ref<'_>>,
    value: Option<char_p::Ref<'_>>,
) -> Option<repr_c::Box<Error>> {
    guard(|| required(options, "options")?.set(utf8(name, "name")?, utf8(value, "value")?))
}

#[ffi_export]
pub extern "C" fn relgraph_options_free(options: Option<repr_c::Box<Options>>) {
    drop(options);
}
