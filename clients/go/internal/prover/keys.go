package prover

import (
	"runtime"
	"sync"
	"time"

	"proofmill/internal/curve"
	"proofmill/internal/farm"
	"proofmill/internal/format"
	"proofmill/internal/local"
	"proofmill/internal/solve"
)

// keyHolder is a child process or a farm that holds one key. It keeps no reference to gnark's objects, so
// that they can be collected.
type keyHolder interface {
	Commit(circuit *curve.Circuit, commitment int, values []curve.Scalar) (point, knowledge []byte, err error)
	Prove(*format.Request) (proof []byte, kernels time.Duration, err error)
	Where() string
	IsUsable() bool
	Close()
}

// identity tells pairs of a system and a proving key apart without reading them. The addresses alone would
// not notice that another circuit or key was read into the same object.
type identity struct {
	system, provingKey               uintptr
	keyID                            string
	constraints, wires, instructions int
}

func identify(circuit *curve.Circuit) identity {
	return identity{circuit.SystemAt, circuit.ProvingKeyAt, circuit.KeyID(),
		circuit.System.NbConstraints, circuit.Wires(), len(circuit.System.CallData)}
}

// A key on this host serves one call for each processor, and this many more, whose solved witnesses keep the card
// busy. Further calls would only take memory, so they wait.
const spareCalls = 4

// Key is a loaded key.
type Key struct {
	loaded    chan struct{} // Closed once backend or failure is set.
	plan      *solve.Plan
	callSlots chan struct{} // A semaphore for the calls that hold a witness's memory. It is nil with a farm.
	backend   keyHolder
	failure   error
	users     int // The calls under way, and one while the key is in the table.
}

var keys struct {
	sync.Mutex
	table    map[identity]*Key
	settings *settings
}

// Load returns the circuit's loaded key, and loads it if this is the first call. The caller must Release it.
func Load(circuit *curve.Circuit) (*Key, error) {
	id := identify(circuit)
	for {
		key, current, err := join(id)
		if err != nil {
			return nil, err
		}
		if current != nil {
			key.load(current, circuit)
			if key.failure == nil {
				circuit.WhenEitherIsCollected(func() { go drop(id, key) })
			}
		}
		<-key.loaded
		if key.failure == nil && (current != nil || key.backend.IsUsable()) {
			return key, nil
		}
		drop(id, key)
		key.Release()
		if key.failure != nil {
			return nil, key.failure
		}
	}
}

// join counts the caller as a user of the key. If the key is new, it also returns the settings with which the
// caller must load it.
func join(id identity) (*Key, *settings, error) {
	keys.Lock()
	defer keys.Unlock()
	if key := keys.table[id]; key != nil {
		key.users++
		return key, nil, nil
	}
	if keys.settings == nil {
		read, err := newSettings(ConfigFromEnvironment())
		if err != nil {
			return nil, nil, err
		}
		keys.settings, keys.table = read, map[identity]*Key{}
	}
	keys.table[id] = &Key{loaded: make(chan struct{}), users: 2}
	return keys.table[id], keys.settings, nil
}

func (k *Key) load(current *settings, circuit *curve.Circuit) {
	defer close(k.loaded)
	defer Recover(&k.failure)
	k.plan = solve.NewPlan(circuit)
	file, err := format.NewKeyFile(circuit)
	if err != nil {
		k.failure = err
	} else if current.farm != nil {
		k.backend, k.failure = asHolder[*farm.Circuit](current.farm.Open(circuit, file, verifyingKeyForFarm))
	} else {
		k.callSlots = make(chan struct{}, runtime.GOMAXPROCS(0)+spareCalls)
		k.backend, k.failure = asHolder[*local.Process](local.Start(current.local, circuit, file))
	}
}

// asHolder keeps a nil pointer from becoming an interface that is not nil.
func asHolder[Holder keyHolder](holder Holder, err error) (keyHolder, error) {
	if err != nil {
		return nil, err
	}
	return holder, nil
}

// Where names the device or the farm's circuit.
func (k *Key) Where() string { return k.backend.Where() }

// Release ends one use of the key. The last one unloads it.
func (k *Key) Release() {
	keys.Lock()
	k.users--
	isLast := k.users == 0
	keys.Unlock()
	if isLast && k.backend != nil {
		k.backend.Close()
	}
}

func drop(id identity, key *Key) {
	dropIf(func(i identity, k *Key) bool { return i == id && k == key })
}

// Unload drops what was loaded for the proving key at this address. Calls under way finish first.
func Unload(provingKey uintptr) {
	dropIf(func(id identity, _ *Key) bool { return id.provingKey == provingKey })
}

func dropIf(matches func(identity, *Key) bool) {
	var dropped []*Key
	keys.Lock()
	for id, key := range keys.table {
		if matches(id, key) {
			dropped = append(dropped, key)
			delete(keys.table, id)
		}
	}
	keys.Unlock()
	for _, key := range dropped {
		key.Release()
	}
}
