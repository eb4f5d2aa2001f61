//! Whole AMR graphs and the paths between entities, as the graph encoder reads them.

use foldhash::{HashMap, HashMapExt};

use super::{amr_words, role_name};
use crate::Result;
use crate::document::{Analysis, GraphKind, Note, Relation};
use crate::graph::{Edge, Graph, Node, NodeKind};
use crate::network::{AmrConfig, Checkpoint, Item, Linearised};

/// No more of an item is tokenised than an encoder could read.
const MOST_BYTES: usize = 4096;

pub(crate) struct WholeGraph {
    pub linearised: Linearised,
    /// The unit of each node that was kept.
    pub units: HashMap<usize, usize>,
}

/// The concept, if it is one of the frames that AMR adds to a sentence.
pub(crate) fn special_frame(node: Node<'_>) -> Option<&str> {
    Some(node.label()).filter(|label| node.kind() == NodeKind::Variable && label.ends_with("-91"))
}

/// Collects items, and the links between their units.
pub(crate) struct Lineariser<'a> {
    checkpoint: &'a Checkpoint,
    config: Option<&'a AmrConfig>,
    limit: usize,
    items: Vec<Item>,
    links: Vec<[u32; 2]>,
    units: usize,
    is_cut: bool,
}

impl<'a> Lineariser<'a> {
    pub fn new(checkpoint: &'a Checkpoint) -> Self {
        let (config, limit) = (checkpoint.config.amr(), checkpoint.config.max_pieces());
        let (items, links) = Default::default();
        Self { checkpoint, config, limit, items, links, units: 0, is_cut: false }
    }

    pub fn at_most(self, pieces: usize) -> Self {
        Self { limit: self.limit.min(pieces), ..self }
    }

    /// In Penman order, without `:wiki`. A re-entrant variable repeats its concept.
    pub fn graph(mut self, graph: &Graph) -> Result<WholeGraph> {
        let mut units = HashMap::new();
        units.extend(graph.root().map(|root| (root.index(), self.add(self.concept(root), None))));
        for edge in graph.edges().filter(|edge| edge.role() != "wiki") {
            let Some(&parent) = units.get(&edge.parent().index()) else { continue };
            // Few items are silent, so this many are more than fit.
            if self.items.len() > 4 * self.limit {
                self.is_cut = true;
                break;
            }
            let from = self.add_role(edge, edge.is_inverted(), parent);
            let known = units.get(&edge.child().index()).copied();
            let child = self.add(self.concept(edge.child()), known);
            units.insert(edge.child().index(), child);
            self.link(from, child);
        }
        Ok(WholeGraph { linearised: self.finish(0)?, units })
    }

    /// From the head, which is the first unit, to the tail, which is the last. Where there is no
    /// path, the note says why, and the text between the entities stands in for it.
    pub fn path(
        mut self,
        analysis: &Analysis,
        pair: &Relation,
        hidden_ends: [bool; 2],
    ) -> Result<(Linearised, Option<Note>)> {
        let document = analysis.document();
        let path = analysis
            .path(GraphKind::Amr, pair.head, pair.tail)
            .and_then(|path| if path.steps().len() == 0 { Err(Note::SameNode) } else { Ok(path) });
        // An entity's own words say more than its concept: all of a name, and of a compound.
        let end = |this: &Self, end: usize, node: Option<Node>| match node {
            _ if hidden_ends[end] => Item::words("something"),
            Some(node) if this.is_paper() => this.concept(node),
            _ => Item::words(document.entity_text([pair.head, pair.tail][end])),
        };
        let start = path.as_ref().ok().and_then(|path| path.nodes().next());
        let mut last = self.add(end(&self, 0, start.map(|start| start.node())), None);
        match &path {
            Ok(path) => {
                let count = path.steps().len();
                self.is_cut |= count > self.limit;
                let steps = (1..).zip(path.steps());
                let limit = self.limit;
                for (number, step) in steps.filter(|&(number, _)| number < limit || number == count)
                {
                    let from = self.add_role(step.edge, !step.along, last);
                    let item = match number == count {
                        true => end(&self, 1, Some(step.to)),
                        false => self.concept(step.to),
                    };
                    last = self.add(item, None);
                    self.link(from, last);
                }
            }
            Err(_) => {
                let [head, tail] = [pair.head, pair.tail].map(|end| document.entities()[end].span);
                let between =
                    document.text().get(head.end.min(tail.end)..head.start.max(tail.start));
                for item in [Item::words(between.unwrap_or("")), end(&self, 1, None)] {
                    let next = self.add(item, None);
                    self.link(std::mem::replace(&mut last, next), next);
                }
            }
        }
        let from_end = self.limit / 2;
        Ok((self.finish(from_end)?, path.err()))
    }

    fn is_paper(&self) -> bool {
        self.config.is_some_and(|config| config.paper)
    }

    fn tag(&self, symbol: &str, is_inverted: bool) -> u32 {
        self.config.map_or(0, |config| config.tag(symbol, is_inverted))
    }

    fn concept(&self, node: Node) -> Item {
        let tag = special_frame(node).map_or(0, |frame| self.tag(frame, false));
        let text = match self.is_paper() {
            true => (tag == 0).then(|| node.label().into()),
            false => Some(amr_words::of_node(node)),
        };
        Item { text, tag, unit: 0 }
    }

    /// Returns the unit that the role's child hangs from: its own, or if it is silent its parent's.
    fn add_role(&mut self, edge: Edge, is_inverted: bool, parent: usize) -> usize {
        let role = role_name(edge);
        let tag = self.tag(&role, is_inverted);
        let text = if self.is_paper() {
            (tag == 0).then(|| [":", edge.role(), if is_inverted { "-of" } else { "" }].concat())
        } else {
            let Some(words) = amr_words::of_role(&role, is_inverted) else { return parent };
            Some(words)
        };
        let unit = self.add(Item { text, tag, unit: 0 }, None);
        self.link(parent, unit);
        unit
    }

    /// Returns the item's unit: the one given, or a new one.
    fn add(&mut self, mut item: Item, unit: Option<usize>) -> usize {
        if let Some(text) = item.text.as_mut().filter(|text| text.len() > MOST_BYTES) {
            text.truncate(text.floor_char_boundary(MOST_BYTES));
            self.is_cut = true;
        }
        item.unit = unit.unwrap_or(self.units);
        self.units += usize::from(unit.is_none());
        self.items.push(item);
        unit.unwrap_or(self.units - 1)
    }

    fn link(&mut self, parent: usize, child: usize) {
        self.links.push([parent as u32, child as u32]);
    }

    fn finish(self, from_end: usize) -> Result<Linearised> {
        let by_depth = self.is_paper();
        let mut linearised =
            Linearised::of_items(&self.items, self.links, &self.checkpoint.tokenizer)?;
        linearised.is_cut = self.is_cut;
        Ok(linearised.finish(self.limit, from_end, by_depth))
    }
}
