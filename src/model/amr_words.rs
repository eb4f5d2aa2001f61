//! The English that a text encoder can read in place of AMR's own symbols.
//!
//! Saved embedders and indexes rely on these, so a change here is a change of their format.

use crate::graph::{Node, NodeKind};

/// What a role says of its child, and what its inverse says. They were chosen on dev splits.
const GLOSSES: [(&str, [&str; 2]); 13] = [
    ("arg0", ["by", "who"]),
    ("arg1", ["the", "is"]),
    ("arg2", ["to", "with"]),
    ("consist-of", ["consist of", "makes up"]),
    ("destination", ["into", "destination of"]),
    ("instrument", ["using", "instrument of"]),
    ("location", ["in", "location of"]),
    ("mod", ["kind", "kind of"]),
    ("part", ["has part", "part of"]),
    ("poss", ["of", "has"]),
    ("purpose", ["for", "purpose of"]),
    ("source", ["from", "source of"]),
    ("topic", ["about", "topic of"]),
];

/// Roles that only hold a graph together, and that no word of a sentence stands for.
const SILENT_ROLES: [&str; 5] = ["name", "op", "polarity", "quant", "snt"];

/// The words for a role in lower case, if it has any.
pub(super) fn of_role(role: &str, is_inverted: bool) -> Option<String> {
    if SILENT_ROLES.contains(&role.trim_end_matches(|c: char| c.is_ascii_digit())) {
        return None;
    }
    Some(match GLOSSES.iter().find(|(known, _)| *known == role) {
        Some((_, glosses)) => glosses[usize::from(is_inverted)].into(),
        None => {
            let words = role.strip_prefix("prep-").unwrap_or(role).replace('-', " ");
            if is_inverted { words + " of" } else { words }
        }
    })
}

/// A concept without its sense, or a constant as it is.
pub(super) fn of_node(node: Node) -> String {
    let label = node.label();
    if node.kind() == NodeKind::Constant {
        return if node.written() == "-" { "not" } else { label }.into();
    }
    let is_sense = |sense: &str| sense.len() > 1 && sense.bytes().all(|byte| byte.is_ascii_digit());
    match label.rsplit_once('-') {
        Some((frame, sense)) if is_sense(sense) => frame.replace('-', " "),
        _ if matches!(label, "name" | "multi-sentence") => String::new(),
        _ if label == "amr-unknown" => "what".into(),
        _ => label.replace('-', " "),
    }
}
