//! Training a graph encoder on graphs that have no labels.

use std::hash::{DefaultHasher, Hash};

use foldhash::HashSet;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::loss::{GROUP, Lesson, Loss, MOST_ROWS, TWIN_PREFIX};
use super::recipe::Recipe;
use super::run::{Course, Run};
use super::{Objective, TrainOptions, shape};
use crate::document::{Analysis, Document, GraphKind, Relation};
use crate::graph::Graph;
use crate::learn::{EncoderOptions, Observer, all_or_list};
use crate::model::{Blocks, By, Embedder, Job, Lineariser, Subject};
use crate::network::{Architecture, Checkpoint, Linearised};
use crate::{Error, Result, Runtime};

/// As in the paper, training reads no more of a graph.
const MOST_PIECES: usize = 128;
/// How often a path's second view lacks its head, or its tail. Only the path itself is then left
/// to know it by, and that is what tells of the relation.
const HIDING_CHANCE: f64 = 0.5;

/// What an embedder learns from. Any labels are ignored.
#[derive(Clone, Copy)]
pub enum GraphCorpus<'a> {
    Documents(&'a [&'a Document]),
    /// AMR graphs without entities, which have no paths.
    Graphs(&'a [Graph]),
}

/// Trains AMRSim on whole graphs, or TAGSim on the paths between entities. By default it is TAGSim
/// for documents. An encoder folder that holds a graph encoder is trained further.
pub fn train_embedder(
    corpus: &GraphCorpus,
    encoder: &EncoderOptions,
    options: &TrainOptions,
    runtime: &Runtime,
    observer: &mut Observer,
) -> Result<Embedder> {
    let (documents, bare) = match *corpus {
        GraphCorpus::Documents(documents) => (documents, &[][..]),
        GraphCorpus::Graphs(graphs) => (&[][..], graphs),
    };
    let trimmed = is_trimmed(corpus, options)?;
    let recipe = &Recipe::for_graphs(options)?;
    let runtime = &runtime.with_one_pool()?;
    let pool = &runtime.thread_pool()?;
    let mut checkpoint = pool.install(|| encoder.open(|depth| depth))?;

    let pairs = |analysis: &Analysis| if trimmed { analysis.pairs() } else { Ok(Vec::new()) };
    let job = |&document| Job::new(document, &[GraphKind::Amr], pairs);
    let jobs = all_or_list(pool.install(|| documents.par_iter().map(job).collect::<Vec<_>>()))?;
    let graphs = shape::graphs_of(&jobs, GraphKind::Amr).chain(bare);
    let graphs = Vec::from_iter(graphs.filter(|graph| graph.root().is_some()));
    if graphs.iter().any(|graph| graph.kind() != GraphKind::Amr) {
        return Err(Error::input("an embedder learns only from AMR graphs"));
    }
    let mut amr = shape::graph_encoder(&checkpoint, graphs.iter().copied(), options);
    amr.trimmed = trimmed;
    checkpoint.set_networks(None, Some(amr));

    let items = if trimmed {
        let paths = jobs.iter().flat_map(|job| job.pairs.iter().map(move |pair| (job, pair)));
        paths.map(|(job, pair)| Item::Path(&job.analysis, pair)).collect()
    } else {
        graphs.into_iter().map(Item::Graph).collect()
    };
    let items = pool.install(|| distinct(items, &checkpoint))?;
    if items.len() < 2 {
        let what = if trimmed { "AMR paths between entities" } else { "AMR graphs" };
        return Err(Error::input(format!(
            "an embedder learns by telling {what} apart, and there are not two that differ"
        )));
    }

    let blocks = Blocks::of(if trimmed { By::Path } else { By::Graph }, None, &checkpoint);
    let course =
        &Unlabelled { items, blocks, objective: options.objective(), checkpoint: &checkpoint };
    let run = Run { course, checkpoint: &checkpoint, recipe, options, runtime, pool };
    let (mut weights, _) = run.finish(observer)?;
    weights.retain(|name| !name.starts_with(TWIN_PREFIX));
    checkpoint.tensors.overlay(&weights)?;
    Embedder::from_checkpoint(checkpoint, None, runtime)
}

