package solve

import (
	"sync/atomic"

	"proofmill/internal/parallel"
)

// gnark's compiler sorts the instructions into levels. Those of one level do not depend on one another.

const minTaskSize, maxTaskSize = 32, 2048

// stage is one level that the workers share, or a series of small levels that one worker takes.
type stage struct {
	levels [][]uint32
	grain  int // The instructions of a level in one task.
}

func stagesOf(levels [][]uint32, workers int) (stages []stage, taskCounts []int) {
	for len(levels) > 0 {
		count := 1
		for count < len(levels) && max(len(levels[0]), len(levels[count])) <= minTaskSize {
			count++
		}
		grain := min(max(len(levels[0])/(4*workers), minTaskSize), maxTaskSize)
		stages = append(stages, stage{levels[:count], grain})
		taskCounts = append(taskCounts, max((len(levels[0])+grain-1)/grain, 1))
		levels = levels[count:]
	}
	return stages, taskCounts
}

func (r *run) solveByLevels() error {
	var failure atomic.Pointer[error]
	stages, taskCounts := stagesOf(r.circuit.System.Levels, r.workerCount)
	parallel.Stages(r.workerCount, taskCounts, func(number, stage, task int) {
		w, grain := r.workers[number], stages[stage].grain
		for _, level := range stages[stage].levels {
			if failure.Load() != nil {
				return
			}
			if err := w.executeAll(level[task*grain : min(len(level), (task+1)*grain)]); err != nil {
				first := err
				failure.CompareAndSwap(nil, &first)
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *worker) executeAll(instructions []uint32) error {
	for _, index := range instructions {
		if err := w.execute(w.code[w.starts[index]:], 1); err != nil {
			return err
		}
	}
	w.finishDivisions()
	return nil
}
