#pragma once

// What `proofmill doctor` asks of a host's devices.

#include <functional>

#include "proofs/engine.hpp"

namespace proofmill {

/// One line of a check-up.
struct Finding {
  enum class Grade : std::uint8_t {
    ok,
    note,     ///< Something is absent that this host may not need.
    warning,  ///< It works, but slowly or not for long.
    failure,
  };

  std::string check;
  Grade grade{};
  std::string text;
  std::string remedy;
};

/// A host's cards, as its bus and its driver show them.
struct CardRack {
  std::string build;  ///< As `gpu::build_description` gives it.
  bool has_cuda = false;
  std::string driver;  ///< Its version, if it is loaded.
  unsigned on_bus = 0;
  unsigned shown = 0;
  std::function<std::optional<std::string>(unsigned card)> why_unusable;
  std::function<std::shared_ptr<Engine>(unsigned card)> open;

  /// The witness is 8 MiB, which is enough to time a link by.
  std::uint64_t test_constraints = 260'000;

  [[nodiscard]] static CardRack of_this_host();
};

/// The driver, and each card with its known answer and its upload.
[[nodiscard]] std::vector<Finding> check_cards(const CardRack& rack);

/// Proves a generated circuit and verifies that against signals worked out apart. Times the upload, if any.
[[nodiscard]] std::vector<Finding> check_engine(const std::string& device, Engine& engine,
                                                std::uint64_t constraints);

}  // namespace proofmill
