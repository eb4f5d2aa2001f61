//! The weights that runs start from: the plain encoder, a given model, or a source trained here.

use std::collections::BTreeMap;
use std::path::Path;

use super::condition::Case;
use super::plan::Plan;
use super::store::Digest;
use crate::Result;
use crate::learn::EncoderOptions;

#[derive(Clone)]
pub(super) struct Start {
    pub encoder: EncoderOptions,
    pub digest: Digest,
}

impl Start {
    /// `weights` stands for what the folder holds, or will hold.
    pub fn new(plan: &Plan, folder: &Path, weights: Digest, lowercase: Option<bool>) -> Self {
        let nameless =
            EncoderOptions { layers: plan.keys.layers, lowercase, ..EncoderOptions::new("") };
        let digest = Digest::of_recipe((weights, &nameless));
        Self { encoder: EncoderOptions { folder: folder.into(), ..nameless }, digest }
    }

    pub fn plain(plan: &Plan) -> Result<Self> {
        let folder = &plan.encoder_folder;
        Ok(Self::new(plan, folder, Digest::of_model(folder)?, plan.keys.lowercase))
    }

    /// The plan's `models`, by source and case.
    pub fn given(plan: &Plan) -> Result<BTreeMap<(&str, Case), Self>> {
        let mut given = BTreeMap::new();
        for (name, models) in &plan.keys.models.0 {
            for &case in &plan.keys.cases {
                let folder = plan.base.join(&models.0[&case]);
                let start = Self::new(plan, &folder, Digest::of_model(&folder)?, None);
                given.insert((name.as_str(), case), start);
            }
        }
        Ok(given)
    }
}
