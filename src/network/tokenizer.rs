//! Text to word pieces, each with its place in the original text.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use tokenizers::models::bpe::{BPE, Vocab};
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::{BertNormalizer, NormalizerWrapper};
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;

use super::read_file;
use crate::{Error, Result};

/// The `tokenizers` crate needs about a hundred times its input in memory, so it gets no more.
const LONGEST_RUN: usize = 8192;

/// The start, end and unknown pieces, as BERT and as RoBERTa name them.
const SPECIAL_PIECES: [[&str; 3]; 2] = [["[CLS]", "[SEP]", "[UNK]"], ["<s>", "</s>", "<unk>"]];

pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    pub start_id: u32,
    pub end_id: u32,
    pub unknown_id: u32,
}

/// Pieces in text order, with the bytes that each covers.
#[derive(Default)]
pub(crate) struct Pieces {
    pub ids: Vec<u32>,
    spans: Vec<Range<u32>>,
}

impl Pieces {
    /// The bytes that one or more pieces cover.
    pub fn bytes(&self, pieces: Range<usize>) -> Range<usize> {
        self.spans[pieces.start].start as usize..self.spans[pieces.end - 1].end as usize
    }

    /// The pieces that share a byte with the span.
    pub fn overlapping(&self, bytes: Range<usize>) -> Range<usize> {
        let first = self.spans.partition_point(|span| span.end as usize <= bytes.start);
        first..self.spans.partition_point(|span| (span.start as usize) < bytes.end).max(first)
    }
}

/// The part of `tokenizer_config.json` that `transformers` lets override the tokenizer.
#[derive(Default, Deserialize)]
struct Settings {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
}

impl Tokenizer {
    pub const FILE: &str = "tokenizer.json";

    /// A tokenizer that relgraph saved `is_settled`: no other file overrides it.
    pub(super) fn open(folder: &Path, lowercase: Option<bool>, is_settled: bool) -> Result<Self> {
        let settings_path = folder.join("tokenizer_config.json");
        let settings: Settings = match !is_settled && settings_path.is_file() {
            true => serde_json::from_str(&read_file(&settings_path)?)
                .map_err(|cause| Error::model(cause).in_file(settings_path))?,
            false => Settings::default(),
        };
        let mut inner = read(folder)?;
        match inner.get_normalizer() {
            Some(&NormalizerWrapper::BertNormalizer(mut normalizer)) => {
                normalizer.lowercase =
                    lowercase.or(settings.do_lower_case).unwrap_or(normalizer.lowercase);
                normalizer.strip_accents = settings.strip_accents.or(normalizer.strip_accents);
                inner.with_normalizer(Some(normalizer)).map_err(Error::model)?;
            }
            _ if lowercase.is_some() => {
                return Err(Error::argument(
                    "letter case can be set for WordPiece tokenizers only",
                ));
            }
            _ => {}
        }
        // The file's own length and padding would cut texts silently.
        inner.with_padding(None).with_truncation(None).map_err(Error::model)?;
        // A literal "[SEP]" in a text is text.
        inner.set_encode_special_tokens(true);

        let ids = |names: &[&str; 3]| match names.map(|name| inner.token_to_id(name)) {
            [Some(start), Some(end), Some(unknown)] => Some([start, end, unknown]),
            _ => None,
        };
        let [start_id, end_id, unknown_id] =
            SPECIAL_PIECES.iter().find_map(ids).ok_or_else(|| {
                Error::model("the vocabulary lacks [CLS], [SEP] and [UNK], or <s>, </s> and <unk>")
                    .in_file(folder)
            })?;
        Ok(Self { inner, start_id, end_id, unknown_id })
    }

    pub(super) fn id_count(&self) -> usize {
        self.inner.get_vocab(true).into_values().max().map_or(0, |id| id as usize + 1)
    }

    /// Whether text is lower-cased, for the tokenizers that have that choice.
    pub fn lowercases(&self) -> Option<bool> {
        match self.inner.get_normalizer() {
            Some(NormalizerWrapper::BertNormalizer(normalizer)) => Some(normalizer.lowercase),
            _ => None,
        }
    }

