package parallel

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

// A stage may take less time than waking a processor does. So a goroutine that has no task looks for one for this
// long before it sleeps.
const spinTime = 500 * time.Microsecond

type stages struct {
	ends        []int64 // The tasks of all stages are numbered in one sequence. Each stage's numbers end here.
	taken, done atomic.Int64
	abandoned   atomic.Bool // A task has not returned, so the later stages will never begin.
	helperPanic atomic.Pointer[any]
	body        func(goroutine, stage, task int)
}

// Stages calls body for each task of each stage, given the stages' counts of tasks. A stage begins when the one before
// it has ended. It uses at most this many goroutines, each of which passes its own number from zero up.
// A panic in any task is raised in the caller.
func Stages(goroutines int, counts []int, body func(goroutine, stage, task int)) {
	if len(counts) == 0 {
		return
	}
	s := &stages{ends: []int64{0}, body: body}
	for i, count := range counts {
		s.ends = append(s.ends, s.ends[i]+int64(count))
	}
	defer s.abandoned.Store(true)
	for number := 1; number < min(goroutines, slices.Max(counts)); number++ {
		go s.help(number)
	}
	if !s.work(0) {
		panic(*s.helperPanic.Load())
	}
}

// help also notices a task that ends its goroutine.
func (s *stages) help(number int) {
	hasReturned := false
	defer func() {
		if !hasReturned {
			cause := recover()
			if cause == nil {
				cause = "a task ended its goroutine"
			}
			s.helperPanic.CompareAndSwap(nil, &cause)
			s.abandoned.Store(true)
		}
	}()
	s.work(number)
	hasReturned = true
}

// work takes a task only once it can run, so that a goroutine which is not running holds up no other. It
// returns whether all tasks are done.
func (s *stages) work(number int) bool {
	for stage := 0; ; {
		next := s.taken.Load()
		for stage+1 < len(s.ends) && next >= s.ends[stage+1] {
			stage++
		}
		if isReady := s.waitFor(s.ends[stage]); !isReady || stage+1 == len(s.ends) {
			return isReady
		}
		if s.taken.CompareAndSwap(next, next+1) {
			s.body(number, stage, int(next-s.ends[stage]))
			s.done.Add(1)
		}
	}
}

// waitFor returns true once this many tasks are done, and false if they never will be.
func (s *stages) waitFor(tasks int64) bool {
	const spinsPerYield = 1000
	for start := time.Now(); !s.abandoned.Load(); {
		for range spinsPerYield {
			if s.done.Load() >= tasks {
				return true
			}
		}
		if time.Since(start) < spinTime {
			runtime.Gosched()
		} else {
			time.Sleep(spinTime / 4)
		}
	}
	return false
}
