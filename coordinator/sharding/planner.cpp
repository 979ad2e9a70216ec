#include "coordinator/sharding/planner.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "proofs/groth16/slice.hpp"

namespace proofmill::sharding {
namespace {

using groth16::Share;

/// Past this many, the part that each repeats is nearly all of a shard's time.
constexpr std::uint32_t most_unasked = 16;

/// The coordinator's link, through which each node's copy of a witness passes. It is taken for 10 Gb/s.
constexpr double link_bytes_per_second = 1e9;

/// What any new slice costs, however small: round trips, and a place in a node's cache.
constexpr Seconds least_load{0.25};

/// Estimates are rough, and shards do more work in all, so they must promise this much.
constexpr double worthwhile_part = 0.75;
constexpr Seconds worthwhile_gain{0.1};

/// A streamed key's proof against a resident one's, on a card capped at 16 GiB.
constexpr double streaming_cost = 1.5;

/// A plan is kept unless a new one takes less than this part of its time.
constexpr double replanning_part = 0.9;

/// A look costs a pass over the farm, so in a flood of jobs one that found no use for shards stands for a
/// while.
constexpr Seconds pause_per_slot{1e-4};

/// Beside a key, a card holds about five vectors of the domain's size.
bool stays_on(const Slot& slot, const Sharding& terms, std::uint64_t key_bytes) {
  return slot.card_bytes == 0 ||
         key_bytes + 5 * sizeof(U256) * terms.shape.domain() <= slot.card_bytes / 10 * 9;
}

/// The fewest shards whose slices stay on their cards where the whole key does not, or 1. A long batch may
/// still end sooner streamed on all the cards.
std::uint32_t count_for_residency(const Sharding& terms, std::span<const Slot> slots, std::uint32_t proofs) {
  const auto holding = [&](std::uint64_t bytes) {
    return static_cast<std::size_t>(
        std::ranges::count_if(slots, [&](const Slot& slot) { return stays_on(slot, terms, bytes); }));
  };
  if (holding(terms.cost.key_bytes) > 0) return 1;
  const double streamed = streaming_cost * std::ceil(proofs / static_cast<double>(slots.size()));
  for (std::uint32_t count = 2; count <= most_unasked; ++count) {
    const Share share = Share::even(0, count);
    if (holding(groth16::slice_bytes(terms.cost.key_bytes, share)) >= count &&
        proofs * cost_of(share) <= streamed)
      return count;
  }
  return 1;
}

Seconds transfer_time(const Sharding& terms, std::size_t copies) {
  return Seconds{static_cast<double>(terms.witness_bytes * copies) / link_bytes_per_second};
}

std::size_t count_nodes(const Plan& plan) {
  std::set<NodeId> nodes;
  for (const Shard& shard : plan) nodes.insert(shard.node);
  return nodes.size();
}

}  // namespace

CircuitId circuit_of(CircuitId whole, const ShardTask& task) {
  const std::array numbers{static_cast<std::uint32_t>(whole), static_cast<std::uint32_t>(task.kind),
                           task.share.begin, task.share.end, task.device};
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
  // A node that has had no shard is taken to differ from its estimate as the others do.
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

Planner::Offer Planner::best_offer(CircuitId circuit, const Sharding& terms, std::span<const Slot> slots,
                                   std::uint32_t count, double proofs, TimePoint now) const {
  const auto key_wait = [&](const Shard& shard) {
    const Seconds wait =
        scheduler_.key_wait(shard.node, circuit_of(circuit, shard.task),
                            groth16::slice_bytes(terms.cost.key_bytes, shard.task.share), now);
    return wait > Seconds{} ? wait + least_load : wait;
  };
  const auto offer = [&](Plan plan, bool is_fresh) {
    const Seconds time = time_of(plan, slots, proofs, key_wait);
    return Offer{std::move(plan), time, is_fresh};
  };
  std::vector<Slot> roomy;
  const std::uint64_t bytes = groth16::slice_bytes(terms.cost.key_bytes, Share::even(0, count));
  std::ranges::copy_if(slots, std::back_inserter(roomy),
                       [&](const Slot& slot) { return stays_on(slot, terms, bytes); });
  Offer fresh = offer(fresh_plan(roomy.size() >= count ? roomy : slots, count), true);

  const auto record = records_.find(circuit);
  if (record == records_.end() || !record->second.plans.contains(count)) return fresh;
  const Kept& kept = record->second.plans.at(count);
  Offer mended = offer(mended_plan(kept.plan, slots), false);
  // As many proofs are taken to be coming as have been made, so new slices are loaded once that would have
  // paid.
  const double horizon = std::max(proofs, kept.proofs);
  const bool replans = time_of(fresh.plan, slots, horizon, key_wait) <
                       replanning_part * time_of(mended.plan, slots, horizon, key_wait);
  return replans ? fresh : mended;
}

Seconds Planner::time_unsharded(CircuitId circuit, const Sharding& terms, std::span<const Slot> slots,
                                std::uint32_t proofs, TimePoint now) const {
  std::vector<Seconds> ends;
  for (const Slot& slot : slots)
    ends.push_back(slot.busy + scheduler_.key_wait(slot.node, circuit, terms.cost.key_bytes, now) +
                   slot.proof);
  std::ranges::sort(ends);
  return ends.at(proofs - 1) + transfer_time(terms, proofs);
}

std::uint32_t Planner::choose_count(CircuitId circuit, const Sharding& terms, std::uint32_t proofs,
                                    TimePoint now) const {
  TimePoint& whole_until = whole_until_[circuit];
  if (now < whole_until) return 1;
  const std::vector<Slot> all = slots(circuit, now);
  if (all.size() < 2) return 1;
  if (const std::uint32_t count = count_for_residency(terms, all, proofs); count > 1) return count;

  std::vector<Slot> idle;
  std::ranges::copy_if(all, std::back_inserter(idle),
                       [](const Slot& slot) { return slot.busy == Seconds{}; });
  if (idle.size() <= proofs || std::ranges::min(idle, {}, &Slot::proof).proof < worthwhile_gain) {
    if (proofs == 1) whole_until = now + pause_per_slot * all.size();
    return 1;
  }
  const Seconds whole = time_unsharded(circuit, terms, all, proofs, now);
  Seconds best = std::min(worthwhile_part * whole, whole - worthwhile_gain);
  std::uint32_t chosen = 1;
  for (std::uint32_t count = 2; count <= std::min<std::size_t>(idle.size(), most_unasked); ++count) {
    const Offer offer = best_offer(circuit, terms, idle, count, proofs, now);
    const Seconds time = offer.time + transfer_time(terms, proofs * count_nodes(offer.plan));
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
  return static_cast<std::uint32_t>(std::clamp<std::size_t>(devices, 1, most_unasked));
}

Plan Planner::plan(CircuitId circuit, const Sharding& terms, std::uint32_t count, std::size_t proofs,
                   TimePoint now) {
  const std::vector<Slot> ready = slots(circuit, now);
  if (ready.empty()) return {};
  Offer offer = best_offer(circuit, terms, ready, count, static_cast<double>(proofs), now);
  Kept& kept = records_[circuit].plans[count];
  kept = {std::move(offer.plan), offer.is_fresh ? 1 : kept.proofs + 1};
  return kept.plan;
}

void Planner::note_time(CircuitId circuit, NodeId node, Share share, Seconds time) {
  const auto record = records_.find(circuit);
  if (record == records_.end()) return;
  const Seconds whole = std::clamp(time, Seconds{1e-4}, Seconds{86'400}) / cost_of(share);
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
