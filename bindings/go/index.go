package relgraph

// #include <relgraph.h>
import "C"

import (
	"context"
	"sync"
)

// Index holds labelled pairs to retrieve. [Index.Add] and the other calls wait for each other,
// so a progress function must not use the index that it reports on.
type Index struct {
	*handle[*C.relgraph_index]
	access sync.RWMutex
}

func ownIndex(index *C.relgraph_index) *Index {
	return &Index{handle: own(index, func(it *C.relgraph_index) { C.relgraph_index_free(it) })}
}

func (x *Index) read(c *call) *C.relgraph_index {
	x.access.RLock()
	c.atEnd(x.access.RUnlock)
	return x.use(c)
}

// NewIndex makes an empty index, which outlives the embedder's Close.
func NewIndex(embedder *Embedder) (_ *Index, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_index
	c.check(C.relgraph_index_new(embedder.use(&c), &out))
	return ownIndex(out), nil
}

// OpenIndex loads a saved index.
func OpenIndex(folder string, options ...Option) (_ *Index, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_index
	c.check(C.relgraph_index_open(c.name(folder), c.options(options), &out))
	return ownIndex(out), nil
}

// Add embeds and keeps the labelled pairs of a batch.
func (x *Index) Add(ctx context.Context, examples *Batch, options ...Option) (err error) {
	x.access.Lock()
	defer x.access.Unlock()
	c := call{ctx: ctx}
	defer c.end(&err)
	c.check(C.relgraph_index_add(x.use(&c), c.batch(examples), c.options(options)))
	return nil
}

// Len counts the pairs.
func (x *Index) Len() (_ int, err error) {
	var c call
	defer c.end(&err)
	return int(C.relgraph_index_count(x.read(&c))), nil
}

// Save writes to a new or empty folder, or in place of an earlier index.
func (x *Index) Save(folder string) (err error) {
	var c call
	defer c.end(&err)
	c.check(C.relgraph_index_save(x.read(&c), c.name(folder)))
	return nil
}

// CheckIndexDestination fails if [Index.Save] would refuse the folder.
func CheckIndexDestination(folder string) (err error) {
	var c call
	defer c.end(&err)
	c.check(C.relgraph_index_check_destination(c.name(folder)))
	return nil
}

// Describe reports what the index holds.
func (x *Index) Describe() (_ Report, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_report
	c.check(C.relgraph_index_describe(x.read(&c), &out))
	return takeReport(out), nil
}

// Retrieve finds each pair's neighbours, and labels it with their vote.
func (x *Index) Retrieve(ctx context.Context, batch *Batch, options ...Option) (_ []Row, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_results
	c.check(C.relgraph_retrieve(x.read(&c), c.batch(batch), c.options(options), &out))
	return takeRows(out), nil
}
