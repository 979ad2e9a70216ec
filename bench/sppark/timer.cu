// Times sppark as `proofmill bench` times ours: data on the card, and the median of the runs after the first.
//
//   sppark-GROUP msm|ntt LOG_SIZE

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "bench/sppark/problem.hpp"

// clang-format off
#ifdef FEATURE_BN254
#include <ff/alt_bn128-fp2.hpp>
#else
#include <ff/bls12-381-fp2.hpp>
#endif
#include <ec/jacobian_t.hpp>
#include <ec/xyzz_t.hpp>

using point_t = jacobian_t<COORDINATE>;
using bucket_t = xyzz_t<COORDINATE>;
using affine_t = bucket_t::affine_t;
using scalar_t = fr_t;

#include <msm/pippenger.cuh>
#include <ntt/ntt.cuh>
// clang-format on

#ifndef __CUDA_ARCH__
namespace {

template <class Run>
void print_median(const Run& run) {
  std::vector<double> times;
  for (int i = 0; i < 4; ++i) {
    const auto start = std::chrono::steady_clock::now();
    run();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin() + 1, times.end());
  std::printf("{\"median_ms\": %.2f}\n", times[2]);
}

bool time_msm(unsigned log_size) {
  const std::size_t size = std::size_t{1} << log_size;
  bool correct = false;
  with_msm_problem(log_size, [&](const void* points, const void* scalars, const void* sum) {
    msm_t<bucket_t, point_t, affine_t, scalar_t> msm(static_cast<const affine_t*>(points), size);
    const gpu_t& gpu = select_gpu(0);
    dev_ptr_t<scalar_t> on_card(size, gpu);
    gpu.HtoD(&on_card[0], scalars, size);
    gpu.sync();
    point_t result;
    print_median([&] { msm.invoke(result, static_cast<const affine_t*>(nullptr), size, on_card, false); });
    const affine_t affine = result;
    correct = std::memcmp(&affine, sum, sizeof affine) == 0;
  });
  return correct;
}

void time_ntt(unsigned log_size) {
  const gpu_t& gpu = select_gpu(0);
  dev_ptr_t<fr_t> values(std::size_t{1} << log_size, gpu);
  const auto transform = [&](NTT::Type type) {
    NTT::Base_dev_ptr(gpu, &values[0], log_size, NTT::InputOutputOrder::NR, NTT::Direction::forward, type);
  };
  // A constant vector transforms to zeros, which are faster than real data. On a coset it does not.
  cudaMemsetAsync(&values[0], 0x15, sizeof(fr_t) << log_size, static_cast<stream_t&>(gpu));
  transform(NTT::Type::coset);
  print_median([&] {
    transform(NTT::Type::standard);
    gpu.sync();
  });
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const auto log_size = static_cast<unsigned>(std::stoul(arguments[2]));
  if (std::string(arguments[1]) == "msm") return time_msm(log_size) ? 0 : 1;
  time_ntt(log_size);
}
#endif
