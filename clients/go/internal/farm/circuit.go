package farm

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"proofmill/internal/curve"
	"proofmill/internal/format"
)

// After a restore from a backup, a farm may have lost a job or its circuit.
const maxSubmissions = 3

// FindVerifyingKey returns gnark's file of the circuit's verifying key.
type FindVerifyingKey func(*curve.Circuit) ([]byte, error)

// Circuit is one circuit on a farm. Its name is a hash of its key, so every program finds the same one.
type Circuit struct {
	client  *Client
	name    string
	findKey FindVerifyingKey
	adding  sync.Mutex
}

// Open adds the circuit, unless the farm has it.
func (c *Client) Open(circuit *curve.Circuit, key *format.KeyFile, findKey FindVerifyingKey) (*Circuit, error) {
	opened := &Circuit{client: c, name: fmt.Sprintf("gnark-%x", key.Digest()[:16]), findKey: findKey}
	return opened, opened.addIfAbsent(circuit, func() (*format.KeyFile, error) { return key, nil })
}

func (c *Circuit) addIfAbsent(circuit *curve.Circuit, makeKey func() (*format.KeyFile, error)) error {
	c.adding.Lock()
	defer c.adding.Unlock()
	target := "/v1/circuits/" + c.name
	if _, err := c.client.ask(request{method: http.MethodGet, target: target}); !hasCode(err, "unknown_circuit") {
		return err
	}
	verifyingKey, err := c.findKey(circuit)
	if err != nil {
		return err
	}
	key, err := makeKey()
	if err != nil {
		return err
	}
	body := func() (io.Reader, int64) { return key.Open(verifyingKey) }
	_, err = c.client.ask(request{method: http.MethodPut, target: target, body: body})
	if hasCode(err, "forbidden") {
		return &Error{
			Code:  "forbidden",
			Cause: fmt.Sprintf("the farm lacks the circuit %s, and this token may not add it", c.name),
			Hint:  "prove it once with a token of the role admin",
		}
	}
	return err
}

// Where names the circuit on the farm.
func (c *Circuit) Where() string { return c.name + " on the farm" }

// IsUsable is always true, since Prove adds the circuit again if it must.
func (c *Circuit) IsUsable() bool { return true }

// Close leaves the circuit on the farm, where others may use it.
func (c *Circuit) Close() {}

// Commit runs on this host. The solver waits for it, and a job could wait behind others for much longer.
func (c *Circuit) Commit(circuit *curve.Circuit, commitment int, values []curve.Scalar) (point, _ []byte, err error) {
	point, err = circuit.Commit(commitment, values)
	return point, nil, err
}

// Prove returns gnark's raw proof. The kernels' time is not known, and is zero.
func (c *Circuit) Prove(solved *format.Request) (proof []byte, _ time.Duration, err error) {
	body := solved.Encode(func(size int) []byte { return make([]byte, size) })
	submission := request{
		method:         http.MethodPost,
		target:         "/v1/jobs?" + c.jobQuery(),
		body:           func() (io.Reader, int64) { return bytes.NewReader(body), int64(len(body)) },
		idempotencyKey: rand.Text(),
	}
	for range maxSubmissions {
		proof, err = c.runJob(submission)
		if hasCode(err, "unknown_circuit") {
			makeKey := func() (*format.KeyFile, error) { return format.NewKeyFile(solved.Circuit) }
			if err := c.addIfAbsent(solved.Circuit, makeKey); err != nil {
				return nil, 0, err
			}
		} else if !hasCode(err, "unknown_job") {
			break
		}
	}
	if hasCode(err, "unsatisfied_witness") {
		// The solver has checked every constraint, so the witness is not at fault.
		return nil, 0, &Error{
			Code:  "unsatisfied_witness",
			Cause: "the farm found that the proof is not valid",
			Hint:  "the proving key or the verifying key is for another circuit, or is damaged",
		}
	}
	return proof, 0, err
}

func (c *Circuit) jobQuery() string {
	query := url.Values{"circuit": {c.name}, "wait": {waitFor}}
	if priority := c.client.options.Priority; priority != "" {
		query.Set("priority", priority)
	}
	if deadline := c.client.options.Deadline; deadline > 0 {
		query.Set("deadline", fmt.Sprintf("%.3fs", max(deadline, time.Millisecond).Seconds()))
	}
	return query.Encode()
}

// job has the fields of the API's answer that this package reads.
type job struct {
	Error
	ID      string  `json:"id"`
	State   string  `json:"state"`
	Results []Error `json:"results"`
}

func (c *Circuit) runJob(submission request) ([]byte, error) {
	var state job
	if err := c.client.askJSON(submission, &state); err != nil {
		return nil, err
	}
	results := "/v1/jobs/" + url.PathEscape(state.ID) + "/results"
	for state.State == "queued" || state.State == "running" {
		if err := c.client.askJSON(request{method: http.MethodGet, target: results + "?wait=" + waitFor}, &state); err != nil {
			return nil, err
		}
	}
	if state.State == "done" {
		return c.client.ask(request{method: http.MethodGet, target: results + "/0/proof.bin"})
	}
	failure := state.Error
	if len(state.Results) > 0 && state.Results[0].Code != "" {
		failure = state.Results[0]
	}
	failure.Cause = fmt.Sprintf("the farm's job %s ended without a proof: %s", state.ID, failure.Cause)
	return nil, &failure
}
