#include "coordinator/sharding/planner.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

namespace proofmill::sharding {
namespace {

/// For a job that does not ask for a count. With more, the work that every shard repeats is nearly all of its
/// time.
constexpr std::uint32_t max_automatic_shards = 16;

/// Each node's copy of a witness passes through the coordinator's link, which is assumed to carry about 10
/// Gb/s.
constexpr double link_bytes_per_second = 1e9;

/// What any new slice costs, however small: round trips, and a place in a node's cache.
constexpr Seconds min_load_time{0.25};

/// Estimates are rough, and shards do more work in all. So a proof is sharded only if that should take at
/// most this part of the time, and save at least this long.
constexpr double worthwhile_part = 0.75;
constexpr Seconds worthwhile_gain{0.1};

/// How many times longer a proof takes when its key is streamed to the card. Measured on a card capped at 16
/// GiB.
constexpr double streaming_cost = 1.5;

/// A plan is kept unless a new one takes less than this part of its time.
constexpr double replanning_part = 0.9;

/// Choosing a count takes a pass over all nodes. So a decision not to shard a circuit is reused for this long
/// for each slot, which keeps a flood of jobs cheap.
constexpr Seconds pause_per_slot{1e-4};

/// Whether a key or a slice of this size can stay on the slot's card. If not, it is streamed for each proof.
bool stays_on(const Slot& slot, const Sharding& sharding, std::uint64_t key_bytes) {
  return slot.card_bytes == 0 || key_bytes + sharding.model.workspace_bytes <= slot.card_bytes / 10 * 9;
}

/// For a key that fits no card: the fewest shards whose slices do fit. It is 1 if the key fits, if no count
/// helps, or if the batch would end sooner with each card streaming the whole key.
std::uint32_t count_for_residency(const Sharding& sharding, std::span<const Slot> slots,
                                  std::uint32_t proofs) {
  const auto holding = [&](std::uint64_t bytes) {
    return static_cast<std::size_t>(
        std::ranges::count_if(slots, [&](const Slot& slot) { return stays_on(slot, sharding, bytes); }));
  };
  if (holding(sharding.cost.key_bytes) > 0) return 1;
  const double streamed = streaming_cost * std::ceil(proofs / static_cast<double>(slots.size()));
  for (std::uint32_t count = 2; count <= max_automatic_shards; ++count) {
    const Share share = Share::even(0, count);
    if (holding(sharding.model.slice_bytes(share)) >= count &&
        proofs * sharding.model.time_of(share) <= streamed)
      return count;
  }
  return 1;
}

Seconds transfer_time(const Sharding& sharding, std::size_t copies) {
  return Seconds{static_cast<double>(sharding.witness_bytes * copies) / link_bytes_per_second};
}

std::size_t count_nodes(const Plan& plan) {
  std::set<NodeId> nodes;
  for (const Shard& shard : plan) nodes.insert(shard.node);
  return nodes.size();
}

}  // namespace

CircuitId circuit_of(CircuitId whole, const ShardTask& task) {
  const std::array numbers{static_cast<std::uint32_t>(whole),
                           static_cast<std::uint32_t>(task.kind),
                           task.share.begin,
                           task.share.end,
                           task.device,
                           static_cast<std::uint32_t>(task.may_optimise)};
  CircuitId id{};
  std::memcpy(&id, sha256(std::as_bytes(std::span(numbers))).data(), sizeof id);
  return id;
}

std::vector<Slot> Planner::slots(CircuitId circuit, TimePoint now) const {
  const std::vector<Prospect> prospects = scheduler_.prospects(circuit, now);
  const auto record = records_.find(circuit);
  const auto measured = [&](NodeId node) {
    return record != records_.end() && record->second.proof_times.contains(node)
               ? record->second.proof_times.at(node)
               : Seconds{};
  };
  // For a node that has run no shard, the estimate is scaled by the others' mean ratio of measured to
  // estimated time.
  double log_ratio = 0;
  double samples = 0;
  for (const Prospect& prospect : prospects) {
    if (measured(prospect.node) == Seconds{} || prospect.devices.empty()) continue;
    log_ratio += std::log(measured(prospect.node) / prospect.proof);
    ++samples;
  }
  const double ratio = std::exp(log_ratio / std::max(samples, 1.0));
  std::vector<Slot> slots;
  for (const Prospect& prospect : prospects) {
    const Seconds proof =
        measured(prospect.node) > Seconds{} ? measured(prospect.node) : prospect.proof * ratio;
    for (std::uint32_t device = 0; device < prospect.devices.size(); ++device)
      slots.push_back({prospect.node, device, prospect.devices[device].memory_bytes, prospect.busy, proof});
  }
  return slots;
}

Planner::Candidate Planner::best_candidate(CircuitId circuit, const Sharding& sharding,
                                           std::span<const Slot> slots, std::uint32_t count, double proofs,
                                           TimePoint now) const {
  const auto key_wait = [&](const Shard& shard) {
    const Seconds wait = scheduler_.key_wait(shard.node, circuit_of(circuit, shard.task),
                                             sharding.model.slice_bytes(shard.task.share), now);
    return wait > Seconds{} ? wait + min_load_time : wait;
  };
  const auto record = records_.find(circuit);
  const auto candidate = [&](Plan plan, bool is_fresh) {
    for (Shard& shard : plan)
      shard.task.may_optimise = record == records_.end() || !record->second.forms_differ;
    const Seconds time = time_of(sharding.model, plan, slots, proofs, key_wait);
    return Candidate{std::move(plan), time, is_fresh};
  };
  std::vector<Slot> large_enough;
  const std::uint64_t bytes = sharding.model.slice_bytes(Share::even(0, count));
  std::ranges::copy_if(slots, std::back_inserter(large_enough),
                       [&](const Slot& slot) { return stays_on(slot, sharding, bytes); });
  Candidate fresh =
      candidate(fresh_plan(sharding.model, large_enough.size() >= count ? large_enough : slots, count), true);

  if (record == records_.end() || !record->second.plans.contains(count)) return fresh;
  const KeptPlan& kept = record->second.plans.at(count);
  Candidate repaired = candidate(repaired_plan(sharding.model, kept.plan, slots), false);
  // Assume that as many proofs will follow as this plan has made. New slices are then loaded only once the
  // time that they would have saved so far exceeds the time to load them.
  const double horizon = std::max(proofs, kept.proofs);
  const bool replans = time_of(sharding.model, fresh.plan, slots, horizon, key_wait) <
                       replanning_part * time_of(sharding.model, repaired.plan, slots, horizon, key_wait);
  return replans ? fresh : repaired;
}

Seconds Planner::time_unsharded(CircuitId circuit, const Sharding& sharding, std::span<const Slot> slots,
                                std::uint32_t proofs, TimePoint now) const {
  std::vector<Seconds> ends;
  for (const Slot& slot : slots)
    ends.push_back(slot.busy + scheduler_.key_wait(slot.node, circuit, sharding.cost.key_bytes, now) +
                   slot.proof);
  std::ranges::sort(ends);
  return ends.at(proofs - 1) + transfer_time(sharding, proofs);
}

std::uint32_t Planner::choose_count(CircuitId circuit, const Sharding& sharding, std::uint32_t proofs,
                                    TimePoint now) const {
  TimePoint& whole_until = whole_until_[circuit];
  if (now < whole_until) return 1;
  const std::vector<Slot> all = slots(circuit, now);
  if (all.size() < 2) return 1;
  if (const std::uint32_t count = count_for_residency(sharding, all, proofs); count > 1) return count;

  std::vector<Slot> idle;
  std::ranges::copy_if(all, std::back_inserter(idle),
                       [](const Slot& slot) { return slot.busy == Seconds{}; });
  if (idle.size() <= proofs || std::ranges::min(idle, {}, &Slot::proof).proof < worthwhile_gain) {
    if (proofs == 1) whole_until = now + pause_per_slot * all.size();
    return 1;
  }
  const Seconds whole = time_unsharded(circuit, sharding, all, proofs, now);
  Seconds best = std::min(worthwhile_part * whole, whole - worthwhile_gain);
  std::uint32_t chosen = 1;
  for (std::uint32_t count = 2; count <= std::min<std::size_t>(idle.size(), max_automatic_shards); ++count) {
    const Candidate candidate = best_candidate(circuit, sharding, idle, count, proofs, now);
    const Seconds time = candidate.time + transfer_time(sharding, proofs * count_nodes(candidate.plan));
    if (time >= best) continue;
    best = time;
    chosen = count;
  }
  return chosen;
}

std::uint32_t Planner::count_for_oversized(CircuitId circuit, TimePoint now) const {
  std::size_t devices = 0;
  for (const Prospect& prospect : scheduler_.prospects(circuit, now)) {
    if (!prospect.too_large) return 1;
    devices += prospect.devices.size();
  }
  return static_cast<std::uint32_t>(std::clamp<std::size_t>(devices, 1, max_automatic_shards));
}

Plan Planner::plan(CircuitId circuit, const Sharding& sharding, std::uint32_t count, std::size_t proofs,
                   TimePoint now) {
  const std::vector<Slot> ready = slots(circuit, now);
  if (ready.empty()) return {};
  Candidate candidate = best_candidate(circuit, sharding, ready, count, static_cast<double>(proofs), now);
  KeptPlan& kept = records_[circuit].plans[count];
  kept = {std::move(candidate.plan), candidate.is_fresh ? 1 : kept.proofs + 1};
  return kept.plan;
}

void Planner::note_time(CircuitId circuit, const ShardModel& model, NodeId node, Share share, Seconds time) {
  const auto record = records_.find(circuit);
  if (record == records_.end()) return;
  const Seconds whole = std::clamp(time, Seconds{1e-4}, Seconds{86'400}) / model.time_of(share);
  Seconds& mean = record->second.proof_times.try_emplace(node, whole).first->second;
  mean += (whole - mean) / 4;
}

bool Planner::is_planned(CircuitId circuit, const ShardTask& task) const {
  const auto record = records_.find(circuit);
  if (record == records_.end()) return false;
  return task.kind == ShardTask::Kind::synthesise ||
         std::ranges::any_of(record->second.plans, [&](const auto& entry) {
           return std::ranges::find(entry.second.plan, task, &Shard::task) != entry.second.plan.end();
         });
}

}  // namespace proofmill::sharding
