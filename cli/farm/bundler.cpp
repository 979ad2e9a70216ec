#include "cli/farm/bundler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "cli/farm/input_folder.hpp"
#include "cli/farm/parcel.hpp"
#include "proofs/filecoin/request.hpp"
#include "proofs/groth16/circom/wtns.hpp"
#include "proofs/outcome.hpp"
#include "protocol/size_limits.hpp"

namespace proofmill::cli {
namespace {

namespace fs = std::filesystem;

/// Small enough to hold in memory, and large enough that its sync costs little.
constexpr std::size_t bundle_bytes = 32 << 20;

/// The name decides, and for another name the content.
bool is_witness(const std::string& path) {
  const std::string extension = lower_extension(path);
  if (extension == ".wtns" || extension == ".json") return extension == ".wtns";
  std::array<std::byte, 4> magic{};
  if (!fs::is_regular_file(path))
    throw bad_input(path + " is not a regular file, so its name must end in .wtns or .json");
  return DiskFile::open_to_read(path).read(0, magic) && std::memcmp(magic.data(), "wtns", magic.size()) == 0;
}

/// What the file holds, ready for the bundler. Reading is apart from adding, whose errors are not the file's.
std::function<void(Bundler&)> read_file(const std::string& path, const CircuitSpec& circuit) {
  if (is_witness(path)) {
    const PackedWitness witness = circom::WtnsFile(path, circuit.shape, circuit.name).synthesise({}).packed();
    return [=](Bundler& bundler) { bundler.add_witness(path, witness, circuit.shape.public_signals); };
  }
  const auto file = std::make_shared<const InputFile>(path);
  if (file->bytes().empty()) throw bad_input(path + " is empty");
  if (file->bytes().size() > max_json_input_bytes)
    throw bad_input(fmt::format("{} has {}, and the limit for an input JSON is {}", path,
                                format_bytes(file->bytes().size()), format_bytes(max_json_input_bytes)));
  if (!circuit.program)
    throw bad_input(fmt::format("{} is not a .wtns file, and {} has no witness program", path, circuit.name),
                    "add the circuit with --wasm");
  return [=](Bundler& bundler) { bundler.add_json(path, file->bytes()); };
}

}  // namespace

Input& Bundler::add(Input::Kind kind, const std::string& name) {
  Input& input = submission_.inputs.emplace_back(kind, static_cast<std::uint32_t>(submission_.inputs.size()));
  input.name = name.size() <= max_input_name_bytes
                   ? name
                   : "..." + name.substr(name.size() - max_input_name_bytes + 3);
  return input;
}

void Bundler::add_range(Input::Kind kind, const std::string& name, std::span<const std::byte> head,
                        std::span<const std::byte> body) {
  if (bundle_.size() + head.size() + body.size() > bundle_bytes) finish();
  Input& input = add(kind, name);
  input.blob = static_cast<std::uint32_t>(submission_.blobs.size());
  input.offset = bundle_.size();
  input.size = head.size() + body.size();
  input.digest = Hasher().add(head).add(body).finish();
  bundle_.insert(bundle_.end(), head.begin(), head.end());
  bundle_.insert(bundle_.end(), body.begin(), body.end());
  progress_.update(fmt::format("{} read, {} sent", format_count(submission_.inputs.size(), "input"),
                               format_bytes(sent_bytes_)));
}

void Bundler::add_witness(const std::string& name, const PackedWitness& witness,
                          std::uint32_t public_signals) {
  const PublicSignals signals = witness.public_signals(public_signals);
  add_range(Input::Kind::packed, name, std::as_bytes(std::span(signals)), witness.bytes());
}

void Bundler::add_json(const std::string& name, std::span<const std::byte> text) {
  add_range(Input::Kind::json, name, {}, text);
}

void Bundler::add_unreadable(const std::string& name, const Error& cause) {
  // With a job's most inputs and the longest names, this is what the limit on a message leaves for causes.
  constexpr std::size_t max_fault_bytes = 8 << 20;
  const std::string fault = std::string(cause.what()).substr(0, max_cause_bytes);
  fault_bytes_ += fault.size();
  add(Input::Kind::unreadable, name).fault = fault_bytes_ <= max_fault_bytes ? fault : "it is malformed";
}

void Bundler::add_request(const std::string& path) {
  const BlobRef blob = Parcel(path, progress_).send(client_);
  add_whole_blob(path, blob, blob.digest);
}

void Bundler::add_request(const std::string& name, std::span<const std::byte> bytes) {
  const BlobRef blob = client_.upload(bytes, [&](std::uint64_t sent) {
    progress_.update(fmt::format("{} of {} sent", format_bytes(sent), format_bytes(bytes.size())));
  });
  add_whole_blob(name, blob, sha256(bytes));
}

void Bundler::add_whole_blob(const std::string& name, const BlobRef& blob, const Digest& digest) {
  Input& input = add(Input::Kind::raw, name);
  input.blob = static_cast<std::uint32_t>(submission_.blobs.size());
  input.size = blob.size;
  input.digest = digest;
  submission_.blobs.push_back(blob);
}

void Bundler::finish() {
  if (bundle_.empty()) return;
  submission_.blobs.push_back(client_.upload(bundle_, [this](std::uint64_t bytes) {
    progress_.update(fmt::format("{} read, {} sent", format_count(submission_.inputs.size(), "input"),
                                 format_bytes(sent_bytes_ + bytes)));
  }));
  sent_bytes_ += bundle_.size();
  bundle_.clear();
}

std::vector<std::string> list_inputs(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (access(path.c_str(), F_OK) != 0) throw file_error("read", path);
    const auto named = fs::is_directory(path) ? list_folder(path) : std::vector{path};
    files.insert(files.end(), named.begin(), named.end());
  }
  if (files.size() > max_job_inputs)
    throw bad_input(fmt::format("there are {}, and a job takes at most {}",
                                format_count(files.size(), "input"), format_count(max_job_inputs)),
                    "split them into several jobs");
  return files;
}

void bundle_files(const std::vector<std::string>& files, const CircuitSpec& circuit, Bundler& bundler) {
  if (circuit.system == System::filecoin) {
    for (const std::string& path : files) bundler.add_request(path, filecoin::RequestFile(path).encoded());
    return;
  }
  if (joins_results(circuit.system)) {
    for (const std::string& path : files) bundler.add_request(path);
    return;
  }
  std::optional<Error> first_fault;
  bool any_read = false;
  for (const std::string& path : files) {
    const auto read = capture([&] { return read_file(path, circuit); });
    if (const auto* fault = std::get_if<Error>(&read)) {
      if (!first_fault) first_fault = *fault;
      bundler.add_unreadable(path, *fault);
    } else {
      any_read = true;
      std::get<0>(read)(bundler);
    }
  }
  if (!any_read && first_fault) throw Error(*first_fault);
  bundler.finish();
}

}  // namespace proofmill::cli
