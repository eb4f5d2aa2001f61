//! Tests of the public Rust API. They are one binary, which links once.

mod align;
mod align_rules;
mod ask;
mod cases;
mod conllu;
mod corpus;
mod documents;
mod embed;
mod experiment;
mod graph_properties;
mod model;
mod paths;
mod penman;
mod penman_marks;
mod retrieve;
mod train;
