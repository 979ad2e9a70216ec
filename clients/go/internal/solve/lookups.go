package solve

import "proofmill/internal/curve"

// lookUp keeps the value of each entry that is a sum, since it may be long and may be looked up often.
func (w *worker) lookUp(code []uint32) ([]uint32, error) {
	table, outputs, usable := code[1], w.values[code[2]:][:code[4]], uint64(code[3])
	code = w.evaluateAll(outputs, code[5:])
	for i := range outputs {
		index := outputs[i][0]
		if !curve.IsWord(&outputs[i]) || index >= usable {
			return nil, errLeftToGnark
		}
		value := w.entries[table][index].Load()
		if value == nil {
			value, _ = w.operand(w.entryCode[w.tables[table][index]:], &outputs[i])
			w.entries[table][index].Store(value)
		}
		if value != &outputs[i] {
			outputs[i] = *value
		}
	}
	return code, nil
}
