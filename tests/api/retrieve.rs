//! Tests of retrieve.
