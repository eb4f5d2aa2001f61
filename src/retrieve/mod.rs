//! Finding the labelled pairs most like a query, and asking an LLM with them.

pub mod ask;