    /// Appends the pieces of `text[bytes]`, which must follow those already there.
    pub fn split(&self, text: &str, bytes: Range<usize>, pieces: &mut Pieces) -> Result<()> {
        let mut rest = text[bytes.clone()].trim_start();
        let mut offset = bytes.end - rest.len();
        rest = rest.trim_end();
        while !rest.is_empty() {
            let run;
            (run, rest) = rest.split_at(run_length(rest));
            let encoding = self.inner.encode(run, false).map_err(Error::input)?;
            for (&id, &(start, end)) in encoding.get_ids().iter().zip(encoding.get_offsets()) {
                // A SentencePiece vocabulary matches "<s>" in a text like any other piece.
                let is_special = id == self.start_id || id == self.end_id;
                pieces.ids.push(if is_special { self.unknown_id } else { id });
                pieces.spans.push((offset + start) as u32..(offset + end) as u32);
            }
            offset += run.len();
        }
        Ok(())
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        out.write_all(&serde_json::to_vec(&self.inner)?)
    }
}

/// Ends before a space where there is one, so that no word is cut.
fn run_length(text: &str) -> usize {
    if text.len() <= LONGEST_RUN {
        return text.len();
    }
    let limit = text.floor_char_boundary(LONGEST_RUN);
    text[..limit].rfind(char::is_whitespace).filter(|&space| space > 0).unwrap_or(limit)
}

fn read(folder: &Path) -> Result<tokenizers::Tokenizer> {
    let [json, word_pieces, byte_pairs] =
        [Tokenizer::FILE, "vocab.txt", "vocab.json"].map(|name| folder.join(name));
    let (tokenizer, path) = if json.is_file() {
        (read_file(&json)?.parse(), json)
    } else if word_pieces.is_file() {
        (from_word_pieces(&read_file(&word_pieces)?), word_pieces)
    } else if byte_pairs.is_file() {
        (
            from_byte_pairs(&read_file(&byte_pairs)?, &read_file(&folder.join("merges.txt"))?),
            byte_pairs,
        )
    } else {
        return Err(
            Error::model("it has no tokenizer.json, vocab.txt or vocab.json").in_file(folder)
        );
    };
    tokenizer.map_err(|cause| Error::model(cause).in_file(path))
}

fn from_word_pieces(vocabulary: &str) -> tokenizers::Result<tokenizers::Tokenizer> {
    // Some cased checkpoints do not say that they are; their vocabulary shows it.
    let is_capitalised = |piece: &str| {
        !piece.starts_with(['[', '<']) && piece.contains(|c: char| c.is_ascii_uppercase())
    };
    // A few added pieces, such as "URL", do not make it so.
    let lowercase = 100 * vocabulary.lines().filter(|piece| is_capitalised(piece)).count()
        <= vocabulary.lines().count();
    let model =
        WordPiece::builder().vocab(WordPiece::read_bytes(vocabulary.as_bytes())?).build()?;
    let mut tokenizer = tokenizers::Tokenizer::new(model);
    tokenizer.with_normalizer(Some(BertNormalizer::new(true, true, None, lowercase)))?;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer));
    Ok(tokenizer)
}

fn from_byte_pairs(vocabulary: &str, merges: &str) -> tokenizers::Result<tokenizers::Tokenizer> {
    let merges = merges
        .lines()
        .filter(|line| !line.starts_with("#version"))
        .filter_map(|line| line.split_once(' '));
    let merges = merges.map(|(left, right)| (left.to_owned(), right.to_owned())).collect();
    let model = BPE::builder()
        .vocab_and_merges(serde_json::from_str::<Vocab>(vocabulary)?, merges)
        .build()?;
    let mut tokenizer = tokenizers::Tokenizer::new(model);
    tokenizer.with_pre_tokenizer(Some(ByteLevel::default().add_prefix_space(false)));
    Ok(tokenizer)
}
