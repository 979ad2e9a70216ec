#include "actors/coordinator_service.hpp"

#include <caf/all.hpp>
#include <future>

#include "actors/actor_system.hpp"
#include "actors/coordinator_actor.hpp"
#include "actors/coordinator_messages.hpp"
#include "coordinator/ledger/bulk_session.hpp"
#include "coordinator/ledger/ledger.hpp"

namespace proofmill::message {

/// Something for the ledger to do, on the journal's actor.
struct LedgerErrand {
  std::function<void(Ledger&)> run;
};

}  // namespace proofmill::message

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(proofmill::message::LedgerErrand)

namespace proofmill {
namespace {

using FlushAtom = caf::atom_constant<caf::atom("flush")>;
using TickAtom = caf::atom_constant<caf::atom("tick")>;
using OpenLedger =
    std::function<std::unique_ptr<Ledger>(const caf::actor& journal, const caf::actor& coordinator)>;

constexpr unsigned bulk_threads = 8;

/// The keeper of a farm's jobs. It has a thread of its own, since it waits for the disk.
class JournalActor final : public caf::event_based_actor {
 public:
  JournalActor(caf::actor_config& config, Dispatcher::Options options, OpenLedger open)
      : caf::event_based_actor(config), options_(std::move(options)), open_(std::move(open)) {}

  caf::behavior make_behavior() override {
    set_exception_handler([](caf::scheduled_actor* /*self*/, std::exception_ptr& /*thrown*/) {
      return caf::make_error(caf::sec::runtime_error, std::string(current_error().what()));
    });
    ledger_ = open_(this, spawn_coordinator(this, options_));
    if (!ledger_) {
      quit(caf::exit_reason::user_shutdown);
      return {};
    }
    send(this, TickAtom::value);
    return {
        [this](message::LedgerErrand& errand) { errand.run(changed()); },
        [this](Settled& settled) { changed().settled(std::move(settled)); },
        [this](const decision::Expire& expire) { changed().expired(expire.job); },
        [this](const decision::NodeChanged& change) { changed().node_changed(change); },
        [this](FlushAtom) {
          flushing_ = false;
          if (ledger_->wants_flush()) changed().flush();
        },
        [this](TickAtom) {
          changed().tick();
          delayed_send(this, std::chrono::seconds(1), TickAtom::value);
        },
    };
  }

  void on_exit() override { ledger_.reset(); }

 private:
  /// The flush goes behind all that is in the mailbox by now, which so shares its sync.
  Ledger& changed() {
    if (!std::exchange(flushing_, true)) send(this, FlushAtom::value);
    return *ledger_;
  }

  Dispatcher::Options options_;
  OpenLedger open_;
  std::unique_ptr<Ledger> ledger_;
  bool flushing_ = false;
};

/// One connected node's handle.
caf::behavior stand_in_actor(caf::event_based_actor* self, const caf::actor& coordinator,
                             const rpc::Peer& peer, message::NodeJoined joined, Monitor* monitor,
                             Monitor::Visit visit) {
  self->send(coordinator, std::move(joined));
  return {
      [=](message::NodeSaid& said) {
        if (std::holds_alternative<message::Left>(said.news)) self->quit();
        self->send(coordinator, std::move(said));
      },
      [=](message::Attempt& attempt) {
        rpc::Assign assign = dynamic_cast<const FarmJob&>(*attempt.job).assignment(std::move(attempt.work));
        monitor->assigned(visit, assign);
        peer.send(std::move(assign));
      },
      [=](const message::Withdraw& withdraw) {
        peer.send(rpc::Withdraw{{}, withdraw.attempt, withdraw.only_waiting});
      },
      [=](const message::Evict& evict) { peer.send(rpc::Evict{{}, evict.circuit}); },
      [=](Pace& pace) { peer.send(rpc::SetPace{{}, std::move(pace)}); },
      [=](const message::Dismiss& /*dismiss*/) { peer.close(); },
  };
}

struct Cast {
  caf::actor_system& system;
  Roster& roster;
  Monitor& monitor;
  caf::actor journal, coordinator;
};

/// Whether the request was for a new certificate, which the ledger then answers.
bool passed_renewal(const Cast& cast, Identity peer, const rpc::Request& request, const rpc::Reply& reply) {
  const auto* const renew = std::get_if<rpc::Renew>(&request);
  if (renew == nullptr) return false;
  caf::anon_send(cast.journal, message::LedgerErrand{[peer, asked = *renew, reply](Ledger& ledger) {
                   ledger.renew(peer, asked, reply);
                 }});
  return true;
}

class WorkerSession final : public rpc::Session {
 public:
  WorkerSession(Cast cast, rpc::Peer peer)
      : cast_(std::move(cast)), peer_(std::move(peer)), node_{peer_.identity.id} {}
  WorkerSession(const WorkerSession&) = delete;
  WorkerSession& operator=(const WorkerSession&) = delete;
  ~WorkerSession() override {
    if (!stand_in_) return;
    caf::anon_send(stand_in_, message::NodeSaid{node_, message::Left{}});
    cast_.roster.depart(node_);
    cast_.monitor.left(visit_);
  }

