#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace proofmill::wasm {

inline constexpr std::size_t page_bytes = 65536;
inline constexpr std::uint64_t max_memory_bytes = std::uint64_t{1} << 32;

/// As many as x86-64 passes in registers. circom's functions take at most four.
inline constexpr std::size_t max_parameters = 6;

inline constexpr std::uint32_t no_function = ~std::uint32_t{0};

/// Stands in for a function of up to three i32s. Adding any of them to `memory` is safe: see Instance.
using HostFunction = std::uint32_t (*)(std::uint32_t, std::uint32_t, std::uint32_t, std::byte* memory);

class CallSite;

/// Writes the common case of a HostFunction as machine code, in place of a call.
using FastPath = void (*)(CallSite&);

/// A letter for each value: `i` for an i32, and `l` for an i64.
struct Signature {
  std::string parameters, results;

  bool operator==(const Signature&) const = default;
};

struct Function {
  std::uint32_t type = 0;
  std::string import_name;          ///< As "runtime.exceptionHandler"; empty if the module defines it.
  std::span<const std::byte> body;  ///< Its locals and instructions.
  HostFunction host = nullptr;      ///< Runs in its place, if set.
  FastPath fast_path = nullptr;     ///< For calls of `host` inside loops.
};

struct DataSegment {
  std::uint32_t address;
  std::span<const std::byte> bytes;
};

/// A valid module of WebAssembly 1.0 without floats, globals or a start function. It points into its file.
struct Module {
  std::vector<Signature> types;
  std::vector<Function> functions;  ///< The imports come first.
  std::uint32_t imports = 0;
  std::map<std::string, std::uint32_t, std::less<>> exported_functions;
  std::vector<std::uint32_t> table;
  std::uint64_t initial_bytes = 0;
  std::uint64_t most_bytes = 0;
  std::vector<DataSegment> data;  ///< Each lies inside the initial memory.

  [[nodiscard]] const Signature& signature(std::uint32_t function) const {
    return types[functions[function].type];
  }
};

/// Why a file cannot be run, in words that can follow "is not a circom witness program:".
class Unusable : public Error {
 public:
  explicit Unusable(const std::string& cause) : Error(ErrorKind::bad_input, cause) {}
};

/// Reads and validates a file with wabt, or throws Unusable.
[[nodiscard]] Module read_module(std::span<const std::byte> file);

}  // namespace proofmill::wasm
