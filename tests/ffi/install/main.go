// Classify prints the relations of INPUT.jsonl according to MODEL, as the command line does.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"relgraph"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	batch := must(relgraph.OpenBatch(os.Args[1]))
	model := must(relgraph.OpenModel(os.Args[2]))
	for _, row := range must(model.Classify(context.Background(), batch)) {
		fmt.Println(row.JSON)
	}
}
