#pragma once

#include "actors/coordinator_service.hpp"
#include "cli/farm/config_file.hpp"

namespace proofmill::cli {

/// Reads the table [http] of a coordinator's config. Call it once the other options
/// are read.
void add_http_gateway(const ConfigFile& config, CoordinatorOptions& coordinator);

}  // namespace proofmill::cli
