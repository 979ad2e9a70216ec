#include "protocol/rpc/listening.hpp"

#include <future>

#include "protocol/rpc/codec.hpp"
#include "protocol/rpc/kj_log.hpp"
#include "protocol/sockets.hpp"

namespace proofmill::rpc {

Acceptor::Acceptor(kj::AsyncIoContext& io, const std::string& address,
                   std::function<void(kj::AuthenticatedStream)> take,
                   std::function<void(const kj::Exception&)> make_room)
    : timer_(io.provider->getTimer()),
      take_(std::move(take)),
      make_room_(std::move(make_room)),
      socket_(listen_on(address)),
      receiver_(io.lowLevelProvider->wrapListenSocketFd(socket_.get())),
      accepting_(accept_next().eagerlyEvaluate(nullptr)) {}

kj::Promise<void> Acceptor::accept_next() {
  return kj::evalNow([this] { return receiver_->acceptAuthenticated(); })
      .then([this](kj::AuthenticatedStream stream) -> kj::Promise<void> {
        take_(kj::mv(stream));
        return kj::READY_NOW;
      })
      .catch_([this](kj::Exception&& exception) {
        make_room_(exception);
        return timer_.afterDelay(50 * kj::MILLISECONDS);
      })
      .then([this] { return accept_next(); });
}

std::jthread listen_on_thread(const std::shared_ptr<Mailbox>& mailbox, const std::string& address,
                              const std::function<std::shared_ptr<void>(kj::AsyncIoContext&)>& listen) {
  std::promise<void> started;
  std::future<void> listening = started.get_future();
  std::jthread thread([mailbox, &address, &listen, started = std::move(started)]() mutable {
    KjLog log;
    std::optional<kj::AsyncIoContext> io;
    std::shared_ptr<void> listener;
    try {
      listener = listen(io.emplace(kj::setupAsyncIo()));
    } catch (const kj::Exception& exception) {
      started.set_exception(std::make_exception_ptr(
          environment_error("cannot listen on " + address + ": " + plain_cause(exception))));
      return;
    } catch (const Error&) {
      started.set_exception(std::current_exception());
      return;
    }
    started.set_value();
    mailbox->serve(*io);
  });
  listening.get();
  return thread;
}

}  // namespace proofmill::rpc
