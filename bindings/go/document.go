package relgraph

// #include <relgraph.h>
import "C"

// Document is a text with its entities, pairs and graphs. Empty strings are left out.
type Document struct {
	ID       string // By default its place in its batch, counted from 1.
	Text     string
	Entities []Entity
	// Relations lists the pairs. If it is nil, every pair within a sentence is a candidate.
	Relations   []Relation
	CoNLLU, AMR string
}

// Entity is Text[Start:End] of its document.
type Entity struct {
	Start, End int
	Type       string
}

// Relation is an ordered pair of indices into Entities, with a label to learn from.
type Relation struct {
	Head, Tail int
	Label      string
}

func (d *Document) addTo(batch *C.relgraph_batch) (err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_document
	c.check(C.relgraph_document_new(data(d.Text), length(d.Text), &out))
	defer C.relgraph_document_free(out)
	if d.ID != "" {
		c.check(C.relgraph_document_set_id(out, c.name(d.ID)))
	}
	for _, it := range d.Entities {
		c.check(C.relgraph_document_add_entity(out, c.size(it.Start), c.size(it.End), c.optionalName(it.Type)))
	}
	if d.Relations != nil {
		c.check(C.relgraph_document_clear_relations(out))
	}
	for _, it := range d.Relations {
		c.check(C.relgraph_document_add_relation(out, c.size(it.Head), c.size(it.Tail), c.optionalName(it.Label)))
	}
	if d.CoNLLU != "" {
		c.check(C.relgraph_document_set_conllu(out, data(d.CoNLLU), length(d.CoNLLU)))
	}
	if d.AMR != "" {
		c.check(C.relgraph_document_set_amr(out, data(d.AMR), length(d.AMR)))
	}
	c.check(C.relgraph_batch_add(batch, out))
	return nil
}

func (c *call) takeDocument(document *C.relgraph_document) (d Document) {
	defer C.relgraph_document_free(document)
	var text *C.relgraph_text
	read := func(e *C.relgraph_error) string {
		c.check(e)
		return takeText(text)
	}
	d.ID = read(C.relgraph_document_id(document, &text))
	d.Text = read(C.relgraph_document_text(document, &text))
	d.CoNLLU = read(C.relgraph_document_conllu(document, &text))
	d.AMR = read(C.relgraph_document_amr(document, &text))
	var first, second C.size_t
	for i := range C.relgraph_document_entity_count(document) {
		c.check(C.relgraph_document_entity_span(document, i, &first, &second))
		entityType := read(C.relgraph_document_entity_type(document, i, &text))
		d.Entities = append(d.Entities, Entity{int(first), int(second), entityType})
	}
	if count := int(C.relgraph_document_relation_count(document)); count >= 0 {
		d.Relations = make([]Relation, count)
	}
	for i := range d.Relations {
		label := read(C.relgraph_document_relation(document, C.size_t(i), &first, &second, &text))
		d.Relations[i] = Relation{int(first), int(second), label}
	}
	return d
}
