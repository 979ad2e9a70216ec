#pragma once

// The tables [filecoin] and [cuzk] of a config.

namespace proofmill {

struct LinkOptions;
struct CoordinatorOptions;

namespace cli {

struct ConfigFile;

void add_filecoin(const ConfigFile& file, CoordinatorOptions& options);
void add_filecoin(const ConfigFile& file, LinkOptions& options);

}  // namespace cli
}  // namespace proofmill
