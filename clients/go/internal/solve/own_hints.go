package solve

import "proofmill/internal/curve"

// ownHints replace the hints of gnark's range checks, lookups and emulated fields, which take most of the time of the
// circuits that use them. The constraints check their results, as they do any hint's.
// One that returns false leaves the call to gnark's function.
var ownHints = map[string]func(w *worker, inputs, outputs []scalar) bool{
	"github.com/consensys/gnark/std/rangecheck.DecomposeHint":       cutIntoLimbs,
	"github.com/consensys/gnark/std/internal/logderivarg.countHint": countQueries,
	"github.com/consensys/gnark/std/math/emulated.polyMvHint":       evaluateEmulated,
	"github.com/consensys/gnark/std/math/emulated.mulHint":          multiplyEmulated,
}

// cutIntoLimbs takes the bits of a value, the bits of a limb, and the value. The lowest limb comes first.
func cutIntoLimbs(_ *worker, inputs, limbs []scalar) bool {
	if len(inputs) != 3 || !curve.IsWord(&inputs[1]) || inputs[1][0] >= 64 {
		return false
	}
	bits, rest := inputs[1][0], inputs[2]
	if word := rest[0]; curve.IsWord(&rest) {
		for i := range limbs {
			limbs[i][0], word = word&(1<<bits-1), word>>bits
		}
		return true
	}
	for i := range limbs {
		limbs[i][0] = rest[0] & (1<<bits - 1)
		shiftDown(&rest, uint(bits))
	}
	return true
}

// countQueries takes a table's count of rows, the length of a row, the rows, and then the queries, which are rows
// too. It gives how often each of the table's rows is queried.
func countQueries(_ *worker, inputs, counts []scalar) bool {
	if len(inputs) < 2 || inputs[1][0] == 0 || inputs[1][0] > uint64(len(inputs)) {
		return false
	}
	length, rows := int(inputs[1][0]), inputs[2:]
	if len(rows)%length != 0 || len(rows)/length <= len(counts) {
		return false
	}
	if length == 1 && isRange(rows[:len(counts)]) {
		return countInRange(rows[len(counts):], counts)
	}
	row := func(i int) []byte { return curve.Reinterpret[byte](rows[i*length:][:length]) }
	var places map[string]int
	for query := len(counts); query < len(rows)/length; query++ {
		// In most tables a row starts with its own number.
		place := int(min(rows[query*length][0], uint64(len(counts))))
		if place == len(counts) || string(row(place)) != string(row(query)) {
			if places == nil {
				places = make(map[string]int, len(counts))
				for i := range counts {
					places[string(row(i))] = i
				}
			}
			var isInTable bool
			if place, isInTable = places[string(row(query))]; !isInTable {
				return false
			}
		}
		counts[place][0]++
	}
	return true
}

// isRange says whether the rows are 0, 1, 2 and so on, as a range check's are.
func isRange(rows []scalar) bool {
	for i := range rows {
		if !curve.AreEqual(&rows[i], &scalar{uint64(i)}) {
			return false
		}
	}
	return true
}

// countInRange counts in short integers, which stay in the cache.
func countInRange(queries, counts []scalar) bool {
	short := make([]uint32, len(counts))
	for i := range queries {
		if !curve.IsWord(&queries[i]) || queries[i][0] >= uint64(len(short)) {
			return false
		}
		short[queries[i][0]]++
	}
	for i, count := range short {
		counts[i][0] = uint64(count)
	}
	return true
}
