#include "gpu/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "gpu/card_occupied.hpp"
#include "gpu/cards.hpp"
#include "gpu/counters.hpp"
#include "gpu/scan.hpp"

namespace proofmill::gpu {

namespace {

/// math/binary/gf128_device.cuh makes the same choice.
constexpr bool toolkit_has_clmad = CUDART_VERSION >= 13030;

std::atomic<std::size_t>& allocated_on_current_card() {
  static std::mutex mutex;
  static std::map<int, std::atomic<std::size_t>> counts;
  int card = 0;
  PM_CUDA(cudaGetDevice(&card));
  const std::scoped_lock lock(mutex);
  return counts[card];
}

/// Whether the card lacks this much free memory only because other processes hold it.
bool others_hold(std::size_t bytes) {
  constexpr std::size_t most_driver_bytes = std::size_t{2} << 30;
  std::size_t free = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) != cudaSuccess) return false;
  return free < bytes + most_driver_bytes / 2 && most_driver_bytes + allocated_card_bytes() + bytes < total;
}

/// A piece takes about 15 ms to copy or to pin. Pieces end at multiples of this size, since one copy cannot
/// span ranges that were pinned apart.
constexpr std::size_t piece_bytes = std::size_t{128} << 20;

/// About ten urgent proofs' time. A load resumes after this long, so that a stream of urgent proofs cannot
/// starve it.
constexpr std::chrono::milliseconds longest_pause(200);

void for_each_piece(std::span<const std::byte> bytes,
                    const std::function<void(std::span<const std::byte>)>& use) {
  while (!bytes.empty()) {
    const std::size_t to_boundary =
        piece_bytes - reinterpret_cast<std::uintptr_t>(bytes.data()) % piece_bytes;
    const auto piece = bytes.first(std::min(bytes.size(), to_boundary));
    use(piece);
    bytes = bytes.subspan(piece.size());
  }
}

struct Urgency {
  std::mutex mutex;
  std::condition_variable ended;
  unsigned count = 0;
} urgency;

}  // namespace

void check(cudaError_t status, const char* file, int line) {
  if (status == cudaSuccess) return;
  // A kernel's first launch takes memory, for its code and its stack.
  const bool occupied = status == cudaErrorMemoryAllocation && others_hold(0);
  cudaGetLastError();
  if (occupied) throw CardOccupied("the card has no room for a kernel");
  const std::string_view path = file;
  throw environment_error(fmt::format("CUDA failed at {}:{}: {}", path.substr(path.rfind('/') + 1), line,
                                      cudaGetErrorString(status)));
}

std::string build_description() {
  return fmt::format("CUDA {}.{} for {}, {}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10,
                     PROOFMILL_CUDA_TARGETS, toolkit_has_clmad ? "with clmad from sm_80" : "without clmad");
}

bool has_clmad(unsigned index) {
  int major = 0;
  PM_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, static_cast<int>(index)));
  return toolkit_has_clmad && major >= 8;
}

unsigned card_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return static_cast<unsigned>(count);
  cudaGetLastError();
  return 0;
}

std::optional<std::string> why_unusable(unsigned index) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "this host has no NVIDIA driver";
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && std::cmp_greater_equal(index, count)) {
    return "this host has " + format_count(static_cast<unsigned>(count), "card") + ", numbered from 0";
  }
  if (status == cudaSuccess) status = cudaSetDevice(static_cast<int>(index));
  if (status == cudaSuccess) status = probe_kernels();
  if (status == cudaSuccess) return std::nullopt;
  cudaGetLastError();
  return fmt::format("{} (this build has {})", cudaGetErrorString(status), build_description());
}

void select_card(unsigned index) {
  if (const auto reason = why_unusable(index)) {
    throw environment_error(fmt::format("cannot use card {}: {}", index, *reason),
                            "--device cpu needs no card");
  }
}

CardSize current_card_size() {
  int card = 0;
  int multiprocessors = 0;
  std::size_t free = 0;
  std::size_t total = 0;
  PM_CUDA(cudaGetDevice(&card));
  PM_CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, card));
  PM_CUDA(cudaMemGetInfo(&free, &total));
  return {static_cast<unsigned>(multiprocessors), total};
}

std::size_t free_card_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  PM_CUDA(cudaMemGetInfo(&free, &total));
  return free;
}

std::size_t bytes_in_use(unsigned index) {
  select_card(index);
  return current_card_size().memory_bytes - free_card_bytes();
}

std::size_t allocated_card_bytes() { return allocated_on_current_card(); }

