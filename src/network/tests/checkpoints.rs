//! Checkpoints as they are found: sparse, damaged or of another kind.

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::json;

use super::{Folder, assert_same_ids, assert_same_states, open};
use crate::compute::Cpu;

const CONFIG: &str = "config.json";
const WEIGHTS: &str = "model.safetensors";
pub(super) const LFS_POINTER: &str =
    "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 440449768\n";

/// The tiny BERT with each tensor's name, type and bytes as `edit` gives them.
fn rewritten(edit: impl Fn(&str, Vec<f32>) -> Option<(String, Dtype, Vec<u8>)>) -> Folder {
    let folder = Folder::of("bert");
    let bytes = folder.read(WEIGHTS);
    let edit = |(name, view): (String, TensorView)| {
        let values = view.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        Some((edit(&name, values.collect())?, view.shape().to_vec()))
    };
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
    let edited = Vec::from_iter(tensors.into_iter().filter_map(edit));
    let views = edited.iter().map(|((name, dtype, bytes), shape)| {
        (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap())
    });
    folder.write(WEIGHTS, safetensors::serialize(views, None).unwrap());
    folder
}

fn floats(name: &str, values: &[f32]) -> (String, Dtype, Vec<u8>) {
    (name.to_owned(), Dtype::F32, bytemuck::cast_slice(values).to_vec())
}

#[test]
fn any_prefix_goes_with_either_name_for_a_norm_and_no_pooler_is_needed() {
    for prefix in ["", "bert."] {
        for [weight, bias] in [["Norm.weight", "Norm.bias"], ["Norm.gamma", "Norm.beta"]] {
            let folder = rewritten(|name, values| {
                let renamed = name.replace("Norm.weight", weight).replace("Norm.bias", bias);
                (!name.starts_with("pooler"))
                    .then(|| floats(&format!("{prefix}{renamed}"), &values))
            });
            assert_same_states(&folder.open(), Cpu::F32, "bert", 1e-5);
        }
    }
}

#[test]
fn half_precision_weights_are_read() {
    type Narrow = fn(f32) -> [u8; 2];
    let formats: [(Dtype, Narrow, f32); 2] = [
        (Dtype::F16, |value| f16::from_f32(value).to_le_bytes(), 3e-3),
        (Dtype::BF16, |value| bf16::from_f32(value).to_le_bytes(), 2e-2),
    ];
    for (dtype, narrow, tolerance) in formats {
        let folder = rewritten(|name, values| {
            Some((name.to_owned(), dtype, values.into_iter().flat_map(narrow).collect()))
        });
        assert_same_states(&folder.open(), Cpu::F32, "bert", tolerance);
    }
}

#[test]
fn a_missing_or_unusable_tensor_is_named() {
    for faulty in ["encoder.layer.2.attention.self.key.bias", "embeddings.word_embeddings.weight"] {
        rewritten(|name, values| (name != faulty).then(|| floats(name, &values)))
            .assert_refused(&[WEIGHTS, faulty, "missing"]);
        rewritten(|name, mut values| {
            values[3] = if name == faulty { f32::NAN } else { values[3] };
            Some(floats(name, &values))
        })
        .assert_refused(&[faulty, "NaN"]);
        rewritten(|name, values| {
            let (name, dtype, bytes) = floats(name, &values);
            Some((name.clone(), if name == faulty { Dtype::I32 } else { dtype }, bytes))
        })
        .assert_refused(&[faulty, "not floats"]);
    }
}

#[test]
fn a_config_that_cannot_be_followed_is_refused_with_its_cause() {
    for (changes, cause) in [
        (json!({"model_type": "deberta-v2"}), "model_type \"deberta-v2\""),
        (json!({"position_embedding_type": "relative_key"}), "relative_key"),
        (json!({"is_decoder": true}), "is_decoder"),
        (json!({"hidden_act": "swish"}), "swish"),
        (json!({"num_attention_heads": 5}), "5 heads"),
        (json!({"num_attention_heads": 0}), "is 0"),
        (json!({"max_position_embeddings": 2}), "is 0"),
        (json!({"max_position_embeddings": 512}), "position_embeddings.weight is [128, 32]"),
        (json!({"intermediate_size": 64}), "is [48, 32], not [64, 32]"),
        (json!({"num_hidden_layers": 5}), "encoder.layer.4."),
        (json!({"hidden_size": "wide"}), CONFIG),
    ] {
        let folder = Folder::of("bert");
        folder.set(CONFIG, changes);
        folder.assert_refused(&[cause]);
    }
}

#[test]
fn a_config_without_a_model_type_is_bert() {
    let folder = Folder::of("bert-legacy");
    let mut config = folder.json(CONFIG);
    config.as_object_mut().unwrap().remove("model_type").unwrap();
    folder.write(CONFIG, config.to_string());
    assert_same_states(&folder.open(), Cpu::F32, "bert-legacy", 1e-5);
}

#[test]
fn a_config_may_give_a_field_under_both_its_names() {
    let folder = Folder::of("distilbert");
    folder.set(CONFIG, json!({"hidden_size": 32, "hidden_act": "gelu"}));
    assert_same_states(&folder.open(), Cpu::F32, "distilbert", 1e-5);
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    for (name, files) in [
        ("bert", &[CONFIG, "tokenizer.json", "tokenizer_config.json"][..]),
        ("bert-legacy", &[CONFIG, "vocab.txt"]),
    ] {
        let folder = Folder::of(name);
        files.iter().for_each(|file| folder.save_on_windows(file));
        assert_same_ids(&folder.open(), name);
        assert_same_states(&folder.open(), Cpu::F32, name, 1e-5);
    }
}

#[test]
fn a_file_that_is_a_pointer_cut_short_or_missing_is_named() {
    for (name, file) in [
        ("bert", CONFIG),
        ("bert", "tokenizer.json"),
        ("bert", WEIGHTS),
        ("bert-legacy", "pytorch_model.bin"),
    ] {
        let folder = Folder::of(name);
        let bytes = folder.read(file);
        for length in [0, 5, 100, bytes.len() / 2, bytes.len() - 30] {
            folder.write(file, &bytes[..length]);
            folder.assert_refused(&[file]);
        }
        folder.write(file, LFS_POINTER);
        folder.assert_refused(&[file, "Git LFS pointer"]);
        folder.remove(file);
        folder.assert_refused(&[file]);
    }
}

#[test]
fn a_vocabulary_larger_than_the_table_is_refused() {
    let folder = Folder::of("bert-legacy");
    folder.write("vocab.txt", [&folder.read("vocab.txt")[..], b"supernumerary\n"].concat());
    folder.assert_refused(&["601 pieces", "600"]);
}

#[test]
fn only_layers_that_exist_can_be_kept() {
    for layers in [0, 5] {
        assert!(open("bert").keep_layers(layers).unwrap_err().cause().contains("1 to 4"));
    }
}
