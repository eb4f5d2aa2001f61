package main

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"relgraph"
)

const penman = `# ::snt Zoë pours rum
(p / pour-01 :ARG1 (r / rum))

# ::snt Chloé drinks tea
(d / drink-01 :ARG1 (t / tea))
`

func expect(holds bool) {
	if !holds {
		panic("a check failed")
	}
}

func errorOf[T any](_ T, err error) error { return err }

func holds(report relgraph.Report, part string) bool {
	return strings.Contains(string(report.JSON), part)
}

func runChecks(examples, input *relgraph.Batch) {
	documents()
	graphs(input)
	learning(examples)
	retrieval(examples, input)
	stopping(input)
	closingInMidCall(input)
	closingAmongGoroutines(input)
}

func documents() {
	unlisted := relgraph.Document{ID: "a", Text: "é\x00🎉", Entities: []relgraph.Entity{{Start: 3, End: 7, Type: "É"}}}
	empty := relgraph.Document{ID: "b", Text: "Go", Relations: []relgraph.Relation{}}
	empty.CoNLLU = "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n"
	batch := must(relgraph.NewBatch(unlisted, empty, relgraph.Document{}))
	expect(reflect.DeepEqual(must(batch.Document(0)), unlisted) && reflect.DeepEqual(must(batch.Document(1)), empty))
	expect(hasCode(errorOf(batch.Document(-1)), relgraph.CodeArgument))
	unlisted.Entities[0].End = 5
	err := errorOf(relgraph.NewBatch(empty, unlisted))
	expect(hasCode(err, relgraph.CodeInput) && strings.HasPrefix(err.Error(), "documents[1]"))
	expect(errorOf(relgraph.NewBatch(relgraph.Document{Text: "\xff"})) != nil)
	expect(hasCode(errorOf(relgraph.OpenBatch("examples.jsonl\x00")), relgraph.CodeArgument))
	expect(hasCode(errorOf(relgraph.Trim(ctx, nil)), relgraph.CodeArgument))

	bad := must(relgraph.ParseBatch([]byte("\n{\n")))
	row := must(relgraph.Trim(ctx, bad))[0]
	expect(row.Err.(*relgraph.Error).Line == 2 && row.Head == -1)
	_, report, err := relgraph.Align(ctx, bad)
	expect(err == nil && hasCode(report.Err, relgraph.CodeInput))
	expect(must(must(relgraph.OpenBatch("examples.jsonl")).Document(0)).Relations[0].Label == "a_fondé")
	converted, report, err := relgraph.Convert(ctx, "documents", "examples.jsonl")
	expect(err == nil && report.Err == nil && converted.Len() == 6)
}

func graphs(input *relgraph.Batch) {
	row := must(relgraph.Trim(ctx, input))[0]
	expect(row.Edges == 2 && strings.Contains(row.Path, "found-01"))
	aligned, report, err := relgraph.AlignPenman(penman)
	expect(err == nil && strings.Contains(aligned, "rum~e.2") && holds(report, `"graphs":2`))
}

func learning(examples *relgraph.Batch) {
	var last relgraph.Progress
	observer := relgraph.WithProgress(func(it relgraph.Progress) {
		if it.EndsEpoch {
			last = it
		}
	})
	model := must(relgraph.Train(ctx, "encoder", examples, examples, observer,
		relgraph.With("epochs", 1), relgraph.With("learning-rate", 1e-3), relgraph.With("no-types", true)))
	expect(last.Epoch == 1 && last.Done == 6 && last.Loss > 0 && last.DevF1 >= 0)
	expect(slices.Equal(model.Labels(), []string{"a_fondé", "né_à_🏠"}))
	expect(holds(must(model.Describe()), "a_fondé") && holds(must(model.Evaluate(ctx, examples)), "macro_f1"))
	expect(holds(must(relgraph.EvaluateLabels([]string{"é", "é"}, []string{"é", ""})), `"recall":50`))
	expect(hasCode(errorOf(relgraph.EvaluateLabels([]string{"a"}, nil)), relgraph.CodeArgument))
	expect(holds(must(relgraph.Experiment(ctx, "plan.json", "encoder", "runs")), `"runs":[{`))
	check(relgraph.CheckModelDestination("modèle"))
}

