//! A loaded encoder that makes a vector of each pair, or of each graph.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::engine::batches;
use super::{
    AsDocument, Blocks, By, Embedding, EncoderOptions, Engine, GraphEmbedding, Job, Layout,
    Lineariser, Request, Source, Sources, Subject, folder,
};
use crate::document::{BadDocument, Document, Note, Relation};
use crate::graph::{Graph, GraphKind};
use crate::network::{AmrBatch, Checkpoint, PairConfig, Summarize, Summarizer};
use crate::{Error, Result, Runtime};

/// Pairs whose sequences are held at once.
const CHUNK: usize = 4096;

/// Makes vectors whose dot products say how alike two pairs are. Threads may share it.
pub struct Embedder {
    checkpoint: Checkpoint,
    by: By,
    runtime: Runtime,
    network: Network,
}

enum Network {
    Means(Box<dyn Summarize>, Arc<ThreadPool>),
    Relation(Box<Engine>),
}

/// The vectors of one document's pairs, with their notes.
type Vectors = Result<Vec<(Vec<f32>, Vec<Note>)>, BadDocument>;

impl Embedder {
    /// Loads a Hugging Face checkpoint or any relgraph model. By default it embeds what a trained
    /// model was trained on, and otherwise paths.
    pub fn open(encoder: &EncoderOptions, by: Option<By>, runtime: &Runtime) -> Result<Self> {
        let runtime = &runtime.with_one_pool()?;
        let checkpoint = runtime.thread_pool()?.install(|| encoder.open(|depth| depth))?;
        Self::from_checkpoint(checkpoint, by, runtime)
    }

    pub(crate) fn from_checkpoint(
        checkpoint: Checkpoint,
        by: Option<By>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (pairs, amr) = (checkpoint.config.pairs(), checkpoint.config.amr());
        let by = by.unwrap_or(match (pairs, amr) {
            (Some(_), _) => By::Relation,
            (_, Some(amr)) if !amr.trimmed => By::Graph,
            _ => By::Path,
        });
        let network = if by == By::Relation {
            let pairs = pairs.ok_or_else(|| {
                Error::argument("embedding by relation takes a classifier that `train` made")
            })?;
            // The vector is the one that the hidden layers would read.
            let mut fused = checkpoint.clone();
            fused
                .set_networks(Some(PairConfig { hidden_layers: 0, ..pairs.clone() }), amr.cloned());
            Network::Relation(Engine::load(fused, runtime)?.into())
        } else {
            let task = Summarizer(&checkpoint, amr.filter(|_| reads_amr(by)));
            let pool = runtime.thread_pool()?;
            Network::Means(pool.install(|| runtime.dispatch(task))?, pool)
        };
        Ok(Self { checkpoint, by, runtime: runtime.clone(), network })
    }

    pub fn by(&self) -> By {
        self.by
    }

    /// How many values each vector has.
    pub fn width(&self) -> usize {
        let blocks = match &self.network {
            Network::Means(..) => self.blocks().0.len(),
            Network::Relation(engine) => {
                engine.checkpoint.config.pairs().map_or(0, PairConfig::vector_blocks)
            }
        };
        blocks * self.checkpoint.config.width
    }

