package relgraph

// #include <relgraph.h>
import "C"

import (
	"context"
	"fmt"
	"unsafe"
)

// Batch holds the documents of a call, and never changes. One that cannot be read keeps its place.
type Batch struct {
	*handle[*C.relgraph_batch]
	count int
}

func ownBatch(batch *C.relgraph_batch) *Batch {
	free := func(it *C.relgraph_batch) { C.relgraph_batch_free(it) }
	return &Batch{own(batch, free), int(C.relgraph_batch_count(batch))}
}

// batch leaves it to the library to refuse a nil that it cannot do without.
func (c *call) batch(batch *Batch) *C.relgraph_batch {
	if batch == nil {
		return nil
	}
	return batch.use(c)
}

// NewBatch copies documents.
func NewBatch(documents ...Document) (_ *Batch, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_batch
	c.check(C.relgraph_batch_new(&out))
	for i := range documents {
		if err := documents[i].addTo(out); err != nil {
			C.relgraph_batch_free(out)
			return nil, fmt.Errorf("documents[%d]: %w", i, err)
		}
	}
	return ownBatch(out), nil
}

// ParseBatch reads JSON Lines, whose offsets count code points.
func ParseBatch(jsonl []byte) (_ *Batch, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_batch
	start := (*C.char)(unsafe.Pointer(unsafe.SliceData(jsonl)))
	c.check(C.relgraph_batch_from_jsonl(start, C.size_t(len(jsonl)), &out))
	return ownBatch(out), nil
}

// OpenBatch reads a whole file of JSON Lines.
func OpenBatch(path string) (_ *Batch, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_batch
	c.check(C.relgraph_batch_open(c.name(path), &out))
	return ownBatch(out), nil
}

// Convert reads a corpus in a format such as "brat" or "semeval", and reports what it left out.
func Convert(ctx context.Context, format, path string, options ...Option) (_ *Batch, _ Report, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_batch
	var report *C.relgraph_report
	c.check(C.relgraph_convert(c.name(format), c.name(path), c.options(options), &out, &report))
	return ownBatch(out), takeReport(report), nil
}

// Len counts the documents, bad ones included.
func (b *Batch) Len() int { return b.count }

// Document copies one out, or returns the error that stands in its place.
func (b *Batch) Document(index int) (_ Document, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_document
	c.check(C.relgraph_batch_document(b.use(&c), c.size(index), &out))
	return c.takeDocument(out), nil
}

// JSONL writes the documents as JSON Lines.
func (b *Batch) JSONL() (_ []byte, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_text
	c.check(C.relgraph_batch_to_jsonl(b.use(&c), &out))
	return []byte(takeText(out)), nil
}
