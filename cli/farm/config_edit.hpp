#pragma once

#include <string>
#include <string_view>

namespace proofmill::cli {

/// Sets one key of a config to a text, whole or not at all. The rest of the file stays, and so do its owner,
/// its mode and any link to it. Throws if it is read-only.
void set_config_key(const std::string& path, std::string_view key, const std::string& text);

}  // namespace proofmill::cli
