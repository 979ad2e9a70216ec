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
	RangesOn(runtime.GOMAXPROCS(0), count, grain, func(_, begin, end int) { body(begin, end) })
}

// RangesOn is Ranges on at most this many goroutines, each of which passes its own number from zero up.
func RangesOn(goroutines, count, grain int, body func(goroutine, begin, end int)) {
	var taken atomic.Int64
	work := func(number int) {
		for {
			begin := int(taken.Add(1)-1) * grain
			if begin >= count {
				return
			}
			body(number, begin, min(count, begin+grain))
		}
	}
	var helpers sync.WaitGroup
	for number := 1; number < min(goroutines, (count+grain-1)/grain); number++ {
		helpers.Add(1)
		go func() {
			defer helpers.Done()
			work(number)
		}()
	}
	work(0)
	helpers.Wait()
}
