//! `relgraph ask` against a mock server.