    /// Saves to a new or empty folder, or in place of an earlier model, which a failure leaves whole.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        folder::save(folder.as_ref(), &Checkpoint::FILES, |name, out| {
            self.checkpoint.write(name, out)
        })
    }

    pub(crate) fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub(crate) fn pool(&self) -> &ThreadPool {
        match &self.network {
            Network::Means(_, pool) => pool,
            Network::Relation(engine) => &engine.pool,
        }
    }

    fn blocks(&self) -> Blocks {
        Blocks::of(self.by, self.checkpoint.config.amr(), &self.checkpoint)
    }

    /// Embeds each listed pair or, in a document that has no list, every pair within a sentence.
    pub fn embed(&self, documents: &[impl AsDocument]) -> Vec<Result<Vec<Embedding>, BadDocument>> {
        let kinds = self.sources().graph_kinds();
        let job = |document| Job::new(document, &kinds, |analysis| analysis.pairs());
        self.pool().install(|| self.embed_jobs(documents.par_iter().map(job).collect()))
    }

    /// Embeds pairs that are already chosen.
    pub(crate) fn embed_selections(
        &self,
        selections: &[(&Document, Vec<Relation>)],
    ) -> Vec<Result<Vec<Embedding>, BadDocument>> {
        self.pool().install(|| self.embed_jobs(Job::of_selections(selections, self.sources())))
    }

    /// Embeds whole AMR graphs that have no document. Fails unless it embeds by graph.
    pub fn embed_graphs(&self, graphs: &[Graph]) -> Result<Vec<GraphEmbedding>> {
        let (Network::Means(network, pool), By::Graph) = (&self.network, self.by) else {
            let by = self.by;
            return Err(Error::argument(format!(
                "a graph without a document has no pairs to embed by {by}: embed it by graph"
            )));
        };
        if graphs.iter().any(|graph| graph.kind() != GraphKind::Amr) {
            return Err(Error::input("only AMR graphs can be embedded"));
        }
        pool.install(|| {
            let linearise =
                |graph| Ok(Lineariser::new(&self.checkpoint).graph(graph)?.linearised.into());
            let subjects: Vec<Subject> = graphs.par_iter().map(linearise).collect::<Result<_>>()?;
            let vectors = self.average(&**network, subjects.iter());
            let embedding = |((graph, subject), vector): ((&Graph, &Subject), _)| match graph.root()
            {
                Some(_) => GraphEmbedding {
                    vector: Some(vector),
                    note: subject.0[0].is_cut.then_some(Note::ContextCut),
                },
                None => GraphEmbedding { vector: None, note: Some(Note::NoGraph) },
            };
            Ok(graphs.iter().zip(&subjects).zip(vectors).map(embedding).collect())
        })
    }

    fn sources(&self) -> Sources {
        match self.checkpoint.config.pairs() {
            Some(pairs) if self.by == By::Relation => pairs.sources(),
            _ if reads_amr(self.by) => Sources::TEXT.with(Source::Amr),
            _ => Sources::TEXT,
        }
    }

    fn embed_jobs(
        &self,
        jobs: Vec<Result<Job, BadDocument>>,
    ) -> Vec<Result<Vec<Embedding>, BadDocument>> {
        let vectors = match &self.network {
            Network::Means(network, _) => self.average_pairs(&**network, &jobs),
            Network::Relation(engine) => {
                let request = Request { sources: self.sources(), pair_vector_only: true };
                engine.map_pairs(&jobs, request, |_, _, features| {
                    (self.blocks().finish(&features.vectors), features.notes)
                })
            }
        };
        let embeddings = |(job, vectors): (Result<Job, BadDocument>, Vectors)| {
            let Job { analysis, pairs } = job?;
            let embedding = |(Relation { head, tail, label }, (vector, notes))| Embedding {
                head,
                tail,
                label,
                context: analysis.context(head, tail),
                vector,
                notes,
            };
            Ok(pairs.into_iter().zip(vectors?).map(embedding).collect())
        };
        jobs.into_iter().zip(vectors).map(embeddings).collect()
    }

    fn average_pairs(
        &self,
        network: &dyn Summarize,
        jobs: &[Result<Job, BadDocument>],
    ) -> Vec<Vectors> {
        let lay_out = |job: &Result<Job, BadDocument>| {
            let job = job.as_ref().map_err(Clone::clone)?;
            (self.by != By::Path).then(|| Layout::new(job, &self.checkpoint)).transpose()
        };
        let layouts: Vec<_> = jobs.par_iter().map(lay_out).collect();
        let (mut answers, mut pairs) = (Vec::<Vectors>::new(), Vec::new());
        for (index, (job, layout)) in jobs.iter().zip(&layouts).enumerate() {
            answers.push(layout.as_ref().map(|_| Vec::new()).map_err(Clone::clone));
            if let (Ok(job), Ok(layout)) = (job, layout) {
                pairs.extend((0..job.pairs.len()).map(|pair| (index, job, layout.as_ref(), pair)));
            }
        }

        for chunk in pairs.chunks(CHUNK) {
            let subjects: Vec<_> = (chunk.par_iter())
                .map(|&(_, job, layout, pair)| {
                    Subject::of_pair(job, layout, pair, self.by, &self.checkpoint)
                })
                .collect();
            let mut vectors = self
                .average(network, subjects.iter().flatten().map(|(subject, _)| subject))
                .into_iter();
            for (&(index, job, ..), subject) in chunk.iter().zip(subjects) {
                match subject {
                    Ok((_, notes)) => {
                        let vector = vectors.next().expect("each subject has a vector");
                        if let Ok(answer) = &mut answers[index] {
                            answer.push((vector, notes));
                        }
                    }
                    Err(error) => {
                        answers[index] = Err(BadDocument::new(job.analysis.document(), error))
                    }
                }
            }
        }
        answers
    }

    /// The vector of each subject. Equal ones are encoded once.
    fn average<'s>(
        &self,
        network: &dyn Summarize,
        subjects: impl Iterator<Item = &'s Subject>,
    ) -> Vec<Vec<f32>> {
        let (mut distinct, mut places) = (Vec::new(), HashMap::new());
        let place = |subject| {
            *places.entry(subject).or_insert_with(|| {
                distinct.push(subject);
                distinct.len() - 1
            })
        };
        let order: Vec<usize> = subjects.map(place).collect();
        let run = |subjects: &[&Subject]| {
            let mut batch = AmrBatch::default();
            subjects
                .iter()
                .for_each(|subject| subject.add_to(&mut batch, self.blocks(), &self.checkpoint));
            let means = network.summarize(&batch).values;
            Vec::from_iter(means.chunks(self.width()).map(|means| self.blocks().finish(means)))
        };
        let batches = batches(&distinct, |subject| subject.row_count(), network.batch_rows());
        let vectors: Vec<_> = batches.into_par_iter().with_max_len(1).flat_map_iter(run).collect();
        order.into_iter().map(|place| vectors[place].clone()).collect()
    }
}

fn reads_amr(by: By) -> bool {
    matches!(by, By::Path | By::Graph)
}
