//! Finding the labelled pairs most like a query, and asking an LLM with them.

mod adding;
pub mod ask;
mod example;
mod identity;
mod index;
mod npy;
mod pool;
mod portions;
mod query;
mod retrieval;
mod search;
mod stored;

pub use self::adding::{Added, MAX_CONTEXT_BYTES};
pub use self::example::Example;
pub use self::index::Index;
pub use self::npy::npy_header;
pub use self::query::RetrieveOptions;
pub use self::retrieval::{Neighbour, Retrieval};
pub use self::search::{Hit, Vectors};
