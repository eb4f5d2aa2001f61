package relgraph

// #include <relgraph.h>
import "C"

import (
	"context"
	"slices"
	"unsafe"
)

// Model is a loaded classifier, with its own pool of threads.
type Model struct {
	*handle[*C.relgraph_model]
	labels []string
}

func ownModel(model *C.relgraph_model) *Model {
	free := func(it *C.relgraph_model) { C.relgraph_model_free(it) }
	label := func(index C.size_t) *C.char { return C.relgraph_model_label(model, index) }
	labels := list(label, goString)
	return &Model{own(model, free), labels}
}

// OpenModel loads a saved model.
func OpenModel(folder string, options ...Option) (_ *Model, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_model
	c.check(C.relgraph_model_open(c.name(folder), c.options(options), &out))
	return ownModel(out), nil
}

// Fit learns the labels of examples in closed form, on the frozen encoder in a folder.
// The pairs of unlabelled, which may be nil, show how common each relation is.
func Fit(ctx context.Context, encoder string, examples, unlabelled *Batch, options ...Option) (_ *Model, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_model
	c.check(C.relgraph_fit(c.name(encoder), c.batch(examples), c.batch(unlabelled), c.options(options), &out))
	return ownModel(out), nil
}

// Train learns by gradient descent, from the encoder or model in a folder.
// The best epoch is chosen on dev, which may be nil.
func Train(ctx context.Context, encoder string, examples, dev *Batch, options ...Option) (_ *Model, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_model
	c.check(C.relgraph_train(c.name(encoder), c.batch(examples), c.batch(dev), c.options(options), &out))
	return ownModel(out), nil
}

// Save writes to a new or empty folder, or in place of an earlier model.
func (m *Model) Save(folder string) (err error) {
	var c call
	defer c.end(&err)
	c.check(C.relgraph_model_save(m.use(&c), c.name(folder)))
	return nil
}

// CheckModelDestination fails if [Model.Save] would refuse the folder.
func CheckModelDestination(folder string) (err error) {
	var c call
	defer c.end(&err)
	c.check(C.relgraph_model_check_destination(c.name(folder)))
	return nil
}

// Labels are in sorted order.
func (m *Model) Labels() []string { return slices.Clone(m.labels) }

// Describe reports what the model learned, and from what.
func (m *Model) Describe() (_ Report, err error) {
	var c call
	defer c.end(&err)
	var out *C.relgraph_report
	c.check(C.relgraph_model_describe(m.use(&c), &out))
	return takeReport(out), nil
}

// Classify names the relation of each pair. A bad document gets a row with its error.
func (m *Model) Classify(ctx context.Context, batch *Batch, options ...Option) (_ []Row, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_results
	c.check(C.relgraph_classify(m.use(&c), c.batch(batch), c.options(options), &out))
	return takeRows(out), nil
}

// Evaluate tests the model on labelled documents.
func (m *Model) Evaluate(ctx context.Context, batch *Batch, options ...Option) (_ Report, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_report
	c.check(C.relgraph_evaluate(m.use(&c), c.batch(batch), c.options(options), &out))
	return takeReport(out), nil
}

// EvaluateLabels makes the same report from labels. An empty prediction is a pair without an answer.
func EvaluateLabels(gold, predicted []string, options ...Option) (_ Report, err error) {
	var c call
	defer c.end(&err)
	if len(gold) != len(predicted) {
		c.refuse("%d gold labels, but %d predicted", len(gold), len(predicted))
	}
	array := func(labels []string, convert func(string) *C.char) **C.char {
		names := make([]*C.char, len(labels))
		for i, label := range labels {
			names[i] = convert(label)
			c.pinner.Pin(names[i])
		}
		return unsafe.SliceData(names)
	}
	var out *C.relgraph_report
	c.check(C.relgraph_evaluate_labels(
		array(gold, c.name), array(predicted, c.optionalName), C.size_t(len(gold)), c.options(options), &out))
	return takeReport(out), nil
}

// Experiment does the runs of a plan file that folder does not hold yet, and reports its results.json.
// Unless it is empty, encoder is the folder of the encoder that the plan names.
func Experiment(ctx context.Context, plan, encoder, folder string, options ...Option) (_ Report, err error) {
	c := call{ctx: ctx}
	defer c.end(&err)
	var out *C.relgraph_report
	c.check(C.relgraph_experiment(c.name(plan), c.optionalName(encoder), c.name(folder), c.options(options), &out))
	return takeReport(out), nil
}
