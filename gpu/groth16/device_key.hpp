#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/card.hpp"
#include "gpu/groth16/device_matrix.hpp"
#include "gpu/groth16/selection.hpp"
#include "gpu/msm/device_query.hpp"

namespace proofmill::gpu {

/// Groth16's five MSMs. The value is the place of its totals among a lane's results.
enum class QueryId : std::uint8_t { h, a, l, b_g1, b_g2 };

/// Queries over the same scalars, which share one sort.
struct QueryGroup {
  std::string name;
  std::optional<DeviceWireSet> wires;  ///< Nothing for H.
  MsmShape shape;                      ///< With every scalar full-size.
  std::vector<QueryId> ids;
  std::vector<DeviceQuery> queries;
};

/// A Groth16 key on a card, apart from the NTT's table.
struct DeviceKey {
  groth16::Shape shape;
  std::vector<DeviceMatrix> matrices;  ///< A, B and C.
  std::vector<QueryGroup> groups;      ///< H's is the first.
  Card::Needs needs{};

  /// Throws, naming both sizes, if the card has no room.
  template <class Curve>
  DeviceKey(Card& card, const groth16::ProvingKey<Curve>& key, KeyUse use);
};

}  // namespace proofmill::gpu
