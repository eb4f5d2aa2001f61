//! A grid of runs over sources, targets, graph cases, K and seeds, with its tables and statistics.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//!
//! use relgraph::learn::experiment::{Plan, run};
//!
//! # fn main() -> relgraph::Result<()> {
//! let plan = Plan::open("plan.json")?;
//! let results = run(&plan, "results", &Default::default(), &mut |_| ControlFlow::Continue(()))?;
//! println!("{}", results.to_markdown());
//! # Ok(())
//! # }
//! ```

mod anova;
mod condition;
mod corpus;
mod markdown;
mod named;
mod plan;
mod posthoc;
mod results;
mod runner;
mod start;
mod store;
#[cfg(test)]
mod tests;

pub use anova::{Anova, Effect};
pub use condition::{Case, Condition, Shots};
pub use plan::Plan;
pub use posthoc::Comparison;
pub use results::{Cell, Figures, Results, Run, Spread};
pub use runner::{Observer, Stage, Status, run};

/// Groups items by key, in the order in which the keys first appear.
fn grouped<T, K: std::hash::Hash + Eq + Clone>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut places = foldhash::HashMap::default();
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
