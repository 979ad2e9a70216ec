#include "gpu/groth16/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/card_occupied.hpp"
#include "gpu/msm/scratch.hpp"
#include "proofs/groth16/quotient.hpp"

namespace proofmill::gpu {
namespace {

constexpr std::size_t padding_bytes = std::size_t{64} << 10;  // For aligning some dozens of arrays.

// Nothing overlaps the copy of the first part, so parts should be small. But each part has its own buckets to
// fold, so there should not be too many.
constexpr unsigned min_parts = 16;
constexpr unsigned max_parts = 256;

/// The scratch memory that selection.cu takes for a prefix sum over `lists` counts for each block of wires.
std::size_t scan_bytes(std::size_t blocks, std::size_t lists) {
  Arena arena;
  arena.take<std::uint32_t>(lists * blocks);
  arena.take_cub_scratch(lists * blocks);
  return arena.used();
}

class Planner {
 public:
  Planner(const KeySize& key, const CardRoom& room, const Tuning& tuning)
      : key_(key), room_(room), tuning_(tuning), densest_bytes_(PackedWitness::max_bytes(key.shape.wires)) {
    // A lane's buffer is sized for the densest witness if that takes little of the card, and otherwise for a
    // witness that is mostly bits.
    witness_bytes_ = densest_bytes_ <= room.card.memory_bytes / 32 ? densest_bytes_ : densest_bytes_ / 32;
    const std::size_t in_lanes =
        room.lanes * (std::max(witness_bytes_, room.reserved.witness_bytes) - room.reserved.witness_bytes);
    free_bytes_ = room.offered_bytes - std::min(room.offered_bytes, room.overhead_bytes + in_lanes);
  }

  [[nodiscard]] std::optional<KeyLayout> whole(KeyUse use) const {
    KeyLayout layout = empty_layout(1, true);
    const std::size_t key_bytes = key_.matrix_bytes + part_bytes(1);
    const auto spare = spare_after(key_bytes, workspace_bytes(layout, 0));
    if (!spare) return std::nullopt;
    // Tables take at most 40% of the spare memory. The rest is left for the workspace and for other keys.
    const std::size_t table_bytes = use == KeyUse::resident ? add_tables(layout, *spare / 5 * 2) : 0;
    layout.needs.workspace_bytes =
        std::min(workspace_bytes(layout, scratch_to_reserve), room_for_work(key_bytes + table_bytes));
    if (tuning_.side_by_side) add_concurrent_scratch(layout, room_for_work(key_bytes + table_bytes));
    return layout;
  }

  [[nodiscard]] std::optional<KeyLayout> streamed(unsigned parts) const {
    KeyLayout layout = empty_layout(parts, false);
    const std::size_t part = part_bytes(parts);
    if (!spare_after(0, workspace_bytes(layout, 0))) return std::nullopt;
    // Streaming is limited by the PCIe link, so memory gains more by keeping parts resident than by speeding
    // up the MSMs.
    layout.parts_without_h = count_parts_without_h(key_.shape.form, parts);
    if (layout.parts_without_h > 0) layout.overlap_bytes = overlap_bytes(layout);
    const std::size_t for_overlap = scan_bytes(blocks_for(key_.shape.wires), 1) + layout.overlap_bytes;
    layout.needs.workspace_bytes =
        std::min(std::max(workspace_bytes(layout, 2 * part), for_overlap), room_for_work(0));
    if (tuning_.parts || !tuning_.residency) return layout;

    // The matrices are the first to stay resident, since little work could overlap their copy.
    const std::size_t spare = spare_after(0, layout.needs.workspace_bytes).value_or(0);
    const std::size_t for_matrices = std::min(key_.matrix_bytes, spare);
    layout.streamed_matrix_bytes -= for_matrices;
    layout.resident_parts =
        static_cast<unsigned>(std::min<std::size_t>(parts, (spare - for_matrices) / part));
    return layout;
  }

  /// The fewest parts that are each at most a quarter of the memory, since two are buffered at once. A sparse
  /// key's are at most a ninth, so that both buffers fit beside the quotient's vectors.
  [[nodiscard]] unsigned fewest_parts() const {
    const std::size_t most_bytes = room_for_work(0) / (groth16::is_sparse(key_.shape.form) ? 9 : 4);
    unsigned parts = min_parts;
    while (parts < max_parts && part_bytes(parts) > most_bytes) parts *= 2;
    return parts;
  }

