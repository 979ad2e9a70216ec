package solve

import (
	"sync/atomic"

	"github.com/consensys/gnark/constraint"

	"proofmill/internal/curve"
)

// table is one call's view of a lookup table, whose entries are sums of terms.
type table struct {
	entries [][]uint32
	values  []atomic.Pointer[scalar] // Of the entries that have been looked up.
}

func newTable(calldata []uint32) *table {
	var entries [][]uint32
	for ; len(calldata) > 0; calldata = calldata[1+termWords*calldata[0]:] {
		entries = append(entries, calldata)
	}
	return &table{entries, make([]atomic.Pointer[scalar], len(entries))}
}

// lookUp reads calldata that is its own length, how many entries it may use, a count of indices, and the indices.
func (t *table) lookUp(w *worker, instruction *constraint.PackedInstruction, calldata []uint32) error {
	rest := calldata[3:]
	for i := range calldata[2] {
		var index scalar
		rest = w.evaluate(&index, rest)
		if !curve.IsWord(&index) || index[0] >= uint64(calldata[1]) {
			return errLeftToGnark
		}
		value := t.values[index[0]].Load()
		if value == nil {
			value = new(scalar)
			w.evaluate(value, t.entries[index[0]])
			t.values[index[0]].Store(value)
		}
		w.set(instruction.WireOffset+i, value)
	}
	return nil
}
