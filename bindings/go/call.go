package relgraph

// #include <relgraph.h>
import "C"

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// call is the scope of an exported function, which begins with `defer c.end(&err)`.
// The first failure leaves the function with that error, so arguments convert in place.
type call struct {
	ctx      context.Context // Nil unless the function takes one.
	cleanups []func()
	pinner   runtime.Pinner
	panicked any // What a progress function panicked with.
}

type failure struct{ error }

func (c *call) fail(err error) { panic(failure{err}) }

func (c *call) refuse(format string, values ...any) {
	c.fail(&Error{Code: CodeArgument, Message: fmt.Sprintf(format, values...)})
}

func (c *call) atEnd(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

func (c *call) end(err *error) {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	c.pinner.Unpin()
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
	if c.panicked != nil {
		panic(c.panicked)
	}
}

func (c *call) check(e *C.relgraph_error) {
	if e == nil {
		return
	}
	defer C.relgraph_error_free(e)
	if Code(C.relgraph_error_code(e)) == CodeCancelled && c.ctx.Err() != nil {
		c.fail(c.ctx.Err())
	}
	c.fail(copyError(e))
}

// name is a string that ends with a NUL.
func (c *call) name(name string) *C.char {
	if strings.IndexByte(name, 0) >= 0 {
		c.refuse("%q holds a NUL", name)
	}
	return data(name + "\x00")
}

func (c *call) optionalName(name string) *C.char {
	if name == "" {
		return nil
	}
	return c.name(name)
}

func (c *call) size(number int) C.size_t {
	if number < 0 {
		c.refuse("%d is negative", number)
	}
	return C.size_t(number)
}

func takeText(text *C.relgraph_text) string {
	defer C.relgraph_text_free(text)
	start := (*byte)(unsafe.Pointer(C.relgraph_text_data(text)))
	return string(unsafe.Slice(start, C.relgraph_text_length(text)))
}

// data and length pass contents without a copy, since the library keeps no pointer.
func data(contents string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(contents))) }

func length(contents string) C.size_t { return C.size_t(len(contents)) }

// list copies the items that get gives before its first NULL.
func list[P comparable, T any](get func(C.size_t) P, convert func(P) T) (items []T) {
	var null P
	for item := get(0); item != null; item = get(C.size_t(len(items))) {
		items = append(items, convert(item))
	}
	return items
}

func goString(name *C.char) string { return C.GoString(name) }
