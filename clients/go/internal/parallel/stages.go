package parallel

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

// A stage may take less time than waking a processor does. So a goroutine that has no task looks for one for this
// long before it sleeps.
const watchTime = 500 * time.Microsecond

type stages struct {
	ends        []int64 // The tasks of all stages are numbered in one sequence. Each stage's numbers end here.
	taken, done atomic.Int64
	abandoned   atomic.Bool // The caller has panicked.
	body        func(goroutine, stage, task int)
}

// Stages calls body for each task of each stage, given the stages' counts of tasks. A stage begins when the one before
// it has ended. It uses at most this many goroutines, each of which passes its own number from zero up.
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
		go s.work(number)
	}
	s.work(0)
}

// work takes a task only once it can run, so that a goroutine which is not running holds up no other.
func (s *stages) work(number int) {
	for stage := 0; ; {
		next := s.taken.Load()
		for stage+1 < len(s.ends) && next >= s.ends[stage+1] {
			stage++
		}
		if !s.waitFor(s.ends[stage]) || stage+1 == len(s.ends) {
			return
		}
		if s.taken.CompareAndSwap(next, next+1) {
			s.body(number, stage, int(next-s.ends[stage]))
			s.done.Add(1)
		}
	}
}

// waitFor returns true once this many tasks are done, and false if they never will be.
func (s *stages) waitFor(tasks int64) bool {
	const looksInTurn = 1000
	for start := time.Now(); !s.abandoned.Load(); {
		for range looksInTurn {
			if s.done.Load() >= tasks {
				return true
			}
		}
		if time.Since(start) < watchTime {
			runtime.Gosched()
		} else {
			time.Sleep(watchTime / 4)
		}
	}
	return false
}
