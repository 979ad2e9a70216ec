package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

func TestEachTaskRunsOnceAndAfterTheStageBeforeIt(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var counts []int
	for stage := range 500 {
		counts = append(counts, stage*7%23)
	}
	for _, goroutines := range []int{1, 2, 9} {
		done := make([]atomic.Uint32, len(counts)) // A bit for each task.
		isWhole := func(stage int) bool { return done[stage].Load() == 1<<counts[stage]-1 }
		isInTask := make([]atomic.Bool, goroutines)
		Stages(goroutines, counts, func(goroutine, stage, task int) {
			if isInTask[goroutine].Swap(true) || stage > 0 && !isWhole(stage-1) {
				t.Errorf("task %d of stage %d began too early", task, stage)
			}
			runtime.Gosched()
			isInTask[goroutine].Store(false)
			done[stage].Add(1 << task)
		})
		for stage := range counts {
			if !isWhole(stage) {
				t.Errorf("the tasks of stage %d were %b", stage, done[stage].Load())
			}
		}
	}
}

func TestAPanicOfTheCallerLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	callerHasTask := make(chan struct{})
	func() {
		defer func() { _ = recover() }()
		Stages(4, []int{8, 8}, func(goroutine, _, _ int) {
			if goroutine == 0 {
				close(callerHasTask)
				panic("in a hint")
			}
			<-callerHasTask
		})
	}()
	for end := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("the goroutines go on")
		}
	}
}

func TestTheCallerGetsAHelpersPanicOrExit(t *testing.T) {
	for expected, fail := range map[string]func(){"in a hash": func() { panic("in a hash") }, "a task ended its goroutine": runtime.Goexit} {
		func() {
			defer func() {
				if cause := recover(); cause != expected {
					t.Errorf("expected %q, got %v", expected, cause)
				}
			}()
			helperHasTask := make(chan struct{})
			Stages(2, []int{2, 2}, func(goroutine, _, _ int) {
				if goroutine == 1 {
					close(helperHasTask)
					fail()
				}
				<-helperHasTask
			})
		}()
	}
}
