package relgraph

// #include <relgraph.h>
import "C"

import "context"

// AlignPenman ties the nodes of each graph in a Penman text to its words, and reports the coverage.
func AlignPenman(penman string) (_ string, _ Report, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_text
	var report *C.relgraph_report
	c.check(C.relgraph_align_penman(data(penman), length(penman), &out, &report))
	return takeText(out), takeReport(report), nil
}

// Align copies a batch with its AMR graphs aligned likewise.
func Align(ctx context.Context, batch *Batch, options ...Option) (_ *Batch, _ Report, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_batch
	var report *C.relgraph_report
	c.check(C.relgraph_align(c.batch(batch), c.options(options), &out, &report))
	return ownBatch(out), takeReport(report), nil
}

// Trim finds the path between the entities of each pair.
func Trim(ctx context.Context, batch *Batch, options ...Option) (_ []Row, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_results
	c.check(C.relgraph_trim(c.batch(batch), c.options(options), &out))
	return takeRows(out), nil
}
