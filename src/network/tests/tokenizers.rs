//! Vocabularies in their several files, and text that trips tokenizers up.

use serde_json::json;

use super::checkpoints::LFS_POINTER;
use super::{Checkpoint, Folder, TINY, assert_same_ids, open, pieces, tiny};
use crate::network::Pieces;

/// The tiny uncased BERT with nothing of its tokenizer but `vocab.txt`.
fn word_pieces_only(edit: impl Fn(&mut [&str])) -> Folder {
    let folder = Folder::of("bert");
    let json = folder.json("tokenizer.json");
    let mut vocabulary = Vec::from_iter(json["model"]["vocab"].as_object().unwrap());
    vocabulary.sort_by_key(|(_, id)| id.as_u64());
    let mut lines = Vec::from_iter(vocabulary.iter().map(|(piece, _)| piece.as_str()));
    edit(&mut lines);
    folder.write("vocab.txt", lines.join("\n"));
    folder.remove("tokenizer.json");
    folder.remove("tokenizer_config.json");
    folder
}

/// The tiny RoBERTa with `vocab.json` and `merges.txt` in place of `tokenizer.json`.
fn byte_pairs_only() -> Folder {
    let folder = Folder::of("roberta");
    let model = &folder.json("tokenizer.json")["model"];
    let merges: Vec<[String; 2]> = serde_json::from_value(model["merges"].clone()).unwrap();
    let merges = String::from_iter(merges.iter().map(|pair| pair.join(" ") + "\n"));
    folder.write("vocab.json", model["vocab"].to_string());
    folder.write("merges.txt", format!("#version: 0.2\n{merges}"));
    folder.remove("tokenizer.json");
    folder
}

#[test]
fn bare_vocabularies_give_the_same_pieces() {
    assert_same_ids(&word_pieces_only(|_| ()).open(), "bert");
    assert_same_ids(&byte_pairs_only().open(), "roberta");
}

#[test]
fn byte_pair_files_may_have_a_bom_and_crlf() {
    for file in ["vocab.json", "merges.txt"] {
        let folder = byte_pairs_only();
        folder.save_on_windows(file);
        assert_same_ids(&folder.open(), "roberta");
    }
}

#[test]
fn a_vocabulary_that_is_a_pointer_is_named() {
    for (folder, file) in [
        (word_pieces_only(|_| ()), "vocab.txt"),
        (byte_pairs_only(), "vocab.json"),
        (byte_pairs_only(), "merges.txt"),
    ] {
        folder.write(file, LFS_POINTER);
        folder.assert_refused(&[file, "Git LFS pointer"]);
    }
}

#[test]
fn capitals_in_a_vocabulary_mean_that_it_is_cased() {
    assert_eq!(open("bert-legacy").tokenizer.lowercases(), Some(false));
    assert_eq!(word_pieces_only(|_| ()).open().tokenizer.lowercases(), Some(true));
}

#[test]
fn one_added_piece_does_not_make_a_vocabulary_cased() {
    let folder = word_pieces_only(|lines| lines[599] = "URL");
    assert_eq!(folder.open().tokenizer.lowercases(), Some(true));
}

#[test]
fn the_caller_overrides_the_settings_and_they_override_the_vocabulary() {
    let folder = Folder::of("bert-legacy");
    folder.write("tokenizer_config.json", r#"{"do_lower_case": true}"#);
    for (choice, lowercases) in [(None, true), (Some(false), false)] {
        let saved = Folder::saved(&Checkpoint::open(folder.0.path(), choice).unwrap()).open();
        assert_eq!(saved.tokenizer.lowercases(), Some(lowercases));
        assert_eq!(pieces(&saved, "Mara").ids == pieces(&saved, "mara").ids, lowercases);
    }
    assert!(Checkpoint::open(&tiny("roberta"), Some(true)).is_err());
}

#[test]
fn the_length_comes_from_the_config_and_not_from_the_tokenizer() {
    let folder = Folder::of("bert");
    let truncation =
        json!({"direction": "Right", "max_length": 6, "strategy": "LongestFirst", "stride": 0});
    let padding = json!({"strategy": {"Fixed": 6}, "direction": "Right", "pad_id": 0,
        "pad_to_multiple_of": null, "pad_type_id": 0, "pad_token": "[PAD]"});
    folder.set("tokenizer.json", json!({"truncation": truncation, "padding": padding}));
    assert_same_ids(&folder.open(), "bert");
    assert_eq!(TINY.map(|name| open(name).config.max_pieces()), [126, 62, 62, 126, 62]);
}

#[test]
fn special_pieces_in_a_text_are_text() {
    for name in TINY {
        let checkpoint = open(name);
        let ids = pieces(&checkpoint, "[CLS] a [SEP] b <s> c</s>").ids;
        let special = [checkpoint.tokenizer.start_id, checkpoint.tokenizer.end_id];
        assert!(ids.len() > 7 && !ids.iter().any(|id| special.contains(id)), "{name}: {ids:?}");
    }
    let bert = open("bert");
    assert_eq!(pieces(&bert, "[SEP] [E1]").ids, pieces(&bert, "[ sep ] [ e1 ]").ids);
}

#[test]
fn offsets_are_those_of_the_original_text() {
    let text = "Before.  İE\u{301}É\u{200b} ﬁ 東京 \u{ad} bakery ǅ😀 ";
    let start = text.find("bakery").unwrap();
    for name in TINY {
        let (checkpoint, mut found) = (open(name), Pieces::default());
        checkpoint.tokenizer.split(text, 7..text.len(), &mut found).unwrap();
        let word = &found.ids[found.overlapping(start..start + 6)];
        let in_a_sentence = pieces(&checkpoint, "a bakery");
        assert_eq!(word, &in_a_sentence.ids[in_a_sentence.overlapping(2..8)], "{name}");
        assert!(!word.is_empty() && found.overlapping(0..7).is_empty(), "{name}");
    }
}

#[test]
fn invisible_characters_have_no_word_pieces() {
    assert!(pieces(&open("bert"), "a \u{200b}\u{ad} b").overlapping(2..7).is_empty());
}

#[test]
fn a_long_text_is_split_as_its_parts_are() {
    for name in TINY {
        let checkpoint = open(name);
        let (first, two) = (pieces(&checkpoint, "café").ids, pieces(&checkpoint, "café café").ids);
        let text = "café ".repeat(3000);
        let found = pieces(&checkpoint, &text);
        assert!(found.ids == [first.clone(), two[first.len()..].repeat(2999)].concat(), "{name}");
        assert_eq!(found.overlapping(text.len() - 6..text.len()).end, found.ids.len());
    }
}
