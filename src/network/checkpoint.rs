//! An encoder's folder, as Hugging Face serves it.

use std::hash::Hasher;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};

use twox_hash::XxHash3_64;

use super::config::{Config, Reading};
use super::encoder::WORDS;
use super::{
    AMR_PREFIX, AmrConfig, Encode, Loader, Network, PAIR_PREFIX, PairConfig, Tensors, Tokenizer,
    read_file,
};
use crate::compute::{Compute, ComputeTask, Stream};
use crate::{Error, ErrorKind, Result};

const CONFIG: &str = "config.json";
const WEIGHTS: [&str; 2] = ["model.safetensors", "pytorch_model.bin"];

#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub config: Config,
    pub tokenizer: Arc<Tokenizer>,
    pub tensors: Tensors,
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
        let tokenizer = Tokenizer::open(folder, lowercase, config.reading.is_some())?;

        let (pieces, vectors) = (tokenizer.id_count(), tensors.height(WORDS)?);
        if pieces > vectors {
            let cause = format!("the tokenizer has {pieces} pieces but the encoder only {vectors}");
            return Err(error(cause));
        }
        Ok(Self { config, tokenizer: tokenizer.into(), tensors })
    }

    /// Forgets the layers above `layers`, and any task head. Trained networks go with the top layer.
    pub fn keep_layers(&mut self, layers: usize) -> Result<()> {
        let depth = self.config.layers;
        if !(1..=depth).contains(&layers) {
            return Err(Error::argument(format!(
                "cannot read {layers} layers: choose 1 to {depth} for this encoder"
            )));
        }
        // The upper half of an encoder holds the most about relations.
        let averaged_layers = layers.saturating_sub(depth / 2).max(layers.div_ceil(3));
        let kept = self.config.reading.take().filter(|_| layers == depth);
        self.config.reading = kept.or(Some(Reading { averaged_layers, pairs: None, amr: None }));
        self.config.layers = layers;

        let (prefix, has_pairs) = (self.config.names.layer, self.config.pairs().is_some());
        let has_amr = self.config.amr().is_some();
        self.tensors.retain(|name| {
            match name
                .strip_prefix(prefix)
                .and_then(|rest| rest.split('.').nth(1)?.parse::<usize>().ok())
            {
                Some(layer) => layer < layers,
                None if name.starts_with(PAIR_PREFIX) => has_pairs,
                None if name.starts_with(AMR_PREFIX) => has_amr,
                None => name.starts_with("embeddings."),
            }
        });
        Ok(())
    }

    /// Describes the trained networks. Their tensors are the caller's to provide.
    pub fn set_networks(&mut self, pairs: Option<PairConfig>, amr: Option<AmrConfig>) {
        let dropped = [(PAIR_PREFIX, pairs.is_none()), (AMR_PREFIX, amr.is_none())];
        self.tensors.retain(|name| !dropped.iter().any(|(part, is)| *is && name.starts_with(part)));
        let averaged_layers = self.config.averaged_layers();
        self.config.reading = Some(Reading { averaged_layers, pairs, amr });
    }

    /// Gives `load` the weights as `compute` takes them.
    pub(super) fn prepare<C: Compute, T>(
        &self,
        compute: &C,
        load: impl FnOnce(&Loader<C>) -> Result<T>,
    ) -> Result<T> {
        let (fail, failures) = mpsc::channel();
        let fetch = |names: &[String], shape: &[usize]| {
            let fail = fail.clone();
            let stream = self.tensors.stream(names, shape, move |error| drop(fail.send(error)))?;
            Ok(compute.upload_stream(Stream { meets_outliers: self.config.has_outliers, ..stream }))
        };
        let loaded = load(&Loader { compute, checkpoint: self, fetch: &fetch });
        failures.try_recv().map_or(loaded, Err)
    }

    /// A hash of the files that [`Self::write`] writes.
    pub fn fingerprint(&self) -> Result<u64> {
        struct Hashing(XxHash3_64);

        impl Write for Hashing {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.0.write(bytes);
                Ok(bytes.len())
            }

            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }

        let mut out = Hashing(XxHash3_64::new());
        // A tokenizer's JSON lists its vocabulary by id, so it is the same each time.
        let written = Self::FILES.iter().try_for_each(|file| self.write(file, &mut out));
        written.map_err(|cause| Error::new(ErrorKind::Io, cause))?;
        Ok(out.0.finish())
    }

    /// Writes one of [`Self::FILES`].
    pub fn write(&self, file: &str, out: &mut dyn Write) -> io::Result<()> {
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
        let network = self.prepare(&compute, Network::load)?;
        Ok(Box::new((compute, network)))
    }
}