  void handle(rpc::Request request, rpc::Reply reply) override {
    cast_.roster.require_enrolled(node_);
    if (std::holds_alternative<rpc::Hello>(request)) {
      reply(rpc::own_versions());
      return;
    }
    if (passed_renewal(cast_, peer_.identity, request, reply)) return;
    if (std::holds_alternative<rpc::Join>(request) == (stand_in_ != nullptr))
      throw bad_input("a worker joins first, and once");
    if (const auto* joining = std::get_if<rpc::Join>(&request)) {
      join(*joining);
    } else if (auto* report = std::get_if<rpc::Report>(&request)) {
      caf::anon_send(stand_in_, message::NodeSaid{node_, std::move(report->report)});
    } else if (auto* deliver = std::get_if<rpc::Deliver>(&request)) {
      cast_.monitor.delivered(visit_, deliver->result);
      caf::anon_send(stand_in_, message::NodeSaid{
                                    node_, message::Delivered{std::move(deliver->result), deliver->input}});
    } else {
      caf::anon_send(stand_in_, message::NodeSaid{node_, message::Leaving{}});
    }
    reply(rpc::Nothing{});
  }

 private:
  void join(const rpc::Join& request) {
    cast_.roster.arrive(node_, request.process);
    message::NodeJoined joined{node_, request.facts};
    for (const rpc::Holding& held : request.held) joined.held.push_back({held.attempt, held.partition});
    caf::anon_send(cast_.journal,
                   message::LedgerErrand{[node = node_, peer = peer_, request](Ledger& ledger) {
                     ledger.node_joined(node, peer, request);
                   }});
    visit_ = cast_.monitor.joined(node_, peer_.address, request);
    stand_in_ = cast_.system.spawn(stand_in_actor, cast_.coordinator, peer_, std::move(joined),
                                   &cast_.monitor, visit_);
  }

  Cast cast_;
  rpc::Peer peer_;
  NodeId node_;
  caf::actor stand_in_;
  Monitor::Visit visit_;
};

/// A client's, or a guest's. What shows work under way passes the dispatcher on its way to the ledger.
class ClientSession final : public rpc::Session {
 public:
  explicit ClientSession(Cast cast) : cast_(std::move(cast)) {}

  void handle(rpc::Request request, rpc::Reply reply) override {
    if (passed_renewal(cast_, {Role::client}, request, reply)) return;
    const auto* const order = std::get_if<rpc::Order>(&request);
    const caf::actor& journal = cast_.journal;
    if (std::holds_alternative<rpc::Hello>(request)) {
      reply(rpc::own_versions());
    } else if (order != nullptr && order->verb == rpc::Verb::timeline) {
      caf::anon_send(cast_.coordinator, message::Errand{[=](Dispatcher& dispatcher, TimePoint /*now*/) {
                       caf::anon_send(
                           journal, message::LedgerErrand{[=, traces = dispatcher.traces()](Ledger& ledger) {
                             reply(ledger.timeline(traces));
                           }});
                     }});
    } else if (Ledger::needs_live_view(request)) {
      caf::anon_send(cast_.coordinator, message::Errand{[=](Dispatcher& dispatcher, TimePoint /*now*/) {
                       caf::anon_send(journal,
                                      message::LedgerErrand{[=, live = dispatcher.view()](Ledger& ledger) {
                                        ledger.handle(request, reply, live);
                                      }});
                     }});
    } else {
      caf::anon_send(journal, message::LedgerErrand{[request = std::move(request),
                                                     reply = std::move(reply)](Ledger& ledger) mutable {
                       ledger.handle(std::move(request), reply);
                     }});
    }
  }

 private:
  Cast cast_;
};

class FrontDesk final : public Desk {
 public:
  FrontDesk(Cast cast, BlobStore& blobs) : cast_(cast), session_(std::move(cast)), blobs_(blobs) {}

