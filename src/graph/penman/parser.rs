//! Builds nodes and edges from Penman notation, without recursion.

use foldhash::{HashMap, HashMapExt};

use super::lexer::Lexer;
use crate::graph::lines::{count_newlines, excerpt};
use crate::graph::store::{EdgeData, Marks, NO_EDGE, NodeData, Text};
use crate::graph::{Graph, NodeKind};
use crate::{Error, Result};

/// The deepest that nodes may be nested.
pub const MAX_DEPTH: usize = 1000;

/// Roles that end in `-of` without being inverses.
const NOT_INVERSES: [&str; 3] = ["consist-of", "prep-on-behalf-of", "prep-out-of"];

/// Reads the graph that starts at byte `start` of `record`, which is also the graph's pool.
pub(super) fn parse(
    graph: &mut Graph,
    record: &str,
    start: usize,
    first_line: usize,
) -> Result<()> {
    let roles = memchr::memchr_iter(b':', &record.as_bytes()[start..]).count();
    let expected_nodes = roles.min(256) + 1;
    graph.nodes.reserve(expected_nodes);
    graph.edges.reserve(expected_nodes);
    graph.marks.reserve(expected_nodes);
    let mut parser = Parser {
        graph,
        record,
        first_line,
        lexer: Lexer { bytes: record.as_bytes(), at: start },
        variables: HashMap::with_capacity(expected_nodes),
        atoms: Default::default(),
    };
    parser.tree()?;
    parser.resolve_atoms();
    graph.link_edges();
    Ok(())
}

struct Parser<'a> {
    graph: &'a mut Graph,
    record: &'a str,
    first_line: usize,
    lexer: Lexer<'a>,
    variables: HashMap<&'a [u8], u32>,
    /// Edges whose value is a constant or a variable: which, is known only at the end.
    atoms: smallvec::SmallVec<[(u32, Text); 16]>,
}

