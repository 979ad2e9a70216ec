#pragma once

// Each command's arguments, and the function that runs it. A command that fails throws an Error.

#include <string>

#include "gpu/tuning.hpp"

namespace proofmill::cli {

struct ProveArguments {
  std::string key, witness, proof, signals;
  std::string device = "auto";
  gpu::Tuning tuning;
};
void prove(const ProveArguments& arguments);

struct VerifyArguments {
  std::string key, signals, proof;
};
void verify(const VerifyArguments& arguments);

struct KeyExportArguments {
  std::string key, verifying_key;
};
void key_export(const KeyExportArguments& arguments);

struct DevSetupArguments {
  std::string circuit, key;
};
void key_dev_setup(const DevSetupArguments& arguments);

}  // namespace proofmill::cli