func retrieval(examples, input *relgraph.Batch) {
	brief := []relgraph.Option{relgraph.With("epochs", 1), relgraph.With("by", "graph")}
	check(must(relgraph.TrainEmbedder(ctx, "encoder", examples, brief...)).Save("embedder"))
	embedder := must(relgraph.TrainEmbedderPenman(ctx, "embedder", penman, brief...))
	expect(holds(must(embedder.Describe()), `"by":"graph"`))
	expect(len(must(embedder.EmbedPenman(ctx, penman))[1].Vector) == embedder.Width())

	check(relgraph.CheckIndexDestination("índice"))
	index := must(relgraph.OpenIndex("índice"))
	expect(must(index.Len()) == 6 && holds(must(index.Describe()), `"pairs":6`))
	prompter := must(relgraph.NewPrompter(index))
	row := must(prompter.Prompt(ctx, index, input))[0]
	expect(strings.Contains(row.Prompt, "Café Lumen") && row.Neighbours[0].Context != "")
	expect(must(prompter.Read("a_fondé", false)).Label == "a_fondé" && must(prompter.Read("", true)).Label == "")
}

func stopping(input *relgraph.Batch) {
	model := must(relgraph.OpenModel("modèle"))
	cancellable, cancel := context.WithCancel(ctx)
	defer cancel()
	_, err := model.Classify(cancellable, input, relgraph.WithProgress(func(relgraph.Progress) { cancel() }))
	expect(errors.Is(err, context.Canceled))
	expect(hasCode(errorOf(model.Classify(ctx, input, relgraph.With("tpo", 1))), relgraph.CodeArgument))

	defer func() { expect(recover() == "mine") }()
	model.Classify(ctx, input, relgraph.WithProgress(func(relgraph.Progress) { panic("mine") }))
}

func closingInMidCall(input *relgraph.Batch) {
	model, batch := must(relgraph.OpenModel("modèle")), must(relgraph.ParseBatch(must(input.JSONL())))
	expected := must(model.Classify(ctx, input))[2].JSON
	closeBoth := relgraph.WithProgress(func(relgraph.Progress) { check(errors.Join(model.Close(), batch.Close())) })
	expect(must(model.Classify(ctx, batch, closeBoth))[2].JSON == expected)
	expect(errorOf(model.Classify(ctx, input)) == relgraph.ErrClosed && errorOf(batch.JSONL()) == relgraph.ErrClosed)

	collect := relgraph.WithProgress(func(relgraph.Progress) { runtime.GC(); runtime.GC() })
	expect(must(must(relgraph.OpenModel("modèle")).Classify(ctx, input, collect))[2].JSON == expected)
}

func closingAmongGoroutines(input *relgraph.Batch) {
	index := must(relgraph.OpenIndex("índice"))
	var started, ended sync.WaitGroup
	for i := range 4 {
		example := relgraph.Document{
			Text:      "Ann met Bob " + strconv.Itoa(i),
			Entities:  []relgraph.Entity{{Start: 0, End: 3}, {Start: 8, End: 11}},
			Relations: []relgraph.Relation{{Head: 0, Tail: 1, Label: "met"}},
		}
		started.Add(1)
		ended.Add(1)
		go func() {
			defer ended.Done()
			check(index.Add(ctx, must(relgraph.NewBatch(example))))
			started.Done()
			rows, err := index.Retrieve(ctx, input)
			for ; err == nil; rows, err = index.Retrieve(ctx, input) {
				expect(len(rows) == 3)
			}
			expect(err == relgraph.ErrClosed)
		}()
	}
	started.Wait()
	expect(must(index.Len()) == 10)
	check(index.Close())
	ended.Wait()
}
