//! Tests of embed.
