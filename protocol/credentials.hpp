#pragma once

// A farm's certificates. Keys are on P-256, and all are passed as PEM.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace proofmill {

enum class Role : std::uint8_t {
  guest,  ///< Whoever has worker.toml. It can only offer the join token.
  worker,
  client,
};

/// Who a certificate says that a peer is. It is spelt in the common name, which is all that kj lets us read.
struct Identity {
  Role role{};
  std::uint32_t id = 0;  ///< A worker's NodeId.

  [[nodiscard]] std::string common_name() const;
  [[nodiscard]] static std::optional<Identity> parse(std::string_view common_name);
};

/// The coordinator is checked against this name, whatever address was dialled.
inline constexpr const char* coordinator_name = "coordinator.proofmill.internal";

struct Credentials {
  std::string ca, certificate, key;

  /// What keeps them from being used together, if anything.
  [[nodiscard]] std::optional<std::string> find_fault() const;
};

[[nodiscard]] std::string make_private_key();
[[nodiscard]] std::string public_key_of(const std::string& private_key);

/// The farm's CA.
struct Authority {
  std::string certificate, key;

  [[nodiscard]] static Authority create();

  /// A certificate that can dial and cannot serve. Throws `bad_input` for a key that cannot be read.
  [[nodiscard]] std::string certify(const std::string& public_key, Identity identity) const;

  /// One that can serve and cannot dial, valid for `coordinator_name` and for the host's name or address.
  [[nodiscard]] std::string certify_coordinator(const std::string& public_key, const std::string& host) const;
};

}  // namespace proofmill
