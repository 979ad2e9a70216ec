#pragma once

// Which devices a node's list of names stands for, on its host.

#include "base/error.hpp"
#include "worker/card_check.hpp"
#include "worker/device_choice.hpp"

namespace proofmill {

/// The node is meant to prove on cards, and its host cannot use them. A driver or a restart may mend that.
class UnusableCards : public Error {
 public:
  UnusableCards(const std::string& message, std::string hint)
      : Error(ErrorKind::environment, message, std::move(hint)) {}
};

/// In the order named. `auto`, or an empty list, gives every usable card, or the CPU if the host has no card
/// at all. `cuda:all` gives every card that the driver shows, and never the CPU. Both throw UnusableCards.
/// `rack` starts the driver, and so is called only for those two.
[[nodiscard]] std::vector<DeviceChoice> choose_devices(
    const std::vector<std::string>& names, const std::function<CardRack()>& rack = CardRack::of_this_host);

}  // namespace proofmill
