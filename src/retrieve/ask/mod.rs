//! Prompts for in-context learning, and the reading of their answers. The caller talks to the LLM.
//!
//! ```
//! use relgraph::retrieve::ask::{Found, Prompter};
//!
//! let labels = ["founded".into(), "no_relation".into()];
//! let prompter = Prompter::new(&labels, Some("no_relation"), &Default::default())?;
//! let reading = prompter.read("<think>no_relation?</think> It is **Founded**.", true);
//! assert_eq!((reading.label.as_deref(), reading.found), (Some("founded"), Found::Within));
//! assert_eq!(prompter.read("", true).label, None);
//! # Ok::<(), relgraph::Error>(())
//! ```

mod names;
mod options;
mod prompter;
mod quote;
mod reading;
mod template;

pub use options::{Agreement, Descriptions, PromptOptions};
pub use prompter::{Prompt, Prompter};
pub use reading::{Found, Reading};
pub use template::Template;
