#pragma once

// Turns an MSM's scalars into entries sorted by bucket. It reads no points.

#include "gpu/msm/scratch.hpp"
#include "gpu/runtime.hpp"

namespace proofmill::gpu {

/// An MSM's scalars on the card. Term i is scalars[scalar_places[i]] times point point_places[i].
struct MsmTerms {
  const U256* scalars;
  const std::uint32_t* scalar_places;  ///< Null for 0, 1, 2, …
  const std::uint32_t* point_places;   ///< Null for 0, 1, 2, …
  const PointRef* one_places;          ///< The points whose scalar is 1, or −1 if they are `negated`.
  std::uint32_t query_points;          ///< The length of a row of the queries' tables.
};

/// Sorts the entries of the batch that starts at `first_window`, and fills `scratch.lists`. Zero digits are
/// left out. The terms whose scalar is 1 join the first batch. Returns the point references of
/// `scratch.lists[0]`.
const PointRef* order_entries(const MsmShape& shape, const MsmPlan& plan, const MsmTerms& terms,
                              unsigned first_window, OrderScratch& scratch, const Stream& stream);

}  // namespace proofmill::gpu
