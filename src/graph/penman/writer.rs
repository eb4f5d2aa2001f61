//! Writes an AMR as Penman, with `# ::tok` and 0-based `~e.N` marks.

use std::fmt::Write;

use super::metadata::fields_of_line;
use crate::graph::{Graph, Node, NodeKind};

/// Keys that `::tok` and the inline marks replace.
const REPLACED_KEYS: [&str; 6] = ["tok", "alignments", "node", "edge", "root", "short"];

/// Indenting stops here, so that the output stays linear in the graph.
const MAX_INDENT: usize = 32;

impl Graph {
    /// The record in Penman notation, laid out as it was read and without a final newline.
    /// Comments are kept, except those that held alignments. A dependency tree gives an empty string.
    pub fn to_penman(&self) -> String {
        let mut out =
            String::with_capacity(self.pool.len() + 8 * self.nodes.len() + 6 * self.tokens.len());
        self.write_penman(&mut out);
        out
    }

    /// Appends [`to_penman`](Self::to_penman) to `out`.
    pub fn write_penman(&self, out: &mut String) {
        if self.kind != crate::graph::GraphKind::Amr {
            return;
        }
        let start = out.len();
        self.write_comments(out);
        match self.root() {
            Some(root) => self.write_tree(root, out),
            None => out.push_str(&self.text(self.placeholder).replace("\r\n", "\n")),
        }
        if out.len() > start && out.ends_with('\n') {
            out.pop();
        }
    }

    fn write_comments(&self, out: &mut String) {
        let is_padding = |c: char| c.is_ascii_whitespace() || c == '\u{feff}';
        let is_replaced = |field: &(&str, &str)| REPLACED_KEYS.contains(&field.0);
        for line in self.text(self.comments).trim_matches(is_padding).lines() {
            if !fields_of_line(line).any(|field| is_replaced(&field)) {
                out.extend([line.trim_matches(is_padding), "\n"]);
                continue;
            }
            let mut opening = "# ::";
            for (key, value) in fields_of_line(line).filter(|field| !is_replaced(field)) {
                out.extend([opening, key, if value.is_empty() { "" } else { " " }, value]);
                opening = " ::";
            }
            out.extend((opening == " ::").then_some('\n'));
        }
        if self.tokens.is_empty() {
            return;
        }
        out.push_str("# ::tok");
        for form in self.tokens().map(|token| token.form()) {
            out.push(' ');
            if form.is_empty() || form.bytes().any(|byte| byte.is_ascii_whitespace()) {
                // A no-break space keeps the token in one piece, and so the indices right.
                let form = if form.is_empty() { " " } else { form };
                out.extend(
                    form.chars().map(|c| if c.is_ascii_whitespace() { '\u{a0}' } else { c }),
                );
            } else {
                out.push_str(form);
            }
        }
        if out.ends_with("<ROOT>") {
            out.push_str(" <ROOT>");
        }
        out.push('\n');
    }

    fn write_tree(&self, root: Node<'_>, out: &mut String) {
        let mut open = smallvec::SmallVec::<[usize; 32]>::new();
        open.push(root.index());
        write_node(root, out);
        for edge in self.edges() {
            while open.last().is_some_and(|&node| node != edge.parent().index()) {
                open.pop();
                out.push(')');
            }
            out.push('\n');
            out.extend(std::iter::repeat_n("    ", open.len().min(MAX_INDENT)));
            write_role(edge.role(), edge.is_inverted(), out);
            write_marks(edge.role_tokens(), out);
            out.push(' ');
            let child = edge.child();
            if edge.is_reentrant() {
                out.push_str(child.variable().unwrap_or_default());
                write_marks(edge.mention_tokens(), out);
            } else {
                write_node(child, out);
                open.extend((child.kind() == NodeKind::Variable).then_some(child.index()));
            }
        }
        out.extend(open.iter().map(|_| ')'));
    }
}

/// Writes a constant, or a variable up to its first role.
fn write_node(node: Node<'_>, out: &mut String) {
    if let Some(variable) = node.variable() {
        out.extend(["(", variable, " / "]);
    }
    out.push_str(node.written());
    write_marks(node.tokens(), out);
}

pub(in crate::graph) fn write_role(role: &str, inverted: bool, out: &mut String) {
    out.extend([":", role, if inverted { "-of" } else { "" }]);
}

/// Writes any string as a concept, in quotes if Penman reserves one of its characters.
pub(in crate::graph) fn write_label(label: &str, out: &mut String) {
    let is_reserved = |c: char| c.is_whitespace() || c.is_control() || "()/:~\"#\\".contains(c);
    if !label.is_empty() && !label.contains(is_reserved) {
        return out.push_str(label);
    }
    out.push('"');
    for character in label.chars() {
        out.extend(matches!(character, '"' | '\\').then_some('\\'));
        out.push(if character.is_control() { ' ' } else { character });
    }
    out.push('"');
}

fn write_marks(tokens: &[u32], out: &mut String) {
    for (position, token) in tokens.iter().enumerate() {
        out.push_str(if position == 0 { "~e." } else { "," });
        let _ = write!(out, "{token}");
    }
}
