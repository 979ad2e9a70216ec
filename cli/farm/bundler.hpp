#pragma once

#include "cli/farm/client.hpp"
#include "cli/progress.hpp"

namespace proofmill::cli {

/// Gathers a job's inputs into a few blobs, and uploads each as it fills. The same inputs give the same
/// blobs.
class Bundler {
 public:
  /// Adds to the submission's inputs and blobs.
  Bundler(Client& client, Submission& submission, Progress& progress)
      : client_(client), submission_(submission), progress_(progress) {}

  void add_witness(const std::string& name, const PackedWitness& witness, std::uint32_t public_signals);
  void add_json(const std::string& name, std::span<const std::byte> text);
  void add_unreadable(const std::string& name, const Error& cause);

  /// Uploads a file as it is, for a system that splits requests itself.
  void add_request(const std::string& path);

  /// The same for a request that is in memory.
  void add_request(const std::string& name, std::span<const std::byte> bytes);

  /// Uploads what is left.
  void finish();

 private:
  Input& add(Input::Kind kind, const std::string& name);
  void add_whole_blob(const std::string& name, const BlobRef& blob, const Digest& digest);
  void add_range(Input::Kind kind, const std::string& name, std::span<const std::byte> head,
                 std::span<const std::byte> body);

  Client& client_;
  Submission& submission_;
  Progress& progress_;
  Bytes bundle_;
  std::uint64_t sent_bytes_ = 0;
  std::size_t fault_bytes_ = 0;
};

/// The files that these name. A folder stands for its .wtns and .json files, in the order of their names,
/// with numbers in order of size.
[[nodiscard]] std::vector<std::string> list_inputs(const std::vector<std::string>& paths);

/// Reads, checks and bundles the files. One that is malformed becomes an input that fails, unless all are:
/// then its error is thrown.
void bundle_files(const std::vector<std::string>& files, const CircuitSpec& circuit, Bundler& bundler);

}  // namespace proofmill::cli
