#include "cli/farm/follow.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <set>

#include "base/file_error.hpp"
#include "base/output_file.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/farm/printing.hpp"
#include "proofs/groth16/circom/json.hpp"

namespace proofmill::cli {
namespace {

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw file_error("make the folder", path, error.value());
}

void write_result(const std::string& folder, CurveId curve, const PartitionResult& result) {
  if (result.error) return;
  const std::string own = fmt::format("{}/{}", folder, result.place);
  make_folder(own);
  OutputFile proof(own + "/proof.json");
  OutputFile signals(own + "/public.json");
  proof.write(circom::format_proof(curve, result.proof));
  signals.write(circom::format_signals(result.signals));
  proof.sync();
  signals.commit();
  proof.commit();
}

void write_output(const std::string& folder, const Output& output) {
  make_folder(folder);
  for (const Output::File& file : output.files) {
    if (file.name.empty() || file.name.starts_with('.') || file.name.find('/') != std::string::npos)
      throw environment_error("the coordinator named a file " + excerpt(file.name));
    OutputFile out(folder + "/" + file.name);
    out.write(file.bytes);
    out.commit();
  }
}

/// They are the user's, and may be a retry's, so they stay. But they must not pass for this job's.
void warn_of_other_proofs(const std::string& folder, const std::set<std::string>& written) {
  std::set<std::string> others;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (!written.contains(entry.path().filename()) && exists(entry.path() / "proof.json", ignored))
      others.insert(entry.path());
  }
  if (others.empty()) return;
  fmt::print(stderr, "warning: {} also holds {} that this job did not make, such as in {}\n",
             printable(folder), format_count(others.size(), "proof"), printable(*others.begin()));
}

/// Says, if the user stops waiting, that the job does not stop.
void report_interruption(const std::string& job) {
  static std::string farewell;
  farewell =
      fmt::format("\njob {} goes on: `proofmill wait` fetches it, and `proofmill cancel` stops it\n", job);
  const auto handler = [](int signal) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, farewell.data(), farewell.size());
    raise(signal);
  };
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM}) {
    if (struct sigaction before{}; sigaction(signal, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
      sigaction(signal, &action, nullptr);
  }
}

void collect(Client& client, const std::string& job, const std::string& folder, bool json) {
  Progress progress;
  std::map<std::uint32_t, std::string> failures;
  std::set<std::string> written;
  report_interruption(job);
  const JobNews last = follow_job(client, job, progress, [&](const JobNews& news) {
    parallel_for(joins_results(news.system) ? 0 : news.results.size(), 1,
                 [&](std::size_t i) { write_result(folder, news.curve, news.results[i]); });
    for (const PartitionResult& result : news.results) {
      if (!result.error) written.insert(std::to_string(result.place));
      if (result.error)
        failures[result.place] =
            fmt::format("input {} ({}) failed: {}", result.place, result.name, result.error->what());
    }
  });
  const bool is_joined = joins_results(last.system);
  if (is_joined && last.state == JobState::done)
    client.persist([&] { write_output(folder + "/0", client.control().call(rpc::GetOutput{{}, job})); });
  progress.finish();
  for (const auto& [place, line] : failures) fmt::print(stderr, "error: {}\n", printable(line));
  if (json) {
    client.persist([&] { print_json(client.order(rpc::Verb::show_job, job)); });
  } else if (is_joined && last.state == JobState::done) {
    fmt::print("job {}: a proof of {} in {}/0\n", job, format_count(last.done, "verified partition"),
               printable(folder));
  } else if (!is_joined && last.done > 0) {
    fmt::print("job {}: {} in {}\n", job, format_count(last.done, "verified proof"), printable(folder));
  }
  if (last.state == JobState::done) return;
  warn_of_other_proofs(folder, written);
  const std::string cause =
      last.cause.empty() ? fmt::format("{} of {} failed", format_count(last.failed),
                                       format_count(last.partitions, is_joined ? "partition" : "input"))
                         : fmt::format("{}, with {} of {} proved", last.cause, format_count(last.done),
                                       format_count(last.partitions, is_joined ? "partition" : "input"));
  throw Error(ErrorKind::rejected, fmt::format("job {} ended: {}", job, cause),
              last.state == JobState::failed ? "`proofmill retry` makes a new job of what failed" : "");
}

}  // namespace

JobNews follow_job(Client& client, const std::string& job, Progress& progress,
                   const std::function<void(const JobNews&)>& take) {
  progress.stage("job " + job);
  JobNews news;
  std::uint32_t seen = 0;
  client.persist([&] {
    do {
      news = client.control().call(rpc::Watch{{}, job, seen});
      take(news);
      seen += static_cast<std::uint32_t>(std::exchange(news.results, {}).size());
      progress.update(
          fmt::format("{} of {} proved{}", format_count(news.done), format_count(news.partitions),
                      news.failed > 0 ? fmt::format(", {} failed", format_count(news.failed)) : ""));
    } while (news.state == JobState::open || seen < news.done + news.failed);
  });
  return news;
}

std::string Delivery::prepare() const {
  if (folder.has_value() == detach)
    throw bad_input("give either --out DIR, to wait for the proofs, or --detach");
  const std::string job = id.value_or(random_hex(8));
  check_name("job", job);
  if (folder) {
    make_folder(*folder);
    if (access(folder->c_str(), W_OK) != 0) throw file_error("write in", *folder);
  }
  return job;
}

void add_delivery_options(Command command, Delivery& delivery) {
  command.option("--out", delivery.folder, "Wait, and write DIR/N/proof.json and public.json for input N")
      .value_name("DIR");
  command.flag("--detach", delivery.detach, "Print the job's id, and do not wait");
  command.option("--id", delivery.id, "The job's id, which makes the command safe to repeat")
      .value_name("KEY");
}

void deliver(Client& client, const std::string& job, const std::string& accepted, const Delivery& delivery,
             bool json) {
  if (!delivery.folder) {
    fmt::print("{}\n", json ? accepted : job);
    return;
  }
  try {
    collect(client, job, *delivery.folder, json);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::environment) throw;
    throw environment_error(
        error.what(), fmt::format("job {0} is not lost: `proofmill wait {0} --out DIR` fetches it", job));
  }
}

}  // namespace proofmill::cli
