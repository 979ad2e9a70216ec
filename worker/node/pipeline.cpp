#include "worker/node/pipeline.hpp"

#include <algorithm>
#include "base/assert.hpp"
#include "proofs/key_optimiser.hpp"

namespace proofmill {

Pipeline::Pipeline(NodeContext& context, BufferPool& pool, PaceKeeper& keeper)
    : context_(&context), pool_(&pool), keeper_(&keeper) {
  for (const auto& engine : context.setup.engines)
    devices_.push_back({engine->concurrency(), engine->numa_node()});
}

Pipeline::~Pipeline() {
  for (auto& [sequence, running] : running_) running.attempt.stop.request_stop();
}

void Pipeline::start(Attempt attempt, PoolBuffer buffer, TimePoint now) {
  CachedKey& key = *attempt.key;
  PM_ASSERT(key.is_loaded() && attempt.needs.has_value());
  const std::uint64_t sequence = attempt.sequence;
  const std::uint64_t bytes = attempt.bytes();
  const std::size_t most_bytes = attempt.needs.value_or(SynthesisNeeds{}).witness_bytes;
  ++key.running_attempts;
  key.attempt_bytes = std::max(key.attempt_bytes, bytes);
  attempt.synthesis_start = now;
  keeper_->synthesis_started(attempt.work.attempt, key.id, now);

  const bool takes_outline = std::ranges::all_of(key.placements, [](const Placement& placement) {
    return !placement.prover || placement.prover->takes_outline();
  });
  SynthesisRequest order{std::move(attempt.input),
                         most_bytes,
                         std::min(key.buffer_bytes, buffer_size_for(most_bytes)),
                         pool_->maker(),
                         attempt.stop.get_token(),
                         takes_outline};
  const auto data = std::make_shared<AttemptData>(AttemptData{.buffer = std::move(buffer)});
  running_.emplace(
      sequence, RunningAttempt{std::move(attempt), data, bytes, Stage::synthesis, context_->warm_ups.mark()});
  context_->send({[this, sequence, order = std::move(order), data]() -> Continuation {
    synthesise(order, *data);
    return [this, sequence](TimePoint then) { synthesised(running_.at(sequence), then); };
  }});
}

void Pipeline::synthesised(RunningAttempt& running, TimePoint now) {
  Attempt& attempt = running.attempt;
  const AttemptData& data = *running.data;
  attempt.synthesis_start = data.start;
  attempt.synthesis_end = data.end;
  if (data.failure || attempt.answered) {
    finish(running, now);
    return;
  }
  attempt.queued = now;
  attempt.key->buffer_bytes = std::max(attempt.key->buffer_bytes, buffer_size_for(data.lent_bytes));
  running.stage = Stage::queue;
  running.bytes = data.buffer.bytes;
  keeper_->synthesis_ended(attempt.work.attempt,
                           data.warm_up || context_->warm_ups.overlapped_since(running.mark), now);
}

void Pipeline::feed_devices(TimePoint now) {
  std::vector<RunningAttempt*> queue;
  for (auto& [sequence, running] : running_) {
    if (running.stage == Stage::queue) queue.push_back(&running);
  }
  std::ranges::sort(queue, [](const RunningAttempt* a, const RunningAttempt* b) {
    return std::pair(b->attempt.work.priority, a->attempt.sequence) <
           std::pair(a->attempt.work.priority, b->attempt.sequence);
  });
  for (RunningAttempt* running : queue) {
    if (const auto device = choose_device(*running)) start_proof(*running, *device, now);
  }
}

std::optional<unsigned> Pipeline::choose_device(const RunningAttempt& running) const {
  const Attempt& attempt = running.attempt;
  const auto cost = [&](unsigned index) {
    return std::pair(devices_[index].proving, devices_[index].numa_node != running.data->buffer.numa_node);
  };
  std::optional<unsigned> best;
  for (unsigned index = 0; index < devices_.size(); ++index) {
    const Device& device = devices_[index];
    // A device that takes several proofs has some that only wait. A critical proof gets an extra place, to
    // overtake those.
    const unsigned places = device.concurrency + (attempt.is_critical() && device.concurrency > 1 ? 1 : 0);
    if (device.proving >= places || attempt.work.device.value_or(index) != index ||
        !attempt.key->placements[index].prover)
      continue;
    if (!best || cost(index) < cost(*best)) best = index;
  }
  return best;
}

void Pipeline::start_proof(RunningAttempt& running, unsigned device, TimePoint now) {
  Attempt& attempt = running.attempt;
  Placement& placement = attempt.key->placements[device];
  ++devices_[device].proving;
  attempt.device = device;
  attempt.picked_up = now;
  running.stage = Stage::device;
  running.mark = std::exchange(placement.warm, true) ? context_->warm_ups.mark() : std::nullopt;
  keeper_->proof_started(attempt.work.attempt, now);

  ProofRequest order{context_->setup.engines[device], placement.prover, attempt.key->facts().public_signals,
                     attempt.is_critical()};
  auto run = [this, sequence = attempt.sequence, order = std::move(order),
              data = running.data]() -> Continuation {
    prove(order, *data);
    return [this, sequence](TimePoint then) { proved(running_.at(sequence), then); };
  };
  context_->send({std::move(run), device});
}

void Pipeline::proved(RunningAttempt& running, TimePoint now) {
  Attempt& attempt = running.attempt;
  AttemptData& data = *running.data;
  PM_ASSERT(running.stage == Stage::device && devices_[attempt.device].proving > 0);
  --devices_[attempt.device].proving;
  if (!data.failure) {
    const CardTimes times = data.proved.card_times.value_or(
        CardTimes{data.start, data.start, data.end, (data.end - data.start).count() * 1000});
    // A card's times are converted to the host's clock with a small error, so they may precede the task's
    // start.
    attempt.picked_up = std::max(times.picked_up, data.start);
    attempt.device_start = std::max(times.start, data.start);
    attempt.device_end = std::max(times.end, data.start);
    const std::uint64_t upload_bytes = data.proved.card_times ? data.witness_bytes : 0;
    ++totals_.proofs;
    const KeyOptimiser* const optimiser = attempt.key->source->optimiser();
    if (optimiser != nullptr && optimiser->gains_on(data.witness_bytes))
      ++attempt.key->optimisation.ordinary_proofs;
    totals_.kernel_ms += times.kernel_ms;
    totals_.upload_bytes += upload_bytes;
    for (const PhaseTime& phase : data.proved.phases)
      totals_.upload_ms += phase.name == "upload" ? phase.ms : 0;

    keeper_->proof_ended(attempt.work.attempt, times.end - times.start,
                         context_->warm_ups.overlapped_since(running.mark), now);
    attempt.answer(*context_, {.ending = Ending::proved,
                               .proof = std::move(data.proved.proof),
                               .signals = std::move(data.signals),
                               .trace = {.kernel_ms = times.kernel_ms,
                                         .upload_bytes = upload_bytes,
                                         .phases = std::move(data.proved.phases)}});
  }
  finish(running, now);
}

void Pipeline::withdraw(std::optional<AttemptId> id, TimePoint now) {
  for (auto next = running_.begin(); next != running_.end();) {
    RunningAttempt& running = next++->second;
    if (id && *id != running.attempt.work.attempt) continue;
    running.attempt.give_back(*context_);
    // An attempt with a running task occupies its core or lane until the task ends, so it is removed only
    // then.
    if (running.stage == Stage::queue) finish(running, now);
  }
}

void Pipeline::finish(RunningAttempt& running, TimePoint now) {
  Attempt& attempt = running.attempt;
  AttemptData& data = *running.data;
  if (data.failure) attempt.fail(*context_, *data.failure);
  PM_ASSERT(attempt.answered && attempt.key->running_attempts > 0);
  context_->note_fault(data.fault);
  keeper_->abandoned(attempt.work.attempt, now);
  --attempt.key->running_attempts;
  attempt.key->last_used = now;
  data.witness = {};
  pool_->give_back(std::move(data.buffer), data.lent_bytes);
  running_.erase(running_.find(attempt.sequence));
}

bool Pipeline::has_critical_attempt() const {
  return std::ranges::any_of(running_, [](const auto& entry) { return entry.second.attempt.is_critical(); });
}

std::uint64_t Pipeline::bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [sequence, running] : running_) bytes += running.bytes;
  return bytes;
}

}  // namespace proofmill
