#include "worker/card_check.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "base/random.hpp"
#include "base/text.hpp"
#include "gpu/cards.hpp"
#include "proofs/groth16/generated/recipe.hpp"
#include "proofs/groth16/verifier.hpp"

namespace proofmill {
namespace {

using enum Finding::Grade;

/// Pageable memory and a link of few lanes stay below this; PCIe 3 with eight lanes passes it.
constexpr double slow_upload_gb_per_s = 5;

std::string first_word(const std::filesystem::path& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

unsigned count_nvidia_cards_on_bus() {
  unsigned count = 0;
  std::error_code ignored;
  for (const auto& device : std::filesystem::directory_iterator("/sys/bus/pci/devices", ignored)) {
    if (first_word(device.path() / "vendor") == "0x10de" &&
        first_word(device.path() / "class").starts_with("0x03"))
      ++count;
  }
  return count;
}

Finding check_driver(const CardRack& rack) {
  if (rack.shown > 0) {
    return {"driver", ok,
            fmt::format("NVIDIA's driver{}{} shows {}; this build has {}", rack.driver.empty() ? "" : " ",
                        rack.driver, format_count(rack.shown, "card"), rack.build)};
  }
  if (rack.on_bus == 0) return {"driver", note, "this host has no NVIDIA card, so it proves on the CPU"};
  const std::string cards = "the bus has " + format_count(rack.on_bus, "NVIDIA card");
  if (!rack.has_cuda)
    return {"driver", warning, cards + ", and this build has no CUDA",
            "install a build made with the CUDA Toolkit"};
  return {
      "driver", failure,
      fmt::format("{}, and CUDA shows none: {}", cards, rack.why_unusable(0).value_or("it gives no cause")),
      fmt::format("install a driver that runs {}; in a container pass the cards in, and check "
                  "CUDA_VISIBLE_DEVICES and the rights to /dev/nvidia*",
                  rack.build)};
}

Finding judge_upload(const std::string& device, std::size_t bytes, double ms) {
  const double gb_per_s = static_cast<double>(bytes) / ms / 1e6;
  Finding finding{device + " upload", ok, fmt::format("{:.1f} GB/s, for {}", gb_per_s, format_bytes(bytes))};
  if (gb_per_s >= slow_upload_gb_per_s) return finding;
  finding.grade = warning;
  finding.remedy =
      "compare the link's width and generation with their maxima in `nvidia-smi -q`, and reseat the card if "
      "they fall short";
  return finding;
}

std::vector<Finding> check_card(const CardRack& rack, unsigned card) {
  const std::string device = fmt::format("cuda:{}", card);
  if (const auto obstacle = rack.why_unusable(card)) {
    return {{device, failure, "it cannot be used: " + *obstacle,
             "use a build for this card (`scripts/build --release` covers all), and a driver that runs it"}};
  }
  try {
    return check_engine(device, *rack.open(card), rack.test_constraints);
  } catch (const Error& error) {
    return {{device, failure, error.what(),
             "stop what else is using the card; if it fails again, look for Xid lines in `dmesg`"}};
  }
}

}  // namespace

CardRack CardRack::of_this_host() {
  const std::string build = gpu::build_description();
  return {build,
          build.starts_with("CUDA"),
          first_word("/sys/module/nvidia/version"),
          count_nvidia_cards_on_bus(),
          gpu::card_count(),
          gpu::why_unusable,
          [](unsigned card) { return gpu::make_engine(card); }};
}

std::vector<Finding> check_cards(const CardRack& rack) {
  std::vector<Finding> findings{check_driver(rack)};
  for (unsigned card = 0; card < rack.shown; ++card) {
    for (Finding& finding : check_card(rack, card)) findings.push_back(std::move(finding));
  }
  return findings;
}

std::vector<Finding> check_engine(const std::string& device, Engine& engine, std::uint64_t constraints) {
  const groth16::Recipe recipe{groth16::Recipe::Kind::dense, CurveId::bn254, constraints, 1};
  const auto key = std::make_shared<const groth16::AnyKey>(groth16::make_key(recipe));
  const auto verifier = groth16::make_verifier(groth16::verifying_key(*key));
  const auto prover = engine.load(key, KeyUse::once);
  std::uint64_t seed = 0;
  secure_random(std::as_writable_bytes(std::span(&seed, 1)));
  const PackedWitness witness = groth16::make_witness(recipe, seed, engine.witness_allocator());

  // The first proof wakes the link from saving power, and the second is timed.
  Proved proved;
  for (int round = 0; round < 2; ++round) {
    proved = prover->prove(witness);
    if (const auto fault = verifier->find_fault(groth16::signals_of(recipe, seed), proved.proof)) {
      return {{device, failure, fmt::format("{} gave a wrong proof: {}", engine.name(), *fault),
               "leave it out of the worker's `devices`, and test its memory and its clocks"}};
    }
  }
  const std::string memory =
      engine.card_bytes() > 0 ? ", with " + format_bytes(engine.card_bytes()) + "," : "";
  std::vector<Finding> findings{{device, ok, engine.name() + memory + " proved a known answer"}};
  for (const PhaseTime& phase : proved.phases) {
    if (phase.name == "upload" && phase.ms > 0)
      findings.push_back(judge_upload(device, witness.bytes().size(), phase.ms));
  }
  return findings;
}

}  // namespace proofmill
