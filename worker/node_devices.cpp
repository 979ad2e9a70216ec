#include "worker/node_devices.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"

namespace proofmill {
namespace {

constexpr std::string_view all_cards = "cuda:all";

/// The first of NVIDIA's drivers that runs a major version of CUDA.
std::string needed_driver(const CardRack& rack) {
  if (!rack.has_cuda) return "a build with CUDA is needed, and for CUDA 13 NVIDIA's driver 580 or later";
  if (rack.build.starts_with("CUDA 12.")) return "this build needs NVIDIA's driver 525 or later";
  if (rack.build.starts_with("CUDA 13.")) return "this build needs NVIDIA's driver 580 or later";
  return "this build needs a driver that runs " + rack.build;
}

UnusableCards unusable(const CardRack& rack, unsigned card, const std::string& obstacle) {
  return {
      fmt::format("cuda:{} cannot be used: {}; the bus has {}, and {} is loaded; {}", card, obstacle,
                  format_count(rack.on_bus, "NVIDIA card"),
                  rack.driver.empty() ? "no driver" : "driver " + rack.driver, needed_driver(rack)),
      "in a container, pass the cards in, with libcuda.so.1 on the library path; to prove on the CPU, set "
      "devices = [\"cpu\"]"};
}

std::vector<DeviceChoice> find_cards(const CardRack& rack, bool needs_all) {
  std::vector<DeviceChoice> usable;
  std::vector<std::pair<unsigned, std::string>> obstacles;
  // Card 0 is asked even when there is none, for the reason.
  for (unsigned card = 0; card < std::max(1U, rack.shown); ++card) {
    if (const auto obstacle = rack.why_unusable(card)) {
      obstacles.emplace_back(card, *obstacle);
    } else {
      usable.push_back({DeviceChoice::Kind::cuda, card});
    }
  }
  if (obstacles.empty()) return usable;
  if (!needs_all && rack.on_bus == 0 && rack.shown == 0) {
    log_at(LogLevel::info, {}, "taking the CPU, since this host has no NVIDIA card");
    return {{DeviceChoice::Kind::cpu, 0}};
  }
  if (needs_all || usable.empty()) throw unusable(rack, obstacles.front().first, obstacles.front().second);
  for (const auto& [card, obstacle] : obstacles)
    log_at(LogLevel::warning, {}, "not using cuda:{}: {}", card, obstacle);
  return usable;
}

}  // namespace

std::vector<DeviceChoice> choose_devices(const std::vector<std::string>& names,
                                         const std::function<CardRack()>& rack) {
  if (names.empty()) return find_cards(rack(), false);
  std::vector<DeviceChoice> choices;
  for (const std::string& name : names) {
    if (name == "auto" || name == all_cards) {
      if (names.size() == 1) return find_cards(rack(), name == all_cards);
      throw bad_input(fmt::format("the device {} cannot stand beside others", name),
                      "name each device, or only " + name);
    }
    const DeviceChoice choice = DeviceChoice::parse(name);
    if (std::ranges::count(choices, choice) != 0)
      throw bad_input("the device " + excerpt(name) + " is named twice");
    choices.push_back(choice);
  }
  return choices;
}

}  // namespace proofmill
