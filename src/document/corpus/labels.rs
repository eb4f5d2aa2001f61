//! Renaming, merging and dropping relation labels.

use std::fmt;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::de::{self, MapAccess};

use super::notices::Remark;
use super::source::read_text;
use crate::document::Relation;
use crate::graph::lines::BOM;
use crate::{Error, Result};

/// Rules that give relation labels new names, or drop their relations.
///
/// It is written as a JSON object from old names to new ones, where `null` drops and `*` in an
/// old name stands for any text. A label takes the rule with its exact name, else the first
/// pattern that fits; with neither it stays.
///
/// ```
/// use relgraph::document::corpus::LabelMap;
///
/// let map = LabelMap::from_json(r#"{"Arg*_GOL": "goal", "TODO": null}"#)?;
/// assert_eq!(map.rename("Arg2_GOL"), Some("goal"));
/// assert_eq!(map.rename("TODO"), None);
/// assert_eq!(map.rename("Next"), Some("Next"));
/// # Ok::<(), relgraph::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct LabelMap {
    rules: Vec<Rule>,
    by_name: HashMap<String, usize>,
    patterns: Vec<usize>,
}

type Rule = (String, Option<String>);

impl LabelMap {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_json(&read_text(path.as_ref())?).map_err(|error| error.in_file(path))
    }

    pub fn from_json(json: &str) -> Result<Self> {
        let Rules(rules) = serde_json::from_str(json.trim_start_matches(BOM)).map_err(|error| {
            let example = r#"{"old": "new", "unwanted": null}"#;
            Error::argument(format_args!("a label map is a JSON object like {example}: {error}"))
        })?;
        let mut map = Self { rules, ..Self::default() };
        for (index, (old, new)) in map.rules.iter().enumerate() {
            if map.by_name.insert(old.clone(), index).is_some() {
                return Err(Error::argument(format_args!("the label map has {old:?} twice")));
            }
            if new.as_ref().is_some_and(|new| new.trim().is_empty()) {
                let cause = format!("the new name of {old:?} is empty; null drops a label");
                return Err(Error::argument(cause));
            }
            if old.contains('*') {
                map.patterns.push(index);
            }
        }
        Ok(map)
    }

    /// The new name of `label`, or `None` if its relations are dropped.
    pub fn rename<'a>(&'a self, label: &'a str) -> Option<&'a str> {
        self.rule_for(label).map_or(Some(label), |rule| self.rules[rule].1.as_deref())
    }

    fn rule_for(&self, label: &str) -> Option<usize> {
        let pattern = || self.patterns.iter().find(|&&rule| fits(&self.rules[rule].0, label));
        self.by_name.get(label).or_else(pattern).copied()
    }

    /// Relabels `relations`, and adds the rules that they took to `used`.
    pub(super) fn apply(
        &self,
        relations: &mut Vec<Relation>,
        used: &mut HashSet<usize>,
    ) -> Vec<Remark> {
        let mut dropped = Vec::new();
        relations.retain_mut(|relation| {
            let Some(label) = &mut relation.label else { return true };
            let Some(rule) = self.rule_for(label) else { return true };
            used.insert(rule);
            let new = &self.rules[rule].1;
            match new {
                Some(new) => label.clone_from(new),
                None => dropped.push(Remark::DroppedLabel(label.clone())),
            }
            new.is_some()
        });
        dropped
    }

    /// A rule that fitted nothing may be misspelt.
    pub(super) fn unused_notice(&self, used: &HashSet<usize>) -> Option<String> {
        let unused = (0..self.rules.len()).filter(|rule| !used.contains(rule));
        let names: Vec<&String> = unused.map(|rule| &self.rules[rule].0).collect();
        (!names.is_empty())
            .then(|| format!("rules of the label map that fitted nothing: {names:?}"))
    }
}

fn fits(pattern: &str, label: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or(""), parts.next_back().unwrap_or(""));
    let middle = label.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|text| parts.try_fold(text, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// The entries of a JSON object in their written order, which serde_json's own map loses.
struct Rules(Vec<Rule>);

impl<'de> de::Deserialize<'de> for Rules {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Rules {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(rule) = entries.next_entry()? {
            self.0.push(rule);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text_and_parts_do_not_overlap() {
        assert!(fits("*", "") && fits("*_PPT*", "Arg1_PPT_X") && fits("a*b*c", "a-b-c"));
        assert!(!fits("ab*ba", "aba") && !fits("*b*a*", "ab") && !fits("*_PPT", "Arg1_PPT_X"));
    }

    #[test]
    fn an_exact_name_wins_and_then_the_first_pattern() {
        let map = LabelMap::from_json(r#"{"z*": "first", "*": null, "zoo": "exact"}"#).unwrap();
        let renamed = ["zoo", "zed", "ant"].map(|label| map.rename(label));
        assert_eq!(renamed, [Some("exact"), Some("first"), None]);
    }

    #[test]
    fn a_repeated_name_and_other_shapes_are_refused() {
        let cause = |json| LabelMap::from_json(json).unwrap_err().to_string();
        assert!(cause(r#"{"a": "b", "a": "c"}"#).contains(r#""a" twice"#));
        assert!(cause(r#"{"a": ""}"#).contains("null drops"));
        assert!(cause("a=b").contains("JSON object like"));
    }
}
