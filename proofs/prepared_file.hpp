#pragma once

// A key's prepared form is a dump of its arrays as they are in memory. Reading it is a copy and a checksum,
// with none of the parsing and validation that the key's original file needs.
//
// The file is a line with a version, and then a list of arrays, of which the first is the key's fingerprint.
// Each array is its length in bytes (u64), its bytes, and their CRC-32 (u32). Numbers are in the host's byte
// order: the file is a local cache, not a format for exchange.

#include <algorithm>
#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/output_file.hpp"

namespace proofmill {

/// It has the same methods as PreparedReader, so that one function template can describe a key's layout for
/// both. Each method throws if the file cannot be written, or once `stop` is set.
class PreparedWriter {
 public:
  PreparedWriter(OutputFile& out, const std::string& fingerprint, std::stop_token stop);

  void expect(const auto& values) { array(values); }
  void value(const auto& one) { array(std::span(&one, 1)); }
  void array(const auto& values) { write_array(std::as_bytes(std::span(values))); }

 private:
  void write_array(std::span<const std::byte> bytes);

  OutputFile* out_;
  std::stop_token stop_;
};

/// Each method reads the next array, and throws if it is damaged. The file is read and not mapped, so that
/// the process holds only one copy of the key.
class PreparedReader {
 public:
  /// Throws unless the file has this version and this fingerprint.
  PreparedReader(const std::string& path, const std::string& fingerprint);

  /// Throws unless the array equals `expected`.
  template <class Values>
  void expect(const Values& expected) {
    Buffer<typename Values::value_type> found;
    array(found);
    if (!std::ranges::equal(found, expected)) throw damaged("it is for another key");
  }

  /// Reads an array of exactly one element.
  template <class T>
  void value(T& one) {
    Buffer<T> found;
    array(found);
    if (found.size() != 1) throw damaged("a length is wrong");
    one = found[0];
  }

  template <template <class...> class Array, class T, class... Rest>
  void array(Array<T, Rest...>& values) {
    values = Array<T, Rest...>(read_count(sizeof(T)));
    read_array(std::as_writable_bytes(std::span(values)));
  }

  /// The elements from `first` up to `end`.
  struct Range {
    std::size_t first, end;
  };

  /// Checks the whole array, but keeps only these ranges of it, one after another. An empty array stays
  /// empty.
  template <class T>
  void array_ranges(Buffer<T>& values, std::span<const Range> ranges) {
    const std::size_t count = read_count(sizeof(T));
    std::vector<Range> in_bytes;
    std::size_t kept = 0;
    for (const auto [first, end] : count > 0 ? ranges : ranges.first(0)) {
      if (end > count) throw damaged("a length is wrong");
      in_bytes.push_back({first * sizeof(T), end * sizeof(T)});
      kept += end - first;
    }
    values = Buffer<T>(kept);
    read_ranges(count * sizeof(T), in_bytes, reinterpret_cast<std::byte*>(values.data()));
  }

  [[nodiscard]] Error damaged(const char* cause) const;

 private:
  [[nodiscard]] std::size_t read_count(std::size_t element_bytes);
  void read_array(std::span<std::byte> bytes);
  void read_ranges(std::size_t array_bytes, std::span<const Range> ranges, std::byte* out);
  void end_array(std::size_t array_bytes, std::uint32_t sum);
  template <class T>
  [[nodiscard]] T take();
  void read(std::span<std::byte> out, std::uint64_t offset) const;

  std::string path_;
  Descriptor file_;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
};

/// Whether a later release wrote the file. Never throws.
[[nodiscard]] bool is_later_prepared_file(const std::string& path);

}  // namespace proofmill
