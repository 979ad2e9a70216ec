#include "worker/node/pipeline.hpp"

#include <algorithm>

namespace proofmill {

Pipeline::Pipeline(NodeContext& context, BufferPool& pool, PaceKeeper& keeper)
    : context_(&context), pool_(&pool), keeper_(&keeper) {
  for (const auto& engine : context.setup.engines)
    devices_.push_back({engine->concurrency(), engine->numa_node()});
}

Pipeline::~Pipeline() {
  for (auto& [ticket, flight] : flights_) flight.attempt.stop.request_stop();
}

void Pipeline::start(Attempt attempt, PoolBuffer buffer, TimePoint now) {
  CachedKey& key = *attempt.key;
  const std::uint64_t ticket = attempt.ticket;
  const std::uint64_t bytes = attempt.bytes();
  const std::size_t most_bytes = attempt.needs.value_or(SynthesisNeeds{}).witness_bytes;
  ++key.in_flight;
  key.attempt_bytes = std::max(key.attempt_bytes, bytes);
  attempt.synthesis_start = now;
  keeper_->synthesis_started(attempt.work.attempt, key.id, now);

  const bool takes_outline = std::ranges::all_of(key.placements, [](const Placement& placement) {
    return !placement.prover || placement.prover->takes_outline();
  });
  SynthesisOrder order{std::move(attempt.input),
                       most_bytes,
                       std::min(key.buffer_bytes, buffer_size_for(most_bytes)),
                       pool_->maker(),
                       attempt.stop.get_token(),
                       takes_outline};
  const auto cargo = std::make_shared<Cargo>(Cargo{.buffer = std::move(buffer)});
  flights_.emplace(ticket,
                   Flight{std::move(attempt), cargo, bytes, Stage::synthesis, context_->disturbances.mark()});
  context_->send({[this, ticket, order = std::move(order), cargo]() -> Sequel {
    synthesise(order, *cargo);
    return [this, ticket](TimePoint then) { synthesised(flights_.at(ticket), then); };
  }});
}

void Pipeline::synthesised(Flight& flight, TimePoint now) {
  Attempt& attempt = flight.attempt;
  const Cargo& cargo = *flight.cargo;
  attempt.synthesis_start = cargo.start;
  attempt.synthesis_end = cargo.end;
  if (cargo.failure || attempt.answered) {
    land(flight, now);
    return;
  }
  attempt.queued = now;
  attempt.key->buffer_bytes = std::max(attempt.key->buffer_bytes, buffer_size_for(cargo.lent_bytes));
  flight.stage = Stage::queue;
  flight.bytes = cargo.buffer.bytes;
  keeper_->synthesis_ended(attempt.work.attempt,
                           cargo.warm_up || context_->disturbances.any_since(flight.mark), now);
}

void Pipeline::feed_devices(TimePoint now) {
  std::vector<Flight*> queue;
  for (auto& [ticket, flight] : flights_) {
    if (flight.stage == Stage::queue) queue.push_back(&flight);
  }
  std::ranges::sort(queue, [](const Flight* a, const Flight* b) {
    return std::pair(b->attempt.work.priority, a->attempt.ticket) <
           std::pair(a->attempt.work.priority, b->attempt.ticket);
  });
  for (Flight* flight : queue) {
    if (const auto device = choose_device(*flight)) start_proof(*flight, *device, now);
  }
}

std::optional<unsigned> Pipeline::choose_device(const Flight& flight) const {
  const Attempt& attempt = flight.attempt;
  const auto cost = [&](unsigned index) {
    return std::pair(devices_[index].proving, devices_[index].numa_node != flight.cargo->buffer.numa_node);
  };
  std::optional<unsigned> best;
  for (unsigned index = 0; index < devices_.size(); ++index) {
    const Device& device = devices_[index];
    // Where proofs overlap, some of those on the device have not started, and a critical one passes them.
    const unsigned places = device.concurrency + (attempt.is_critical() && device.concurrency > 1 ? 1 : 0);
    if (device.proving >= places || attempt.work.device.value_or(index) != index ||
        !attempt.key->placements[index].prover)
      continue;
    if (!best || cost(index) < cost(*best)) best = index;
  }
  return best;
}

void Pipeline::start_proof(Flight& flight, unsigned device, TimePoint now) {
  Attempt& attempt = flight.attempt;
  Placement& placement = attempt.key->placements[device];
  ++devices_[device].proving;
  attempt.device = device;
  attempt.picked_up = now;
  flight.stage = Stage::device;
  flight.mark = std::exchange(placement.warm, true) ? context_->disturbances.mark() : std::nullopt;
  keeper_->proof_started(attempt.work.attempt, now);

  ProofOrder order{context_->setup.engines[device], placement.prover,
                   attempt.key->facts().shape.public_signals, attempt.is_critical()};
  auto run = [this, ticket = attempt.ticket, order = std::move(order), cargo = flight.cargo]() -> Sequel {
    prove(order, *cargo);
    return [this, ticket](TimePoint then) { proved(flights_.at(ticket), then); };
  };
  context_->send({std::move(run), device});
}

void Pipeline::proved(Flight& flight, TimePoint now) {
  Attempt& attempt = flight.attempt;
  Cargo& cargo = *flight.cargo;
  --devices_[attempt.device].proving;
  if (!cargo.failure) {
    const CardTimes times = cargo.proved.card_times.value_or(
        CardTimes{cargo.start, cargo.start, cargo.end, (cargo.end - cargo.start).count() * 1000});
    // A card's clock is level with the host's only to within a thread's waking.
    attempt.picked_up = std::max(times.picked_up, cargo.start);
    attempt.device_start = std::max(times.start, cargo.start);
    attempt.device_end = std::max(times.end, cargo.start);
    const std::uint64_t upload_bytes = cargo.proved.card_times ? cargo.witness_bytes : 0;
    ++totals_.proofs;
    totals_.kernel_ms += times.kernel_ms;
    totals_.upload_bytes += upload_bytes;
    for (const PhaseTime& phase : cargo.proved.phases)
      totals_.upload_ms += phase.name == "upload" ? phase.ms : 0;

    keeper_->proof_ended(attempt.work.attempt, times.end - times.start,
                         context_->disturbances.any_since(flight.mark), now);
    attempt.answer(*context_, {.ending = Ending::proved,
                               .proof = std::move(cargo.proved.proof),
                               .signals = std::move(cargo.signals),
                               .trace = {.kernel_ms = times.kernel_ms,
                                         .upload_bytes = upload_bytes,
                                         .phases = std::move(cargo.proved.phases)}});
  }
  land(flight, now);
}

void Pipeline::withdraw(std::optional<AttemptId> id, TimePoint now) {
  for (auto next = flights_.begin(); next != flights_.end();) {
    Flight& flight = next++->second;
    if (id && *id != flight.attempt.work.attempt) continue;
    flight.attempt.give_back(*context_);
    // One that has an errand out keeps its core or its lane until that ends, and the pace with it.
    if (flight.stage == Stage::queue) land(flight, now);
  }
}

void Pipeline::land(Flight& flight, TimePoint now) {
  Attempt& attempt = flight.attempt;
  Cargo& cargo = *flight.cargo;
  if (cargo.failure) attempt.fail(*context_, *cargo.failure);
  context_->note_fault(cargo.fault);
  keeper_->abandoned(attempt.work.attempt, now);
  --attempt.key->in_flight;
  attempt.key->last_used = now;
  cargo.witness = {};
  pool_->give_back(std::move(cargo.buffer), cargo.lent_bytes);
  flights_.erase(flights_.find(attempt.ticket));
}

std::uint64_t Pipeline::bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [ticket, flight] : flights_) bytes += flight.bytes;
  return bytes;
}

}  // namespace proofmill
