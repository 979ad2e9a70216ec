package solve

import (
	"slices"
	"sync"

	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"

	"proofmill/internal/curve"
)

// Plan is a circuit's instructions, rewritten once with everything that does not depend on the witness: which wire
// each constraint is solved for, which arithmetic each term needs, and where divisions must be finished.
// It keeps no reference to the circuit. A nil plan leaves every witness to gnark's solver.
type Plan struct {
	code   []uint32
	starts []int // Where each of gnark's instructions is in the code.

	// The code names a value by its slot. The wires have the first slots, and the constants follow them.
	wires     int
	constants []scalar

	coefficients  []coefficient // By gnark's numbers.
	hintIDs       []solver.HintID
	tables        [][]int // Where each entry of a lookup table is in entryCode.
	entryCode     []uint32
	divisionCount int
	mostInputs    int // Of any hint.

	memories sync.Pool
}

// An instruction is one of these words and its operands. sums.go has the format of a sum.
const (
	opAssert          = iota // The sums a, b and c.
	opMultiply               // A wire, and two sums.
	opDivide                 // A wire, the dividend and the divisor.
	opFinishDivisions        // The next instruction reads a wire that a division in the batch will give.
	opHint                   // The hint's place in hintIDs, its first output, the counts of outputs and inputs, the inputs.
	opLookUp                 // The table, its first output, the counts of usable entries and indices, the indices.

	// With this bit in opMultiply or opDivide, two more operands follow: the sum of the terms beside the unknown one,
	// and the slot of the inverse of its coefficient. Then wire = (result − sum) · inverse.
	adjustBit = 8
)

// In gnark's calldata a term is two words: the number of a coefficient, and a wire.
const termWords = 2

// planner follows the instructions in order, as a solver would.
type planner struct {
	*Plan
	circuit *curve.Circuit

	// The batches of divisions are numbered from 1. readyAt has, for each wire, the number of the first batch during
	// which it can be read, or 0 while it is unknown. For a quotient, that is the batch after its own.
	readyAt []uint32
	batch   uint32 // The present one.

	mustFinish bool // The instruction reads a wire of the present batch.
	needsGnark bool // gnark's solver would fail, and must say why.

	constantSlots map[scalar]uint32
	hintNumbers   map[solver.HintID]uint32
	unreadEntries [][]uint32 // For each blueprint, the rest of its table's calldata.
	instruction   []uint32
	knownTerms    []uint32
	scaledTerms   []uint32
}

// NewPlan returns nil for a circuit that has logs, GKR or a blueprint that is not one of gnark's three for an R1CS.
func NewPlan(circuit *curve.Circuit) *Plan {
	system := circuit.System
	if len(system.Logs) > 0 || system.GkrInfo.Is() || circuit.Wires()+2*len(circuit.Coefficients) >= maxSlots {
		return nil
	}
	p := &planner{
		Plan: &Plan{
			code: make([]uint32, 0, len(system.CallData)), starts: make([]int, len(system.Instructions)),
			wires: circuit.Wires(), coefficients: classify(circuit), tables: make([][]int, len(system.Blueprints)),
		},
		circuit: circuit, readyAt: make([]uint32, circuit.Wires()), batch: 1,
		constantSlots: map[scalar]uint32{curve.One: 0}, hintNumbers: map[solver.HintID]uint32{},
		unreadEntries: make([][]uint32, len(system.Blueprints)),
	}
	p.markKnown(0, uint32(len(system.Public)+len(system.Secret)))
	for i := range system.Instructions {
		instruction := &system.Instructions[i]
		calldata := system.CallData[instruction.StartCallData:]
		switch blueprint := system.Blueprints[instruction.BlueprintID].(type) {
		case *constraint.BlueprintGenericR1C:
			p.planConstraint(calldata)
		case *constraint.BlueprintGenericHint:
			p.planHint(calldata)
		case *constraint.BlueprintLookupHint[constraint.U64]:
			p.planLookup(instruction, calldata, blueprint.EntriesCalldata)
		default:
			return nil
		}
		if p.needsGnark {
			return nil
		}
		p.starts[i] = len(p.code)
		p.code = append(p.code, p.instruction...)
	}
	if slices.Contains(p.readyAt, 0) {
		return nil
	}
	p.code = append(newLarge[uint32](len(p.code))[:0], p.code...)
	return p.Plan
}

func (p *planner) begin(words ...uint32) { p.instruction = append(p.instruction[:0], words...) }

// endReading is called once an instruction's sums are written, and before its outputs are marked.
func (p *planner) endReading() {
	if p.mustFinish {
		p.code = append(p.code, opFinishDivisions)
		p.batch, p.mustFinish = p.batch+1, false
	}
}

