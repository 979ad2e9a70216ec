#include "gpu/groth16/device_key.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace proofmill::gpu {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
constexpr std::array query_names{"h", "a", "l", "b1", "b2"};

std::size_t point_bytes(const MsmShape& shape) {
  std::size_t bytes = 0;
  for (const GroupTraits& group : shape.queries) bytes += group.point_bytes * shape.terms;
  return bytes;
}

std::size_t matrix_bytes(const groth16::Matrix& matrix) {
  return std::span(matrix.row_start).size_bytes() + std::span(matrix.terms).size_bytes() +
         std::span(matrix.dictionary).size_bytes();
}

/// The groups with their shapes, before any point is on the card.
template <class Curve>
std::vector<QueryGroup> group_queries(const groth16::ProvingKey<Curve>& key, const Stream& stream) {
  std::vector<QueryGroup> groups;
  std::vector<const WireSet*> sets;
  const auto add = [&]<class Group>(QueryId id, const WireSet* set, const groth16::Query<Group>& query) {
    const auto same =
        std::ranges::find_if(sets, [&](const WireSet* other) { return other != nullptr && *other == *set; });
    const auto place = static_cast<std::size_t>(same - sets.begin());
    if (same == sets.end()) {
      sets.push_back(set);
      QueryGroup& group = groups.emplace_back();
      group.name = "msm";
      if (set != nullptr) group.wires.emplace(*set, stream);
      group.shape = {Curve::Fr::Mod::bits, static_cast<std::uint32_t>(query.size()), 0, {}, std::nullopt};
    }
    groups[place].name += fmt::format(" {}", query_names[static_cast<std::size_t>(id)]);
    groups[place].ids.push_back(id);
    groups[place].shape.queries.push_back(kernels_for<Group>().traits());
  };
  add(QueryId::h, nullptr, key.h);
  add(QueryId::a, &key.a_wires, key.a);
  add(QueryId::l, &key.l_wires, key.l);
  add(QueryId::b_g1, &key.b_wires, key.b_g1);
  add(QueryId::b_g2, &key.b_wires, key.b_g2);
  return groups;
}

/// The workspace that a proof takes when each MSM may use `msm_bytes`. It follows the prover's order of work.
std::size_t workspace_bytes(const DeviceKey& key, const Card& card, std::size_t msm_bytes) {
  constexpr std::size_t padding_bytes = 4096;
  const std::size_t vector_bytes = key.shape.domain() * sizeof(U256);
  std::size_t peak = 3 * vector_bytes;
  for (const DeviceMatrix& matrix : key.matrices)
    peak = std::max(peak, 3 * vector_bytes + matrix.scratch_bytes());
  for (const QueryGroup& group : key.groups) {
    const MsmPlan plan = plan_msm(group.shape, card.size(), msm_bytes, card.tuning());
    const std::size_t terms_bytes =
        group.wires ? selection_bytes(key.shape.wires, group.wires->size()) : vector_bytes;
    peak = std::max(peak, terms_bytes + scratch_bytes(group.shape, plan, card.size()));
  }
  return rank_bytes(key.shape.wires) + peak + padding_bytes;
}

/// A lane holds any witness where that is cheap, and otherwise one that is mostly bits. A denser one then
/// goes to the workspace, and its upload waits for the lane's turn.
Card::Needs plan_needs(const DeviceKey& key, const Card& card) {
  const std::size_t densest = PackedWitness::max_bytes(key.shape.wires);
  const std::size_t in_lane = densest <= card.size().memory_bytes / 32 ? densest : densest / 16;
  const std::size_t least = workspace_bytes(key, card, 0) + (in_lane < densest ? densest : 0);
  return {in_lane, least, std::max(least, workspace_bytes(key, card, unlimited))};
}

/// Gives tables to as many groups as `budget_bytes` covers, H first, since its scalars are always full-size.
void plan_tables(std::vector<QueryGroup>& groups, const Card& card, std::size_t budget_bytes) {
  for (QueryGroup& group : groups) {
    const auto table = plan_table(group.shape, card.size(), card.tuning());
    const std::size_t bytes = table ? point_bytes(group.shape) * (table->count - 1) : unlimited;
    if (bytes > budget_bytes) return;
    group.shape.table = table;
    budget_bytes -= bytes;
  }
}

}  // namespace

template <class Curve>
DeviceKey::DeviceKey(Card& card, const groth16::ProvingKey<Curve>& key, KeyUse use)
    : shape(key.circuit.shape) {
  const Stream& stream = card.lane(0).stream;
  groups = group_queries(key, stream);
  needs = plan_needs(*this, card);

  const std::array host_matrices{&key.circuit.a, &key.circuit.b, &key.circuit.c};
  std::size_t key_bytes = 0;
  for (const groth16::Matrix* matrix : host_matrices) key_bytes += matrix_bytes(*matrix);
  for (const QueryGroup& group : groups) key_bytes += point_bytes(group.shape);
  const std::size_t work_bytes = Card::lane_count * needs.witness_bytes + needs.least_workspace_bytes;
  const std::size_t needed = key_bytes + work_bytes - std::min(work_bytes, card.reserved_bytes());
  const std::size_t free = free_card_bytes();
  if (needed > free) {
    throw environment_error(fmt::format("this key needs {} on the card, and {} is free", format_bytes(needed),
                                        format_bytes(free)),
                            "use a larger card, or --device cpu");
  }
  // Tables leave the larger part to the workspace and to other keys.
  if (use == KeyUse::resident) plan_tables(groups, card, (free - needed) / 5 * 2);

  for (const groth16::Matrix* matrix : host_matrices) matrices.emplace_back(*matrix, stream);
  for (QueryGroup& group : groups) {
    for (const QueryId id : group.ids) {
      if (id == QueryId::b_g2) {
        group.queries.emplace_back(key.b_g2, group.shape.table, stream);
      } else {
        const std::array g1_queries{&key.h, &key.a, &key.l, &key.b_g1};
        group.queries.emplace_back(*g1_queries[static_cast<std::size_t>(id)], group.shape.table, stream);
      }
    }
  }
  needs = plan_needs(*this, card);
  card.reserve(needs);
}

#define PM_INSTANTIATE(Curve) template DeviceKey::DeviceKey(Card&, const groth16::ProvingKey<Curve>&, KeyUse);
PM_FOR_EACH_CURVE(PM_INSTANTIATE)

}  // namespace proofmill::gpu
