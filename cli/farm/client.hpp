#pragma once

#include "cli/command.hpp"
#include "cli/farm/config.hpp"

namespace proofmill::cli {

/// What every command for a farm takes.
struct FarmArguments {
  std::string config;
  bool json = false;
};

void add_config(Command command, std::string& path, const char* description);
void add_farm_options(Command command, FarmArguments& arguments);

/// A command's connections to the coordinator, each made when it is first needed.
class Client {
 public:
  explicit Client(const std::string& config_path) : Client(ConfigFile::open(config_path, "client")) {}

  /// It renews the certificate, if that is due.
  [[nodiscard]] rpc::Channel& control();

  /// The answer, as JSON.
  [[nodiscard]] std::string order(rpc::Verb verb, const std::string& subject = {});

  /// Calls `body` again whenever the coordinator is lost, until that has lasted for too long. The body must
  /// be safe to repeat. Blobs that it uploads are kept for as long as it runs.
  void persist(const std::function<void()>& body);

  using ReadChunk = std::function<void(std::uint64_t offset, std::span<std::byte> out)>;

  /// Sends the chunks that the coordinator lacks, and tells `advance` how many bytes it has in all.
  BlobRef upload(const Manifest& manifest, const ReadChunk& read,
                 const std::function<void(std::uint64_t)>& advance = {});
  BlobRef upload(std::span<const std::byte> bytes, const std::function<void(std::uint64_t)>& advance = {});

 private:
  explicit Client(const ConfigFile& file);

  ClientConfig config_;
  std::string certificate_file_;  ///< Empty if it is in a variable.
  std::optional<double> renewal_ms_;
  std::unique_ptr<rpc::Channel> control_, bulk_;
};

}  // namespace proofmill::cli