fn is_trimmed(corpus: &GraphCorpus, options: &TrainOptions) -> Result<bool> {
    let has_entities = matches!(corpus, GraphCorpus::Documents(_));
    match options.architecture {
        None => Ok(has_entities),
        Some(Architecture::Amrsim) => Ok(false),
        Some(Architecture::Tagsim) if has_entities => Ok(true),
        Some(Architecture::Tagsim) => Err(Error::input(
            "tagsim learns from the paths between entities, so it needs documents: \
             amrsim learns from bare graphs",
        )),
        Some(_) => Err(Error::argument("an embedder's architecture is amrsim or tagsim")),
    }
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Graph(&'a Graph),
    Path(&'a Analysis<'a>, &'a Relation),
}

impl Item<'_> {
    /// None for a pair that has no path.
    fn view(self, hidden_ends: [bool; 2], checkpoint: &Checkpoint) -> Result<Option<Linearised>> {
        let lineariser = Lineariser::new(checkpoint).at_most(MOST_PIECES);
        Ok(match self {
            Self::Graph(graph) => Some(lineariser.graph(graph)?.linearised),
            Self::Path(analysis, pair) => {
                let (path, note) = lineariser.path(analysis, pair, hidden_ends)?;
                note.is_none().then_some(path)
            }
        })
    }
}

/// A graph must not be taught to differ from its own double.
fn distinct<'a>(items: Vec<Item<'a>>, checkpoint: &Checkpoint) -> Result<Vec<(Item<'a>, Subject)>> {
    let view = |item: Item<'a>| Ok((item, item.view([false; 2], checkpoint)?));
    let viewed: Vec<_> = items.into_par_iter().map(view).collect::<Result<_>>()?;
    let mut seen = HashSet::default();
    let new = viewed.iter().filter_map(|(item, view)| Some((*item, view.as_ref()?)));
    let new = new.filter(|&(_, view)| seen.insert(view));
    Ok(new.map(|(item, view)| (item, view.clone().into())).collect())
}

struct Unlabelled<'a> {
    items: Vec<(Item<'a>, Subject)>,
    blocks: Blocks,
    objective: Objective,
    checkpoint: &'a Checkpoint,
}

impl Course for Unlabelled<'_> {
    fn loss(&self) -> Loss {
        match self.objective {
            Objective::InBatch => Loss::InBatch(self.blocks),
            Objective::Tension => Loss::Tension(self.blocks),
        }
    }

    fn sizes(&self) -> Vec<usize> {
        vec![1; self.items.len()]
    }

    fn lessons(&self, items: &[usize], random: &mut ChaCha8Rng) -> Result<Vec<Lesson>> {
        let is_in_batch = self.objective == Objective::InBatch;
        let (mut lessons, mut lesson) = (Vec::new(), Lesson::default());
        for (index, (item, subject)) in items.iter().map(|&item| &self.items[item]).enumerate() {
            let [first, second] = &mut lesson.views;
            if is_in_batch || lesson.size % GROUP == 0 {
                subject.add_to(first, self.blocks, self.checkpoint);
            }
            let hidden_ends = [(); 2].map(|()| is_in_batch && random.random_bool(HIDING_CHANCE));
            let view = item.view(hidden_ends, self.checkpoint)?.map(Subject::from);
            view.as_ref().unwrap_or(subject).add_to(second, self.blocks, self.checkpoint);
            lesson.size += 1;
            let is_full = first.sequences.ids.len() + second.sequences.ids.len() >= MOST_ROWS;
            if is_full && lesson.size % GROUP == 0 || index + 1 == items.len() {
                lessons.push(Lesson { seed: random.random(), ..std::mem::take(&mut lesson) });
            }
        }
        Ok(lessons)
    }

    fn hash(&self, hasher: &mut DefaultHasher) {
        self.items.iter().for_each(|(_, subject)| subject.hash(hasher));
    }
}
