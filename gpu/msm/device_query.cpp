#include "gpu/msm/device_query.hpp"

#include <algorithm>

#include "math/msm/fixed_base.hpp"

namespace proofmill::gpu {
namespace {

template <class Group>
void expand_logarithms(std::span<const U256> logarithms, std::byte* points, const Stream& stream) {
  constexpr std::size_t piece = std::size_t{1} << 22;
  // The card is a hundred times faster at using the table than the host is at making it.
  const GeneratorTable<Group> table(logarithms.size() / 16);
  const DeviceMemory entries = upload(table.entries(), stream);
  const DeviceMemory scalars(std::min(piece, logarithms.size()) * sizeof(U256));
  for (std::size_t first = 0; first < logarithms.size(); first += piece) {
    const auto some = logarithms.subspan(first, std::min(piece, logarithms.size() - first));
    copy_to_card(scalars.data(), std::as_bytes(some), stream);
    kernels_for<Group>().multiply_generator(entries.data(), table.windows(), scalars.as<U256>(), some.size(),
                                            points + first * sizeof(Affine<Group>), stream);
  }
  stream.wait();
}

}  // namespace

template <class Group>
DeviceQuery::DeviceQuery(const groth16::Query<Group>& query, const std::optional<Windows>& table,
                         const Stream& stream)
    : kernels_(&kernels_for<Group>()),
      memory_(query.size() * sizeof(Affine<Group>) * (table ? table->count : 1)) {
  if (query.logarithms.empty()) {
    copy_to_card(memory_.data(), std::as_bytes(std::span(query.points)), stream);
  } else {
    expand_logarithms<Group>(query.logarithms, memory_.data(), stream);
  }
  if (table) kernels_->extend_table(memory_.data(), static_cast<std::uint32_t>(query.size()), *table, stream);
  stream.wait();
}

#define PM_INSTANTIATE(Group)                                                                    \
  template DeviceQuery::DeviceQuery(const groth16::Query<Group>&, const std::optional<Windows>&, \
                                    const Stream&);
PM_FOR_EACH_GROUP(PM_INSTANTIATE)

}  // namespace proofmill::gpu
