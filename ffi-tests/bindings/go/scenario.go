// See ../README.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"relgraph"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func readSentences(labelled bool) *relgraph.Batch {
	var documents []relgraph.Document
	for line := range strings.Lines(string(must(os.ReadFile("sentences.tsv")))) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		text, label := cells[1], cells[4]
		entity := func(words, entityType string) relgraph.Entity {
			start := strings.Index(text, words)
			return relgraph.Entity{Start: start, End: start + len(words), Type: entityType}
		}
		if (label != "") == labelled {
			documents = append(documents, relgraph.Document{
				ID:        cells[0],
				Text:      text,
				Entities:  []relgraph.Entity{entity(cells[2], "PERSON"), entity(cells[3], "")},
				Relations: []relgraph.Relation{{Head: 0, Tail: 1, Label: label}},
				AMR:       cells[5],
			})
		}
	}
	return must(relgraph.NewBatch(documents...))
}

func printCells[T any](cells ...T) {
	for _, cell := range cells {
		fmt.Print("\t", cell)
	}
}

func main() {
	fmt.Println("relgraph", relgraph.Version())
	examples, input := readSentences(true), readSentences(false)

	check(must(relgraph.Fit(ctx, "encoder", examples, nil)).Save("modèle"))
	model := must(relgraph.OpenModel("modèle"))
	defer model.Close()
	for _, row := range must(model.Classify(ctx, input, relgraph.With("top", 2))) {
		fmt.Print(row.JSON)
		printCells[any](row.Document, row.ID, row.Head, row.Tail, row.HeadText, row.TailText, row.Label, row.Score)
		for _, it := range row.Top {
			printCells[any](it.Label, it.Score)
		}
		printCells(row.Notes...)
		fmt.Println()
	}

	aligned, _, err := relgraph.Align(ctx, input)
	check(err)
	fmt.Printf("%s", must(aligned.JSONL()))
	for i := range aligned.Len() {
		document := must(aligned.Document(i))
		for _, it := range document.Entities {
			fmt.Println(document.Text[it.Start:it.End])
		}
	}

	embedder := must(relgraph.OpenEmbedder("encoder"))
	for _, row := range must(embedder.Embed(ctx, input)) {
		fmt.Print(row.ID)
		printCells(row.Vector...)
		fmt.Println()
	}

	index := must(relgraph.NewIndex(embedder))
	check(embedder.Close())
	check(index.Add(ctx, examples))
	check(index.Save("índice"))
	for _, row := range must(must(relgraph.OpenIndex("índice")).Retrieve(ctx, input, relgraph.With("k", 3))) {
		fmt.Print(row.JSON)
		printCells(row.Label)
		for _, it := range row.Neighbours {
			printCells[any](it.ID, it.Label, it.Score)
		}
		fmt.Println()
	}

	if _, err := relgraph.OpenModel("égaré 🚫"); hasCode(err, relgraph.CodeModel) {
		fmt.Println("error:", err)
	}
	runChecks(examples, input)
}

func hasCode(err error, code relgraph.Code) bool {
	var failure *relgraph.Error
	return errors.As(err, &failure) && failure.Code == code
}
