//! Corpus formats, read as documents.
