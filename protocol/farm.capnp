@0xf537590945f92380;
# The farm's protocol. protocol/rpc/fields.hpp maps each field to a member of a C++ struct.
# Add fields and methods at the end and renumber none: older workers speak this protocol, and journals
# store its messages.
# Times are in seconds, and digests are SHA-256.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("proofmill::schema");

interface Coordinator {
  # What a client or a worker calls. protocol/requests.hpp says what each method means and who may call it.

  hello @0 (versions :Versions) -> Versions;
  enrol @1 (token :Text, name :Text, publicKey :Text, ephemeral :Bool) -> (text :Text);

  join @2 (facts :NodeFacts, held :List(HeldAttempt), node :Node, pinned :List(UInt32), process :UInt64)
      -> (takesKeyChanges :Bool);
  report @3 (report :NodeReport);
  deliver @4 (result :AttemptResult, input :Data);
  leave @5 ();
  getManifest @6 (blob :Data) -> Manifest;
  readRange @7 (blob :Data, offset :UInt64, size :UInt32) -> (bytes :Data);

  beginUpload @8 (manifest :Manifest) -> (indices :List(UInt32));
  putChunk @9 (blob :Data, index :UInt32, bytes :Data);
  endUpload @10 (blob :Data);
  addCircuit @11 (circuit :CircuitSpec) -> (text :Text);
  getCircuit @12 (name :Text) -> CircuitSpec;
  submit @13 (submission :Submission) -> (text :Text);
  watch @14 (job :Text, seen :UInt32, atOnce :Bool) -> JobUpdate;
  order @15 (verb :AdminAction, subject :Text, name :Text, count :UInt32,
             lifetime :Float64, grace :Float64, publicKey :Text,
             grant :Grant, sinceMs :Int64, untilMs :Int64) -> (text :Text);
  getOutput @16 (job :Text) -> Output;
  renew @17 (publicKey :Text) -> (text :Text);

  offerBlobs @18 (address :Text, blobs :Data);
  findSource @19 (address :Text, blob :Data, tried :List(UInt32), lastLacksIt :Bool)
      -> (node :UInt32, address :Text);
  checkNode @20 (node :UInt32);
}

interface Node {
  # What the coordinator calls on a worker that has joined.

  assign @0 (work :Work, circuit :CircuitSpec, input :Input, blob :Data);
  withdraw @1 (attempt :UInt64, onlyWaiting :Bool);
  setPace @2 (pace :Pace);
  preload @3 (id :UInt32, circuit :CircuitSpec, optimise :Bool);
  evict @4 (id :UInt32);
}

enum AdminAction {
  # The action of an operator's `order` call.

  status @0;
  timeline @1;
  listCircuits @2;
  removeCircuit @3;
  preload @4;
  evict @5;
  listJobs @6;
  showJob @7;
  cancel @8;
  retry @9;
  drain @10;
  resume @11;
  revoke @12;
  forget @13;
  addToken @14;
  listTokens @15;
  revokeToken @16;
  preloadOptimised @17;
  addClient @18;
  listClients @19;
  revokeClient @20;
  revokeClientWithTokens @21;
  rotateToken @22;
  listAudit @23;
  eraseJob @24;
  verificationKey @25;
  usage @26;
  addJoinToken @27;
  listJoinTokens @28;
  revokeJoinToken @29;
}

struct Versions {
  # The range of protocol versions that one side speaks.

  oldest @0 :UInt16;
  newest @1 :UInt16;
  release @2 :Text;  # The program's version, such as "0.1.0".
  epoch @3 :UInt64;  # In a leader's answer: the number of its term. Zero in a farm that has no standbys.
}

struct Error {
  exitCode @0 :UInt8;  # The ErrorKind: 1, 2 or 3.
  message @1 :Text;  # What went wrong.
  hint @2 :Text;  # What to do about it.
  code @3 :Text;  # The name of the ErrorCode. Release 0.1.0 leaves it empty.
}

# Blobs and circuits

struct BlobRef {
  # Names a file in the blob store by its content.

  digest @0 :Data;  # The hash of the blob's manifest.
  size @1 :UInt64;  # In bytes.
}

struct Manifest {
  size @0 :UInt64;  # In bytes.
  chunks @1 :Data;  # The digest of each chunk of 1 MiB, concatenated.
}

enum Curve {
  bn254 @0;
  bls12381 @1;
}

struct Shape {
  # The dimensions of a circuit.

  curve @0 :Curve;
  variant @1 :UInt16;
  wires @2 :UInt32;
  publicSignals @3 :UInt32;
  logDomain @4 :UInt32;  # The base-2 logarithm of the evaluation domain's size.
}

struct Recipe {
  # A circuit that nodes generate from a seed, for benchmarks and known-answer tests.

  kind @0 :UInt16;
  curve @1 :Curve;
  constraints @2 :UInt64;
  seed @3 :UInt64;
}

struct ShardTask {
  # What one node does for a proof that is split over several.

  enum Kind {
    sum @0;
    synthesise @1;
  }

