#pragma once

// Maps each member of a message's struct to its field in protocol/farm.capnp. One list serves both
// directions: `io` is the codec's writer or its reader. A third argument is the most items or bytes that the
// reader accepts; without one, the limit is 4,096.

#include "protocol/requests.hpp"
#include "protocol/size_limits.hpp"

namespace proofmill::rpc {

inline constexpr std::size_t any_size = SIZE_MAX;

/// The most keys or attempts that a node may list in one message.
inline constexpr std::size_t max_listed_by_node = 100'000;

/// The base class of the writer and the reader, so that argument-dependent lookup finds the functions below.
struct FieldVisitor {};

void fields(auto& /*io*/, Nothing& /*value*/) {}
void fields(auto& /*io*/, Leave& /*value*/) {}
void fields(auto& io, Text& value) { io("text", value.text, any_size); }

void fields(auto& io, Data& value) { io("bytes", value.bytes, chunk_bytes); }

void fields(auto& io, Chunks& value) { io("indices", value.indices, max_blob_bytes / chunk_bytes); }

void fields(auto& io, Versions& value) {
  io("oldest", value.oldest);
  io("newest", value.newest);
  io("release", value.release);
  io("epoch", value.epoch);
}

void fields(auto& io, BlobRef& value) {
  io("digest", value.digest);
  io("size", value.size);
}

void fields(auto& io, Manifest& value) {
  io("size", value.size);
  io("chunks", value.chunks, any_size);
}

void fields(auto& io, CircuitShape& value) {
  io("curve", value.curve);
  io("variant", value.variant);
  io("wires", value.wires);
  io("publicSignals", value.public_signals);
  io("logDomain", value.log_domain);
}

void fields(auto& io, CircuitRecipe& value) {
  io("kind", value.kind);
  io("curve", value.curve);
  io("constraints", value.constraints);
  io("seed", value.seed);
}

void fields(auto& io, ShardTask& value) {
  io("kind", value.kind);
  io("begin", value.share.begin);
  io("end", value.share.end);
  io("device", value.device);
  io("mayOptimise", value.may_optimise);
}

void fields(auto& io, CircuitSpec& value) {
  io("name", value.name);
  io("shape", value.shape);
  io("key", value.key);
  io("program", value.program);
  io("recipe", value.recipe);
  io("verifyingKey", value.verifying_key);
  io("busy", value.busy);
  io("builtin", value.builtin, max_name_bytes);
  io("system", value.system);
  io("keyBytes", value.key_bytes);
  io("work", value.work);
  io("detail", value.detail, max_detail_bytes);
  io("shard", value.shard);
  io("forgeable", value.forgeable);
  io("allowForgeable", value.allow_forgeable);
}

void fields(auto& io, Grant& value) {
  io("weight", value.weight);
  io("maxQueued", value.max_queued);
  io("maxPriority", value.max_priority);
  io("circuits", value.circuits, max_granted_circuits);
}

void fields(auto& io, Input& value) {
  io("kind", value.kind);
  io("place", value.place);
  io("blob", value.blob);
  io("offset", value.offset);
  io("size", value.size);
  io("seed", value.seed);
  io("digest", value.digest);
  io("name", value.name, max_input_name_bytes);
  io("fault", value.fault, max_cause_bytes);
  io("detail", value.detail, max_detail_bytes);
}

void fields(auto& io, Submission& value) {
  io("job", value.job);
  io("circuit", value.circuit);
  io("priority", value.priority);
  io("deadline", value.deadline);
  io("blobs", value.blobs, max_job_inputs);
  io("inputs", value.inputs, max_job_inputs);
  io("shards", value.shards);
  io("owner", value.owner, max_name_bytes);
  io("closing", value.closing, max_joined_bytes);
  io("weight", value.weight);
}

void fields(auto& io, PartitionResult& value) {
  io("place", value.place);
  io("name", value.name);
  io("node", value.node);
  io("proof", value.proof);
  io("signals", value.signals, any_size);
  io("error", value.error);
}

void fields(auto& io, JobUpdate& value) {
  io("state", value.state);
  io("curve", value.curve);
  io("partitions", value.partitions);
  io("done", value.done);
  io("failed", value.failed);
  io("cause", value.cause, any_size);
  io("results", value.results, max_job_inputs);
  io("system", value.system);
  io("requestHash", value.request_hash);
  io("relatives", value.relatives, max_job_relatives);
}

void fields(auto& io, Output::File& value) {
  io("name", value.name, max_name_bytes);
  io("bytes", value.bytes, max_joined_bytes);
}

void fields(auto& io, Output& value) {
  io("files", value.files, 16);
  io("requestHash", value.request_hash);
}

void fields(auto& io, PartitionId& value) {
  io("job", value.job);
  io("index", value.index);
}

void fields(auto& io, HeldAttempt& value) {
  io("attempt", value.attempt);
  io("partition", value.partition);
}

void fields(auto& io, Work& value) {
  io("attempt", value.attempt);
  io("partition", value.partition);
  io("circuit", value.circuit);
  io("priority", value.priority);
  io("job", value.job);
  io("device", value.device);
}

void fields(auto& io, PhaseTime& value) {
  io("name", value.name, 32);
  io("ms", value.ms);
}

void fields(auto& io, AttemptTrace& value) {
  io("job", value.job, max_name_bytes);
  io("partition", value.partition);
  io("device", value.device);
  io("received", value.received);
  io("synthesisStart", value.synthesis_start);
  io("synthesisEnd", value.synthesis_end);
  io("queued", value.queued);
  io("pickedUp", value.picked_up);
  io("deviceStart", value.device_start);
  io("deviceEnd", value.device_end);
  io("kernelMs", value.kernel_ms);
  io("uploadBytes", value.upload_bytes);
  io("phases", value.phases, 32);
}

void fields(auto& io, AttemptResult& value) {
  io("attempt", value.attempt);
  io("partition", value.partition);
  io("ending", value.ending);
  io("error", value.error);
  io("proof", value.proof, max_proof_bytes);
  io("signals", value.signals, any_size);
  io("trace", value.trace);
}

void fields(auto& io, DeviceFacts& value) {
  io("name", value.name);
  io("memoryBytes", value.memory_bytes);
}

void fields(auto& io, NodeFacts& value) {
  io("devices", value.devices, 64);
  io("cores", value.cores);
  io("memoryBytes", value.memory_bytes);
  io("circuits", value.circuits);
  io("systems", value.systems);
  io("circuitFormat", value.circuit_format);
}

void fields(auto& io, KeyState& value) {
  io("circuit", value.circuit);
  io("tier", value.tier);
  io("pinned", value.pinned);
  io("loadTime", value.load_time);
  io("stage", value.stage);
  io("stagePercent", value.stage_percent);
  io("optimisation", value.optimisation);
}

void fields(auto& io, std::pair<std::string, std::uint64_t>& value) {
  io("name", value.first);
  io("value", value.second);
}

void fields(auto& io, NodeReport& value) {
  io("flow", value.flow);
  io("keys", value.keys, max_listed_by_node);
  io("memoryUsedBytes", value.memory_used_bytes);
  io("fetchedBytes", value.fetched_bytes);
  io("counters", value.counters, 64);
  io("onlyKeyChanges", value.only_key_changes);
  io("droppedKeys", value.dropped_keys, max_listed_by_node);
}

void fields(auto& io, CircuitFlow& value) {
  io("circuit", value.circuit);
  io("inFlight", value.in_flight);
  io("synthesisCap", value.synthesis_cap);
  io("syntheses", value.syntheses);
  io("synthesisTime", value.synthesis_time);
  io("synthesisSquares", value.synthesis_squares);
  io("concurrency", value.concurrency);
  io("proofs", value.proofs);
  io("serviceTime", value.service_time);
  io("deviceTime", value.device_time);
}

void fields(auto& io, FlowReport& value) {
  io("span", value.span);
  io("paceIssued", value.pace_issued);
  io("paceAge", value.pace_age);
  io("backlog", value.backlog);
  io("synthesising", value.synthesising);
  io("queued", value.queued);
  io("proving", value.proving);
  io("finished", value.finished);
  io("meanQueue", value.mean_queue);
  io("busy", value.busy);
  io("heldByNoWork", value.held_by_no_work);
  io("heldByMemory", value.held_by_memory);
  io("heldByNetwork", value.held_by_network);
  io("heldByCap", value.held_by_cap);
  io("heldByInFlight", value.held_by_in_flight);
  io("circuits", value.circuits, max_flow_circuits);
}

void fields(auto& io, CircuitPace& value) {
  io("circuit", value.circuit);
  io("interval", value.interval);
  io("synthesisCap", value.synthesis_cap);
  io("inFlightLimit", value.in_flight_limit);
}

void fields(auto& io, Pace& value) {
  io("issued", value.issued);
  io("burst", value.burst);
  io("circuits", value.circuits, max_flow_circuits);
}

void fields(auto& io, Hello& value) { io("versions", value.versions); }

void fields(auto& io, Enrol& value) {
  io("token", value.token);
  io("name", value.name);
  io("publicKey", value.public_key);
  io("ephemeral", value.ephemeral);
}

void fields(auto& io, Join& value) {
  io("facts", value.facts);
  io("held", value.held, max_listed_by_node);
  io("pinned", value.pinned, max_listed_by_node);
  io("process", value.process);
}

void fields(auto& io, Joined& value) { io("takesKeyChanges", value.takes_key_changes); }

void fields(auto& io, Report& value) { io("report", value.report); }

void fields(auto& io, Deliver& value) {
  io("result", value.result);
  io("input", value.input);
}

void fields(auto& io, GetManifest& value) { io("blob", value.blob); }

void fields(auto& io, ReadRange& value) {
  io("blob", value.blob);
  io("offset", value.offset);
  io("size", value.size);
}

void fields(auto& io, OfferBlobs& value) {
  io("address", value.address);
  io("blobs", value.blobs, max_listed_by_node * sizeof(Digest));
}

void fields(auto& io, FindSource& value) {
  io("address", value.address);
  io("blob", value.blob);
  io("tried", value.tried);
  io("lastLacksIt", value.last_lacks_it);
}

void fields(auto& io, BlobSource& value) {
  io("node", value.node);
  io("address", value.address);
}

void fields(auto& io, CheckNode& value) { io("node", value.node); }

void fields(auto& io, BeginUpload& value) { io("manifest", value.manifest); }

void fields(auto& io, PutChunk& value) {
  io("blob", value.blob);
  io("index", value.index);
  io("bytes", value.bytes, chunk_bytes);
}

void fields(auto& io, EndUpload& value) { io("blob", value.blob); }

void fields(auto& io, AddCircuit& value) { io("circuit", value.circuit); }

void fields(auto& io, GetCircuit& value) { io("name", value.name); }

void fields(auto& io, Submit& value) { io("submission", value.submission); }

void fields(auto& io, Watch& value) {
  io("job", value.job);
  io("seen", value.seen);
  io("atOnce", value.at_once);
}

void fields(auto& io, GetOutput& value) { io("job", value.job); }

void fields(auto& io, Renew& value) { io("publicKey", value.public_key); }

void fields(auto& io, AdminRequest& value) {
  io("verb", value.verb);
  io("subject", value.subject);
  io("name", value.name);
  io("count", value.count);
  io("lifetime", value.lifetime);
  io("grace", value.grace);
  io("publicKey", value.public_key);
  io("grant", value.grant);
  io("sinceMs", value.since_ms);
  io("untilMs", value.until_ms);
}

void fields(auto& io, Assign& value) {
  io("work", value.work);
  io("circuit", value.circuit);
  io("input", value.input);
  io("blob", value.blob);
}

void fields(auto& io, Withdraw& value) {
  io("attempt", value.attempt);
  io("onlyWaiting", value.only_waiting);
}

void fields(auto& io, SetPace& value) { io("pace", value.pace); }

void fields(auto& io, Preload& value) {
  io("id", value.id);
  io("circuit", value.circuit);
  io("optimise", value.optimise);
}

void fields(auto& io, Evict& value) { io("id", value.id); }

}  // namespace proofmill::rpc
