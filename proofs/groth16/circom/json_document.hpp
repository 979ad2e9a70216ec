#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace proofmill::circom {

/// Reads a JSON file with every number turned into a string of its exact digits, since a double would round a
/// field element. A byte-order mark and UTF-16 are accepted; a key given twice is refused.
[[nodiscard]] nlohmann::json read_json(const std::string& path);

}  // namespace proofmill::circom
