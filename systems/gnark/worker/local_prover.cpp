#include "systems/gnark/worker/local_prover.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <list>
#include <thread>

#include "base/file_error.hpp"
#include "systems/gnark/worker/committer.hpp"
#include "systems/gnark/worker/host_key.hpp"

namespace proofmill::gnark {
namespace {

constexpr int key_descriptor = 3;
constexpr unsigned max_proof_channels = 2;

/// Below this size a card saves only milliseconds, and each process that starts CUDA takes card memory.
constexpr unsigned min_log_domain_for_auto_card = 12;

struct Answer {
  Bytes content;
  double kernel_ms = 0;
};

Bytes bytes_of_text(const std::string& text) {
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

class ParentChannel {
 public:
  using Handler = std::function<Answer(const RawWitness& memory, std::uint64_t commitment)>;

  explicit ParentChannel(unsigned index) : socket_(key_descriptor + 1 + 2 * static_cast<int>(index)) {
    struct stat status{};
    if (fstat(socket_ + 1, &status) != 0) throw file_error("open", "the memory that the Go package shares");
    size_ = static_cast<std::size_t>(status.st_size);
    void* const mapping =
        mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, socket_ + 1, 0);
    if (mapping == MAP_FAILED) throw file_error("map", "the memory that the Go package shares");
    memory_ = {static_cast<std::byte*>(mapping), [size = size_](std::byte* start) { munmap(start, size); }};
  }

  /// Some hosts cannot pin shared memory. A card then reads it at a seventh of the speed.
  [[nodiscard]] bool try_to_pin(const Engine& engine) {
    try {
      pinned_ = engine.pin({memory_.get(), size_});
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  /// A failure means that the parent is gone, which the next call shows.
  void send_answer(std::uint32_t status, const Answer& answer) const {
    const struct {
      std::uint32_t status, length;
      double kernel_ms;
    } head{status, static_cast<std::uint32_t>(answer.content.size()), answer.kernel_ms};
    for (auto rest : {std::as_bytes(std::span<const decltype(head)>(&head, 1)), std::span(answer.content)}) {
      while (!rest.empty()) {
        const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return;
        if (sent > 0) rest = rest.subspan(static_cast<std::size_t>(sent));
      }
    }
  }

  /// Answers calls until the parent closes the socket.
  void serve(const Handler& handle) const {
    for (Call call{}; receive(call);) {
      try {
        if (call.bytes > size_) throw bad_input("a call is larger than the shared memory");
        send_answer(0, handle({memory_, call.bytes}, call.commitment));
      } catch (...) {
        const Error error = current_error();
        send_answer(static_cast<std::uint32_t>(error.kind()),
                    {bytes_of_text(error.what() + (error.hint().empty() ? "" : "; " + error.hint()))});
      }
    }
  }

 private:
  struct Call {
    std::uint64_t bytes, commitment;
  };

  /// The parent sends a call in one write, so it arrives whole.
  bool receive(Call& call) const {
    return TEMP_FAILURE_RETRY(recv(socket_, &call, sizeof call, MSG_WAITALL)) == sizeof call;
  }

  int socket_;
  std::size_t size_ = 0;
  std::shared_ptr<std::byte> memory_;
  std::shared_ptr<void> pinned_;
};

/// The members are in this order because a prover must not outlive its engine.
struct LoadedKey {
  std::shared_ptr<Engine> engine;
  std::vector<Committer> committers;
  std::unique_ptr<Prover> prover;
};

LoadedKey load_inherited_key(DeviceChoice requested) {
  const KeyFile file(
      {"the proving key", std::make_shared<const InputFile>("/dev/fd/" + std::to_string(key_descriptor))});
  close(key_descriptor);
  const auto key = read_host_key(file, Knowledge::after_request);
  LoadedKey loaded;
  const auto load_on = [&](DeviceChoice choice) {
    loaded.engine = open_engine(choice);
    loaded.committers = load_committers(file, choice);
    loaded.prover = loaded.engine->load(key, KeyUse::resident);
  };
  const DeviceChoice choice = requested.settled(file.shape().log_domain >= min_log_domain_for_auto_card);
  try {
    load_on(choice);
  } catch (const Error&) {
    if (requested.kind != DeviceChoice::Kind::automatic || choice.kind == DeviceChoice::Kind::cpu) throw;
    load_on({DeviceChoice::Kind::cpu});
  }
  return loaded;
}

}  // namespace

void serve_parent_process(DeviceChoice requested) {
  // A core dump would hold witnesses.
  prctl(PR_SET_DUMPABLE, 0);
  const LoadedKey key = load_inherited_key(requested);
  ParentChannel commitments(0);
  std::list<ParentChannel> proofs;
  bool is_pinned = commitments.try_to_pin(*key.engine);
  for (unsigned i = 1; i <= std::min(max_proof_channels, key.engine->concurrency()); ++i)
    is_pinned &= proofs.emplace_back(i).try_to_pin(*key.engine);

  const auto prove = [&](const RawWitness& request, std::uint64_t /*commitment*/) {
    Proved proved = key.prover->prove(request);
    return Answer{std::move(proved.proof), proved.card_times ? proved.card_times->kernel_ms : 0};
  };
  std::list<std::jthread> threads;
  for (const ParentChannel& channel : proofs) threads.emplace_back([&] { channel.serve(prove); });

  const std::string device = key.engine->name() + (is_pinned ? "" : ", without pinned memory");
  commitments.send_answer(0, {bytes_of_text(static_cast<char>(proofs.size()) + device)});
  commitments.serve([&](const RawWitness& values, std::uint64_t commitment) {
    if (commitment >= key.committers.size()) throw bad_input("the circuit has no such commitment");
    return Answer{key.committers[commitment](
        {reinterpret_cast<const U256*>(values.memory.get()), values.size / sizeof(U256)})};
  });
}

}  // namespace proofmill::gnark
