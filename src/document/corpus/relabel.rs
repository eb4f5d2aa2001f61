//! The options that change a document's relations.

use foldhash::HashSet;

use super::notices::Remark;
use super::{Direction, LabelMap, Options, semeval};
use crate::document::{Document, MAX_ENTITIES_PER_SENTENCE, Relation};
use crate::{Error, Result};

const UNRELATED: &str = "none";

pub(super) struct Relabeller {
    direction: Direction,
    labels: LabelMap,
    used_rules: HashSet<usize>,
    negatives: bool,
    pub generated: usize,
}

impl Relabeller {
    pub fn new(options: &Options) -> Self {
        let (direction, labels, negatives) =
            (options.direction, options.labels.clone(), options.negatives);
        Self { direction, labels, negatives, used_rules: HashSet::default(), generated: 0 }
    }

    pub fn apply(&mut self, document: &mut Document, remarks: &mut Vec<Remark>) -> Result<()> {
        let Some(listed) = document.relations() else { return Ok(()) };
        let mut relations = listed.to_vec();
        if self.direction == Direction::Given {
            relations.iter_mut().for_each(semeval::follow_direction);
        }
        remarks.extend(self.labels.apply(&mut relations, &mut self.used_rules));
        if self.negatives {
            let (mut seen, written) = (HashSet::default(), relations.len());
            relations.retain(|pair| seen.insert((pair.head, pair.tail, pair.label.clone())));
            let related = relations.len();
            remarks.extend(vec![Remark::RepeatedRelation; written - related]);
            add_unrelated(&mut relations, document.entities().len())?;
            self.generated += relations.len() - related;
        }
        if relations == listed { Ok(()) } else { document.set_relations(Some(relations)) }
    }

    pub fn unused_rules(&self) -> Option<String> {
        self.labels.unused_notice(&self.used_rules)
    }
}

/// Completes the relations of a document that is one sentence to every ordered pair.
fn add_unrelated(relations: &mut Vec<Relation>, entities: usize) -> Result<()> {
    if entities > MAX_ENTITIES_PER_SENTENCE {
        return Err(Error::limit(format_args!(
            "the sentence has more than the limit of {MAX_ENTITIES_PER_SENTENCE} entities for generating pairs"
        )));
    }
    let listed: HashSet<_> = relations.iter().map(|pair| (pair.head, pair.tail)).collect();
    let pairs = (0..entities).flat_map(|head| (0..entities).map(move |tail| (head, tail)));
    for (head, tail) in pairs.filter(|pair| pair.0 != pair.1 && !listed.contains(pair)) {
        relations.push(Relation { head, tail, label: Some(UNRELATED.to_owned()) });
    }
    relations.sort_by_key(|pair| (pair.head, pair.tail));
    Ok(())
}
