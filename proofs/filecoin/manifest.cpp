#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "proofs/filecoin/key_files.hpp"
#include "proofs/json_document.hpp"

namespace proofmill::filecoin {

Digests read_manifest(const std::string& path) {
  constexpr std::size_t max_values = 100'000;
  const nlohmann::json manifest = parse_json(InputFile(path).bytes(), path, max_values);
  if (!manifest.is_object()) throw bad_input(path + " is not a JSON object");
  Digests digests;
  for (const auto& entry : manifest.items()) {
    const nlohmann::json& value = entry.value();
    const std::string digest = value.contains("digest") && value["digest"].is_string() ? value["digest"] : "";
    if (digest.size() != digest_digits || digest.find_first_not_of("0123456789abcdef") != std::string::npos)
      throw bad_input(
          fmt::format("{}: {} has no digest of {} hex digits", path, excerpt(entry.key()), digest_digits));
    digests.emplace(entry.key(), digest);
  }
  return digests;
}

}  // namespace proofmill::filecoin
