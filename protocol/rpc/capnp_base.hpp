#pragma once

// Include this before any other header of Cap'n Proto's.

#include <capnp/common.h>
#include <kj/string.h>

// Version 0.9 counts on C++20 reversing a comparison, which clang does not do beside a declared operator!=.
#if defined(__clang__) && CAPNP_VERSION < 10'000
namespace kj {
inline bool operator==(const char* a, const StringPtr& b) { return b == StringPtr(a); }
inline bool operator!=(const char* a, const StringPtr& b) { return b != StringPtr(a); }
}  // namespace kj
#endif
