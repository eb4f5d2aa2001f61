package relgraph

import (
	"runtime"
	"sync"
)

// handle owns a pointer, and frees it once it is closed and no call is using it.
type handle[P any] struct {
	mutex   sync.Mutex
	pointer P
	free    func(P)
	calls   int
	closed  bool
}

func own[P any](pointer P, free func(P)) *handle[P] {
	h := &handle[P]{pointer: pointer, free: free}
	runtime.SetFinalizer(h, (*handle[P]).Close)
	return h
}

// Close frees the library's memory, as soon as the calls in progress have returned.
// It does not wait for them, never fails, and may be called again.
func (h *handle[P]) Close() error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if !h.closed && h.calls == 0 {
		h.free(h.pointer)
	}
	h.closed = true
	return nil
}

// use lends the pointer until c ends.
func (h *handle[P]) use(c *call) P {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.closed {
		c.fail(ErrClosed)
	}
	h.calls++
	c.atEnd(h.release)
	return h.pointer
}

func (h *handle[P]) release() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.calls--; h.closed && h.calls == 0 {
		h.free(h.pointer)
	}
}
