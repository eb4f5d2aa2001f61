// relgraph names the relations between entities in text. The manual is docs/c-api.md.
// This header is generated from src/ffi; make changes there.
//
// - A call that can fail returns NULL, or an error for the caller to free. One that fails leaves
//   its handles and outputs as they were.
// - Each handle from an output parameter is freed by its `_free`, in any order; NULL is accepted.
//   A `const` pointer that a call returns lives as long as the handle that it came from.
// - A `const relgraph_options *` may be NULL, for the defaults. Any other pointer is required
//   unless its comment says otherwise. Given NULL, a call that returns a plain value returns NULL,
//   0 for a count, RELGRAPH_NONE for an index, and NaN for a score.
// - Text is UTF-8 and is checked. Contents come with their length in bytes; names end with a NUL.
// - Threads may share a handle through `const` pointers. A call that takes it without `const`
//   must be the only one that is using it.
// - A model, an embedder and an index compute on threads of their own. A forked child is refused
//   its parent's, and opens them again.
