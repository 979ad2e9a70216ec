#include "worker/keys/prepared_store.hpp"

#include <algorithm>
#include <vector>

#include "base/log.hpp"
#include "base/text.hpp"
#include "proofs/prepared_file.hpp"
#include "worker/host/cache_space.hpp"

namespace proofmill {
namespace {

namespace fs = std::filesystem;

constexpr const char* extension = ".prepared";
constexpr std::size_t max_fingerprint_digits = 128;

/// An upper bound on what a prepared file holds beyond HostKey::bytes, such as lengths and checksums.
constexpr std::uint64_t framing_bytes = 4096;

/// The file's name without its extension, which is also its fingerprint. A suffix is not hex digits, so a
/// release that does not know the form never looks for its file. Nor has it ten characters, as a slice's has.
std::string stem_of(const CircuitFacts& facts, StoredForm form) {
  if (form == StoredForm::ordinary) return facts.fingerprint;
  if (form == StoredForm::checkpoint) return facts.fingerprint + "-checkpoint-1";
  return (facts.whole_fingerprint.empty() ? facts.fingerprint : facts.whole_fingerprint) + "-optimised-1";
}

const char* noun_of(StoredForm form) {
  if (form == StoredForm::ordinary) return "prepared form";
  return form == StoredForm::optimised ? "optimised form" : "partly optimised form";
}

void delete_superseded(const fs::path& folder, const CircuitSource& source) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension && source.supersedes(entry.path().stem().native()) &&
        !is_later_prepared_file(entry.path()))
      fs::remove(entry);
  }
}

}  // namespace

PreparedStore::PreparedStore(fs::path folder, std::uint64_t limit_bytes)
    : folder_(std::move(folder)),
      limit_bytes_(limit_bytes),
      cache_(folder_.empty() ? nullptr : CacheSpace::shared().add_cache(folder_, extension)) {}

bool PreparedStore::takes(const CircuitFacts& facts) const {
  const std::string& digits = facts.fingerprint;
  return !folder_.empty() && limit_bytes_ > 0 && !digits.empty() && digits.size() <= max_fingerprint_digits &&
         digits.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
}

bool PreparedStore::has_space_for(std::uint64_t key_bytes) const {
  return key_bytes + framing_bytes <= limit_bytes_;
}

bool PreparedStore::contains(const CircuitFacts& facts, StoredForm form) const {
  std::error_code ignored;
  return takes(facts) && fs::is_regular_file(path_of(facts, form), ignored) &&
         !is_later_prepared_file(path_of(facts, form));
}

std::shared_ptr<const HostKey> PreparedStore::read(const CircuitSource& source, StoredForm form) const {
  std::shared_ptr<const HostKey> key;
  const auto read_key = [&](PreparedReader& file) {
    key = form == StoredForm::optimised ? source.read_optimised(file) : source.read_prepared(file);
  };
  return read_file(source.facts(), form, read_key) ? key : nullptr;
}

void PreparedStore::write(const CircuitSource& source, const HostKey& key, const std::stop_token& stop,
                          StoredForm form) {
  write_file(source, form, key.bytes(), [&](PreparedWriter& file) { key.write_prepared(file); }, stop);
}

bool PreparedStore::read_file(const CircuitFacts& facts, StoredForm form,
                              const std::function<void(PreparedReader&)>& read_content) const {
  if (!contains(facts, form)) return false;
  const fs::path path = path_of(facts, form);
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  try {
    PreparedReader file(path, stem_of(facts, form));
    read_content(file);
    return true;
  } catch (...) {
    log_at(LogLevel::warning, {}, "reading the key of {} afresh: {}", printable(facts.name),
           current_error().what());
    fs::remove(path, ignored);
    return false;
  }
}

void PreparedStore::write_file(const CircuitSource& source, StoredForm form, std::uint64_t content_bytes,
                               const std::function<void(PreparedWriter&)>& write_content,
                               const std::stop_token& stop) {
  const CircuitFacts& facts = source.facts();
  if (!takes(facts) || !has_space_for(content_bytes)) return;
  const std::uint64_t bytes = content_bytes + framing_bytes;
  const fs::path path = path_of(facts, form);
  const std::scoped_lock lock(writing_);
  try {
    if (is_later_prepared_file(path))
      throw environment_error(path.string() + " is from a later release, and is left as it is");
    fs::create_directories(folder_);
    delete_superseded(folder_, source);
    shrink_to(limit_bytes_ - bytes);
    std::stop_source giving_up;
    const std::stop_callback on_stop(stop, [&] { giving_up.request_stop(); });
    const CacheSpace::Hold room = CacheSpace::shared().make_optional_room(folder_, bytes, giving_up);
    OutputFile out(path);
    PreparedWriter file(out, stem_of(facts, form), giving_up.get_token());
    write_content(file);
    out.commit();
  } catch (...) {
    if (!stop.stop_requested())
      log_at(LogLevel::warning, {}, "keeping no {} of {}: {}", noun_of(form), printable(facts.name),
             current_error().what());
  }
}

void PreparedStore::remove(const CircuitFacts& facts, StoredForm form) const {
  std::error_code ignored;
  if (contains(facts, form)) fs::remove(path_of(facts, form), ignored);
}

fs::path PreparedStore::path_of(const CircuitFacts& facts, StoredForm form) const {
  return folder_ / (stem_of(facts, form) + extension);
}

void PreparedStore::shrink_to(std::uint64_t bytes) const {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  std::uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (!entry.is_regular_file() || entry.path().extension() != extension) continue;
    files.emplace_back(entry.last_write_time(), entry.path());
    total += entry.file_size();
  }
  std::ranges::sort(files);
  for (const auto& [time, path] : files) {
    if (total <= bytes) return;
    total -= fs::file_size(path);
    fs::remove(path);
  }
}

}  // namespace proofmill
