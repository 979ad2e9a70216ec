#include "gpu/launch.cuh"
#include "tests/gpu/field_probe.hpp"

namespace proofmill::test {
namespace {

template <class Field>
__global__ void probe_kernel(const Field* values, std::size_t count, FieldResults<Field>* results) {
  const std::size_t i = gpu::thread_index();
  if (i < count * count) results[i] = FieldResults<Field>::of(values[i / count], values[i % count]);
}

}  // namespace

template <class Field>
std::vector<FieldResults<Field>> probe_on_card(unsigned card, const std::vector<Field>& values) {
  gpu::select_card(card);
  const gpu::Stream stream;
  std::vector<FieldResults<Field>> results(values.size() * values.size());
  const gpu::DeviceMemory input = gpu::upload(values, stream);
  const gpu::DeviceMemory output = gpu::upload(results, stream);
  PM_LAUNCH(probe_kernel<Field>, results.size(), 128, stream, input.as<Field>(), values.size(),
            output.as<FieldResults<Field>>());
  stream.wait();
  PM_CUDA(cudaMemcpy(results.data(), output.data(), output.size(), cudaMemcpyDeviceToHost));
  return results;
}

#define PM_INSTANTIATE(Field) \
  template std::vector<FieldResults<Field>> probe_on_card(unsigned, const std::vector<Field>&);
PM_INSTANTIATE(Bn254Fq)
PM_INSTANTIATE(Bls12Fq)
PM_FOR_EACH_SCALAR_FIELD(PM_INSTANTIATE)

}  // namespace proofmill::test
