//! A run of tokens.

/// The tokens from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    /// Spans stop at this length, so that marks stay linear in the graph.
    pub const LONGEST: u32 = 32;

    pub fn new(first: u32, last: u32) -> Self {
        Self { first, last: last.min(first.saturating_add(Self::LONGEST - 1)) }
    }

    pub fn at(token: u32) -> Self {
        Self { first: token, last: token }
    }

    /// The consecutive tokens at the start of a node's marks, up to [`Self::LONGEST`].
    pub fn first_run(tokens: &[u32]) -> Option<Self> {
        let first = *tokens.first()?;
        let is_next = |pair: &&[u32]| pair[1].wrapping_sub(pair[0]) == 1;
        let more = tokens.windows(2).take(Self::LONGEST as usize - 1).take_while(is_next).count();
        Some(Self { first, last: first + more as u32 })
    }

    pub fn tokens(self) -> std::ops::RangeInclusive<u32> {
        self.first..=self.last
    }

    /// 0 for spans that overlap, 1 for neighbours.
    pub fn distance(self, other: Self) -> u32 {
        self.first.saturating_sub(other.last).max(other.first.saturating_sub(self.last))
    }

    /// Both spans and what lies between them, or this one alone if they are more than `reach` apart.
    pub fn extended(self, other: Self, reach: u32) -> Self {
        if self.distance(other) > reach {
            return self;
        }
        Self::new(self.first.min(other.first), self.last.max(other.last))
    }
}
