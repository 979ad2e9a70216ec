#include "worker/link/spooled_input.hpp"

#include <algorithm>

#include "worker/link/link_options.hpp"

namespace proofmill {
namespace {

constexpr std::uint64_t max_bytes_in_memory = 256 << 10;

}  // namespace

SpooledInput::SpooledInput(Supply& supply, const rpc::Assign& assignment, const std::stop_token& stop) {
  if (assignment.input.size <= max_bytes_in_memory) {
    supply.read_input(assignment, stop,
                      [this](std::uint64_t /*offset*/, const Bytes& bytes) { small_ = bytes; });
    return;
  }
  const DiskFile& file = large_.emplace(DiskFile::unnamed(supply.options().data_folder));
  supply.read_input(assignment, stop,
                    [&](std::uint64_t offset, const Bytes& bytes) { file.write(offset, bytes); });
}

void SpooledInput::read(std::uint64_t offset, std::span<std::byte> out) const {
  if (large_ ? !large_->read(offset, out) : offset + out.size() > small_.size())
    throw environment_error("the worker's copy of an input was cut short");
  if (!large_) std::ranges::copy(std::span(small_).subspan(offset, out.size()), out.begin());
}

}  // namespace proofmill
