//! Aligns the AMRs of a document.