DeviceMemory::DeviceMemory(std::size_t bytes) {
  if (bytes == 0) return;
  void* memory = nullptr;
  ++counters.card_allocations;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    const std::string shortage = fmt::format("the card is out of memory: {} more is needed, and {} is free",
                                             format_bytes(bytes), format_bytes(free_card_bytes()));
    if (others_hold(bytes)) throw CardOccupied(shortage);
    throw environment_error(shortage);
  }
  PM_CUDA(status);
  memory_ = {static_cast<std::byte*>(memory), Free{bytes, &allocated_on_current_card()}};
  *memory_.get_deleter().allocated += bytes;
}

void DeviceMemory::Free::operator()(std::byte* memory) const {
  ++counters.device_syncs;
  cudaFree(memory);
  *allocated -= bytes;
}

std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  ++counters.pinnings;
  PM_CUDA(
      cudaHostAlloc(&memory, std::max<std::size_t>(bytes, 1), cudaHostAllocPortable | cudaHostAllocMapped));
  return {static_cast<std::byte*>(memory), [](std::byte* pinned) {
            ++counters.device_syncs;
            cudaFreeHost(pinned);
          }};
}

std::shared_ptr<void> pin_range(std::span<const std::byte> bytes) {
  void* const memory = const_cast<std::byte*>(bytes.data());
  int card = 0;
  PM_CUDA(cudaGetDevice(&card));
  ++counters.pinnings;
  const cudaError_t status = cudaHostRegister(memory, bytes.size(), cudaHostRegisterPortable);
  if (status == cudaErrorHostMemoryAlreadyRegistered) {
    cudaGetLastError();
    return nullptr;
  }
  PM_CUDA(status);
  return {memory, [card](void* pinned) {
            cudaSetDevice(card);
            ++counters.device_syncs;
            cudaHostUnregister(pinned);
          }};
}

Stream::Stream(Use use) {
  int lowest = 0;
  int highest = 0;
  PM_CUDA(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  cudaStream_t stream = nullptr;
  PM_CUDA(
      cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, use == Use::loading ? lowest : highest));
  stream_.reset(stream);
}

void Stream::wait() const { PM_CUDA(cudaStreamSynchronize(get())); }

Event::Event() {
  cudaEvent_t event = nullptr;
  PM_CUDA(cudaEventCreateWithFlags(&event, cudaEventBlockingSync));
  event_.reset(event);
}

void Event::record(const Stream& stream) const { PM_CUDA(cudaEventRecord(event_.get(), stream.get())); }
void Event::hold(const Stream& stream) const { PM_CUDA(cudaStreamWaitEvent(stream.get(), event_.get())); }
void Event::wait() const { PM_CUDA(cudaEventSynchronize(event_.get())); }

bool Event::is_reached() const {
  const cudaError_t status = cudaEventQuery(event_.get());
  if (status == cudaErrorNotReady) {
    cudaGetLastError();
    return false;
  }
  PM_CUDA(status);
  return true;
}

double Event::ms_since(const Event& earlier) const {
  float ms = 0;
  PM_CUDA(cudaEventElapsedTime(&ms, earlier.event_.get(), event_.get()));
  return ms;
}

UrgentWork::UrgentWork() {
  const std::scoped_lock lock(urgency.mutex);
  ++urgency.count;
}

UrgentWork::~UrgentWork() {
  const std::scoped_lock lock(urgency.mutex);
  --urgency.count;
  urgency.ended.notify_all();
}

void load_in_pieces(std::span<const std::byte> bytes,
                    const std::function<void(std::span<const std::byte>)>& use) {
  for_each_piece(bytes, [&](std::span<const std::byte> piece) {
    // Small arrays are quick to copy, so they do not wait for urgent work.
    if (piece.size() >= piece_bytes / 8) {
      std::unique_lock lock(urgency.mutex);
      urgency.ended.wait_for(lock, longest_pause, [] { return urgency.count == 0; });
    }
    use(piece);
  });
}

void start_copy_to_card(void* destination, std::span<const std::byte> bytes, const Stream& stream) {
  for_each_piece(bytes, [&](std::span<const std::byte> piece) {
    PM_CUDA(cudaMemcpyAsync(static_cast<std::byte*>(destination) + (piece.data() - bytes.data()),
                            piece.data(), piece.size(), cudaMemcpyHostToDevice, stream.get()));
  });
}

void load_to_card(std::byte* destination, std::span<const std::byte> bytes, const Stream& stream) {
  load_in_pieces(bytes, [&](std::span<const std::byte> piece) {
    start_copy_to_card(destination + (piece.data() - bytes.data()), piece, stream);
  });
  stream.wait();
}

}  // namespace proofmill::gpu
