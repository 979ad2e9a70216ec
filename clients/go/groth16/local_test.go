package groth16_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend"
	gnark "github.com/consensys/gnark/backend/groth16"

	"proofmill/groth16"
)

// configure changes the environment's config until the test ends. It also unloads every key.
func configure(t *testing.T, change func(*groth16.Config)) {
	t.Helper()
	config := groth16.ConfigFromEnvironment()
	change(&config)
	if err := groth16.Configure(config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = groth16.Configure(groth16.ConfigFromEnvironment()) })
}

func onThisHost(config *groth16.Config) { config.Farm = nil }

// children returns the ids of this process's own children.
func children() (ids []int) {
	for _, path := range must(filepath.Glob("/proc/[0-9]*/stat")) {
		status, err := os.ReadFile(path)
		text := string(status)
		if err == nil && strings.Fields(text[strings.LastIndex(text, ")"):])[2] == strconv.Itoa(os.Getpid()) {
			ids = append(ids, must(strconv.Atoi(strings.Fields(text)[0])))
		}
	}
	return ids
}

func untilNoChild(t *testing.T) {
	t.Helper()
	for end := time.Now().Add(time.Minute); len(children()) > 0; time.Sleep(10 * time.Millisecond) {
		if runtime.GC(); time.Now().After(end) {
			t.Fatal("the child process goes on")
		}
	}
}

func TestTheKeyStaysLoadedUntilItIsUnloaded(t *testing.T) {
	configure(t, onThisHost)
	s := setUp(t, ecc.BN254, 1)
	s.proves(t, 1)
	first := children()
	s.proves(t, 2)
	if later := children(); len(first) != 1 || len(later) != 1 || later[0] != first[0] {
		t.Fatalf("the children were %v, and then %v", first, later)
	}
	groth16.Unload(s.pk)
	if left := children(); len(left) > 0 {
		t.Errorf("%v go on", left)
	}
	s.proves(t, 3)
}

func TestAKeyThatIsGarbageIsUnloaded(t *testing.T) {
	configure(t, onThisHost)
	func() {
		s := &setup{id: ecc.BN254, chain: chainWith(1)}
		s.system = must(s.chain.Compile(s.id))
		s.pk, s.vk, _ = groth16.Setup(s.system)
		s.proves(t, 1)
	}()
	untilNoChild(t)
}

func TestAChildThatWasKilledIsReplaced(t *testing.T) {
	configure(t, onThisHost)
	s := setUp(t, ecc.BN254, 1)
	s.proves(t, 1)
	if err := must(os.FindProcess(children()[0])).Kill(); err != nil {
		t.Fatal(err)
	}
	// This call may be the one that finds the child gone.
	if proof, err := s.prove(2); err != nil {
		requireError(t, proof, err, "signal: killed")
	}
	s.proves(t, 3)
}

func TestCallsPastTheLimitWaitBeforeTheySolve(t *testing.T) {
	configure(t, onThisHost)
	s := setUp(t, ecc.BN254, 0)
	s.proves(t, 1)
	limit := runtime.GOMAXPROCS(0) + 4
	var begun, solving atomic.Int32
	isFull := make(chan struct{})
	fill := sync.OnceFunc(func() { close(isFull) })
	// A prover's option runs as the solver starts.
	count := func(*backend.ProverConfig) error {
		defer solving.Add(-1)
		if now := int(solving.Add(1)); now > limit {
			t.Errorf("%d calls are solving", now)
		} else if now == limit {
			for int(begun.Load()) < 4*limit {
				runtime.Gosched()
			}
			fill()
		}
		<-isFull
		return nil
	}
	var callers sync.WaitGroup
	for seed := range 4 * limit {
		callers.Add(1)
		go func() {
			defer callers.Done()
			assignment := s.witness(seed)
			begun.Add(1)
			if _, err := groth16.Prove(s.system, s.pk, assignment, count); err != nil {
				t.Error(err)
			}
		}()
	}
	callers.Wait()
}

func TestThisHostNeedsNoVerifyingKey(t *testing.T) {
	configure(t, onThisHost)
	s := setUpBy(t, gnark.Setup, ecc.BN254, chainWith(2))
	s.proves(t, 1)
	s.pk = must(groth16.DummySetup(s.system))
	must(s.prove(1))
}

func TestAProgramOrADeviceThatIsAbsent(t *testing.T) {
	s := setUp(t, ecc.BN254, 0)
	configure(t, func(config *groth16.Config) { *config = groth16.Config{Program: filepath.Join(t.TempDir(), "none")} })
	s.fails(t, "no such file", "PROOFMILL_PROGRAM")
	configure(t, func(config *groth16.Config) { *config = groth16.Config{Program: "false"} })
	s.fails(t, "exit status 1")
	configure(t, func(config *groth16.Config) { config.Farm, config.Device = nil, "abacus" })
	s.fails(t, "abacus")
}
