#include "coordinator/ledger/readers.hpp"

namespace proofmill {

Readers::Lease Readers::lease() {
  std::unique_ptr<Database> database;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    database = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!database) {
    database = std::make_unique<Database>(path_);
    database->script("PRAGMA query_only = ON");
  }
  database->run("BEGIN");
  return {database.release(), [this](Database* used) {
            used->roll_back();
            const std::scoped_lock lock(mutex_);
            idle_.emplace_back(used);
          }};
}

}  // namespace proofmill
