//! Keeps the key out of everything that is printed or stored.

use std::collections::HashSet;

/// Servers echo keys in part, or with some characters escaped, so pieces this long are hidden.
pub const PIECE: usize = 8;

#[derive(Default)]
pub struct Secrets(Vec<(usize, HashSet<Vec<u8>>)>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        let length = secret.len().clamp(1, PIECE);
        self.0.push((length, secret.as_bytes().windows(length).map(Vec::from).collect()));
    }

    pub fn hide(&self, text: &str) -> String {
        let mut hidden = vec![false; text.len()];
        for (length, pieces) in &self.0 {
            for (at, piece) in text.as_bytes().windows(*length).enumerate() {
                if pieces.contains(piece) {
                    hidden[at..at + length].fill(true);
                }
            }
        }
        let mut shown = String::new();
        for (at, c) in text.char_indices() {
            if !hidden[at] {
                shown.push(c);
            } else if at == 0 || !hidden[at - 1] {
                shown.push_str("[hidden]");
            }
        }
        shown
    }

    /// The start of a server's `text`, on one line that is safe to print.
    pub fn excerpt(&self, text: &str) -> String {
        let text = self.hide(text);
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        match line.char_indices().nth(400) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}
