package relgraph

// #include <relgraph.h>
import "C"

import (
	"encoding/json"
	"errors"
	"slices"
	"unsafe"
)

// Row is one line of results: a pair, or a bad document. What it lacks is empty, -1 or NaN.
type Row struct {
	Document             int // Its index in the batch.
	ID                   string
	JSON                 string // The line that the command line prints, unless it has a Vector.
	Err                  error  // Why the document has no answers.
	Head, Tail           int    // Indices of entities.
	HeadText, TailText   string
	Label                string
	Score                float32      // A probability, a share of the vote, or a neighbour's similarity.
	Top                  []LabelScore // As many as the option "top" asks for, best first.
	Notes                []string     // What was missing for the pair.
	Path                 string       // From [Trim], as Penman.
	Edges                int          // The length of that path.
	Vector               []float32    // From [Embedder.Embed].
	Neighbours           []Row        // From [Index.Retrieve], nearest first.
	Context              string       // A neighbour's sentences.
	Prompt, SystemPrompt string       // From [Prompter.Prompt].
}

// LabelScore is a label and its probability.
type LabelScore struct {
	Label string
	Score float32
}

func takeRows(results *C.relgraph_results) []Row {
	defer C.relgraph_results_free(results)
	rows := make([]Row, C.relgraph_results_count(results))
	for i := range rows {
		rows[i] = copyRow(C.relgraph_results_row(results, C.size_t(i)))
	}
	return rows
}

// RELGRAPH_NONE becomes -1 as an int.
func copyRow(row *C.relgraph_row) Row {
	var top []LabelScore
	topLabel := func(rank C.size_t) *C.char { return C.relgraph_row_top_label(row, rank) }
	for rank, label := range list(topLabel, goString) {
		top = append(top, LabelScore{label, float32(C.relgraph_row_top_score(row, C.size_t(rank)))})
	}
	note := func(index C.size_t) *C.char { return C.relgraph_row_note(row, index) }
	neighbour := func(rank C.size_t) *C.relgraph_row { return C.relgraph_row_neighbour(row, rank) }
	vector := (*float32)(unsafe.Pointer(C.relgraph_row_vector(row)))
	var line string
	if vector == nil { // Spelling one out is slow.
		line = goString(C.relgraph_row_json(row))
	}
	return Row{
		Document:     int(C.relgraph_row_document(row)),
		ID:           goString(C.relgraph_row_id(row)),
		JSON:         line,
		Err:          copyError(C.relgraph_row_error(row)),
		Head:         int(C.relgraph_row_head(row)),
		Tail:         int(C.relgraph_row_tail(row)),
		HeadText:     goString(C.relgraph_row_head_text(row)),
		TailText:     goString(C.relgraph_row_tail_text(row)),
		Label:        goString(C.relgraph_row_label(row)),
		Score:        float32(C.relgraph_row_score(row)),
		Top:          top,
		Notes:        list(note, goString),
		Path:         goString(C.relgraph_row_path(row)),
		Edges:        int(C.relgraph_row_edges(row)),
		Vector:       slices.Clone(unsafe.Slice(vector, C.relgraph_row_vector_length(row))),
		Neighbours:   list(neighbour, copyRow),
		Context:      goString(C.relgraph_row_context(row)),
		Prompt:       goString(C.relgraph_row_prompt(row)),
		SystemPrompt: goString(C.relgraph_row_system_prompt(row)),
	}
}

// Report holds a call's figures, and the errors that it went on after.
type Report struct {
	JSON json.RawMessage // An object, for [json.Unmarshal].
	Err  error           // Joins the errors for which the command line would exit with status 1.
}

func takeReport(report *C.relgraph_report) Report {
	defer C.relgraph_report_free(report)
	fault := func(index C.size_t) *C.relgraph_error { return C.relgraph_report_error(report, index) }
	return Report{
		JSON: json.RawMessage(goString(C.relgraph_report_json(report))),
		Err:  errors.Join(list(fault, copyError)...),
	}
}
