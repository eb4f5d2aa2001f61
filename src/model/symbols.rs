//! The discrete features of a pair: words, distances, types and the shape of its paths.
//!
//! Saved models know a symbol by its hash, so a change here is a change of their format.

use twox_hash::XxHash3_64;
use unicode_segmentation::UnicodeSegmentation;

use super::Source;
use crate::document::{Anchor, Path};

/// How much is read from each end of a long stretch of text, a long path or a long list of children.
const MOST_WORDS: usize = 8;
const MOST_STEPS: usize = 32;
const MOST_BYTES: usize = 512;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Symbol {
    pub hash: u64,
    pub source: Source,
    pub value: f32,
}

/// Symbols come in bags. Each bag is a vector whose length is its weight, as chosen on dev splits.
#[derive(Default)]
pub(super) struct Symbols(pub Vec<Symbol>);

fn hash(seed: u64, parts: &[&str]) -> u64 {
    parts.iter().fold(seed, |seed, part| XxHash3_64::oneshot_with_seed(seed, part.as_bytes()))
}

impl Symbols {
    fn bag(
        &mut self,
        source: Source,
        name: &str,
        weight: f32,
        items: impl IntoIterator<Item = u64>,
    ) {
        let mut hashes: Vec<u64> =
            items.into_iter().map(|item| hash(item ^ source as u64, &[name])).collect();
        hashes.sort_unstable();
        hashes.dedup();
        let value = weight / (hashes.len() as f32).sqrt();
        self.0.extend(hashes.into_iter().map(|hash| Symbol { hash, source, value }));
    }

    /// `between` is the text that separates the entities.
    pub fn add_text(&mut self, head_is_first: bool, between: &str) {
        let order = u64::from(head_is_first);
        let cut = between.floor_char_boundary(MOST_BYTES);
        let resume = between.ceil_char_boundary(between.len().saturating_sub(MOST_BYTES)).max(cut);
        let ends = [&between[..cut], &between[resume..]];
        let words: Vec<&str> = (ends.into_iter().flat_map(UnicodeSegmentation::split_word_bounds))
            .filter(|word| !word.trim().is_empty())
            .collect();

        self.bag(Source::Text, "intercept", 0.8, [0]);
        let near_an_end = |index: &usize| (*index).min(words.len() - 1 - index) < MOST_WORDS;
        let kept = (0..words.len())
            .filter(near_an_end)
            .map(|index| hash(order, &[&words[index].to_lowercase()]));
        self.bag(Source::Text, "between", 0.45, kept.chain(words.is_empty().then_some(order)));
        // "At least this far" symbols make similar distances alike.
        let distance =
            if words.len() < 4 { words.len() as u64 } else { 3 + u64::from(words.len().ilog2()) };
        let at_least = (0..=distance).map(|step| step << 2 | order);
        self.bag(Source::Text, "distance", 0.35, at_least.chain([distance << 2 | 2 | order]));
    }

    pub fn add_types(&mut self, [head, tail]: [String; 2]) {
        self.bag(
            Source::Types,
            "types",
            1.4,
            [hash(0, &[&head]), hash(1, &[&tail]), hash(2, &[&head, &tail])],
        );
    }

    /// What each entity's own node looks like.
    pub fn add_anchors(&mut self, source: Source, anchors: [Anchor; 2]) {
        if let [Some(head), Some(tail)] = anchors.map(|anchor| anchor.node.tag()) {
            self.bag(
                source,
                "tags",
                0.7,
                [hash(0, &[head]), hash(1, &[tail]), hash(2, &[head, tail])],
            );
        }
        let roles = (0..).zip(anchors).flat_map(|(end, anchor)| {
            let edges = anchor.node.node().child_edges().take(MOST_STEPS);
            edges.map(move |edge| {
                hash(end << 1 | u64::from(edge.is_inverted()), &[&role_class(edge.role())])
            })
        });
        self.bag(source, "children", 0.35, roles);
    }

    pub fn add_path(&mut self, source: Source, path: Option<&Path>) {
        let Some(path) = path else {
            return self.bag(source, "no path", 0.6, [0]);
        };
        let steps: Vec<_> = path
            .steps()
            .take(MOST_STEPS)
            .map(|step| (u64::from(step.along), role_class(step.role)))
            .collect();
        self.bag(source, "steps", 0.35, steps.iter().map(|(along, role)| hash(*along, &[role])));
        // Each item of a list relates to the rest as the first does.
        let telling =
            steps.iter().filter(|(_, role)| !matches!(role.as_str(), "conj" | "appos" | "op"));
        self.bag(
            source,
            "shape",
            0.4,
            [telling.fold(0, |shape, (along, role)| hash(shape ^ along, &[role]))],
        );
        let inner = path
            .nodes()
            .take(steps.len())
            .skip(1)
            .map(|node| hash(0, &[&node.label().to_lowercase()]));
        self.bag(source, "inner", 0.35, inner.chain((steps.len() < 2).then_some(0)));
    }
}

/// A role in lower case, with `op1`, `op2` and so on as one.
fn role_class(role: &str) -> String {
    let role = role.to_lowercase();
    if role.strip_prefix("op").is_some_and(|number| number.parse::<u32>().is_ok()) {
        "op".into()
    } else {
        role
    }
}
