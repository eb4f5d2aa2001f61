//! The labels of a set of pairs, and which of them means "no relation".

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::ExampleOptions;
use super::examples::Selection;
use crate::document::{Analysis, Relation};
use crate::{Error, Result};

/// What corpora call "no relation". The first is ours, for data that has none of them.
const NONE_LABELS: [&str; 4] = ["none", "no_relation", "NA", "Other"];

pub(super) fn labels_of(documents: &[Selection]) -> Result<Vec<String>> {
    let pairs = documents.iter().flat_map(|(_, pairs)| pairs);
    let labels: BTreeSet<&String> = pairs.filter_map(|pair| pair.label.as_ref()).collect();
    if labels.is_empty() {
        return Err(Error::input("there are no labelled pairs"));
    }
    Ok(labels.into_iter().cloned().collect())
}

/// A document's pairs with their labels. Given `unlisted_label`, the other candidates get that.
pub(super) fn labelled_pairs(
    analysis: &Analysis,
    unlisted_label: Option<&str>,
) -> Result<Vec<Relation>> {
    let listed = analysis.document().relations();
    if listed.is_none() && unlisted_label.is_none() {
        return Err(Error::input("there is no `relations` list of labelled pairs"));
    }
    let mut pairs = listed.unwrap_or_default().to_vec();
    if let Some(index) = pairs
        .iter()
        .position(|pair| pair.label.as_ref().is_none_or(|label| label.trim().is_empty()))
    {
        return Err(Error::input(format!("relation {index} has no label")));
    }
    if let Some(label) = unlisted_label {
        let taken: HashSet<_> = pairs.iter().map(|pair| (pair.head, pair.tail)).collect();
        let unlisted = analysis
            .candidates()?
            .into_iter()
            .filter(|pair| !taken.contains(&(pair.head, pair.tail)));
        pairs.extend(unlisted.map(|pair| Relation { label: Some(label.into()), ..pair }));
    }
    Ok(pairs)
}

/// The conventional name for "no relation" that is among `labels`, in any letter case.
pub(super) fn usual_none_label<'l>(
    labels: impl Iterator<Item = &'l str> + Clone,
) -> Option<&'l str> {
    let find = |same: fn(&str, &str) -> bool| {
        NONE_LABELS.iter().find_map(|name| labels.clone().find(|label| same(label, name)))
    };
    find(|a, b| a == b).or_else(|| find(str::eq_ignore_ascii_case))
}

pub(super) fn choose_none_label(
    labels: &BTreeSet<&str>,
    options: &ExampleOptions,
) -> Result<Option<String>> {
    match &options.none_label {
        Some(name) if options.negatives || labels.contains(name.as_str()) => Ok(Some(name.clone())),
        Some(name) => {
            Err(Error::argument(format!("no pair has the \"no relation\" label {name:?}")))
        }
        None => {
            let added = options.negatives.then_some(NONE_LABELS[0]);
            Ok(usual_none_label(labels.iter().copied()).or(added).map(str::to_owned))
        }
    }
}

pub(super) fn check_labels(labels: &[String], unlisted_label: Option<&str>) -> Result<()> {
    let cause = match labels {
        _ if unlisted_label.is_some_and(|none| labels.iter().all(|label| label != none)) => {
            "there are no negatives to learn from: every pair within a sentence is related".into()
        }
        [only] => format!("every pair has the label {only:?}: add a second label, or negatives"),
        _ => return Ok(()),
    };
    Err(Error::input(cause))
}
