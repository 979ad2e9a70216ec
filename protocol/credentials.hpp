#pragma once

// A farm's certificates. Keys are on P-256, and all are passed as PEM.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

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

/// When a certificate was made and when it ends, in Unix milliseconds.
struct Validity {
  double issued_ms = 0;
  double expires_ms = 0;

  /// Throws `bad_input` for a text that holds no certificate.
  [[nodiscard]] static Validity of(const std::string& certificate);

  /// A third of the way through, so that its holder can be away for the other two.
  [[nodiscard]] double renewal_ms() const { return issued_ms + (expires_ms - issued_ms) / 3; }

  [[nodiscard]] Seconds left() const { return Seconds((expires_ms - unix_ms()) / 1000); }
  [[nodiscard]] bool has_expired() const { return left() <= Seconds{}; }
};

struct Credentials {
  std::string ca, certificate, key;

  /// What keeps them from being used together, if anything.
  [[nodiscard]] std::optional<std::string> find_fault() const;

  /// When to renew the certificate. Never, if it lasts as long as the CA.
  [[nodiscard]] std::optional<double> renewal_ms() const;
  [[nodiscard]] bool is_due() const;
};

[[nodiscard]] std::string make_private_key();
[[nodiscard]] std::string public_key_of(const std::string& private_key);

/// The farm's CA. No certificate outlasts it.
struct Authority {
  static constexpr Seconds own_lifetime{30 * 365 * 86'400};
  static constexpr Seconds default_lifetime{365 * 86'400};

  std::string certificate, key;
  Seconds lifetime = default_lifetime;  ///< Of the certificates that it makes.

  [[nodiscard]] static Authority create(Seconds lasts_for = own_lifetime);

  /// A certificate that can dial and cannot serve. Throws `bad_input` for a key that cannot be read. A
  /// guest's lasts as long as the CA: it is copied where it cannot be renewed, and opens nothing without the
  /// token.
  [[nodiscard]] std::string certify(const std::string& public_key, Identity identity) const;

  /// One that can serve and cannot dial, valid for `coordinator_name` and for the host's name or address.
  [[nodiscard]] std::string certify_coordinator(const std::string& public_key, const std::string& host) const;

  /// One of its own certificates again, with the same key and names, lasting from now.
  [[nodiscard]] std::string renew(const std::string& old) const;
};

}  // namespace proofmill
