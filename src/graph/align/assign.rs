//! Chooses among each node's candidates, by where its neighbours in the graph stand.

use smallvec::SmallVec;

use super::morphology::{HINT, Score};
use super::sentence::Candidate;
use super::span::Span;
use super::{Aligner, Holder};

/// A candidate this far below a node's best is no rival to it.
const CLEAR_LEAD: Score = 15;
/// The price of a neighbour is this much times the logarithm of its distance.
const DISTANCE_COST: f32 = 5.0;
const WRONG_SIDE_COST: f32 = 4.0;
/// What is left of a neighbour's pull after passing through a node that has no tokens.
const DECAY: f32 = 0.6;
/// A hint counts within this many tokens of a neighbour.
const HINT_REACH: u32 = 5;
/// The most nodes visited in search of aligned neighbours.
const MOST_VISITS: usize = 16;
const REVISIONS: usize = 2;

/// An aligned node near another in the graph.
struct Anchor {
    span: Span,
    weight: f32,
    side: i8,
}

type Anchors = SmallVec<[Anchor; MOST_VISITS]>;

impl Aligner<'_> {
    /// Aligns each of `nodes` to a free candidate of at least `floor`: first those that have only
    /// one choice, then the others beside them.
    pub(super) fn assign(&mut self, nodes: &mut Vec<u32>, floor: Score) {
        nodes.retain(|&node| self.choices(node, floor).next().is_some());
        if nodes.is_empty() {
            return;
        }
        let best = |node: u32| self.choices(node, floor).map(|other| other.score).max();
        nodes.sort_by_cached_key(|&node| std::cmp::Reverse(best(node)));
        let mut doubtful = SmallVec::<[u32; 16]>::new();
        self.demand.fill(0);
        for &node in nodes.iter() {
            for rival in self.rivals(node, floor).into_iter().filter(|rival| !rival.shared) {
                let demand = &mut self.demand[rival.span.first as usize];
                *demand = demand.saturating_add(1);
            }
        }
        for &node in nodes.iter() {
            match self.rivals(node, floor)[..] {
                [only] if only.score > HINT && self.demand[only.span.first as usize] <= 1 => {
                    self.hold(node, only);
                }
                _ => doubtful.push(node),
            }
        }
        // A node with an aligned neighbour chooses first, and then guides its other neighbours.
        for needs_neighbour in [true, true, false] {
            for &node in &doubtful {
                let is_guided =
                    || self.links.of(node).iter().any(|link| self.span(link.other).is_some());
                if self.span(node).is_none() && (!needs_neighbour || is_guided()) {
                    self.choose(node, floor);
                }
            }
        }
        for _ in 0..REVISIONS {
            let mut changed = false;
            for &node in &doubtful {
                changed |= self.revise(node, floor);
            }
            if !changed {
                break;
            }
        }
        for &node in nodes.iter() {
            self.choice[node as usize] = None;
        }
    }

    /// The candidates that are free and come close to the best of them.
    fn rivals(&self, node: u32, floor: Score) -> SmallVec<[Candidate; 8]> {
        let free = || self.choices(node, floor).filter(|other| self.blocker(node, other).is_none());
        let best = free().map(|candidate| candidate.score).max().unwrap_or(0);
        let mut rivals = SmallVec::<[Candidate; 8]>::new();
        for candidate in free().filter(|candidate| candidate.score + CLEAR_LEAD > best) {
            match rivals.iter_mut().find(|rival| rival.span.first == candidate.span.first) {
                Some(rival) if rival.score < candidate.score => *rival = candidate,
                Some(_) => {}
                None => rivals.push(candidate),
            }
        }
        rivals
    }

    pub(super) fn choices(&self, node: u32, floor: Score) -> impl Iterator<Item = Candidate> {
        let range = self.candidate_starts[node as usize]..self.candidate_starts[node as usize + 1];
        self.candidates[range].iter().copied().filter(move |candidate| candidate.score >= floor)
    }

    /// The node that keeps `node` from a candidate.
    pub(super) fn blocker(&self, node: u32, candidate: &Candidate) -> Option<u32> {
        let holders = candidate.span.tokens().filter_map(|token| self.holders[token as usize]);
        let mut others = holders.filter(|holder| holder.node != node);
        let conflicts = |holder: &Holder| {
            !(holder.shared || candidate.shared)
                || self.concepts.text(holder.node) == self.concepts.text(node)
        };
        others.find(conflicts).map(|holder| holder.node)
    }

    fn choose(&mut self, node: u32, floor: Score) {
        let free = self.choices(node, floor).filter(|other| self.blocker(node, other).is_none());
        if let Some(best) = self.best_of(node, free) {
            self.hold(node, best);
        }
    }

    pub(super) fn best_of(
        &self,
        node: u32,
        candidates: impl Iterator<Item = Candidate>,
    ) -> Option<Candidate> {
        let mut candidates = candidates.peekable();
        candidates.peek()?;
        let anchors = self.anchors(node, node);
        let rated = candidates.map(|candidate| (merit(&candidate, &anchors), candidate));
        let best = rated.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        (best.0 > 0.0).then_some(best.1)
    }

    /// Moves a node to a better candidate, trading places with its holder if both gain in sum.
    fn revise(&mut self, node: u32, floor: Score) -> bool {
        let current = self.choice[node as usize];
        let rate = |choice: Option<Candidate>, anchors: &Anchors| {
            choice.map_or(0.0, |candidate| merit(&candidate, anchors))
        };
        let anchors = self.anchors(node, node);
        let mut best = (0.01, None);
        for candidate in self.choices(node, floor) {
            let mut gain = merit(&candidate, &anchors) - rate(current, &anchors);
            let mut trade = None;
            if let Some(holder) = self.blocker(node, &candidate) {
                let Some(held) =
                    self.choice[holder as usize].filter(|held| held.span == candidate.span)
                else {
                    continue;
                };
                let theirs = self.anchors(holder, node);
                let is_open = |other: &Candidate| {
                    other.span.distance(held.span) > 0
                        && (self.blocker(holder, other).is_none()
                            || current.is_some_and(|current| current.span == other.span))
                };
                let open = self.choices(holder, floor).filter(is_open);
                let fallback = open.max_by(|a, b| merit(a, &theirs).total_cmp(&merit(b, &theirs)));
                let fallback = fallback.filter(|fallback| merit(fallback, &theirs) > 0.0);
                let ours = self.anchors(node, holder);
                gain = merit(&candidate, &ours) - rate(current, &ours) + rate(fallback, &theirs)
                    - merit(&held, &theirs);
                trade = Some((holder, fallback));
            }
            if gain > best.0 {
                best = (gain, Some((candidate, trade)));
            }
        }
        let Some((candidate, trade)) = best.1 else { return false };
        self.release(node);
        if let Some((holder, fallback)) = trade {
            self.release(holder);
            fallback.into_iter().for_each(|fallback| self.hold(holder, fallback));
        }
        self.hold(node, candidate);
        true
    }

    pub(super) fn hold(&mut self, node: u32, candidate: Candidate) {
        self.choice[node as usize] = Some(candidate);
        self.mark(node, candidate.span, candidate.shared);
    }

    fn release(&mut self, node: u32) {
        self.choice[node as usize] = None;
        for token in self.spans[node as usize].take().into_iter().flat_map(Span::tokens) {
            self.holders[token as usize].take_if(|holder| holder.node == node);
        }
    }

    /// The aligned nodes nearest to `node` in each direction, leaving out `ignored`.
    fn anchors(&self, node: u32, ignored: u32) -> Anchors {
        let mut anchors = Anchors::new();
        // Each visit: a node, its pull, its side, and whether the way to it began downwards.
        let mut visits = SmallVec::<[(u32, f32, i8, bool); MOST_VISITS]>::new();
        visits.push((node, 1.0, 0, false));
        let mut next = 0;
        while let Some(&(from, pull, side, is_below)) = visits.get(next) {
            next += 1;
            for link in self.links.of(from) {
                if visits.len() + anchors.len() == MOST_VISITS {
                    return anchors;
                }
                if link.other == ignored || visits.iter().any(|visit| visit.0 == link.other) {
                    continue;
                }
                let weight = pull * link.weight;
                let side = if is_below { side } else { link.side };
                match self.span(link.other) {
                    Some(span) => anchors.push(Anchor { span, weight, side }),
                    None => visits.push((
                        link.other,
                        weight.min(1.0) * DECAY,
                        side,
                        is_below || link.is_down,
                    )),
                }
            }
        }
        anchors
    }
}

/// A candidate's score less the cost of standing there. Not above 0 if it is ruled out.
fn merit(candidate: &Candidate, anchors: &Anchors) -> f32 {
    let (mut cost, mut weights, mut nearest) = (0.0, 0.0, u32::MAX);
    for anchor in anchors {
        let distance = candidate.span.distance(anchor.span);
        let side = candidate.span.first.cmp(&anchor.span.first) as i8;
        let wrong_side = if side * anchor.side < 0 { WRONG_SIDE_COST } else { 0.0 };
        cost += anchor.weight * (DISTANCE_COST * (distance.max(1) as f32).ln() + wrong_side);
        weights += anchor.weight;
        nearest = nearest.min(distance);
    }
    if candidate.score <= HINT && nearest > HINT_REACH {
        return -1.0;
    }
    // A node with many neighbours cannot be near them all, and is no less likely for that.
    (f32::from(candidate.score) - cost / f32::max(weights, 1.0).sqrt()).max(1.0)
}
