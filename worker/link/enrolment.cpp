#include "worker/link/enrolment.hpp"

#include <filesystem>

#include "base/text.hpp"

namespace proofmill {
namespace {

constexpr std::string_view format = "proofmill worker data 1\n";

std::string read_if_present(const std::string& path) {
  return std::filesystem::exists(path) ? read_text_file(path) : "";
}

}  // namespace

DiskFile claim_data_folder(const std::string& folder) {
  make_private_folder(folder);
  DiskFile lock = DiskFile::open_to_write(folder + "/lock");
  if (!lock.try_lock())
    throw environment_error("another worker is using " + folder,
                            "give each worker a --name or a --data-dir of its own");
  const std::string found = read_if_present(folder + "/format");
  if (found.empty()) {
    write_secret_file(folder + "/format", format);
  } else if (found != format) {
    throw environment_error(folder + " is in a format that this release does not read: " + excerpt(found),
                            "run the release that wrote it, or use another --data-dir");
  }
  return lock;
}

Enrolment::Enrolment(const LinkOptions& options)
    : options_(options),
      own_{options.dialling.credentials.ca, read_if_present(options.data_folder + "/certificate.pem"),
           read_if_present(options.data_folder + "/key.pem")} {
  if (own_.find_fault() || read_if_present(options.data_folder + "/name") != options.name)
    own_.certificate.clear();
}

bool Enrolment::has_certificate() const {
  const std::scoped_lock lock(mutex_);
  return !own_.certificate.empty();
}

void Enrolment::enrol() {
  const std::string& folder = options_.data_folder;
  // The key is kept first, so that a worker that dies before it has the answer can ask again as itself.
  std::string key = dialling().credentials.key;
  if (key.empty()) write_secret_file(folder + "/key.pem", key = make_private_key());
  {
    const std::scoped_lock lock(mutex_);
    own_.key = key;
  }
  if (options_.join_token.empty())
    throw bad_input("this worker has yet to enrol, and its config has no join_token",
                    "copy the coordinator's worker.toml");
  rpc::Channel channel(options_.dialling, Port::control);
  const std::string certificate =
      channel.call(rpc::Enrol{{}, options_.join_token, options_.name, public_key_of(key)}).text;
  write_secret_file(folder + "/certificate.pem", certificate);
  write_secret_file(folder + "/name", options_.name);
  const std::scoped_lock lock(mutex_);
  own_.certificate = certificate;
}

void Enrolment::discard() {
  const std::scoped_lock lock(mutex_);
  own_.certificate.clear();
}

rpc::Dialling Enrolment::dialling() const {
  const std::scoped_lock lock(mutex_);
  return {options_.dialling.endpoint, own_, options_.dialling.versions};
}

}  // namespace proofmill
