// See ../bindings.py.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"relgraph"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	model, file := must(relgraph.OpenModel("model")), must(relgraph.OpenBatch("batch.jsonl"))
	documents := make([]relgraph.Document, file.Len())
	for i := range documents {
		documents[i] = must(file.Document(i))
	}

	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		start := time.Now()
		batch := must(relgraph.NewBatch(documents...))
		rows := must(model.Classify(context.Background(), batch))
		batch.Close()
		elapsed, scores := time.Since(start), 0.0
		for _, row := range rows {
			scores += float64(row.Score)
		}
		fmt.Println(elapsed.Nanoseconds(), scores)
	}
}