  void ask(rpc::Request request, rpc::Reply reply) override {
    session_.handle(std::move(request), std::move(reply));
  }
  [[nodiscard]] BlobStore& blobs() override { return blobs_; }
  [[nodiscard]] Monitor& monitor() override { return cast_.monitor; }

  void inspect(std::function<void(const Dispatcher&)> look) override {
    caf::anon_send(cast_.coordinator,
                   message::Errand{[look = std::move(look)](Dispatcher& dispatcher, TimePoint /*now*/) {
                     look(dispatcher);
                   }});
  }

 private:
  Cast cast_;
  ClientSession session_;
  BlobStore& blobs_;
};

DiskFile lock_state(const std::string& folder) {
  DiskFile lock = DiskFile::open_to_write(folder + "/lock");
  if (!lock.try_lock()) throw environment_error("another coordinator is using " + folder);
  return lock;
}

/// Ends the actors, which are linked to this one.
struct Root {
  caf::actor actor;

  Root() = default;
  Root(const Root&) = delete;
  Root& operator=(const Root&) = delete;
  ~Root() {
    if (actor) caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
  }
};

}  // namespace

/// Each part uses those above it.
struct CoordinatorService::Parts {
  explicit Parts(const std::string& folder) : lock(lock_state(folder)), blobs(folder) {}

  DiskFile lock;
  BlobStore blobs;
  Roster roster;
  Monitor monitor;
  ThreadPool threads{bulk_threads};
  ActorSystem actors{2};
  Root journal;
  std::unique_ptr<rpc::Server> bulk, control;
  std::unique_ptr<Desk> desk;
  std::vector<std::unique_ptr<Gateway>> gateways;
};

CoordinatorService::CoordinatorService(const CoordinatorOptions& options,
                                       std::function<void(const std::string&)> on_failure)
    : parts_(std::make_unique<Parts>(options.ledger.state_folder)) {
  Parts& parts = *parts_;
  const auto opened = std::make_shared<std::promise<std::variant<caf::actor, Error>>>();
  const OpenLedger open = [&parts, opened, kept = options.ledger](
                              const caf::actor& journal,
                              const caf::actor& coordinator) -> std::unique_ptr<Ledger> {
    try {
      auto ledger = std::make_unique<Ledger>(
          kept, parts.blobs, parts.roster, parts.monitor,
          [coordinator](DispatcherErrand errand) {
            caf::anon_send(coordinator, message::Errand{std::move(errand)});
          },
          [journal](SideWork::Sequel sequel) {
            caf::anon_send(journal, message::LedgerErrand{
                                        [sequel = std::move(sequel)](Ledger& /*ledger*/) { sequel(); }});
          });
      opened->set_value(coordinator);
      return ledger;
    } catch (...) {
      opened->set_value(current_error());
      return nullptr;
    }
  };
  // Attempts are numbered from the time, a million to the millisecond, so no restart repeats one.
  const Dispatcher::Options dispatching{options.limits, static_cast<std::uint64_t>(unix_ms()) << 20,
                                        options.verifiers, known_answer_tests()};
  auto coordinator = opened->get_future();
  parts.journal.actor = parts.actors.system.spawn<JournalActor, caf::detached>(dispatching, open);
  const Cast cast{parts.actors.system, parts.roster, parts.monitor, parts.journal.actor,
                  unwrap(coordinator.get())};
  cast.journal->attach_functor([on_failure = std::move(on_failure)](const caf::error& reason) {
    if (reason != caf::exit_reason::user_shutdown) on_failure(caf::to_string(reason));
  });

  parts.bulk = std::make_unique<rpc::Server>(
      options.listen, Port::bulk, options.credentials, [&parts](const rpc::Peer& peer) {
        return make_bulk_session(peer.identity, parts.roster, parts.blobs, parts.threads);
      });
  parts.control =
      std::make_unique<rpc::Server>(options.listen, Port::control, options.credentials,
                                    [cast](const rpc::Peer& peer) -> std::unique_ptr<rpc::Session> {
                                      if (peer.identity.role == Role::worker)
                                        return std::make_unique<WorkerSession>(cast, peer);
                                      return std::make_unique<ClientSession>(cast);
                                    });
  parts.desk = std::make_unique<FrontDesk>(cast, parts.blobs);
  for (const GatewayMaker& make : options.gateways) parts.gateways.push_back(make(*parts.desk));
}

CoordinatorService::~CoordinatorService() = default;

}  // namespace proofmill
