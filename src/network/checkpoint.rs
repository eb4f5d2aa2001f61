//! An encoder's folder, as Hugging Face serves it.

use std::io::Write;
use std::path::Path;

use super::config::Config;
use super::encoder::{Encode, Encoder, WORDS};
use super::{Tensors, Tokenizer, read_file};
use crate::compute::{Compute, ComputeTask};
use crate::{Error, Result};

const CONFIG: &str = "config.json";
const WEIGHTS: [&str; 2] = ["model.safetensors", "pytorch_model.bin"];

pub(crate) struct Checkpoint {
    pub config: Config,
    pub tokenizer: Tokenizer,
    pub(super) tensors: Tensors,
}

impl Checkpoint {
    /// The files that [`Self::write`] writes.
    pub const FILES: [&str; 3] = [CONFIG, Tokenizer::FILE, WEIGHTS[0]];

    /// `lowercase` overrides what the folder says or implies about letter case.
    pub fn open(folder: &Path, lowercase: Option<bool>) -> Result<Self> {
        let error = |cause: String| Error::model(cause).in_file(folder);
        let config_path = folder.join(CONFIG);
        if !config_path.is_file() {
            let cause =
                if folder.is_dir() { "it has no config.json" } else { "there is no such folder" };
            return Err(error(format!("not an encoder: {cause}")));
        }
        let config =
            Config::parse(&read_file(&config_path)?).map_err(|e| e.in_file(config_path))?;
        let weights = WEIGHTS.iter().map(|name| folder.join(name)).find(|path| path.is_file());
        let weights =
            weights.ok_or_else(|| error(format!("it has neither {}", WEIGHTS.join(" nor "))))?;
        let tensors = Tensors::open(&weights)?;
        let tokenizer = Tokenizer::open(folder, lowercase)?;

        let (pieces, vectors) = (tokenizer.id_count(), tensors.height(WORDS)?);
        if pieces > vectors {
            let cause = format!("the tokenizer has {pieces} pieces but the encoder only {vectors}");
            return Err(error(cause));
        }
        Ok(Self { config, tokenizer, tensors })
    }

    /// Forgets the layers above `layers`, and any task head.
    pub fn keep_layers(&mut self, layers: usize) -> Result<()> {
        let available = self.config.layers;
        if !(1..=available).contains(&layers) {
            return Err(Error::argument(format!(
                "cannot read {layers} layers: choose 1 to {available} for this encoder"
            )));
        }
        self.config.layers = layers;
        let prefix = self.config.names.layer;
        self.tensors.retain(|name| {
            let layer =
                name.strip_prefix(prefix).and_then(|rest| rest.split('.').nth(1)?.parse().ok());
            layer.map_or(name.starts_with("embeddings."), |layer: usize| layer < layers)
        });
        Ok(())
    }

    /// Writes one of [`Self::FILES`].
    pub fn write(&self, file: &str, out: &mut dyn Write) -> std::io::Result<()> {
        match file {
            CONFIG => out.write_all(self.config.to_json().as_bytes()),
            Tokenizer::FILE => self.tokenizer.write(out),
            _ => self.tensors.write(out),
        }
    }
}

/// Prepares the checkpoint's weights for whichever implementation was selected.
impl ComputeTask for &Checkpoint {
    type Output = Box<dyn Encode>;

    fn run<C: Compute>(self, compute: C) -> Result<Self::Output> {
        Ok(Box::new(Encoder::load(compute, &self.config, &self.tensors)?))
    }
}
