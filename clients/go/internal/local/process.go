// Package local proves in a child process, the proofmill program, which holds one key.
// systems/gnark/worker/local_prover.hpp describes what passes between the two.
//
// A process, unlike a library, needs no cgo, and a fault of the card's driver cannot end the caller.
package local

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"proofmill/internal/curve"
	"proofmill/internal/format"
	"proofmill/internal/parallel"
)

const (
	maxProofChannels = 2
	maxAnswerBytes   = 1 << 20
)

// Options are empty for the defaults.
type Options struct {
	Program string
	Device  string
}

// Process is safe to use from many goroutines, except that no call may be under way during Close.
type Process struct {
	command   *exec.Cmd
	complaint lastLines
	ended     chan struct{}
	device    string

	all                 []*channel
	commitments, proofs chan *channel // Those that are free.
	wiping              sync.WaitGroup
}

// Start returns once the key is loaded.
func Start(options Options, circuit *curve.Circuit, key *format.KeyFile) (*Process, error) {
	program := options.Program
	if program == "" {
		program = "proofmill"
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, fmt.Errorf("%w; install Proofmill, or set PROOFMILL_PROGRAM or PROOFMILL_FARM_URL", err)
	}
	process := &Process{
		command:     exec.Command(path, "gnark-prover"),
		ended:       make(chan struct{}),
		commitments: make(chan *channel, 1),
		proofs:      make(chan *channel, maxProofChannels),
	}
	if options.Device != "" {
		process.command.Args = append(process.command.Args, "--device", options.Device)
	}
	if err := process.launch(circuit, key); err != nil {
		process.closeChannels()
		return nil, fmt.Errorf("cannot start %s: %w", path, err)
	}
	greeting, _, err := process.receive(process.all[0])
	if err == nil && (len(greeting) == 0 || greeting[0] == 0 || greeting[0] > maxProofChannels) {
		err = fmt.Errorf("%s does not answer as Proofmill does", path)
	}
	if err != nil {
		process.Close()
		return nil, err
	}
	process.device = string(greeting[1:])
	process.commitments <- process.all[0]
	for _, one := range process.all[1 : 1+greeting[0]] {
		process.proofs <- one
	}
	for _, one := range process.all[:1+greeting[0]] {
		wipe(one.memory) // Maps its pages here too, which the first call would otherwise wait for.
	}
	return process, nil
}

func (p *Process) launch(circuit *curve.Circuit, key *format.KeyFile) error {
	// The child must hold the only copies of these, so that its end shows as the end of the sockets.
	defer func() {
		for _, file := range p.command.ExtraFiles {
			file.Close()
		}
	}()
	keyFile, err := newMemoryFile("proving key")
	if err != nil {
		return err
	}
	p.command.ExtraFiles = []*os.File{keyFile}
	content, _ := key.Open(nil)
	if _, err := io.Copy(keyFile, content); err != nil {
		return err
	}

	mostCommitted := 1
	for _, commitment := range circuit.Commitments {
		mostCommitted = max(mostCommitted, len(commitment.PrivateCommitted))
	}
	for i := range 1 + maxProofChannels {
		size := format.MaxRequestBytes(circuit) + len(circuit.Commitments)*circuit.G1Bytes
		if i == 0 {
			size = mostCommitted * scalarBytes
		}
		one, err := newChannel(size, &p.command.ExtraFiles)
		if err != nil {
			return err
		}
		p.all = append(p.all, one)
	}

	p.command.Stderr = &p.complaint
	detach(p.command)
	if err := p.command.Start(); err != nil {
		return err
	}
	go func() {
		_ = p.command.Wait() // ProcessState has the outcome.
		close(p.ended)
	}()
	return nil
}

// Where names the device.
func (p *Process) Where() string { return p.device }

// IsUsable is false once the child has ended.
func (p *Process) IsUsable() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Close ends the child, and frees the shared memory.
func (p *Process) Close() {
	p.stop()
	p.wiping.Wait()
	p.closeChannels()
}

func (p *Process) stop() {
	_ = p.command.Process.Kill() // It fails only if the child has ended.
	<-p.ended
}

func (p *Process) closeChannels() {
	for _, one := range p.all {
		one.close()
	}
}

const scalarBytes = 32

// Commit returns a commitment and its term of the proof of knowledge, as raw points.
func (p *Process) Commit(_ *curve.Circuit, commitment int, values []curve.Scalar) (point, knowledge []byte, err error) {
	one := <-p.commitments
	used := one.memory[:len(values)*scalarBytes]
	defer p.release(p.commitments, one, used)
	parallel.Ranges(len(values), 1<<14, func(begin, end int) {
		copy(curve.Reinterpret[curve.Scalar](used)[begin:], values[begin:end])
	})
	both, _, err := p.call(one, len(used), commitment)
	return both[:len(both)/2], both[len(both)/2:], err
}

// Prove returns gnark's raw proof, and the time for which a card's kernels ran.
func (p *Process) Prove(request *format.Request) ([]byte, time.Duration, error) {
	one := <-p.proofs
	used := request.Encode(func(size int) []byte { return one.memory[:size] })
	used = one.memory[:len(used)+copy(one.memory[len(used):], bytes.Join(request.Knowledge, nil))]
	defer p.release(p.proofs, one, used)
	return p.call(one, len(used), 0)
}

// release wipes the secrets from a channel in the background, and then makes it free.
func (p *Process) release(free chan<- *channel, one *channel, used []byte) {
	p.wiping.Add(1)
	go func() {
		defer p.wiping.Done()
		wipe(used)
		free <- one
	}()
}

func wipe(memory []byte) {
	parallel.Ranges(len(memory), 4<<20, func(begin, end int) { clear(memory[begin:end]) })
}

func (p *Process) call(one *channel, size, commitment int) ([]byte, time.Duration, error) {
	if err := binary.Write(one.socket, binary.LittleEndian, [2]uint64{uint64(size), uint64(commitment)}); err != nil {
		return nil, 0, p.explainEnd()
	}
	return p.receive(one)
}

func (p *Process) receive(one *channel) ([]byte, time.Duration, error) {
	var head struct {
		Status, Length uint32
		KernelMs       float64
	}
	if err := binary.Read(one.socket, binary.LittleEndian, &head); err != nil || head.Length > maxAnswerBytes {
		return nil, 0, p.explainEnd()
	}
	content := make([]byte, head.Length)
	if _, err := io.ReadFull(one.socket, content); err != nil {
		return nil, 0, p.explainEnd()
	}
	const environment = 3
	if head.Status == environment {
		p.stop() // A card that has failed is usable again only in a new process.
	}
	if head.Status != 0 {
		return nil, 0, errors.New(string(content))
	}
	return content, time.Duration(math.Round(head.KernelMs * float64(time.Millisecond))), nil
}

// explainEnd is for a socket that has closed, which means that the child is ending.
func (p *Process) explainEnd() error {
	select {
	case <-p.ended:
	case <-time.After(10 * time.Second):
		p.stop()
	}
	said := strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimSpace(string(p.complaint)), "\n", "; ")), " ")
	if said == "" {
		return fmt.Errorf("%s ended (%s)", p.command.Path, p.command.ProcessState)
	}
	return fmt.Errorf("%s ended (%s): %s", p.command.Path, p.command.ProcessState, strings.TrimPrefix(said, "error: "))
}

// lastLines keeps the end of what is written to it.
type lastLines []byte

func (l *lastLines) Write(text []byte) (int, error) {
	*l = append(*l, text...)
	*l = (*l)[max(0, len(*l)-2000):]
	return len(text), nil
}