  kind @0 :Kind;
  begin @1 :UInt32;  # Where its share of the key starts, inclusive.
  end @2 :UInt32;  # Where that share ends, exclusive.
  device @3 :UInt32;  # Which of the node's devices to use.
  mayOptimise @4 :Bool;  # The node may take its slice from the key's optimised form, if it has that.
}

struct CircuitSpec {
  # A circuit has one of: a key; a recipe and a verifying key; the name of a built-in circuit.

  name @0 :Text;
  shape @1 :Shape;
  key @2 :BlobRef;
  program @3 :BlobRef;  # The witness program, if it has one.
  recipe @4 :Recipe;
  verifyingKey @5 :BlobRef;
  busy @6 :Float64;  # Extra CPU time that each synthesis of a recipe spends.
  builtin @7 :Text;  # The name of a built-in circuit.
  system @8 :UInt16;  # The proof system's number.
  keyBytes @9 :UInt64;  # About how much a node must load.
  work @10 :UInt64;  # An estimate of one partition's cost.
  detail @11 :Data;  # Private to the proof system.
  shard @12 :ShardTask;
  forgeable @13 :Bool;  # Whether anyone can forge proofs for the key.
  allowForgeable @14 :Bool;  # Whether the client accepts such a key. It is not stored.
}

# Jobs

enum Priority {
  low @0;
  normal @1;
  high @2;
  critical @3;
}

struct Grant {
  # What the jobs of one token or client may ask of the farm.

  weight @0 :Float64;
  maxQueued @1 :UInt64;  # In partitions; zero for no limit.
  maxPriority @2 :Priority;
  circuits @3 :List(Text);  # Their names; empty for all.
}

struct Input {
  # One partition's input, usually a range of a blob.

  enum Kind {
    packed @0;
    json @1;
    seed @2;
    unreadable @3;
    raw @4;
  }

  kind @0 :Kind;
  place @1 :UInt32;  # The number of the folder for its result.
  blob @2 :UInt32;  # An index into the submission's blobs.
  offset @3 :UInt64;  # Where the range starts in that blob.
  size @4 :UInt64;  # The range's length in bytes.
  seed @5 :UInt64;  # For a recipe, in place of a range.
  digest @6 :Data;  # The hash of the range.
  name @7 :Text;  # For messages, such as the file's name.
  fault @8 :Text;  # Why the client could not read it.
  detail @9 :Data;  # Private to the proof system.
}

struct Submission {
  job @0 :Text;  # The job's id, which the client chooses.
  circuit @1 :Text;  # The circuit's name.
  priority @2 :Priority;
  deadline @3 :Float64;  # Counted from the job's acceptance; zero for none.
  blobs @4 :List(BlobRef);
  inputs @5 :List(Input);
  shards @6 :UInt32;  # How many shards each proof has; zero lets the coordinator choose.
  owner @7 :Text;  # The name of the API token that submitted it, if any.
  closing @8 :Data;  # What the proof system needs to join the partitions' results.
  weight @9 :Float64 = 1;  # Its owner's weight, which the coordinator fills in.
}

struct PartitionResult {
  place @0 :UInt32;  # As in its Input.
  name @1 :Text;  # As in its Input.
  node @2 :Text;  # The name of the node that proved it.
  proof @3 :Data;  # Its coordinates in order, little-endian, in Montgomery form.
  signals @4 :Data;  # 32 little-endian bytes each.
  error @5 :Error;  # Set only if the partition failed.
}

struct JobUpdate {
  # A job's state, and some of its results.

  enum State {
    open @0;
    done @1;
    failed @2;
    cancelled @3;
  }

  state @0 :State;
  curve @1 :Curve;
  partitions @2 :UInt32;  # How many the job has.
  done @3 :UInt32;  # How many have a proof.
  failed @4 :UInt32;  # How many have failed.
  cause @5 :Text;  # Why the job ended with partitions left.
  results @6 :List(PartitionResult);
  system @7 :UInt16;
  requestHash @8 :Text;  # Identifies the job's inputs and key.
  relatives @9 :List(Text);  # The ids of jobs that retries link to this one.
}

struct Output {
  # The files that a job's joined results are written as.

  struct File {
    name @0 :Text;
    bytes @1 :Data;
  }

  files @0 :List(File);
  requestHash @1 :Text;  # Identifies the job's inputs and key.
}

# Attempts

struct Partition {
  job @0 :UInt64;  # The job's number in the journal.
  index @1 :UInt32;
}

struct HeldAttempt {
  # An attempt that a worker still has when it reconnects.

  attempt @0 :UInt64;
  partition @1 :Partition;
}

struct Work {
  # One attempt to prove a partition.

  attempt @0 :UInt64;
  partition @1 :Partition;
  circuit @2 :UInt32;  # The circuit's number in the journal.
  priority @3 :Priority;
  job @4 :Text;  # The job's id, for logs.
  device @5 :Int64 = -1;  # The device for a known-answer test; -1 for any.
}

struct Phase {
  # How long one step of a proof took.

  name @0 :Text;
  ms @1 :Float64;
}

struct Trace {
  # When an attempt reached each stage, in Unix milliseconds; zero if it never did.

