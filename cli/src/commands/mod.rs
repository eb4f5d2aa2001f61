//! A file for each subcommand.

pub mod align;
pub mod ask;
pub mod classify;
pub mod completions;
pub mod convert;
pub mod embed;
pub mod evaluate;
pub mod experiment;
pub mod fit;
pub mod index;
pub mod retrieve;
pub mod train;
pub mod trim;
