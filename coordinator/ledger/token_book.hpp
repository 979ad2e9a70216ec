#pragma once

#include <array>

#include "coordinator/ledger/journal.hpp"

namespace proofmill {

enum class TokenRole : std::uint8_t { admin, submit, read };

inline constexpr std::array<std::string_view, 3> token_role_names{"admin", "submit", "read"};

struct Token {
  std::string name;  ///< Jobs belong to it, so a token that is made again under the name keeps them.
  TokenRole role{};
};

/// The HTTP API's bearer tokens. A secret is told once, and only its hash is kept.
class TokenBook {
 public:
  explicit TokenBook(Journal& journal) : journal_(journal) {}

  void add(const std::string& name, std::string_view role, const rpc::Reply& reply);
  void revoke(const std::string& name, const rpc::Reply& reply);

  /// On any connection to the journal.
  [[nodiscard]] static std::optional<Token> find(Database& database, std::string_view secret);

 private:
  Journal& journal_;
};

}  // namespace proofmill
