#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "gpu/scan.hpp"

namespace proofmill::gpu {
namespace {

__global__ void probe() {}

}  // namespace

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, probe);
}

void exclusive_sum(std::uint32_t* counts, std::size_t size, std::span<std::byte> scratch,
                   const Stream& stream) {
  std::size_t bytes = scratch.size();
  PM_CUDA(cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, counts, static_cast<std::uint32_t>(size),
                                        stream.get()));
}

bool sort_pairs(KeyedValues data, KeyedValues spare, std::uint32_t size, unsigned key_bits,
                std::span<std::byte> scratch, const Stream& stream) {
  cub::DoubleBuffer keys(data.keys, spare.keys);
  cub::DoubleBuffer values(data.values, spare.values);
  std::size_t bytes = scratch.size();
  PM_CUDA(cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, keys, values, size, 0,
                                          static_cast<int>(key_bits), stream.get()));
  return keys.selector != 0;
}

}  // namespace proofmill::gpu
