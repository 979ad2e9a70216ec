#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace proofmill {

/// A farm's ports, counted from its first. 1 and 3 are kept for gateways.
enum class Port : std::uint8_t { control = 0, bulk = 2 };

/// Where a coordinator is.
struct Endpoint {
  static constexpr unsigned default_port = 7420;
  static constexpr unsigned last_port = 65'535 - 3;

  std::string host;  ///< A name, or an IPv4 or IPv6 address.
  unsigned first_port = default_port;

  /// Reads "host", "host:port" or "[IPv6]:port".
  [[nodiscard]] static Endpoint parse(std::string_view text);

  /// Throws unless `host` can be a host.
  static void check_host(std::string_view host);

  [[nodiscard]] std::string address(Port port = Port::control) const;
};

}  // namespace proofmill
