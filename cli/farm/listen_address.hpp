#pragma once

#include "protocol/endpoint.hpp"

namespace proofmill::cli {

/// Where a coordinator must listen to be reached at `dialled`. That is the same place, unless this host
/// resolves the name to loopback, as Debian's /etc/hosts does its own name. The address that other hosts have
/// for it is then unknown, so it listens on all. A loopback address, or a name such as localhost, stays.
[[nodiscard]] Endpoint listen_address_for(const Endpoint& dialled);

}  // namespace proofmill::cli