impl Parser<'_> {
    fn tree(&mut self) -> Result<()> {
        if self.lexer.peek() != Some(b'(') {
            return Err(self.unexpected("where a graph should begin with `(`"));
        }
        let start = self.lexer.at;
        let mut node = self.open_node(NO_EDGE, 0)?;
        let mut depth = 1;
        while depth > 0 {
            match self.lexer.peek() {
                Some(b':') => {
                    if let Some(child) = self.edge(node)? {
                        node = child;
                        depth += 1;
                    }
                    if depth > MAX_DEPTH {
                        let cause =
                            format!("nodes are nested deeper than the limit of {MAX_DEPTH}");
                        return Err(Error::limit(cause).at_line(self.line(self.lexer.at)));
                    }
                }
                Some(b')') => {
                    self.lexer.at += 1;
                    depth -= 1;
                    let edge = self.graph.node(node as usize).parent_edge();
                    node = edge.map_or(0, |edge| edge.parent().index() as u32);
                }
                Some(b'#') => self.lexer.skip_line(),
                Some(_) => return Err(self.stray_text(node)),
                None => {
                    return Err(
                        self.error(start, "unclosed parenthesis in the graph that begins here")
                    );
                }
            }
        }
        while self.lexer.peek() == Some(b'#') {
            self.lexer.skip_line();
        }
        match self.lexer.peek() {
            Some(_) => Err(self.unexpected("after the graph's last parenthesis")),
            None => Ok(()),
        }
    }

    /// Reads `(variable / concept`.
    fn open_node(&mut self, parent_edge: u32, depth: u32) -> Result<u32> {
        self.lexer.at += 1;
        self.lexer.peek();
        let variable = self.lexer.name();
        if variable.is_empty() {
            return Err(self.unexpected("where a variable should follow `(`"));
        }
        if self.lexer.peek() != Some(b'/') {
            return Err(
                self.unexpected(&format!("where `/` should follow `{}`", self.show(variable)))
            );
        }
        self.lexer.at += 1;
        let written = self.value("where a concept should follow `/`")?;
        let tokens = self.marks();
        let index = self.graph.nodes.len() as u32;
        if let Some(first) = self.variables.insert(&self.lexer.bytes[variable.range()], index) {
            let first = self.line(self.graph.nodes[first as usize].variable.range().start);
            let (name, at) = (self.show(variable), variable.range().start);
            let cause = format!(
                "variable `{name}` is declared twice, on lines {first} and {}",
                self.line(at)
            );
            return Err(self.error(at, &cause));
        }
        let node = NodeData::new(NodeKind::Variable, self.unquote(written), tokens);
        self.graph.nodes.push(NodeData { variable, written, parent_edge, depth, ..node });
        Ok(index)
    }

    /// Reads `:role value`, and returns the node that the value opens, if it opens one.
    fn edge(&mut self, parent: u32) -> Result<Option<u32>> {
        self.lexer.at += 1;
        let written = self.lexer.name().range();
        let name = &self.record[written.clone()];
        let inverted = name.len() > 3
            && name.as_bytes()[name.len() - 3..].eq_ignore_ascii_case(b"-of")
            && !NOT_INVERSES.iter().any(|role| role.eq_ignore_ascii_case(name));
        let role = Text::new(written.start..written.end - if inverted { 3 } else { 0 });
        let mut edge =
            EdgeData { parent, role, inverted, role_tokens: self.marks(), ..Default::default() };
        let index = self.graph.edges.len() as u32;
        let opens_node = self.lexer.peek() == Some(b'(');
        if opens_node {
            edge.child = self.open_node(index, self.graph.nodes[parent as usize].depth + 1)?;
        } else {
            let atom = self.value("where a value should follow a role")?;
            self.atoms.push((index, atom));
            edge.mention_tokens = self.marks();
        }
        self.graph.edges.push(edge);
        Ok(opens_node.then_some(edge.child))
    }

    #[inline]
    fn value(&mut self, place: &str) -> Result<Text> {
        if self.lexer.peek() == Some(b'"') {
            return self
                .lexer
                .string()
                .ok_or_else(|| self.error(self.lexer.at, "unterminated string"));
        }
        let symbol = self.lexer.symbol();
        if symbol.is_empty() { Err(self.unexpected(place)) } else { Ok(symbol) }
    }

    #[inline]
    fn marks(&mut self) -> Marks {
        let start = self.graph.marks.len();
        self.lexer.marks(&mut self.graph.marks);
        Marks::new(start..self.graph.marks.len())
    }

    #[inline]
    fn unquote(&mut self, written: Text) -> Text {
        let range = written.range();
        if self.lexer.bytes[range.start] != b'"' {
            return written;
        }
        let inner = &self.record[range.start + 1..range.end - 1];
        if !inner.contains('\\') {
            return Text::of(inner, self.record);
        }
        let parts: Vec<_> = inner.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
        self.graph.add_text(&parts.join("\\"))
    }

    fn resolve_atoms(&mut self) {
        for (index, written) in std::mem::take(&mut self.atoms) {
            let variable = self.variables.get(&self.lexer.bytes[written.range()]).copied();
            self.graph.edges[index as usize].child = variable.unwrap_or_else(|| {
                let tokens = std::mem::take(&mut self.graph.edges[index as usize].mention_tokens);
                let node = NodeData::new(NodeKind::Constant, self.unquote(written), tokens);
                let depth = self.graph.edge(index as usize).parent().depth() as u32 + 1;
                self.graph.nodes.push(NodeData { written, parent_edge: index, depth, ..node });
                self.graph.nodes.len() as u32 - 1
            });
        }
    }

    #[cold]
    fn stray_text(&self, node: u32) -> Error {
        if self.graph.edges.last().is_none_or(|edge| edge.child == node && node != 0) {
            let concept = self.show(self.graph.nodes[node as usize].written);
            return self.unexpected(&format!("after concept `{concept}`"));
        }
        self.unexpected("where a role or `)` should be")
    }

    #[cold]
    fn unexpected(&self, place: &str) -> Error {
        let Some(word) = self.record[self.lexer.at..].split_ascii_whitespace().next() else {
            let end = self.record.trim_ascii_end().len();
            return self.error(end, &format!("unclosed parenthesis: the graph ends {place}"));
        };
        let word = Some(word.trim_end_matches(')')).filter(|word| !word.is_empty()).unwrap_or(")");
        self.error(self.lexer.at, &format!("unexpected `{}` {place}", excerpt(word)))
    }

    #[cold]
    fn error(&self, at: usize, cause: &str) -> Error {
        Error::input(cause).at_line(self.line(at))
    }

    fn line(&self, at: usize) -> usize {
        self.first_line + count_newlines(&self.lexer.bytes[..at])
    }

    fn show(&self, text: Text) -> String {
        excerpt(&self.record[text.range()])
    }
}