  job @0 :Text;
  partition @1 :UInt32;
  device @2 :UInt32;  # An index into the node's devices.
  received @3 :Float64;
  synthesisStart @4 :Float64;
  synthesisEnd @5 :Float64;
  queued @6 :Float64;
  pickedUp @7 :Float64;  # When its upload to the device started.
  deviceStart @8 :Float64;
  deviceEnd @9 :Float64;
  kernelMs @10 :Float64;  # How long its kernels ran.
  uploadBytes @11 :UInt64;
  phases @12 :List(Phase);
}

struct AttemptResult {
  enum Ending {
    proved @0;
    refused @1;
    crashed @2;
    failed @3;
    tooLarge @4;
    returned @5;
  }

  attempt @0 :UInt64;
  partition @1 :Partition;
  ending @2 :Ending;
  error @3 :Error;
  proof @4 :Data;
  signals @5 :Data;  # The public signals of the witness that was proved.
  trace @6 :Trace;
}

# Nodes

struct Device {
  name @0 :Text;
  memoryBytes @1 :UInt64;  # What may be used of a card; zero for a CPU.
}

struct NodeFacts {
  # A node's hardware and settings, sent when it joins.

  devices @0 :List(Device);
  cores @1 :UInt32;
  memoryBytes @2 :UInt64;  # Its budget of host memory.
  circuits @3 :List(Text);  # The names of the circuits that it takes; empty for all.
  systems @4 :List(UInt16);
  circuitFormat @5 :UInt16;  # The newest format of circuits' files that it reads; 1 adds witness graphs.
}

struct KeyState {
  enum Tier {
    fetching @0;
    loading @1;
    disk @2;
    host @3;
    card @4;
  }

  enum Optimisation {
    none @0;
    possible @1;
    pending @2;
    done @3;
    failed @4;
  }

  circuit @0 :UInt32;
  tier @1 :Tier;  # The fastest place in which the node has the key.
  pinned @2 :Bool;  # Whether the key was preloaded, and so is never evicted.
  loadTime @3 :Float64;  # How long the last load took.
  stage @4 :Text;  # The step in progress while it loads or is optimised.
  stagePercent @5 :UInt8;
  optimisation @6 :Optimisation;  # How far the node is from proving with the key's optimised form.
}

struct Counter {
  name @0 :Text;
  value @1 :UInt64;
}

struct NodeReport {
  # A node's heartbeat.

  flow @0 :FlowReport;
  keys @1 :List(KeyState);
  memoryUsedBytes @2 :UInt64;
  fetchedBytes @3 :UInt64;  # Since the node started.
  counters @4 :List(Counter);
  onlyKeyChanges @5 :Bool;  # Whether `keys` omits the keys that have not changed.
  droppedKeys @6 :List(UInt32);  # With `onlyKeyChanges`: the keys that it has ceased to hold.
}

struct CircuitFlow {
  # One circuit's samples since the last report.

  circuit @0 :UInt32;
  inFlight @1 :UInt32;  # Partitions between the start of synthesis and the end of the proof.
  synthesisCap @2 :UInt32;  # The cap under which these syntheses ran.
  syntheses @3 :UInt32;
  synthesisTime @4 :Float64;  # The sum of their times.
  synthesisSquares @5 :Float64;  # The sum of the squares of their times.
  concurrency @6 :Float64;  # The sum, over them, of the mean number that ran at once.
  proofs @7 :UInt32;
  serviceTime @8 :Float64;  # The sum of the proofs' times, by the device's clock.
  deviceTime @9 :Float64;  # The same by the host's clock, divided among overlapping proofs.
}

struct FlowReport {
  # How work moved through a node since its last report.

  span @0 :Float64;  # The time that the report covers.
  paceIssued @1 :Float64;  # The `issued` of the Pace in force.
  paceAge @2 :Float64;  # How long ago that Pace arrived.
  backlog @3 :UInt32;  # Partitions waiting for synthesis.
  synthesising @4 :UInt32;
  queued @5 :UInt32;  # Partitions waiting for a device.
  proving @6 :UInt32;
  finished @7 :UInt32;  # Proofs completed during the span.
  meanQueue @8 :Float64;  # The mean of `queued` over the span.
  busy @9 :Float64;  # How long a device had work, as a mean over the devices.
  heldByNoWork @10 :Float64;  # These five: how long each cause delayed the next synthesis.
  heldByMemory @11 :Float64;
  heldByNetwork @12 :Float64;
  heldByCap @13 :Float64;
  heldByInFlight @14 :Float64;
  circuits @15 :List(CircuitFlow);
}

struct CircuitPace {
  circuit @0 :UInt32;
  interval @1 :Float64;  # The time between the starts of two syntheses.
  synthesisCap @2 :UInt32;  # The most syntheses at once.
  inFlightLimit @3 :UInt32;  # The most partitions in synthesis or waiting for a device.
}

struct Pace {
  # How fast a node may start syntheses.

  issued @0 :Float64;  # When the pacer made it, by the pacer's clock.
  burst @1 :UInt32;  # How many starts may run ahead of the rate.
  circuits @2 :List(CircuitPace);
}
