#include "gpu/groth16/device_key.hpp"

#include <algorithm>
#include <array>

#include "base/parallel.hpp"
#include "gpu/groth16/butterfly_device.hpp"
#include "gpu/msm/msm.hpp"
#include "gpu/msm/query_upload.hpp"

namespace proofmill::gpu {
namespace {

/// Groups the queries by the scalars that they use, with H's group first, and records each group's size in
/// `size`.
template <class Curve>
std::vector<QueryGroup> group_queries(const groth16::ProvingKey<Curve>& key, KeySize& size) {
  std::vector<QueryGroup> groups;
  const auto add = [&](QueryId id, const char* name, const WireSet* wires, const GroupKernels& kernels) {
    const auto same = std::ranges::find_if(size.groups, [&](const QueryGroupSize& group) {
      return group.wires != nullptr && *group.wires == *wires;
    });
    const auto place = static_cast<std::size_t>(same - size.groups.begin());
    if (place == groups.size()) {
      size.groups.push_back({wires, {}});
      groups.push_back({"msm", {}, {}, {}, {}});
    }
    size.groups[place].queries.push_back(kernels.traits());
    groups[place].name.append(" ").append(name);
    groups[place].ids.push_back(id);
    groups[place].kernels.push_back(&kernels);
  };
  const GroupKernels& g1 = kernels_for<typename Curve::G1>();
  add(QueryId::h, "h", nullptr, g1);
  // B in G2 is first in its group. Its last steps are long and use little of the card, so the group's other
  // MSM runs beside them.
  add(QueryId::b_g2, "b2", &key.b_wires, kernels_for<typename Curve::G2>());
  add(QueryId::b_g1, "b1", &key.b_wires, g1);
  add(QueryId::a, "a", &key.a_wires, g1);
  add(QueryId::l, "l", &key.l_wires, g1);
  return groups;
}

/// Tables, or the resident parts of a streamed key, would fill the card. So a large key that may be given a
/// sparse form leaves the memory that making it needs, unless the key would then not fit at all.
KeyLayout lay_out_beside_butterflies(const KeySize& size, const CardRoom& room, KeyUse use,
                                     const Tuning& tuning) {
  CardRoom less = room;
  less.overhead_bytes += butterfly_device_bytes;
  try {
    return lay_out_key(size, less, use, tuning);
  } catch (const Error&) {
    return lay_out_key(size, room, use, tuning);
  }
}

}  // namespace

template <class Group>
void DeviceKey::place(const groth16::Query<Group>& query, std::size_t group, const Stream& stream) {
  if (layout_.parts == 1 && layout_.resident_parts == 1) {
    parts_[0].resident.push_back(upload_query(query, layout_.tables[group], stream));
    return;
  }
  std::span<const Affine<Group>> points = query.points;
  if (!query.logarithms.empty()) {
    const auto expanded =
        std::make_shared<const Buffer<Affine<Group>>>(expand_to_host<Group>(query.logarithms, stream));
    streamed_from_.push_back(expanded);
    points = *expanded;
  }
  pinned_.emplace_back(std::as_bytes(points));
  for (unsigned part = 0; part < layout_.parts; ++part) {
    const Slice& slice = groups_[group].slices[part];
    parts_[part].add(std::as_bytes(points.subspan(slice.first_point, slice.points)),
                     layout_.is_resident(part), stream);
  }
}

template <class Curve>
DeviceKey::DeviceKey(Card& card, std::shared_ptr<const groth16::AnyKey> owner,
                     const groth16::ProvingKey<Curve>& key, KeyUse use)
    : shape_(key.circuit.shape) {
  const Stream& stream = card.loading_stream();
  KeySize size{shape_, 0, 0, 0, {}, key.h.size()};
  groups_ = group_queries(key, size);

  const std::array matrices{&key.circuit.a, &key.circuit.b, &key.circuit.c};
  std::array<std::vector<MatrixPiece>, 3> pieces;
  const std::size_t piece_bytes =
      card.tuning().parts ? 4 * shape_.domain() / *card.tuning().parts : card.size().memory_bytes / 128;
  parallel_for(matrices.size(), 1, [&](std::size_t i) { pieces[i] = cut_matrix(*matrices[i], piece_bytes); });
  std::size_t always_resident = 0;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    always_resident += std::span(matrices[i]->dictionary).size_bytes();
    for (const MatrixPiece& piece : pieces[i]) {
      size.matrix_bytes += piece.bytes();
      size.matrix_piece_bytes = std::max(size.matrix_piece_bytes, piece.bytes());
      size.matrix_scratch_bytes = std::max(size.matrix_scratch_bytes, piece.segments.size() * sizeof(U256));
      always_resident += std::span(piece.segments).size_bytes() + std::span(piece.long_rows).size_bytes();
    }
  }
  always_resident +=
      groups_.size() * blocks_for(shape_.wires) * (sizeof(std::uint64_t) + sizeof(std::uint32_t));
  const bool may_become_sparse =
      !groth16::is_sparse(shape_.form) && !key.share && use == KeyUse::resident && shape_.log_domain >= 26;
  const auto lay_out = may_become_sparse ? lay_out_beside_butterflies : lay_out_key;
  layout_ = lay_out(size, card.room(always_resident), use, card.tuning());
  if (layout_.parts > 1 || layout_.streamed_matrix_bytes > 0) streamed_from_.push_back(std::move(owner));

  // B is the first to stay resident, since a sparse key's proof may read it twice.
  std::array<std::size_t, 3> resident_pieces{};
  std::size_t left = size.matrix_bytes - layout_.streamed_matrix_bytes;
  for (const std::size_t i : {1U, 0U, 2U}) {
    for (const MatrixPiece& piece : pieces[i]) {
      if (piece.bytes() > left) break;
      left -= piece.bytes();
      ++resident_pieces[i];
    }
  }
  for (std::size_t i = 0; i < matrices.size(); ++i)
    matrices_.emplace_back(*matrices[i], pieces[i], resident_pieces[i], stream);
  parts_.resize(layout_.parts);
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    QueryGroup& group = groups_[i];
    const WireSet* const wires = size.groups[i].wires;
    for (unsigned part = 0; part < layout_.parts; ++part) {
      group.slices.push_back(slice_of(size, wires, part, layout_.parts));
      if (wires != nullptr) group.wires.emplace_back(*wires, group.slices.back(), stream);
    }
    for (const QueryId id : group.ids)
      with_query(key, id, [&](const auto& query) { place(query, i, stream); });
  }
  reservation_ = card.reserve(layout_.needs, layout_.parts * query_count * msm_totals_bytes);
}

#define PM_INSTANTIATE(Curve)                                                  \
  template DeviceKey::DeviceKey(Card&, std::shared_ptr<const groth16::AnyKey>, \
                                const groth16::ProvingKey<Curve>&, KeyUse);
PM_FOR_EACH_CURVE(PM_INSTANTIATE)

}  // namespace proofmill::gpu
