#include "proofs/files/file_kind.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace proofmill {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t start_bytes = 512;

constexpr std::string_view unpack = "unpack it first";
constexpr std::string_view download = "a download may have saved a web page in its place";
constexpr std::string_view use_wasm =
    "Proofmill runs the program that `circom --wasm` writes, or the graph that circom-witnesscalc's "
    "`build-circuit` writes";

struct Magic {
  std::string_view bytes;
  FileKind kind;
  std::size_t offset = 0;
};

/// The first that matches counts.
constexpr std::array magics{
    Magic{"zkey", {"zkey", "a proving key"}},
    Magic{"zky", {"chunk", "a chunk of a proving key"}},
    Magic{"wtns.graph", {"graph", "a witness graph of circom-witnesscalc"}},
    Magic{"wtns.vm.", {"wcd", "bytecode in circom-witnesscalc's experimental format wtns.vm", use_wasm}},
    Magic{"wtns.cvm.", {"wcd", "bytecode in circom-witnesscalc's experimental format wtns.cvm", use_wasm}},
    Magic{"wtns", {"wtns", "a witness"}},
    Magic{"r1cs", {"r1cs", "a constraint system"}},
    Magic{"ptau", {"ptau", "a powers-of-tau file"}},
    Magic{"\0asm"sv, {"wasm", "a witness program"}},
    Magic{"CIRCUIT", {"circuit", "a layered circuit"}},
    Magic{"PMILLGKR", {"gkr", "a GKR proof"}},
    Magic{"PMILLPUB", {"gkr_public", "the public inputs of a layered circuit"}},
    Magic{"\177ELF", {"elf", "a native program", use_wasm}},
    Magic{"\x1f\x8b\x08", {"gz", "compressed with gzip", unpack}},
    Magic{"\x28\xb5\x2f\xfd", {"zst", "compressed with zstd", unpack}},
    Magic{"\3757zXZ", {"xz", "compressed with xz", unpack}},
    Magic{"BZh", {"bz2", "compressed with bzip2", unpack}},
    Magic{"PK\3\4", {"zip", "a zip archive", unpack}},
    Magic{"7z\xbc\xaf", {"7z", "a 7-Zip archive", unpack}},
    Magic{"version https://git-lfs",
          {"lfs", "a Git LFS pointer, whose content was not fetched", "run `git lfs pull`"}},
    Magic{"ustar\0"sv, {"tar", "a tar archive", unpack}, 257},
    Magic{"ustar  \0"sv, {"tar", "a tar archive", unpack}, 257},
};

/// These may follow a byte-order mark and spaces.
constexpr std::array text_starts{
    Magic{"{", {"json", "JSON"}},
    Magic{"[", {"json", "JSON"}},
    Magic{"<", {"html", "HTML or XML", download}},
    Magic{"pragma circom", {"circom", "circom's source code", "compile it with circom"}},
};

constexpr std::array named_kinds{
    FileKind{"arkzkey", "a proving key in arkworks's format"},
    FileKind{"params", "a proving key in bellman's format", "convert it with `snarkjs zkey import bellman`"},
    FileKind{"dat", "the data of circom's C++ witness program", use_wasm},
    FileKind{"sym", "circom's list of signal names"},
};

}  // namespace

std::optional<FileKind> kind_of_file(std::span<const std::byte> content, std::string_view name) {
  std::string_view start =
      std::string_view(reinterpret_cast<const char*>(content.data()), content.size()).substr(0, start_bytes);
  for (const Magic& magic : magics) {
    if (magic.offset < start.size() && start.substr(magic.offset).starts_with(magic.bytes)) return magic.kind;
  }
  const bool is_text = start.find('\0') == std::string_view::npos;
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  for (const Magic& magic : text_starts) {
    if (is_text && trimmed(start).starts_with(magic.bytes)) return magic.kind;
  }
  for (const FileKind& kind : named_kinds) {
    if (name.ends_with(fmt::format(".{}", kind.id))) return kind;
  }
  return std::nullopt;
}

bool is_file_of_kind(const DiskFile& file, std::string_view id) {
  std::array<std::byte, start_bytes> buffer{};
  const auto start = std::span(buffer).first(std::min<std::uint64_t>(start_bytes, file.size()));
  const auto kind = file.read(0, start) ? kind_of_file(start, {}) : std::nullopt;
  return kind && kind->id == id;
}

void refuse_other_kind(std::span<const std::byte> content, const std::string& name, std::string_view own_id,
                       std::string_view wanted) {
  const auto kind = kind_of_file(content, name);
  if (!kind || kind->id == own_id) return;
  throw bad_input(fmt::format("{} is {}, not {}", name, kind->description, wanted), std::string(kind->hint));
}

}  // namespace proofmill
