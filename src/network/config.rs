//! A checkpoint's `config.json`: the encoder's shape and the names of its tensors.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{AmrConfig, PairConfig};
use crate::compute::Activation;
use crate::{Error, Result};

/// What a family calls its tensors, after the prefix and before `.weight` or `.bias`.
pub(super) struct Names {
    pub layer: &'static str,
    pub query_key_value: [&'static str; 3],
    pub attention_output: &'static str,
    pub attention_norm: &'static str,
    pub expand: &'static str,
    pub contract: &'static str,
    pub output_norm: &'static str,
}

const BERT: Names = Names {
    layer: "encoder.layer",
    query_key_value: ["attention.self.query", "attention.self.key", "attention.self.value"],
    attention_output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    expand: "intermediate.dense",
    contract: "output.dense",
    output_norm: "output.LayerNorm",
};

const DISTILBERT: Names = Names {
    layer: "transformer.layer",
    query_key_value: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    attention_output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    expand: "ffn.lin1",
    contract: "ffn.lin2",
    output_norm: "output_layer_norm",
};

/// How relgraph reads the encoder.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// How many of the top layers a closed-form head averages.
    pub averaged_layers: usize,
    /// The network that was trained with the encoder, if one was.
    pub pairs: Option<PairConfig>,
    /// The trained graph encoder, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amr: Option<AmrConfig>,
}

/// DistilBERT's names for BERT's fields.
const DISTILBERT_FIELDS: [(&str, &str); 5] = [
    ("dim", "hidden_size"),
    ("hidden_dim", "intermediate_size"),
    ("n_layers", "num_hidden_layers"),
    ("n_heads", "num_attention_heads"),
    ("activation", "hidden_act"),
];

/// The fields that matter.
#[derive(Deserialize)]
struct Fields {
    model_type: Option<String>,
    hidden_size: Option<usize>,
    intermediate_size: Option<usize>,
    num_hidden_layers: Option<usize>,
    num_attention_heads: Option<usize>,
    hidden_act: Option<String>,
    max_position_embeddings: Option<usize>,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<usize>,
    position_embedding_type: Option<String>,
    is_decoder: Option<bool>,
    relgraph: Option<Reading>,
}

#[derive(Clone)]
pub(crate) struct Config {
    source: Map<String, Value>,
    pub(super) names: &'static Names,
    pub width: usize,
    pub layers: usize,
    pub(super) inner_width: usize,
    pub(super) heads: usize,
    pub(super) activation: Activation,
    pub(super) epsilon: f32,
    pub(super) positions: usize,
    /// RoBERTa counts positions from just after its padding id.
    pub(super) first_position: usize,
    pub(super) has_token_types: bool,
    /// A few of RoBERTa's channels dwarf the rest, so that rounding costs it thrice what it does BERT.
    pub(super) has_outliers: bool,
    /// Only a relgraph model has this.
    pub reading: Option<Reading>,
}

impl Config {
    /// Absent fields take the family's defaults, as in `transformers`.
    pub(super) fn parse(json: &str) -> Result<Self> {
        let source: Map<String, Value> = serde_json::from_str(json).map_err(Error::model)?;
        let mut fields = source.clone();
        if source.get("model_type").is_some_and(|family| family == "distilbert") {
            fields.extend(
                DISTILBERT_FIELDS
                    .iter()
                    .filter_map(|(own, bert)| Some((bert.to_string(), source.get(*own)?.clone()))),
            );
        }
        let fields = Fields::deserialize(fields).map_err(Error::model)?;
        let (distilled, first_position) = match fields.model_type.as_deref().unwrap_or("bert") {
            "bert" => (false, 0),
            "distilbert" => (true, 0),
            "roberta" | "xlm-roberta" | "camembert" => {
                (false, fields.pad_token_id.unwrap_or(1).saturating_add(1))
            }
            other => {
                return Err(Error::model(format!(
                    "model_type {other:?} is not supported: use a BERT, RoBERTa, XLM-R or \
                     DistilBERT encoder"
                )));
            }
        };
        let unsupported = |what: String| Err(Error::model(format!("{what} is not supported")));
        if let Some(kind) = fields.position_embedding_type.filter(|kind| kind != "absolute") {
            return unsupported(format!("position_embedding_type {kind:?}"));
        }
        if fields.is_decoder == Some(true) {
            return unsupported("is_decoder".into());
        }
        let activation = match fields.hidden_act.as_deref().unwrap_or("gelu") {
            "gelu" => Activation::Gelu,
            "gelu_new" | "gelu_fast" | "gelu_pytorch_tanh" => Activation::GeluTanh,
            "relu" => Activation::Relu,
            other => return unsupported(format!("the activation {other:?}")),
        };
        let config = Self {
            source,
            names: if distilled { &DISTILBERT } else { &BERT },
            width: fields.hidden_size.unwrap_or(768),
            layers: fields.num_hidden_layers.unwrap_or(if distilled { 6 } else { 12 }),
            inner_width: fields.intermediate_size.unwrap_or(3072),
            heads: fields.num_attention_heads.unwrap_or(12),
            activation,
            epsilon: fields.layer_norm_eps.unwrap_or(1e-12),
            positions: fields.max_position_embeddings.unwrap_or(512),
            first_position,
            has_token_types: !distilled,
            has_outliers: first_position > 0,
            reading: fields.relgraph,
        };
        config.check()?;
        Ok(config)
    }

    fn check(&self) -> Result<()> {
        if [self.width, self.layers, self.inner_width, self.heads, self.max_pieces()].contains(&0) {
            return Err(Error::model("a width, a count of layers or heads, or the length is 0"));
        }
        if !self.width.is_multiple_of(self.heads) {
            let Self { width, heads, .. } = self;
            return Err(Error::model(format!("a width of {width} cannot have {heads} heads")));
        }
        Ok(())
    }

    pub fn pairs(&self) -> Option<&PairConfig> {
        self.reading.as_ref()?.pairs.as_ref()
    }

    pub fn amr(&self) -> Option<&AmrConfig> {
        self.reading.as_ref()?.amr.as_ref()
    }

    pub fn averaged_layers(&self) -> usize {
        self.reading.as_ref().map_or(1, |reading| reading.averaged_layers.max(1))
    }

    /// How many pieces of text fit between the two special ones.
    pub fn max_pieces(&self) -> usize {
        self.positions.saturating_sub(self.first_position).saturating_sub(2)
    }

    /// The file as it was read, but for the number of layers and how they are read.
    pub(super) fn to_json(&self) -> String {
        let mut source = self.source.clone();
        source.insert("num_hidden_layers".into(), self.layers.into());
        source.entry("n_layers").and_modify(|layers| *layers = self.layers.into());
        source.insert("relgraph".into(), serde_json::json!(self.reading));
        format!("{:#}\n", Value::Object(source))
    }
}
