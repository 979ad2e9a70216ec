package format

import (
	"bytes"
	"encoding/binary"

	"proofmill/internal/curve"
	"proofmill/internal/parallel"
)

const (
	requestMagic = "gnark-witness\x00\x00\x01"
	scalarBytes  = 32
	blockWires   = 64
	blockBytes   = 16
	taskWires    = 256 * blockWires
)

// Request is a solved witness.
type Request struct {
	Circuit     *curve.Circuit
	Wires       []curve.Scalar // Plain integers.
	Commitments [][]byte       // Raw points.
	Knowledge   [][]byte       // Each commitment's term of the proof of knowledge, if a child process made it. Not encoded.
}

// MaxRequestBytes is the size of a request in which no wire is zero or one.
func MaxRequestBytes(circuit *curve.Circuit) int {
	head := len(header(requestMagic, circuit)) + (len(circuit.System.Public)-1)*scalarBytes +
		len(circuit.Commitments)*(scalarBytes+circuit.G1Bytes)
	return head + masksBytes(circuit.Wires()) + circuit.Wires()*scalarBytes
}

func masksBytes(wires int) int { return (wires + blockWires - 1) / blockWires * blockBytes }

// Encode writes the request into the memory that allocate gives, and returns that.
func (r *Request) Encode(allocate func(size int) []byte) []byte {
	head := r.head()

	// Zeros and ones are only marked. The other values are listed, so each task must know where its own begin.
	starts := make([]int, (len(r.Wires)+taskWires-1)/taskWires+1)
	parallel.Ranges(len(r.Wires), taskWires, func(begin, end int) {
		listed := 0
		for i := begin; i < end; i++ {
			if !curve.IsBit(&r.Wires[i]) {
				listed++
			}
		}
		starts[begin/taskWires+1] = listed
	})
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}

	listAt := len(head) + masksBytes(len(r.Wires))
	out := allocate(listAt + starts[len(starts)-1]*scalarBytes)
	masks := curve.Reinterpret[[2]uint64](out[copy(out, head):listAt])
	list := curve.Reinterpret[curve.Scalar](out[listAt:])
	parallel.Ranges(len(r.Wires), taskWires, func(begin, end int) {
		next := starts[begin/taskWires]
		for first := begin; first < end; first += blockWires {
			var ones, full uint64
			for i := first; i < min(end, first+blockWires); i++ {
				if value := &r.Wires[i]; curve.IsBit(value) {
					ones |= value[0] << (i - first)
				} else {
					full |= 1 << (i - first)
					list[next] = *value
					next++
				}
			}
			masks[first/blockWires] = [2]uint64{ones, full}
		}
	})
	return out
}

// HasOwnCommitments says whether a raw proof has the commitments from which the derived values were hashed.
func (r *Request) HasOwnCommitments(proof []byte) bool {
	list := binary.BigEndian.AppendUint32(nil, uint32(len(r.Commitments)))
	list = append(list, bytes.Join(r.Commitments, nil)...)
	listAt := 4 * r.Circuit.G1Bytes
	return len(proof) == listAt+len(list)+r.Circuit.G1Bytes && bytes.HasPrefix(proof[listAt:], list)
}

func (r *Request) head() []byte {
	var inputs []curve.Scalar
	for wire := 1; wire < len(r.Circuit.System.Public); wire++ {
		inputs = append(inputs, r.Wires[wire])
	}
	for _, commitment := range r.Circuit.Commitments {
		inputs = append(inputs, r.Wires[commitment.CommitmentIndex])
	}
	head := append(header(requestMagic, r.Circuit), curve.Reinterpret[byte](inputs)...)
	return append(head, bytes.Join(r.Commitments, nil)...)
}
