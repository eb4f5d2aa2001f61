// Package relgraph names the relations between entities in text. The manual is docs/go.md.
//
// Spans are half-open and count bytes, so text[entity.Start:entity.End] is the entity.
// Goroutines may share any value of this package, and may close it while others use it.
package relgraph

// #include <relgraph.h>
import "C"

import "errors"

// Version is that of the library that is running.
func Version() string { return C.GoString(C.relgraph_version()) }

// ErrClosed is the error for using a value after its Close.
var ErrClosed = errors.New("relgraph: used after Close")

// Code is the kind of an [Error]. Later versions may add more.
type Code uint32

// The codes of relgraph.h.
const (
	CodeArgument  Code = C.RELGRAPH_ERROR_ARGUMENT
	CodeInput     Code = C.RELGRAPH_ERROR_INPUT
	CodeLimit     Code = C.RELGRAPH_ERROR_LIMIT
	CodeModel     Code = C.RELGRAPH_ERROR_MODEL
	CodeDevice    Code = C.RELGRAPH_ERROR_DEVICE
	CodeIO        Code = C.RELGRAPH_ERROR_IO
	CodeCancelled Code = C.RELGRAPH_ERROR_CANCELLED
	CodeInternal  Code = C.RELGRAPH_ERROR_INTERNAL
)

// Error is a failure that the library reports.
type Error struct {
	Code    Code
	Message string
	Line    int // The line at fault, counted from 1, or 0.
}

func (e *Error) Error() string { return e.Message }

func copyError(e *C.relgraph_error) error {
	if e == nil {
		return nil
	}
	return &Error{
		Code:    Code(C.relgraph_error_code(e)),
		Message: C.GoString(C.relgraph_error_message(e)),
		Line:    int(C.relgraph_error_line(e)),
	}
}
