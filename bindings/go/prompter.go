package relgraph

// #include <relgraph.h>
import "C"

import "context"

// Prompter writes prompts for a language model, and reads its answers.
type Prompter struct{ *handle[*C.relgraph_prompter] }

// Reading is what an answer says. Label is empty if it names none, and Found says why.
type Reading struct{ Label, Found string }

// NewPrompter asks for the labels that an index holds.
func NewPrompter(index *Index, options ...Option) (_ *Prompter, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_prompter
	c.check(C.relgraph_prompter_new(index.read(&c), c.options(options), &out))
	return &Prompter{own(out, func(it *C.relgraph_prompter) { C.relgraph_prompter_free(it) })}, nil
}

// Prompt is like [Index.Retrieve], with a prompt in each row unless the neighbours' vote is to stand.
func (p *Prompter) Prompt(ctx context.Context, index *Index, batch *Batch, options ...Option) (_ []Row, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_results
	c.check(C.relgraph_prompt(p.use(&c), index.read(&c), c.batch(batch), c.options(options), &out))
	return takeRows(out), nil
}

// Read finds the label in an answer, which is cut off if it ended at the server's length limit.
func (p *Prompter) Read(answer string, cutOff bool) (_ Reading, err error) {
	var c call
	defer c.end(&err)
	var flag C.uint32_t
	if cutOff {
		flag = 1
	}
	var label, found *C.char
	c.check(C.relgraph_prompter_read(p.use(&c), data(answer), length(answer), flag, &label, &found))
	return Reading{goString(label), goString(found)}, nil
}
