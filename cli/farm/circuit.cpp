#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "cli/farm/client.hpp"
#include "cli/farm/printing.hpp"
#include "cli/progress.hpp"
#include "cli/witness.hpp"
#include "proofs/groth16/circom/zkey.hpp"

namespace proofmill::cli {
namespace {

struct CircuitArguments : FarmArguments {
  std::string name, key;
  std::optional<std::string> program;
  rpc::Verb verb{};
  const char* outcome = "";
};

/// A file on its way to the blob store. It is read in chunks, so its size does not matter.
class Parcel {
 public:
  Parcel(const std::string& path, Progress& progress)
      : file_(DiskFile::open_to_read(path)), progress_(progress) {
    progress.stage("hashing " + path);
    std::atomic<std::uint64_t> hashed = 0;
    manifest_ =
        Manifest::of(file_, [&, size = file_.size()](std::uint64_t bytes) { show(hashed += bytes, size); });
  }

  BlobRef send(Client& client) const {
    progress_.stage("sending " + file_.path());
    const auto read = [this](std::uint64_t offset, std::span<std::byte> out) {
      if (!file_.read(offset, out)) throw bad_input(file_.path() + " was cut short while it was being sent");
    };
    return client.upload(manifest_, read, [this](std::uint64_t bytes) { show(bytes, manifest_.size); });
  }

 private:
  void show(std::uint64_t bytes, std::uint64_t size) const {
    progress_.update(format_bytes(bytes) + " of " + format_bytes(size));
  }

  DiskFile file_;
  Progress& progress_;
  Manifest manifest_;
};

void add_circuit(const CircuitArguments& arguments) {
  check_name("circuit", arguments.name);
  Client client(arguments.config);
  for (const std::string& path : {arguments.key, arguments.program.value_or(arguments.key)}) {
    if (std::filesystem::is_other(path))
      throw bad_input(path + " is read more than once, so it must be a regular file");
  }
  const circom::Zkey zkey(arguments.key);
  if (arguments.program) require_match(*open_program({*arguments.program}), *arguments.program, zkey);
  client.persist([&] { [[maybe_unused]] const auto& reached = client.control(); });

  Progress progress;
  progress.stage("checking " + arguments.key);
  zkey.check();
  const Parcel key(arguments.key, progress);
  std::optional<Parcel> program;
  if (arguments.program) program.emplace(*arguments.program, progress);
  std::string added;
  client.persist([&] {
    rpc::Channel& control = client.control();
    CircuitSpec spec{arguments.name, zkey.shape()};
    if (program) spec.program = program->send(client);
    spec.key =
        key.send(client);  // Last, since a whole blob that nothing has claimed goes with the connection.
    added = control.call(rpc::AddCircuit{{}, spec}).text;
  });
  progress.finish();
  if (arguments.json) {
    print_json(added);
    return;
  }
  fmt::print("added {}: {} on {}, with {}; it takes {}\n", arguments.name,
             format_count(zkey.shape().wires, "wire"), curve_name(zkey.shape().curve),
             format_count(zkey.shape().public_signals, "public signal"),
             program ? "input JSONs and .wtns files" : ".wtns files");
}

void list_circuits(const FarmArguments& arguments) {
  (arguments.json ? print_json : print_circuits)(Client(arguments.config).order(rpc::Verb::list_circuits));
}

void order_circuit(const CircuitArguments& arguments) {
  const std::string answer = Client(arguments.config).order(arguments.verb, arguments.name);
  fmt::print("{}\n", arguments.json ? answer : printable(arguments.name) + " " + arguments.outcome);
}

const Registration registration(30, [](Command root) {
  const Command circuit = root.group("circuit", "Manage the farm's circuits");
  auto [adding, added] = circuit.add("add", "Check a key, and store it under a name", add_circuit);
  adding.positional("NAME", added.name,
                    "The name. Jobs of an earlier circuit of this name go on with that one");
  adding.positional("KEY", added.key, "A .zkey file");
  adding.option("--wasm", added.program, "circom's witness program, so that jobs can bring input JSONs")
      .value_name("CIRCUIT.wasm");
  add_farm_options(adding, added);

  auto [listing, listed] = circuit.add("list", "List the circuits", list_circuits);
  add_farm_options(listing, listed);

  const auto add = [circuit](const char* name, const char* description, rpc::Verb verb, const char* outcome) {
    auto [command, arguments] = circuit.add(name, description, order_circuit);
    arguments.verb = verb;
    arguments.outcome = outcome;
    command.positional("NAME", arguments.name, "The circuit");
    add_farm_options(command, arguments);
  };
  add("remove", "Take no more jobs for a circuit", rpc::Verb::remove_circuit, "is removed");
  add("preload", "Load a circuit's key on every node, and keep it there", rpc::Verb::preload,
      "is being loaded on every node; `proofmill status` shows how far");
  add("evict", "Drop a circuit's key from the nodes' memory", rpc::Verb::evict,
      "leaves each node's memory once it is idle");
});

}  // namespace
}  // namespace proofmill::cli
