//! What is embedded of a pair or a graph, and how the encoder's states become its vector.

use smallvec::{SmallVec, smallvec};

use super::{By, Job, Layout, Lineariser};
use crate::Result;
use crate::compute::dot;
use crate::document::{GraphKind, Note};
use crate::network::{AmrBatch, AmrConfig, Checkpoint, Linearised, Pieces};

/// How much a path's head, inside and tail count. Saved indexes rely on them. On dev splits what
/// joins two entities tells more of their relation than they do.
const PATH_WEIGHTS: [f32; 3] = [1.0, 2.4, 1.0];
/// How much of each entity a phrase quotes.
const QUOTED_BYTES: usize = 256;

/// The sequences that one vector is made of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Subject(pub SmallVec<[Linearised; 1]>);

/// The means of states that a vector has side by side, each as the length it is scaled to.
#[derive(Clone, Copy)]
pub(crate) struct Blocks(pub &'static [f32]);

impl Blocks {
    /// `trained` is the graph encoder whose training the weights are to allow for.
    pub fn of(by: By, trained: Option<&AmrConfig>, checkpoint: &Checkpoint) -> Self {
        let is_paper = checkpoint.config.amr().is_some_and(|config| config.paper);
        Self(match trained {
            _ if by != By::Path || is_paper => &[1.0],
            // Training on paths has already turned the ends' states to what joins them.
            Some(AmrConfig { trimmed: true, .. }) => &[1.0; 3],
            _ => &PATH_WEIGHTS,
        })
    }

    /// Weighs the means, and brings the whole to length 1.
    pub fn finish(self, means: &[f32]) -> Vec<f32> {
        let mut vector = means.to_vec();
        for (block, &weight) in vector.chunks_mut(means.len() / self.0.len()).zip(self.0) {
            scale_to(weight, block);
        }
        scale_to(1.0, &mut vector);
        vector
    }
}

fn scale_to(length: f32, vector: &mut [f32]) {
    let scale = length / dot(vector, vector).sqrt().max(1e-12);
    vector.iter_mut().for_each(|value| *value *= scale);
}

impl From<Linearised> for Subject {
    fn from(sequence: Linearised) -> Self {
        Self(smallvec![sequence])
    }
}

impl Subject {
    /// A path has no use for the `layout` of the text.
    pub(super) fn of_pair(
        job: &Job,
        layout: Option<&Layout>,
        pair: usize,
        by: By,
        checkpoint: &Checkpoint,
    ) -> Result<(Self, Vec<Note>)> {
        let (subject, note) = match layout {
            None => {
                let (path, note) = Lineariser::new(checkpoint).path(
                    &job.analysis,
                    &job.pairs[pair],
                    [false; 2],
                )?;
                (path.into(), note)
            }
            Some(layout) => match by {
                By::Graph => match Self::of_graphs(job, pair, checkpoint)? {
                    Some(subject) => (subject, None),
                    None => (Self::of_text("", layout, pair, checkpoint)?, Some(Note::NoGraph)),
                },
                By::Entities => {
                    (Self::of_text(&phrase(job, pair), layout, pair, checkpoint)?, None)
                }
                _ => (Self::of_text("", layout, pair, checkpoint)?, None),
            },
        };
        let cut = subject.0.iter().any(|sequence| sequence.is_cut).then_some(Note::ContextCut);
        Ok((subject, note.into_iter().chain(cut).collect()))
    }

    /// The graphs of the sentences in which the entities begin.
    fn of_graphs(job: &Job, pair: usize, checkpoint: &Checkpoint) -> Result<Option<Self>> {
        let (analysis, pair) = (&job.analysis, &job.pairs[pair]);
        let graphs = analysis.graphs(GraphKind::Amr);
        let graph_of = |entity| {
            let sentence = analysis.sentences()[analysis.sentence_of(entity)];
            let start = analysis.document().entities()[entity].span.start;
            let index = graphs.partition_point(|graph| graph.span().end <= start);
            let graph = graphs.get(index).filter(|graph| graph.span().overlaps(sentence))?;
            graph.graph().root().map(|_| index)
        };
        let mut found = Vec::from_iter([pair.head, pair.tail].into_iter().filter_map(graph_of));
        found.sort_unstable();
        found.dedup();
        let linearise =
            |index: usize| Ok(Lineariser::new(checkpoint).graph(graphs[index].graph())?.linearised);
        let sequences: SmallVec<_> = found.into_iter().map(linearise).collect::<Result<_>>()?;
        Ok((!sequences.is_empty()).then_some(Self(sequences)))
    }

    fn of_text(lead: &str, layout: &Layout, pair: usize, checkpoint: &Checkpoint) -> Result<Self> {
        let mut pieces = Pieces::default();
        checkpoint.tokenizer.split(lead, 0..lead.len(), &mut pieces)?;
        let window = &layout.windows[pair];
        let context = window.pieces().map(|piece| layout.pieces.ids[piece]);
        let mut text = Linearised::of_ids(pieces.ids.into_iter().chain(context));
        text.is_cut = window.is_cut;
        Ok(text.finish(checkpoint.config.max_pieces(), 0, false).into())
    }

    pub fn row_count(&self) -> usize {
        self.0.iter().map(Linearised::row_count).sum()
    }

    /// Adds its sequences, and a group of rows for each block.
    pub fn add_to(&self, batch: &mut AmrBatch, blocks: Blocks, checkpoint: &Checkpoint) {
        let placed = Vec::from_iter(self.0.iter().map(|graph| batch.push(graph, checkpoint)));
        if blocks.0.len() == 1 {
            return batch.pooled.push(placed.into_iter().flat_map(|placed| placed.rows));
        }
        let tail = self.0[0].units - 1;
        for units in [0..1, 1..tail, tail..tail + 1] {
            let rows = Vec::from_iter(units.flat_map(|unit| batch.rows_of(&placed[0], unit)));
            batch.pooled.push(rows);
        }
    }
}

/// The entity prompt of Wan et al. (2023).
fn phrase(job: &Job, pair: usize) -> String {
    let [head, tail] = [job.pairs[pair].head, job.pairs[pair].tail].map(|entity| {
        let text = job.analysis.document().entity_text(entity);
        &text[..text.floor_char_boundary(QUOTED_BYTES)]
    });
    format!("The relation between \"{head}\" and \"{tail}\" in the context:")
}
