//! A graph as a sequence of word pieces, with the edges between them.

use std::collections::VecDeque;

use super::{Pieces, Tokenizer};
use crate::Result;

/// A concept, a constant, a role or a stretch of text.
pub(crate) struct Item {
    /// `None` is a single piece that its tag alone gives meaning to.
    pub text: Option<String>,
    /// The mentions of one node are one unit. Unit 0 is the root.
    pub unit: usize,
    pub tag: u32,
}

impl Item {
    pub fn words(text: &str) -> Self {
        Self { text: Some(text.into()), unit: 0, tag: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Piece {
    pub id: u32,
    pub position: u32,
    pub unit: u32,
    pub tag: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linearised {
    pieces: Vec<Piece>,
    pub units: usize,
    /// A parent and a child.
    pub links: Vec<[u32; 2]>,
    pub is_cut: bool,
}

impl Linearised {
    /// Plain text, as one unit.
    pub fn of_ids(ids: impl IntoIterator<Item = u32>) -> Self {
        let piece = |id| Piece { id, position: 0, unit: 0, tag: 0 };
        Self { pieces: ids.into_iter().map(piece).collect(), units: 1, ..Self::default() }
    }

    /// The items are tokenised as one text, so that each gets the pieces it has inside a sentence.
    pub fn of_items(items: &[Item], links: Vec<[u32; 2]>, tokenizer: &Tokenizer) -> Result<Self> {
        let mut text = String::new();
        let mut spans = Vec::new();
        for item in items {
            let start = text.len();
            if let Some(words) = item.text.as_deref().filter(|words| !words.is_empty()) {
                text.extend([" ", words]);
            }
            spans.push(start..text.len());
        }
        let mut split = Pieces::default();
        tokenizer.split(&text, 0..text.len(), &mut split)?;

        let mut pieces = Vec::new();
        for (item, span) in items.iter().zip(spans) {
            let ids = match item.text {
                None => &[tokenizer.unknown_id],
                Some(_) if span.is_empty() => &[][..],
                Some(_) => &split.ids[split.overlapping(span)],
            };
            let (unit, tag) = (item.unit as u32, item.tag);
            pieces.extend(ids.iter().map(|&id| Piece { id, position: 0, unit, tag }));
        }
        let units = items.iter().map(|item| item.unit + 1).max().unwrap_or(1);
        Ok(Self { pieces, units, links, is_cut: false })
    }

    /// Holds it to `limit` pieces, `from_end` of them from its end, and gives them their positions.
    pub fn finish(mut self, limit: usize, from_end: usize, by_depth: bool) -> Self {
        let length = self.pieces.len();
        if length > limit {
            self.pieces.drain(limit - from_end..length - from_end);
            self.is_cut = true;
        }
        let depths = by_depth.then(|| self.depths());
        for (index, piece) in self.pieces.iter_mut().enumerate() {
            let place = depths.as_ref().map_or(index, |depths| depths[piece.unit as usize]);
            piece.position = (1 + place).min(limit) as u32;
        }
        self
    }

    /// The fewest links down from the root to each unit.
    fn depths(&self) -> Vec<usize> {
        let mut children = vec![Vec::new(); self.units];
        self.links.iter().for_each(|&[parent, child]| children[parent as usize].push(child));
        let (mut depths, mut queue) = (vec![0; self.units], VecDeque::from([0]));
        while let Some(parent) = queue.pop_front() {
            for child in children[parent].iter().map(|&child| child as usize) {
                if child != 0 && depths[child] == 0 {
                    depths[child] = depths[parent] + 1;
                    queue.push_back(child);
                }
            }
        }
        depths
    }

    pub fn row_count(&self) -> usize {
        self.pieces.len() + 2
    }

    /// The pieces between the two special ones, which are a unit after all the others.
    pub(super) fn rows(&self, tokenizer: &Tokenizer) -> impl Iterator<Item = Piece> {
        let special = |id, position| Piece { id, position, unit: self.units as u32, tag: 0 };
        let end = special(tokenizer.end_id, self.pieces.len() as u32 + 1);
        [special(tokenizer.start_id, 0)].into_iter().chain(self.pieces.iter().copied()).chain([end])
    }
}
