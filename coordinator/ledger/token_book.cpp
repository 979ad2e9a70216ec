#include "coordinator/ledger/token_book.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "coordinator/ledger/views.hpp"

namespace proofmill {
namespace {

constexpr std::int64_t max_tokens = 10'000;

/// A secret has 256 random bits, so it needs no salt and no slow hash.
Digest hash_of(std::string_view secret) { return sha256(std::as_bytes(std::span(secret))); }

}  // namespace

void TokenBook::add(const std::string& name, std::string_view role, const rpc::Reply& reply) {
  check_name("token", name);
  const auto* const known = std::ranges::find(token_role_names, role);
  if (known == token_role_names.end())
    throw bad_input(excerpt(role) + " is not a role", "the roles are admin, submit and read");
  journal_.request(reply, [this, name, known, reply, secret = "pm_" + random_hex(32)]() -> Journal::Then {
    Database& database = journal_.database();
    if (database.query("SELECT 1 FROM tokens WHERE name = ?", name).next())
      throw bad_input(fmt::format("a token is named {} already", excerpt(name)),
                      "revoke it first; the new one will have its jobs");
    if (database.query("SELECT 1 FROM tokens LIMIT 1 OFFSET ?", max_tokens - 1).next())
      throw environment_error("the farm has 10,000 tokens, which is the limit", "revoke some");
    database.run("INSERT INTO tokens VALUES (?, ?, ?, ?)", name, hash_of(secret),
                 known - token_role_names.begin(), unix_ms());
    return [=] {
      log_at(LogLevel::info, {}, "token {} made, with the role {}", name, *known);
      reply(view::texts({{"name", name}, {"role", std::string(*known)}, {"token", secret}}));
    };
  });
}

void TokenBook::revoke(const std::string& name, const rpc::Reply& reply) {
  journal_.request(reply, [this, name, reply]() -> Journal::Then {
    if (journal_.database().run("DELETE FROM tokens WHERE name = ?", name) == 0)
      throw bad_input("no token is named " + excerpt(name), "`proofmill token list` shows them");
    return [=] {
      log_at(LogLevel::info, {}, "token {} revoked", name);
      reply(view::texts({{"name", name}}));
    };
  });
}

std::optional<Token> TokenBook::find(Database& database, std::string_view secret) {
  Rows row = database.query("SELECT name, role FROM tokens WHERE hash = ?", hash_of(secret));
  if (!row.next()) return std::nullopt;
  return Token{row.text(0), row.number<TokenRole>(1)};
}

}  // namespace proofmill
