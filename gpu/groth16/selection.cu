#include "gpu/groth16/selection.hpp"
#include "gpu/launch.cuh"
#include "gpu/scan.hpp"

namespace proofmill::gpu {
namespace {

__global__ void count_full(const WitnessBlock* blocks, std::size_t size, std::uint32_t* counts) {
  const std::size_t i = thread_index();
  if (i < size) counts[i] = count_bits(blocks[i].full);
}

/// Writes each block's count of ones, followed by each block's count of full-size values. A single prefix sum
/// then gives both kinds their positions in one list.
__global__ void count_members(const WitnessBlock* blocks, const std::uint64_t* members, std::size_t size,
                              std::uint32_t* counts) {
  const std::size_t i = thread_index();
  if (i >= size) return;
  counts[i] = count_bits(blocks[i].ones & members[i]);
  counts[size + i] = count_bits(blocks[i].full & members[i]);
}

__global__ void list_members(WitnessView witness, const std::uint64_t* members, const std::uint32_t* ranks,
                             std::size_t size, const std::uint32_t* starts, std::uint32_t ones,
                             std::uint32_t* point_places, std::uint32_t* scalar_places) {
  const std::size_t i = thread_index() / 64;
  const unsigned bit = threadIdx.x % 64;
  if (i >= size) return;
  const WitnessBlock block = witness.blocks[i];
  const std::uint64_t word = members[i];
  const std::uint32_t place = ranks[i] - ranks[0] + count_bits_below(word, bit);
  if ((((block.ones & word) >> bit) & 1) != 0) {
    point_places[starts[i] + count_bits_below(block.ones & word, bit)] = place;
  } else if ((((block.full & word) >> bit) & 1) != 0) {
    const std::uint32_t slot = starts[size + i] + count_bits_below(block.full & word, bit);
    point_places[slot] = place;
    scalar_places[slot - ones] = witness.full_before[i] + count_bits_below(block.full, bit);
  }
}

/// An array of counts, and the scratch memory for its prefix sum.
struct ScanScratch {
  std::uint32_t* counts;
  std::span<std::byte> cub;

  ScanScratch(Arena& arena, std::size_t size)
      : counts(arena.take<std::uint32_t>(size)), cub(arena.take_cub_scratch(size)) {}
};

}  // namespace

WitnessView rank_witness(const std::byte* uploaded, std::uint32_t wires, Arena& arena, const Stream& stream) {
  const std::size_t size = blocks_for(wires);
  const auto* blocks = reinterpret_cast<const WitnessBlock*>(uploaded);
  const ScanScratch scan(arena, size);
  PM_LAUNCH(count_full, size, light_block_threads, stream, blocks, size, scan.counts);
  exclusive_sum(scan.counts, size, scan.cub, stream);
  return {blocks, scan.counts, reinterpret_cast<const U256*>(blocks + size)};
}

DeviceWireSet::DeviceWireSet(const WireSet& set, const Slice& slice, const Stream& stream)
    : slice_(slice),
      host_words_(Buffer<std::uint64_t>::copy_of(
          set.words().subspan(slice.first_block, slice.end_block - slice.first_block))),
      words_(upload(host_words_, stream)),
      ranks_(upload(set.ranks().subspan(slice.first_block, host_words_.size()), stream)) {}

TermCounts DeviceWireSet::count(std::span<const WitnessBlock> witness) const {
  TermCounts counts{};
  const auto blocks = witness.subspan(slice_.first_block, host_words_.size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    counts.ones += count_bits(blocks[i].ones & host_words_[i]);
    counts.full += count_bits(blocks[i].full & host_words_[i]);
  }
  return counts;
}

MsmTerms DeviceWireSet::select(const WitnessView& whole, TermCounts counts, Arena& arena,
                               const Stream& stream) const {
  const std::size_t size = host_words_.size();
  const WitnessView witness{whole.blocks + slice_.first_block, whole.full_before + slice_.first_block,
                            whole.full_values};
  auto* const point_places = arena.take<std::uint32_t>(counts.ones + counts.full);
  auto* const scalar_places = arena.take<std::uint32_t>(counts.full);
  const ScanScratch scan(arena, 2 * size);
  PM_LAUNCH(count_members, size, light_block_threads, stream, witness.blocks, words_.as<std::uint64_t>(),
            size, scan.counts);
  exclusive_sum(scan.counts, 2 * size, scan.cub, stream);
  PM_LAUNCH(list_members, 64 * size, light_block_threads, stream, witness, words_.as<std::uint64_t>(),
            ranks_.as<std::uint32_t>(), size, scan.counts, counts.ones, point_places, scalar_places);
  return {witness.full_values, scalar_places, point_places + counts.ones, point_places, slice_.points};
}

}  // namespace proofmill::gpu
