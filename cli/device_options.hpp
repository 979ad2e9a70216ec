#pragma once

#include "base/text.hpp"
#include "cli/command.hpp"
#include "gpu/tuning.hpp"

namespace proofmill::cli {

inline void add_device(Command command, std::string& device) {
  command.option("--device", device, "auto, cpu, cuda or cuda:N");
}

inline void add_gpu_memory(Command command, gpu::Tuning& tuning) {
  command
      .parsed(
          "--gpu-memory", [&tuning](const std::string& text) { tuning.memory_bytes = parse_bytes(text); },
          "The most of the card to use, such as 16GiB; a key that does not fit is streamed")
      .value_name("SIZE");
}

}  // namespace proofmill::cli
