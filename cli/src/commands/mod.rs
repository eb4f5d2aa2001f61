//! A file for each subcommand.

pub mod align;
pub mod ask;
pub mod classify;
pub mod convert;
pub mod evaluate;
pub mod experiment;
pub mod fit;
pub mod train;
pub mod trim;
