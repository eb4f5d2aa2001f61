//! The values that a parameter starts training with.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use twox_hash::XxHash3_64;

use super::loss::TWIN_PREFIX;
use super::recipe::Recipe;
use crate::Result;
use crate::compute::Matrix;
use crate::model::Classifier;
use crate::network::{ADAPTER_LAYERS, AMR_PREFIX, GRAPH_LAYERS, PAIR_PREFIX, Tensors};

/// Whether a tensor is the pair network's or the head's, and not an encoder's.
pub(super) fn is_on_top(name: &str) -> bool {
    name.starts_with(PAIR_PREFIX) || name.starts_with(Classifier::TRAINED)
}

/// A parameter as it was saved. A new copy of an encoder starts as its original, and any other new
/// parameter, or new row of one, is drawn.
pub(super) fn first_values(
    tensors: &Tensors,
    names: &[String],
    shape: &[usize],
    recipe: &Recipe,
) -> Result<Matrix> {
    let (name, width) = (names[0].as_str(), shape[shape.len() - 1]);
    let is_adapter = name.contains("adapter.");
    let is_copy = |prefix: &&str| name.starts_with(prefix) && tensors.shape(name).is_none();
    let copied = [TWIN_PREFIX].into_iter().chain((!is_adapter).then_some(AMR_PREFIX)).find(is_copy);
    if let Some(prefix) = copied {
        let originals = Vec::from_iter(names.iter().map(|name| name[prefix.len()..].to_owned()));
        return first_values(tensors, &originals, shape, recipe);
    }
    if !(is_on_top(name) || is_adapter) || tensors.shape(name) == Some(shape) {
        return tensors.stacked(names, shape);
    }

    // Unless it is the paper's, an adapter starts by passing on the encoder's states unchanged.
    let passes_on = is_adapter && !recipe.paper;
    if passes_on && name.ends_with(".output.weight") {
        let mut average = Matrix::zeros(shape[0], width);
        for column in 0..width {
            average.row_mut(column % shape[0])[column] = 1.0 / ADAPTER_LAYERS as f32;
        }
        return Ok(average);
    }
    let deviation = match name {
        _ if shape.len() == 1 => 0.0,
        _ if passes_on && (name.ends_with(".tags") || name.contains(".widen.")) => 0.0,
        _ if name.ends_with(".tags") => 0.02,
        _ if is_adapter => (3.0 * width as f32).sqrt().recip(),
        _ if name.ends_with(".mixes") => (width as f32).sqrt().recip(),
        // Glorot's, but for a last layer that starts small enough not to drown the entities' states.
        _ if name.contains(&format!(".graph.{}.", GRAPH_LAYERS - 1)) && !recipe.paper => {
            0.1 / (shape[0] as f32).sqrt()
        }
        _ if name.contains(".graph.") => (shape[0] as f32).sqrt().recip(),
        _ => 0.02,
    };
    let mean = f32::from(name.ends_with("LayerNorm.weight"));
    let mut random =
        ChaCha8Rng::seed_from_u64(XxHash3_64::oneshot_with_seed(recipe.seed, name.as_bytes()));
    let mut values = tensors
        .shape(name)
        .map(|saved| tensors.values(name, saved))
        .transpose()?
        .unwrap_or_default();
    values.resize_with(shape.iter().product(), || {
        mean + deviation * 3_f32.sqrt() * random.random_range(-1.0..1.0)
    });
    Ok(Matrix { width, values })
}
