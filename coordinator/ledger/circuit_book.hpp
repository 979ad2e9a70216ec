#pragma once

#include <set>

#include "coordinator/ledger/context.hpp"
#include "coordinator/ledger/farm_job.hpp"
#include "coordinator/ledger/node_book.hpp"

namespace proofmill {

/// The circuits: those that have a name, and those that only jobs still use.
class CircuitBook {
 public:
  CircuitBook(LedgerContext& context, const NodeBook& nodes);

  /// Takes the place of any other of its name.
  void add(const CircuitSpec& spec, const rpc::Reply& reply);
  void remove(const std::string& name, const rpc::Reply& reply);
  void set_preloaded(const std::string& name, bool preloaded, const rpc::Reply& reply);

  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<const FarmCircuit> named(const std::string& name) const;
  [[nodiscard]] std::shared_ptr<const FarmCircuit> require(const std::string& name) const;
  [[nodiscard]] std::shared_ptr<const FarmCircuit> by_id(CircuitId id) const { return circuits_.at(id); }

  /// Null once it has been dropped.
  [[nodiscard]] std::shared_ptr<const FarmCircuit> find(CircuitId id) const;

  /// Asks a node that has joined to load the preloaded ones, and to let go of the others that it has pinned.
  void preload_on(const NodeBook::Visit& visit, std::span<const std::uint32_t> pinned) const;

  /// Drops those that have lost their name and their last job.
  void collect();

 private:
  void enter(const std::shared_ptr<FarmCircuit>& circuit, const rpc::Reply& reply);
  void announce(const std::shared_ptr<const FarmCircuit>& circuit);
  void tell_nodes(const FarmCircuit& circuit, bool preload) const;

  /// Inside a change.
  [[nodiscard]] std::optional<CircuitId> take_name(const std::string& name);

  LedgerContext& context_;
  const NodeBook& nodes_;
  std::map<CircuitId, std::shared_ptr<const FarmCircuit>> circuits_;
  std::set<CircuitId> nameless_;
};

}  // namespace proofmill