  [[noreturn]] void throw_too_large() const {
    const std::size_t needed = workspace_bytes(empty_layout(max_parts, false), 0) +
                               room_.lanes * witness_bytes_ + room_.overhead_bytes;
    const std::string shortage =
        fmt::format("this circuit needs about {} on the card even with its key streamed, and {} is free",
                    format_bytes(needed), format_bytes(room_.offered_bytes));
    CardRoom alone = room_;
    alone.offered_bytes += room_.foreign_bytes;
    if (room_.foreign_bytes > 0 && Planner(key_, alone, tuning_).streamed(max_parts))
      throw CardOccupied(shortage);
    throw TooLarge(shortage, "use a larger card or a higher --gpu-memory, or --device cpu");
  }

 private:
  [[nodiscard]] KeyLayout empty_layout(unsigned parts, bool resident) const {
    return {parts,
            resident ? parts : 0,
            resident ? 0 : key_.matrix_bytes,
            std::vector<std::optional<Windows>>(key_.groups.size()),
            {witness_bytes_, 0},
            {}};
  }

  /// The largest workspace that fits when `key_bytes` of the key are resident.
  [[nodiscard]] std::size_t room_for_work(std::size_t key_bytes) const {
    return free_bytes_ - key_bytes + room_.reserved.workspace_bytes;
  }

  [[nodiscard]] std::optional<std::size_t> spare_after(std::size_t key_bytes, std::size_t workspace) const {
    const std::size_t taken = key_bytes + workspace - std::min(workspace, room_.reserved.workspace_bytes);
    return taken <= free_bytes_ ? std::optional(free_bytes_ - taken) : std::nullopt;
  }

  /// The MSM of the group's largest slice, assuming that no scalar is 0 or 1.
  [[nodiscard]] MsmShape worst_msm(const QueryGroupSize& group, unsigned parts) const {
    std::uint32_t points = 0;
    for (unsigned part = 0; part < parts; ++part)
      points = std::max(points, slice_of(key_, group.wires, part, parts).points);
    return {scalar_prime(key_.shape.curve).bit_length(), points, 0, group.queries, std::nullopt};
  }

  static std::size_t point_bytes(const MsmShape& shape) {
    std::size_t bytes = 0;
    for (const GroupTraits& query : shape.queries) bytes += query.point_bytes * shape.terms;
    return bytes;
  }

  [[nodiscard]] std::size_t part_bytes(unsigned parts) const {
    std::size_t bytes = 0;
    for (const QueryGroupSize& group : key_.groups) bytes += point_bytes(worst_msm(group, parts));
    return bytes;
  }

  /// The scratch memory of one group's MSMs, when they are planned to fit `allowed_bytes`.
  [[nodiscard]] std::size_t group_bytes(const KeyLayout& layout, std::size_t group,
                                        std::size_t allowed_bytes) const {
    MsmShape shape = worst_msm(key_.groups[group], layout.parts);
    shape.table = layout.tables[group];
    const std::size_t list_bytes = sizeof(std::uint32_t) * shape.terms;
    const std::size_t h_lists = groth16::is_sparse(key_.shape.form) ? list_bytes : 0;
    const std::size_t lists = key_.groups[group].wires == nullptr
                                  ? h_lists
                                  : 2 * list_bytes + scan_bytes(blocks_for(key_.shape.wires), 2);
    return lists + scratch_bytes(shape, plan_msm(shape, room_.card, allowed_bytes, tuning_), room_.card);
  }

