//! What the rules need to know about each node's label.

use std::ops::Range;

use super::lexicon::split_sense;
use super::links::{Links, Role};
use super::numbers;
use super::pieces::{LONGEST_TEXT, Pieces};
use crate::graph::{Graph, Node, NodeKind};

/// How a node comes by its tokens.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    /// By its own word.
    Word,
    Number(f64),
    /// A time of day, in hours and minutes.
    Clock(u8, u8),
    /// `:wiki`, which is no part of the sentence.
    Unspoken,
    /// `:mode`, and the `you` of an imperative: by their verb.
    Mood,
    /// `name`: by its strings.
    Name,
    /// The type of something named: by its name, unless its own word stands beside that.
    Named,
    /// `temporal-quantity`, `date-entity` and the like: by their values.
    Measure,
    /// `person`, `thing` and the like: by a predicate, as `teach-01` in "teacher".
    Light,
    /// `have-org-role-91` and `have-rel-role-91`: by the role.
    Office,
    /// `have-degree-91` and `have-quant-91`: by the degree.
    Comparison,
    /// `more`, `most` and `equal`: by their adjective.
    Degree,
    /// The unit of a quantity.
    Unit,
    /// `:polarity -`.
    Negation,
    /// What makes a question of yes or no: by the question mark.
    Question,
}

pub(super) struct Concept<'g> {
    /// The label without its sense number.
    pub name: &'g str,
    pub sense: Option<u8>,
    pub class: Class,
    pub pieces: Range<usize>,
}

pub(super) struct Concepts<'g> {
    pub list: Vec<Concept<'g>>,
    pub pieces: Pieces,
}

impl<'g> Concepts<'g> {
    pub fn new(graph: &'g Graph, links: &Links) -> Self {
        let mut pieces = Pieces::with_capacity(graph.nodes().len());
        let describe = |node: Node<'g>| {
            let (name, sense) =
                if node.is_quoted() { (node.label(), None) } else { split_sense(node.label()) };
            let class = classify(graph, links, node, name, sense);
            Concept { name, sense, class, pieces: pieces.push(name, node.index()) }
        };
        Self { list: graph.nodes().map(describe).collect(), pieces }
    }

    pub fn has_numbers(&self) -> bool {
        self.list.iter().any(|concept| matches!(concept.class, Class::Number(_) | Class::Clock(..)))
    }

    pub fn get(&self, node: u32) -> &Concept<'g> {
        &self.list[node as usize]
    }

    /// The label's letters and digits in lower case, or the label itself if it has none.
    pub fn text(&self, node: u32) -> &[u8] {
        let concept = self.get(node);
        match self.pieces.joined(concept.pieces.clone()) {
            [] => &concept.name.as_bytes()[..concept.name.len().min(LONGEST_TEXT)],
            text => text,
        }
    }
}

fn classify(graph: &Graph, links: &Links, node: Node<'_>, name: &str, sense: Option<u8>) -> Class {
    let index = node.index() as u32;
    let up = links.up(index).filter(|link| !link.is_outgoing);
    let role = up.map(|link| link.role);
    if node.kind() == NodeKind::Constant {
        return match (role, name) {
            (Some(Role::Wiki), _) => Class::Unspoken,
            (Some(Role::Mode), "interrogative") => Class::Question,
            (Some(Role::Mode), _) => Class::Mood,
            (_, "-") => Class::Negation,
            _ => clock(name).or(numbers::constant(name).map(Class::Number)).unwrap_or(Class::Word),
        };
    }
    let is_imperative = |verb: u32| {
        let mode = links.target(verb, Role::Mode);
        mode.is_some_and(|mode| graph.node(mode as usize).label() == "imperative")
    };
    match (name, sense) {
        ("amr-unknown", _) if role == Some(Role::Polarity) => Class::Question,
        ("name", None) if links.target(index, Role::Operand).is_some() => Class::Name,
        _ if links.target(index, Role::Name).is_some() => Class::Named,
        _ if role == Some(Role::Unit) => Class::Unit,
        ("have-org-role" | "have-rel-role", _) => Class::Office,
        ("have-degree" | "have-quant", _) => Class::Comparison,
        ("more" | "most" | "equal", None) => Class::Degree,
        ("you", _) if up.is_some_and(|verb| is_imperative(verb.other)) => Class::Mood,
        ("person" | "thing" | "product" | "company" | "government-organization", None) => {
            Class::Light
        }
        (_, None) if name.ends_with("-quantity") || name.ends_with("-entity") => Class::Measure,
        _ => Class::Word,
    }
}

fn clock(label: &str) -> Option<Class> {
    let (hours, minutes) = label.split_once(':').filter(|(_, minutes)| minutes.len() == 2)?;
    Some(Class::Clock(hours.parse().ok()?, minutes.parse().ok()?))
}
