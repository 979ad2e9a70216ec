// Benchmark times whole Prove calls with the key loaded, Proofmill's and gnark's in turn, on a circuit that
// verifies Groth16 proofs. gnark verifies every proof. The environment says where Proofmill proves.
package main

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	gnark "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/constraint/solver"
	frontendcs "github.com/consensys/gnark/frontend/cs"
	"github.com/consensys/gnark/logger"

	"proofmill/groth16"
	"proofmill/internal/curve"
	"proofmill/internal/prover"
)

var (
	proofs     = flag.Int("proofs", 1, "the size: how many proofs the circuit verifies")
	runs       = flag.Int("runs", 3, "how many times each prover is timed")
	goroutines = flag.Int("goroutines", 24, "how many goroutines measure the throughput; 0 leaves it out")
	duration   = flag.Duration("duration", 10*time.Second, "for how long their calls are counted")

	started = time.Now()
)

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func must[Value any](value Value, err error) Value {
	check(err)
	return value
}

func report(format string, values ...any) {
	fmt.Printf("[%5.1f s] %s\n", time.Since(started).Seconds(), fmt.Sprintf(format, values...))
}

func ms(elapsed time.Duration) string { return fmt.Sprintf("%.0f ms", elapsed.Seconds()*1000) }

func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

type benchmark struct {
	system     constraint.ConstraintSystem
	pk         groth16.ProvingKey
	vk         groth16.VerifyingKey
	assignment witness.Witness
}

func (b *benchmark) verify(proof groth16.Proof) {
	check(gnark.Verify(proof, b.vk, must(b.assignment.Public())))
}

// prove is what groth16.Prove does, with the times of its steps.
func (b *benchmark) prove() (groth16.Proof, prover.Times, error) {
	return prover.Prove(must(curve.View(b.system, b.pk)), b.assignment)
}

// timed starts from a collected heap, so that neither prover pays for the other's garbage.
func timed(call func()) time.Duration {
	runtime.GC()
	start := time.Now()
	call()
	return time.Since(start)
}

// gnarksSolver times gnark's solver alone, which is given a random value for the commitment.
func (b *benchmark) gnarksSolver() time.Duration {
	hint := solver.OverrideHint(solver.GetHintID(frontendcs.Bsb22CommitmentComputePlaceholder),
		func(_ *big.Int, _, outputs []*big.Int) error {
			value := randomScalar()
			value.BigInt(outputs[0])
			return nil
		})
	return timed(func() { must(b.system.Solve(b.assignment, hint)) })
}

// compare subtracts from each prover's call its own solver's time. The commitment's MSM counts as proving.
func (b *benchmark) compare() {
	var ours, ourSolver, oursWithoutSolver, theirs, theirSolver []time.Duration
	for run := 1; run <= *runs; run++ {
		var proof groth16.Proof
		var steps prover.Times
		var err error
		whole := timed(func() { proof, steps, err = b.prove() })
		b.verify(must(proof, err))
		ours, ourSolver = append(ours, whole), append(ourSolver, steps.Solver)
		oursWithoutSolver = append(oursWithoutSolver, whole-steps.Solver)
		report("Proofmill: %s = solver %s + commitment %s + proof %s, of which kernels %s",
			ms(whole), ms(steps.Solver), ms(steps.Commitments), ms(steps.Proof), ms(steps.Kernels))

		theirs = append(theirs, timed(func() { proof, err = gnark.Prove(b.system, b.pk, b.assignment) }))
		b.verify(must(proof, err))
		theirSolver = append(theirSolver, b.gnarksSolver())
		report("gnark:     %s, and its solver alone %s", ms(theirs[run-1]), ms(theirSolver[run-1]))

		solving, own, other := median(theirSolver), median(ours), median(theirs)
		report("medians of %d: whole, %s against %s, %.2f times as fast; without the solver, %s against %s, %.2f times; "+
			"the solver is %.0f%% of Proofmill's call and %.0f%% of gnark's",
			run, ms(own), ms(other), other.Seconds()/own.Seconds(), ms(median(oursWithoutSolver)), ms(other-solving),
			(other-solving).Seconds()/median(oursWithoutSolver).Seconds(),
			100*median(ourSolver).Seconds()/own.Seconds(), 100*solving.Seconds()/other.Seconds())
	}
}

// throughput has each goroutine make calls, and verifies the proofs afterwards. It counts the calls that end within
// the duration, which follows a warm-up of half its length.
func (b *benchmark) throughput(what string, call func() (groth16.Proof, prover.Times, error)) {
	if *goroutines == 0 {
		return
	}
	var made []groth16.Proof
	var kernels time.Duration
	var counted int
	var mutex sync.Mutex
	var callers sync.WaitGroup
	runtime.GC()
	start := time.Now().Add(*duration / 2)
	for range *goroutines {
		callers.Add(1)
		go func() {
			defer callers.Done()
			for time.Since(start) < *duration {
				proof, steps, err := call()
				mutex.Lock()
				made = append(made, must(proof, err))
				if elapsed := time.Since(start); elapsed >= 0 && elapsed < *duration {
					counted, kernels = counted+1, kernels+steps.Kernels
				}
				mutex.Unlock()
			}
		}()
	}
	callers.Wait()
	for _, proof := range made {
		b.verify(proof)
	}
	report("%s from %d goroutines: %d proofs in %s, %.2f a second; a card's kernels ran for %.0f%% of the time",
		what, *goroutines, counted, ms(*duration), float64(counted)/duration.Seconds(), 100*kernels.Seconds()/duration.Seconds())
}

func main() {
	flag.Parse()
	if *proofs < 1 || *runs < 1 || *goroutines < 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	logger.Disable()
	var b benchmark
	b.system, b.assignment = compileBatch(*proofs)
	system := b.system.(*cs.R1CS)
	report("compiled: %d constraints (2^%.2f), %d internal wires, %d committed, on %d processors",
		system.NbConstraints, math.Log2(float64(system.NbConstraints)), system.NbInternalVariables,
		len(system.CommitmentInfo.(constraint.Groth16Commitments)[0].PrivateCommitted), runtime.GOMAXPROCS(0))
	b.pk, b.vk = quickSetup(system)
	check(groth16.AddVerifyingKey(b.vk))
	report("made the keys")

	circuit := must(curve.View(b.system, b.pk))
	key := must(prover.Load(circuit))
	defer key.Release()
	report("loaded the key: %s", key.Where())
	solved := must(key.Solve(circuit, b.assignment))
	proof, steps, err := key.Prove(solved)
	b.verify(must(proof, err))
	report("warmed up: solver %s + commitment %s + proof %s", ms(steps.Solver), ms(steps.Commitments), ms(steps.Proof))

	b.throughput("solved witnesses", func() (groth16.Proof, prover.Times, error) { return key.Prove(solved) })
	b.compare()
	b.throughput("whole calls", b.prove)
}
