#include "proofs/prepared_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <fstream>
#include <functional>
#include <vector>

#include "base/file_error.hpp"
#include "base/parallel.hpp"

namespace proofmill {
namespace {

/// Raise it with any change to a key's arrays, their order or their meaning.
constexpr unsigned prepared_version = 1;
constexpr std::string_view prepared_magic = "proofmill prepared key ";

std::string first_line() { return std::string(prepared_magic) + std::to_string(prepared_version) + "\n"; }

constexpr std::size_t checksum_chunk_bytes = std::size_t{4} << 20;

uLong checksum_of_chunk(std::span<const std::byte> bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// The CRC-32 of `size` bytes, on all threads. `sum_chunk(begin, end)` gives that of one chunk.
std::uint32_t checksum(std::size_t size, const std::function<uLong(std::size_t, std::size_t)>& sum_chunk) {
  std::vector<uLong> sums((size + checksum_chunk_bytes - 1) / checksum_chunk_bytes);
  parallel_ranges(size, checksum_chunk_bytes, [&](std::size_t begin, std::size_t end) {
    sums[begin / checksum_chunk_bytes] = sum_chunk(begin, end);
  });
  uLong total = 0;
  for (std::size_t i = 0; i < sums.size(); ++i)
    total =
        crc32_combine(total, sums[i],
                      static_cast<z_off_t>(std::min(checksum_chunk_bytes, size - i * checksum_chunk_bytes)));
  return static_cast<std::uint32_t>(total);
}

}  // namespace

PreparedWriter::PreparedWriter(OutputFile& out, const std::string& fingerprint, std::stop_token stop)
    : out_(&out), stop_(std::move(stop)) {
  out.write(first_line());
  expect(fingerprint);
}

void PreparedWriter::write_array(std::span<const std::byte> bytes) {
  const auto throw_if_stopped = [this] {
    if (stop_.stop_requested()) throw environment_error("the writing was stopped");
  };
  const std::uint64_t length = bytes.size();
  const std::uint32_t sum = checksum(bytes.size(), [&](std::size_t begin, std::size_t end) {
    throw_if_stopped();
    return checksum_of_chunk(bytes.subspan(begin, end - begin));
  });
  out_->write(std::as_bytes(std::span(&length, 1)));
  for (std::size_t done = 0; done < bytes.size(); done += checksum_chunk_bytes) {
    throw_if_stopped();
    out_->write(bytes.subspan(done, std::min(checksum_chunk_bytes, bytes.size() - done)));
  }
  out_->write(std::as_bytes(std::span(&sum, 1)));
}

template <class T>
T PreparedReader::take() {
  T taken{};
  read(std::as_writable_bytes(std::span(&taken, 1)), position_);
  position_ += sizeof taken;
  return taken;
}

PreparedReader::PreparedReader(const std::string& path, const std::string& fingerprint)
    : path_(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0) throw file_error("read", path_);
  size_ = static_cast<std::uint64_t>(status.st_size);
  for (const char expected : first_line()) {
    if (take<char>() != expected) throw damaged("it is of another version");
  }
  expect(fingerprint);
}

Error PreparedReader::damaged(const char* cause) const {
  return environment_error(path_ + " is of no use: " + cause);
}

std::size_t PreparedReader::read_count(std::size_t element_bytes) {
  const auto length = take<std::uint64_t>();
  if (length > size_ - position_ || length % element_bytes != 0) throw damaged("a length is wrong");
  return length / element_bytes;
}

void PreparedReader::read_array(std::span<std::byte> bytes) {
  const std::uint32_t sum = checksum(bytes.size(), [&](std::size_t begin, std::size_t end) {
    const auto chunk = bytes.subspan(begin, end - begin);
    read(chunk, position_ + begin);
    return checksum_of_chunk(chunk);
  });
  end_array(bytes.size(), sum);
}

void PreparedReader::read_ranges(std::size_t array_bytes, std::span<const Range> ranges, std::byte* out) {
  const std::uint32_t sum = checksum(array_bytes, [&](std::size_t begin, std::size_t end) {
    Bytes chunk(end - begin);
    read(chunk, position_ + begin);
    std::byte* next = out;
    for (const Range& range : ranges) {
      const std::size_t from = std::max(begin, range.first);
      const std::size_t to = std::min(end, range.end);
      if (from < to) std::copy_n(&chunk[from - begin], to - from, next + (from - range.first));
      next += range.end - range.first;
    }
    return checksum_of_chunk(chunk);
  });
  end_array(array_bytes, sum);
}

void PreparedReader::end_array(std::size_t array_bytes, std::uint32_t sum) {
  position_ += array_bytes;
  if (take<std::uint32_t>() != sum) throw damaged("a checksum is wrong");
}

void PreparedReader::read(std::span<std::byte> out, std::uint64_t offset) const {
  while (!out.empty()) {
    const ssize_t count = pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset));
    if (count == 0) throw damaged("it is cut short");
    if (count < 0 && errno != EINTR) throw file_error("read", path_);
    if (count < 0) continue;
    out = out.subspan(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

bool is_later_prepared_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string start(prepared_magic.size(), ' ');
  unsigned found = 0;
  file.read(start.data(), std::ssize(start)) >> found;
  return start == prepared_magic && found > prepared_version && file.get() == '\n';
}

}  // namespace proofmill
