#include "base/buffer.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace proofmill {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

}  // namespace

void* allocate_zeroed(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (bytes < huge_page_bytes) {
    if (void* memory = std::calloc(1, bytes)) return memory;
  } else if (void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
             memory != MAP_FAILED) {
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }
  throw environment_error("out of memory: the system refused " + format_bytes(bytes));
}

void release_zeroed(void* memory, std::size_t bytes) noexcept {
  if (bytes < huge_page_bytes) {
    std::free(memory);
  } else {
    munmap(memory, bytes);
  }
}

}  // namespace proofmill