  /// A proof's workspace when each MSM is planned to fit `msm_bytes`. With zero, it is the smallest workspace
  /// that can prove any witness.
  [[nodiscard]] std::size_t workspace_bytes(const KeyLayout& layout, std::size_t msm_bytes) const {
    const std::size_t scalar_bytes = key_.shape.h_size() * sizeof(U256);
    const std::size_t blocks = blocks_for(key_.shape.wires);
    std::size_t msm_peak = 0;
    for (std::size_t i = 0; i < key_.groups.size(); ++i)
      msm_peak = std::max(msm_peak, group_bytes(layout, i, msm_bytes));
    const std::size_t for_msms =
        scalar_bytes + msm_peak + (layout.resident_parts < layout.parts ? 2 * part_bytes(layout.parts) : 0);
    const std::size_t for_quotient = groth16::quotient_elements(key_.shape) * sizeof(U256) +
                                     key_.matrix_scratch_bytes +
                                     (layout.streamed_matrix_bytes == 0 ? 0 : 2 * key_.matrix_piece_bytes);
    const std::size_t bytes = scan_bytes(blocks, 1) + std::max(for_msms, for_quotient) + padding_bytes;
    // A witness that is too large for its lane's buffer goes to the workspace, and leaves the MSMs less
    // memory.
    if (msm_bytes > 0) return std::max(bytes, workspace_bytes(layout, 0));
    return bytes + (witness_bytes_ < densest_bytes_ ? densest_bytes_ : 0);
  }

  /// KeyLayout::overlap_bytes, for streamed matrices.
  [[nodiscard]] std::size_t overlap_bytes(const KeyLayout& layout) const {
    std::size_t scratch = key_.matrix_scratch_bytes + 2 * key_.matrix_piece_bytes;
    for (std::size_t i = 1; i < key_.groups.size(); ++i)
      scratch = std::max(scratch, group_bytes(layout, i, 0));
    return groth16::quotient_elements(key_.shape) * sizeof(U256) + 2 * part_bytes(layout.parts) + scratch +
           padding_bytes;
  }

  /// Gives each group its own scratch memory, so that the groups can run concurrently. It does so only if the
  /// workspace stays small enough for each lane to have one.
  void add_concurrent_scratch(KeyLayout& layout, std::size_t room_bytes) const {
    std::vector<std::size_t> sides;
    std::size_t total = layout.needs.workspace_bytes;
    for (std::size_t i = 1; i < key_.groups.size(); ++i) {
      sides.push_back(group_bytes(layout, i, scratch_to_reserve) + padding_bytes);
      total += sides.back() + padding_bytes;
    }
    if (total > std::min(room_.card.memory_bytes / 32, room_bytes / 4)) return;
    layout.side_bytes = std::move(sides);
    layout.needs.workspace_bytes = total;
  }

  /// Gives tables to as many groups as the budget covers, H first, since its scalars are always full-size.
  std::size_t add_tables(KeyLayout& layout, std::size_t budget_bytes) const {
    std::size_t spent = 0;
    for (std::size_t i = 0; i < key_.groups.size(); ++i) {
      const MsmShape shape = worst_msm(key_.groups[i], 1);
      const auto table = plan_table(shape, room_.card, tuning_);
      if (!table || spent + point_bytes(shape) * (table->count - 1) > budget_bytes) break;
      layout.tables[i] = table;
      spent += point_bytes(shape) * (table->count - 1);
    }
    return spent;
  }

  const KeySize& key_;
  const CardRoom& room_;
  const Tuning& tuning_;
  std::size_t densest_bytes_;
  std::size_t witness_bytes_;
  std::size_t free_bytes_;
};

}  // namespace

Slice slice_of(const KeySize& key, const WireSet* wires, unsigned part, unsigned parts) {
  if (wires == nullptr) {
    const unsigned without = count_parts_without_h(key.shape.form, parts);
    if (part < without) return {};
    const std::size_t first = key.h_points * (part - without) / (parts - without);
    const std::size_t end = key.h_points * (part - without + 1) / (parts - without);
    return {0, 0, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end - first)};
  }
  const std::size_t first = wires->words().size() * part / parts;
  const std::size_t end = wires->words().size() * (part + 1) / parts;
  return {first, end, wires->ranks()[first], wires->ranks()[end] - wires->ranks()[first]};
}

KeyLayout lay_out_key(const KeySize& key, const CardRoom& room, KeyUse use, const Tuning& tuning) {
  const Planner planner(key, room, tuning);
  if (!tuning.parts && tuning.residency) {
    if (auto layout = planner.whole(use)) return *std::move(layout);
  }
  for (unsigned parts = tuning.parts.value_or(planner.fewest_parts()); parts <= max_parts; parts *= 2) {
    if (auto layout = planner.streamed(parts)) return *std::move(layout);
  }
  planner.throw_too_large();
}

}  // namespace proofmill::gpu
