#include "systems/groth16/synthesis/wasm/linear_memory.hpp"

#include <sys/mman.h>

#include <cstring>

#include "base/text.hpp"
#include "systems/groth16/synthesis/wasm/module.hpp"

namespace proofmill::wasm {
namespace {

/// Any 32-bit address plus any 32-bit offset, and a page more for the width of the access.
constexpr std::size_t reserved_bytes = 2 * max_memory_bytes + page_bytes;

/// A huge page takes about as long to fault in as 100 small ones, and a small program touches fewer.
constexpr std::size_t least_for_huge_pages = std::size_t{4} << 20;

constexpr std::size_t least_to_keep = std::size_t{64} << 20;

}  // namespace

void LinearMemory::open(std::size_t bytes) {
  if (size_ < bytes || size_ == 0) {
    release();
    reserved_ = Mapping::reserved(reserved_bytes);
    if (bytes >= least_for_huge_pages) madvise(reserved_.data(), max_memory_bytes, MADV_HUGEPAGE);
  }
  const bool is_sized =
      size_ < bytes ? grow(bytes) : mprotect(reserved_.data() + bytes, size_ - bytes, PROT_NONE) == 0;
  if (!is_sized)
    throw environment_error("out of memory: the system refused a witness program " + format_bytes(bytes));
  size_ = bytes;
}

bool LinearMemory::grow(std::size_t added_bytes) {
  if (!reserved_.allow(size_, added_bytes)) return false;
  size_ += added_bytes;
  return true;
}

void LinearMemory::wipe() {
  if (size_ < least_to_keep) {
    release();
    return;
  }
  std::memset(reserved_.data(), 0, size_);
  madvise(reserved_.data(), size_, MADV_FREE);
}

void LinearMemory::release() {
  reserved_ = {};
  size_ = 0;
}

}  // namespace proofmill::wasm
