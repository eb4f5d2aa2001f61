package relgraph

// #include <relgraph.h>
import "C"

import "context"

// Embedder turns pairs and graphs into vectors of length 1.
type Embedder struct {
	*handle[*C.relgraph_embedder]
	width int
}

func ownEmbedder(embedder *C.relgraph_embedder) *Embedder {
	free := func(it *C.relgraph_embedder) { C.relgraph_embedder_free(it) }
	return &Embedder{own(embedder, free), int(C.relgraph_embedder_width(embedder))}
}

// OpenEmbedder loads a Hugging Face checkpoint or any relgraph model.
func OpenEmbedder(folder string, options ...Option) (_ *Embedder, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_embedder
	c.check(C.relgraph_embedder_open(c.name(folder), c.options(options), &out))
	return ownEmbedder(out), nil
}

// TrainEmbedder learns from the AMR graphs of documents, without labels.
func TrainEmbedder(ctx context.Context, encoder string, batch *Batch, options ...Option) (_ *Embedder, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_embedder
	c.check(C.relgraph_train_embedder(c.name(encoder), c.batch(batch), c.options(options), &out))
	return ownEmbedder(out), nil
}

// TrainEmbedderPenman learns from the graphs of a Penman text.
func TrainEmbedderPenman(ctx context.Context, encoder, penman string, options ...Option) (_ *Embedder, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_embedder
	c.check(C.relgraph_train_embedder_penman(c.name(encoder), data(penman), length(penman), c.options(options), &out))
	return ownEmbedder(out), nil
}

// Width counts the numbers in a vector.
func (e *Embedder) Width() int { return e.width }

// Save writes to a new or empty folder, or in place of an earlier model.
func (e *Embedder) Save(folder string) (err error) {
	var c call
	defer c.end(&err)
	c.check(C.relgraph_embedder_save(e.use(&c), c.name(folder)))
	return nil
}

// Describe reports what the vectors stand for.
func (e *Embedder) Describe() (_ Report, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_report
	c.check(C.relgraph_embedder_describe(e.use(&c), &out))
	return takeReport(out), nil
}

// Embed gives each pair a vector.
func (e *Embedder) Embed(ctx context.Context, batch *Batch, options ...Option) (_ []Row, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_results
	c.check(C.relgraph_embed(e.use(&c), c.batch(batch), c.options(options), &out))
	return takeRows(out), nil
}

// EmbedPenman gives each graph of a Penman text a vector.
func (e *Embedder) EmbedPenman(ctx context.Context, penman string, options ...Option) (_ []Row, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_results
	c.check(C.relgraph_embed_penman(e.use(&c), data(penman), length(penman), c.options(options), &out))
	return takeRows(out), nil
}
