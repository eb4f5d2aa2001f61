package relgraph

// #include <relgraph.h>
// extern void goRelgraphObserve(void *user, relgraph_progress *progress);
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"
)

// Option is a setting for a call, which ignores those that do not concern it.
type Option struct {
	name, value string
	observer    func(Progress)
}

// With spells an option as the command line does: --shots 5 is With("shots", 5).
// A flag takes true or false.
func With(name string, value any) Option { return Option{name: name, value: fmt.Sprint(value)} }

// WithProgress has observer called between batches, while the call waits.
// If it panics, the call stops and then panics with the same value.
func WithProgress(observer func(Progress)) Option { return Option{observer: observer} }

// Progress says how far a call has come.
type Progress struct {
	Done, Total int // Pairs when learning, runs in an experiment, else documents. Total is 0 if unknown.
	Epoch       int // Of gradient training, counted from 1.
	EndsEpoch   bool
	Loss, DevF1 float32 // NaN where they do not apply.
}

func (c *call) options(options []Option) *C.relgraph_options {
	var out *C.relgraph_options
	c.check(C.relgraph_options_new(&out))
	c.atEnd(func() { C.relgraph_options_free(out) })
	var observer func(Progress)
	for _, option := range options {
		if option.name == "" && option.value == "" {
			observer = option.observer
		} else {
			c.check(C.relgraph_options_set(out, c.name(option.name), c.name(option.value)))
		}
	}
	if c.ctx != nil && (observer != nil || c.ctx.Done() != nil) {
		c.watch(out, observer)
	}
	return out
}

// watch looks at the context whenever the library reports progress, which is when it can stop.
func (c *call) watch(options *C.relgraph_options, observer func(Progress)) {
	if err := c.ctx.Err(); err != nil {
		c.fail(err)
	}
	var cancel *C.relgraph_cancel
	c.check(C.relgraph_cancel_new(&cancel))
	c.atEnd(func() { C.relgraph_cancel_free(cancel) })
	token := cgo.NewHandle(func(progress Progress) {
		if observer != nil && !c.survives(observer, progress) || c.ctx.Err() != nil {
			C.relgraph_cancel_trigger(cancel)
		}
	})
	c.atEnd(token.Delete)
	c.pinner.Pin(&token)
	trampoline := C.relgraph_observer(C.goRelgraphObserve)
	c.check(C.relgraph_options_set_observer(options, trampoline, unsafe.Pointer(&token)))
	c.check(C.relgraph_options_set_cancel(options, cancel))
}

// survives gives observer its own goroutine, so that not even runtime.Goexit unwinds through C.
func (c *call) survives(observer func(Progress), progress Progress) (returned bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if !returned {
				c.panicked = recover()
			}
		}()
		observer(progress)
		returned = true
	}()
	<-done
	return returned
}

//export goRelgraphObserve
func goRelgraphObserve(user unsafe.Pointer, progress *C.relgraph_progress) {
	(*cgo.Handle)(user).Value().(func(Progress))(Progress{
		Done:      int(progress.done),
		Total:     int(progress.total),
		Epoch:     int(progress.epoch),
		EndsEpoch: progress.ends_epoch != 0,
		Loss:      float32(progress.loss),
		DevF1:     float32(progress.dev_f1),
	})
}
