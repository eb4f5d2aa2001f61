//! Prompts for in-context learning, and the reading of their answers.
