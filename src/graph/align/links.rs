//! A graph's edges, with what each says about where its two ends stand in the sentence.

use crate::graph::{Edge, Graph, NodeKind};

/// The roles that the rules tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Arg(u8),
    /// `:opN` and `:sntN`.
    Operand,
    Name,
    Quant,
    /// `:unit` and `:scale`.
    Unit,
    Value,
    Month,
    Time,
    Polarity,
    Mode,
    Wiki,
    Domain,
    /// Any other role whose word usually comes just before its head.
    Modifier,
    Other,
    /// No edge of the graph: joins an operand to the next, and a number to its unit.
    Sibling,
}

impl Role {
    pub fn of(role: &str) -> Self {
        match role.as_bytes() {
            [b'A' | b'a', b'R' | b'r', b'G' | b'g', number @ b'0'..=b'9'] => {
                Self::Arg(number - b'0')
            }
            [b'o', b'p', b'0'..=b'9', ..] | [b's', b'n', b't', b'0'..=b'9', ..] => Self::Operand,
            b"name" => Self::Name,
            b"quant" => Self::Quant,
            b"unit" | b"scale" => Self::Unit,
            b"value" => Self::Value,
            b"month" => Self::Month,
            b"time" => Self::Time,
            b"polarity" => Self::Polarity,
            b"mode" => Self::Mode,
            b"wiki" => Self::Wiki,
            b"domain" => Self::Domain,
            b"mod" | b"degree" | b"ord" => Self::Modifier,
            _ => Self::Other,
        }
    }
}

/// One end's view of an edge.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub other: u32,
    pub role: Role,
    /// Whether the other node is written under this one.
    pub is_down: bool,
    /// Whether the role points away from this node once `-of` is undone.
    pub is_outgoing: bool,
    pub is_reentrant: bool,
    /// -1 if this node's word tends to come before the other's, 1 if after, else 0.
    pub side: i8,
    /// How strongly the two words tend to stand together.
    pub weight: f32,
}

pub(super) struct Links {
    starts: Vec<u32>,
    links: Vec<Link>,
}

impl Links {
    pub fn new(graph: &Graph) -> Self {
        let mut found = Vec::with_capacity(graph.edges().len() + 8);
        // For each node: where its latest operand and its number are in `found`.
        let mut earlier = vec![(None::<usize>, None::<usize>); graph.nodes().len()];
        for edge in graph.edges() {
            let (parent, link) = (edge.parent().index(), downward(edge));
            let (operand, number) = &mut earlier[parent];
            found.push((parent as u32, link));
            let previous = match link.role {
                Role::Operand => operand.replace(found.len() - 1),
                Role::Quant | Role::Unit => number.replace(found.len() - 1),
                _ => None,
            };
            if let Some(previous) = previous {
                let is_conjunct =
                    edge.child().kind() == NodeKind::Variable && link.role == Role::Operand;
                // Of a list's items, all but the last come before the conjunction.
                found[previous].1.side = i8::from(is_conjunct);
                let side = if link.role == Role::Quant { 1 } else { -1 };
                let weight = if is_conjunct { 0.4 } else { 2.0 };
                let sibling = Link { role: Role::Sibling, side, weight, is_down: false, ..link };
                found.push((found[previous].1.other, sibling));
            }
        }
        Self::by_node(&found, graph.nodes().len())
    }

    fn by_node(found: &[(u32, Link)], nodes: usize) -> Self {
        let mut starts = vec![0u32; nodes + 1];
        for (node, link) in found {
            starts[*node as usize] += 1;
            starts[link.other as usize] += 1;
        }
        for node in 1..=nodes {
            starts[node] += starts[node - 1];
        }
        let mut links = found.first().map_or_else(Vec::new, |first| vec![first.1; 2 * found.len()]);
        for &(node, link) in found.iter().rev() {
            let (is_down, is_outgoing, side) = (false, !link.is_outgoing, -link.side);
            let reverse = Link { other: node, is_down, is_outgoing, side, ..link };
            for (owner, link) in [(node, link), (link.other, reverse)] {
                starts[owner as usize] -= 1;
                links[starts[owner as usize] as usize] = link;
            }
        }
        Self { starts, links }
    }

    /// A node's links in written order. Those of a hub are cut short, to keep the rules linear.
    pub fn of(&self, node: u32) -> &[Link] {
        const MOST: usize = 32;
        let all = &self.links
            [self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize];
        &all[..all.len().min(MOST)]
    }

    /// The nodes that `node` has in a role, however the edges are written.
    pub fn targets(&self, node: u32, role: Role) -> impl Iterator<Item = u32> {
        let has_role = move |link: &&Link| link.role == role && link.is_outgoing;
        self.of(node).iter().filter(has_role).map(|link| link.other)
    }

    pub fn target(&self, node: u32, role: Role) -> Option<u32> {
        self.targets(node, role).next()
    }

    /// The link to the node under which this one is declared.
    pub fn up(&self, node: u32) -> Option<&Link> {
        let declares =
            |link: &&Link| !link.is_down && !link.is_reentrant && link.role != Role::Sibling;
        self.of(node).iter().find(declares)
    }
}

fn downward(edge: Edge<'_>) -> Link {
    let role = Role::of(edge.role());
    let (is_outgoing, is_reentrant) = (!edge.is_inverted(), edge.is_reentrant());
    let (side, weight) = match role {
        Role::Name | Role::Unit | Role::Value | Role::Month => (0, 1.5),
        _ if !is_outgoing => (0, 1.0),
        Role::Quant | Role::Polarity | Role::Modifier => (1, 1.3),
        Role::Arg(0) | Role::Domain => (1, 0.9),
        Role::Arg(1) => (0, 0.9),
        Role::Arg(_) | Role::Operand => (-1, 0.8),
        _ => (0, 0.7),
    };
    let weight = if is_reentrant { weight * 0.35 } else { weight };
    let other = edge.child().index() as u32;
    Link { other, role, is_down: true, is_outgoing, is_reentrant, side, weight }
}
