//! Asking an OpenAI-compatible server, and keeping what it answers.

mod client;
mod endpoint;
mod journal;
mod ordered;
mod preview;
mod record;
mod request;
mod response;
mod secrets;
mod session;
mod tally;

pub use client::{Client, ServerArgs};
pub use journal::Journal;
pub use preview::preview;
pub use session::{Job, Question, Session};
