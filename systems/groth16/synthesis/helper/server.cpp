// The main loop of a helper process. It answers one request at a time, and keeps the last program loaded
// between requests.

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cstring>

#include "systems/groth16/synthesis/circom/calculation.hpp"
#include "systems/groth16/synthesis/helper/channel.hpp"
#include "systems/groth16/synthesis/helper/sandbox.hpp"
#include "systems/groth16/synthesis/helper/server.hpp"
#include "systems/groth16/synthesis/helper/witness_sender.hpp"

namespace proofmill {
namespace helper {
namespace {

/// After this long without a request, the helper unloads its program.
constexpr Seconds idle_unload_after{30};

/// The node's budget does not count an idle helper's linear memory, so it is kept only for a request that
/// follows at once.
constexpr Seconds idle_release_after{1};

Mapping read_file(const Descriptor& file, std::size_t bytes) {
  Mapping content = Mapping::zeroed(bytes);
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = pread(file.get(), content.data() + done, bytes - done, static_cast<off_t>(done));
    if (count <= 0) throw environment_error("a witness program's file was cut short or became unreadable");
    done += static_cast<std::size_t>(count);
  }
  return content;
}

class Server final : circom::LogSink {
 public:
  explicit Server(std::optional<std::string> why_unconfined) : why_unconfined_(std::move(why_unconfined)) {}

  void serve() {
    while (true) {
      if (!channel_.is_readable_within(idle_release_after)) memory_.release();
      if (!channel_.is_readable_within(idle_unload_after)) unload();
      std::optional<Report> report;
      std::optional<Error> failure;
      wasm::on_private_stack([&] { answer(report, failure); });
      malloc_trim(0);
      memory_.wipe();
      if (report) channel_.send_value(Kind::done, *report);
      if (!failure) continue;
      channel_.send_text(Kind::failed, failure->what(), static_cast<std::uint64_t>(failure->code()));
      channel_.send_text(Kind::hint, failure->hint());
    }
  }

 private:
  void text(std::string_view text) override { channel_.send_text(Kind::log_text, text); }
  void value(const U256& value) override { channel_.send_value(Kind::log_value, value); }

  void unload() {
    program_.reset();
    malloc_trim(0);
  }

  void answer(std::optional<Report>& report, std::optional<Error>& failure) {
    Descriptor file;
    const auto request = channel_.read_value<Request>(channel_.expect(Kind::request, &file));
    circom::CalculationSetup setup{channel_.read_text(channel_.expect(Kind::name)),
                                   channel_.read_text(channel_.expect(Kind::name)),
                                   request.memory_limit_bytes, request.wants_log ? this : nullptr};
    const Mapping json = Mapping::zeroed(request.has_input ? channel_.expect(Kind::input).bytes : 0);
    channel_.read(json.bytes());
    try {
      report = calculate(request, file, setup, json.as<char>());
    } catch (const wasm::Unusable& cause) {
      failure = bad_input(setup.program_name + " is not a circom witness program: " + cause.what(),
                          "`circom --wasm` writes one, as NAME_js/NAME.wasm");
    } catch (const ChannelBroken&) {
      throw;
    } catch (...) {
      failure = current_error();
    }
  }

  Report calculate(const Request& request, const Descriptor& file, const circom::CalculationSetup& setup,
                   std::span<char> json) {
    if (why_unconfined_ && !request.allows_unconfined) {
      throw environment_error(fmt::format("cannot confine {}: {}", setup.program_name, *why_unconfined_),
                              "let the process install a seccomp filter; or, for programs that you trust, "
                              "give --allow-unconfined "
                              "to a command, or set allow_unconfined = true for a daemon");
    }
    const bool must_load = !program_ || program_number_ != request.program;
    if (must_load) {
      unload();
      program_ = std::make_unique<circom::LoadedProgram>(read_file(file, request.file_bytes));
      program_number_ = request.program;
      malloc_trim(0);
    }
    circom::Calculation calculation(*program_, memory_, setup);
    if (request.listed_wires > 0) list_inputs(calculation, request.listed_wires);
    std::size_t witness_bytes = 0;
    if (request.has_input) {
      calculation.run(json);
      witness_bytes = send_witness(calculation, channel_);
    }
    return {
        calculation.curve(),
        static_cast<std::uint8_t>(must_load),
        static_cast<std::uint8_t>(program_->is_compiled()),
        static_cast<std::uint8_t>(program_->has_native_field()),
        calculation.wires(),
        calculation.inputs(),
        witness_bytes,
        program_->held_bytes(),
        program_->loading_bytes(),
        std::max(std::min(program_->memory_bound(), request.memory_limit_bytes), calculation.memory_bytes()) +
            wasm::stack_bytes + sending_bytes(calculation.wires())};
  }

  void list_inputs(circom::Calculation& calculation, std::uint32_t listed_wires) {
    std::vector<circom::InputWires> signals = calculation.input_wires();
    std::erase_if(signals, [&](const circom::InputWires& signal) { return signal.first >= listed_wires; });
    channel_.send(Kind::input_wires, std::as_bytes(std::span(signals)));
  }

  std::optional<std::string> why_unconfined_;
  Channel channel_{Descriptor(channel_descriptor)};
  std::unique_ptr<circom::LoadedProgram> program_;
  std::uint64_t program_number_ = 0;
  wasm::LinearMemory memory_;
};

}  // namespace
}  // namespace helper

std::optional<int> run_if_synthesis_helper(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != helper::command_flag) return std::nullopt;
  try {
    helper::Server(helper::enter_sandbox(helper::channel_descriptor)).serve();
  } catch (const helper::ChannelBroken&) {
    return 0;
  } catch (...) {  // NOLINT(bugprone-empty-catch): the node reports the exit code.
  }
  return static_cast<int>(ErrorKind::environment);
}

}  // namespace proofmill