func (p *planner) markKnown(first, count uint32) {
	for wire := first; wire < first+count; wire++ {
		p.readyAt[wire] = p.batch
	}
}

// cutSum takes a count of terms and the terms from the start of gnark's calldata.
func cutSum(calldata []uint32) (terms, rest []uint32) {
	end := 1 + termWords*int(calldata[0])
	return calldata[1:end], calldata[end:]
}

// addSums adds the sums at the start of the calldata to the instruction.
func (p *planner) addSums(count uint32, calldata []uint32) {
	for range count {
		var terms []uint32
		terms, calldata = cutSum(calldata)
		p.addSum(terms)
	}
}

func (p *planner) addSum(terms []uint32) { p.instruction = p.appendSum(p.instruction, terms) }

// planConstraint reads calldata that is its own length, the counts of the terms of a, b and c, and the terms.
func (p *planner) planConstraint(calldata []uint32) {
	const sideOfC, noSide = 2, 3
	var sides [3][]uint32
	var factor, wire uint32
	unknownSide, rest := noSide, calldata[4:]
	for side := range sides {
		terms := rest[:termWords*calldata[1+side]]
		sides[side], rest = terms, rest[len(terms):]
		for at := 0; at < len(terms) && unknownSide == noSide; at += termWords {
			if terms[at+1] != constantWire && p.readyAt[terms[at+1]] == 0 {
				unknownSide, factor, wire = side, terms[at], terms[at+1]
				p.knownTerms = append(append(p.knownTerms[:0], terms[:at]...), terms[at+termWords:]...)
			}
		}
	}

	switch unknownSide {
	case noSide:
		p.begin(opAssert)
		for _, terms := range sides {
			p.addSum(terms)
		}
		p.endReading()
		return
	case sideOfC:
		p.begin(opMultiply, wire)
		p.addSum(sides[0])
		p.addSum(sides[1])
	default:
		p.begin(opDivide, wire)
		p.addSum(sides[sideOfC])
		p.addSum(sides[1-unknownSide])
	}
	if len(p.knownTerms) > 0 || factor != constraint.CoeffIdOne {
		p.instruction[0] |= adjustBit
		p.addSum(p.knownTerms)
		p.instruction = append(p.instruction, p.slotOfInverse(factor))
	}
	p.endReading()
	p.markKnown(wire, 1)
	if unknownSide != sideOfC {
		p.readyAt[wire]++
		p.divisionCount++
	}
}

func (p *planner) slotOfInverse(number uint32) uint32 {
	c, field := &p.coefficients[number], &p.circuit.Field
	p.needsGnark = p.needsGnark || curve.IsZero(&c.plain)
	if c.inverseSlot == 0 && c.kind != unit {
		var inverse scalar
		field.Invert(&inverse, &c.montgomery)
		field.Multiply(&inverse, &inverse, &curve.One)
		c.inverseSlot = p.slotOf(inverse)
	}
	return c.inverseSlot
}

func (p *planner) slotOf(constant scalar) uint32 {
	slot, isThere := p.constantSlots[constant]
	if !isThere {
		slot = uint32(p.wires + len(p.constants))
		p.constants, p.constantSlots[constant] = append(p.constants, constant), slot
	}
	return slot
}

// planHint reads calldata that is its own length, the hint's ID, a count of inputs, the inputs, and the range of
// its output wires.
func (p *planner) planHint(calldata []uint32) {
	id, first, end := solver.HintID(calldata[1]), calldata[calldata[0]-2], calldata[calldata[0]-1]
	number, isNumbered := p.hintNumbers[id]
	if !isNumbered {
		number = uint32(len(p.hintIDs))
		p.hintIDs, p.hintNumbers[id] = append(p.hintIDs, id), number
	}
	p.mostInputs = max(p.mostInputs, int(calldata[2]))
	p.begin(opHint, number, first, end-first, calldata[2])
	p.addSums(calldata[2], calldata[3:])
	p.endReading()
	p.markKnown(first, end-first)
}

// planLookup reads calldata that is its own length, how many entries it may use, a count of indices, and the indices.
func (p *planner) planLookup(instruction *constraint.PackedInstruction, calldata, entries []uint32) {
	number, usable, count := uint32(instruction.BlueprintID), calldata[1], calldata[2]
	if len(p.tables[number]) == 0 {
		p.unreadEntries[number] = entries
	}
	for len(p.tables[number]) < int(usable) {
		var terms []uint32
		terms, p.unreadEntries[number] = cutSum(p.unreadEntries[number])
		p.tables[number] = append(p.tables[number], len(p.entryCode))
		p.entryCode = p.appendSum(p.entryCode, terms)
	}
	p.begin(opLookUp, number, instruction.WireOffset, usable, count)
	p.addSums(count, calldata[3:])
	p.endReading()
	p.markKnown(instruction.WireOffset, count)
}
