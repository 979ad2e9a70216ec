// Package parallel spreads a loop over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Ranges calls body on ranges of at most grain indices that together cover [0, count). Every range begins at
// a multiple of grain.
func Ranges(count, grain int, body func(begin, end int)) {
	RangesOn(runtime.GOMAXPROCS(0), count, grain, body)
}

// RangesOn is Ranges on at most this many goroutines.
func RangesOn(goroutines, count, grain int, body func(begin, end int)) {
	var taken atomic.Int64
	work := func() {
		for {
			begin := int(taken.Add(1)-1) * grain
			if begin >= count {
				return
			}
			body(begin, min(count, begin+grain))
		}
	}
	var helpers sync.WaitGroup
	for range min(goroutines, (count+grain-1)/grain) - 1 {
		helpers.Add(1)
		go func() {
			defer helpers.Done()
			work()
		}()
	}
	work()
	helpers.Wait()
}
