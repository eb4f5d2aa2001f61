//! Alignments that are written in comments: ISI's, JAMR's and IBM's `::alignments`, and `::node`.

use foldhash::HashMap;

use super::lexer::{push_tokens, token_range};
use super::metadata::{self, Fields};
use crate::graph::lines::excerpt;
use crate::graph::{Graph, NodeKind};

/// What a mark is attached to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Site {
    Node(usize),
    Role(usize),
    Mention(usize),
}

/// Marks the graph as its comments say, or records why they cannot be trusted.
pub(super) fn read(graph: &mut Graph, fields: &Fields<'_>, comments: &str) {
    if fields.alignments.is_none() && fields.node.is_none() {
        return;
    }
    let mut links = Links::new(graph);
    let misfit = match fields.alignments {
        Some(line) => line.split_ascii_whitespace().find(|item| links.item(item).is_none()),
        None => links.node_lines(comments),
    };
    let mut found = links.found;
    if let Some(item) = misfit {
        graph.distrust =
            Some(format!("the alignment `{}` fits no part of the graph", excerpt(item)));
        return;
    }
    found.sort_unstable();
    found.dedup();
    for group in found.chunk_by(|a, b| a.0 == b.0) {
        let marks = graph.add_marks(group.iter().map(|link| link.1));
        match group[0].0 {
            Site::Node(node) => graph.nodes[node].tokens = marks,
            Site::Role(edge) => graph.edges[edge].role_tokens = marks,
            Site::Mention(edge) => graph.edges[edge].mention_tokens = marks,
        }
    }
}

struct Links<'g> {
    graph: &'g Graph,
    variables: HashMap<&'g str, usize>,
    /// Each node's edges as ISI's addresses count them: all.
    children: Vec<Vec<usize>>,
    /// Each node's edges as JAMR's addresses count them: without re-entrancies.
    declared_children: Vec<Vec<usize>>,
    found: Vec<(Site, u32)>,
}

impl<'g> Links<'g> {
    fn new(graph: &'g Graph) -> Self {
        let children = |reentrancies: bool| {
            let lists = graph.nodes().map(|node| {
                let counted =
                    node.child_edges().filter(|edge| reentrancies || !edge.is_reentrant());
                counted.map(|edge| edge.index()).collect()
            });
            lists.collect()
        };
        Self {
            graph,
            variables: graph
                .nodes()
                .filter_map(|node| Some((node.variable()?, node.index())))
                .collect(),
            children: children(true),
            declared_children: children(false),
            found: Vec::new(),
        }
    }

    /// Reads one item of `::alignments`.
    fn item(&mut self, item: &str) -> Option<()> {
        if let Some((span, addresses)) = item.split_once('|') {
            // JAMR stars the alignments that a person corrected.
            let span = span.trim_start_matches('*');
            addresses
                .split('+')
                .try_for_each(|address| self.link_span(self.address(address)?, span))
        } else if let Some((id, list)) = item.split_once('~') {
            // Variables come first among the nodes, and IBM numbers the constants from 0.
            let constant = || self.variables.len().checked_add(id.parse().ok()?);
            let node = self.variables.get(id).copied().or_else(constant)?;
            let is_list = list.split(',').all(|n| !n.starts_with('+') && n.parse::<u32>().is_ok());
            (is_list && node < self.graph.nodes.len()).then(|| {
                let mut tokens = Vec::new();
                push_tokens(list.as_bytes(), true, &mut tokens);
                self.found.extend(tokens.into_iter().map(|token| (Site::Node(node), token)));
            })
        } else {
            let (token, address) = item.split_once('-')?;
            self.found.push((self.address(address)?, token.parse().ok()?));
            Some(())
        }
    }

    fn link_span(&mut self, site: Site, span: &str) -> Option<()> {
        let (from, to) = span.split_once('-')?;
        self.found
            .extend(token_range(from.parse().ok()?, to.parse().ok()?).map(|token| (site, token)));
        Some(())
    }

    /// Follows an address. The root's number tells whose it is: 1 for ISI, 0 for JAMR.
    fn address(&self, address: &str) -> Option<Site> {
        let path = address.strip_suffix(".r");
        let mut steps = path.unwrap_or(address).split('.');
        let (base, children) = match steps.next()? {
            "0" => (0, &self.declared_children),
            "1" => (1, &self.children),
            _ => return None,
        };
        let (mut node, mut last_edge) = (0, None);
        for step in steps {
            let position = step.parse::<usize>().ok()?.checked_sub(base)?;
            let edge = self.graph.edge(*children[node].get(position)?);
            (node, last_edge) = (edge.child().index(), Some(edge));
        }
        match last_edge {
            _ if path.is_some() => Some(Site::Role(last_edge?.index())),
            Some(edge) if edge.is_reentrant() => Some(Site::Mention(edge.index())),
            _ => Some(Site::Node(node)),
        }
    }

    /// Reads the `::node id label span` lines, and returns the first that fits no node.
    fn node_lines<'c>(&mut self, comments: &'c str) -> Option<&'c str> {
        let values = |key| {
            metadata::fields(comments).filter(move |field| field.0 == key).map(|field| field.1)
        };
        let short = values("short").next().unwrap_or_default().trim_matches(['{', '}']);
        let bare = |text: &'c str| text.trim().trim_matches(['\'', '"']);
        let renamed: HashMap<_, _> = (short.split(',').filter_map(|pair| pair.split_once(':')))
            .map(|(id, variable)| (bare(id), bare(variable)))
            .collect();
        let parents: HashMap<_, _> = values("edge")
            .filter_map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
                [_, role, _, parent, child] => Some((child, (parent, role))),
                _ => None,
            })
            .collect();
        let graph = self.graph;
        let constants: HashMap<_, _> = (graph
            .edges()
            .filter(|edge| edge.child().kind() == NodeKind::Constant))
        .map(|edge| {
            ((edge.parent().index(), edge.role(), edge.child().label()), edge.child().index())
        })
        .collect();

        values("node").find(|line| {
            let [id, label, span] = line.split('\t').collect::<Vec<_>>()[..] else { return false };
            let label = label.trim_matches('"');
            let variable = |id| self.variables.get(renamed.get(id).copied().unwrap_or(id)).copied();
            let constant = parents.get(id).and_then(|&(parent, role)| {
                constants.get(&(variable(parent)?, role, label)).copied()
            });
            let addressed = match self.address(id) {
                Some(Site::Node(node)) => Some(node),
                _ => None,
            };
            let mut candidates = [variable(id), constant, addressed].into_iter().flatten();
            let node = candidates.find(|&node| graph.node(node).label() == label);
            node.and_then(|node| self.link_span(Site::Node(node), span)).is_none()
        })
    }
}
