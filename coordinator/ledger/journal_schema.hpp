#pragma once

#include "coordinator/ledger/database.hpp"

namespace proofmill {

inline constexpr std::int64_t newest_journal_version = 2;

/// 0 for a journal that has no tables yet.
[[nodiscard]] std::int64_t version_of_journal(Database& journal);

/// Makes the tables of an empty journal, or brings those of an earlier release up to date. Each version's
/// step is one transaction.
void upgrade_journal(Database& journal);

}  // namespace proofmill
