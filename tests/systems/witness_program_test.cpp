#include "systems/groth16/synthesis/witness_program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <wabt/binary-writer.h>
#include <wabt/wast-parser.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <latch>
#include <thread>

#include "base/descriptor.hpp"
#include "proofs/outcome.hpp"
#include "systems/groth16/synthesis/helper/pool.hpp"
#include "tests/support/eventually.hpp"

namespace proofmill {
namespace {

constexpr std::uint32_t wires = 5000;

// Its one input x is logged. If x is 0 it never ends, and if x is 2 it takes and fills 64 MiB more. Wire i is
// 1 if i is a multiple of 3, and otherwise i · x.
constexpr std::string_view program_text = R"((module
  (import "runtime" "showSharedRWMemory" (func $log))
  (memory 4)
  (data (i32.const 64) "\01\00\00\f0\93\f5\e1\43\91\70\b9\79\48\e8\33\28\5d\58\81\81\b6\45\50\b8\29\a0\31\e1\72\4e\64\30")
  (func (export "getSharedRWMemoryStart") (result i32) (i32.const 0))
  (func (export "getFieldNumLen32") (result i32) (i32.const 8))
  (func (export "getWitnessSize") (result i32) (i32.const 5000))
  (func (export "getInputSize") (result i32) (i32.const 1))
  (func (export "getInputSignalSize") (param i32 i32) (result i32) (i32.const 1))
  (func (export "getMessageChar") (result i32) (i32.const 0))
  (func (export "init") (param i32))
  (func (export "getRawPrime") (local $i i32)
    (loop (i32.store (local.get $i) (i32.load offset=64 (local.get $i)))
          (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 4))) (i32.const 32)))))
  (func (export "setInputSignal") (param i32 i32 i32) (local $x i64) (local $i i32)
    (call $log)
    (i64.store (i32.const 128) (local.tee $x (i64.load (i32.const 0))))
    (loop (br_if 0 (i64.eqz (local.get $x))))
    (br_if 0 (i64.ne (local.get $x) (i64.const 2)))
    (drop (memory.grow (i32.add (local.get $i) (i32.const 1024))))
    (loop (i32.store (local.tee $i (i32.add (local.get $i) (i32.const 4096))) (i32.const 1))
          (br_if 0 (i32.ne (local.get $i) (i32.const 0x4000000)))))
  (func (export "getWitness") (param $i i32)
    (i64.store (i32.const 0) (select (i64.mul (i64.load (i32.const 128)) (i64.extend_i32_u (local.get $i)))
                                     (i64.const 1) (i32.rem_u (local.get $i) (i32.const 3)))))))";

std::shared_ptr<WitnessProgram> open_program(const ProgramOptions& options = {}) {
  wabt::Errors errors;
  const auto lexer =
      wabt::WastLexer::CreateBufferLexer("", program_text.data(), program_text.size(), &errors);
  wabt::WastParseOptions parsing{wabt::Features()};
  std::unique_ptr<wabt::Module> module;
  wabt::MemoryStream binary;
  REQUIRE(wabt::Succeeded(wabt::ParseWatModule(lexer.get(), &module, &errors, &parsing)));
  REQUIRE(wabt::Succeeded(wabt::WriteBinaryModule(&binary, module.get(), {})));
  const Descriptor file(memfd_create("program", MFD_CLOEXEC));
  const std::vector<std::uint8_t>& bytes = binary.output_buffer().data;
  REQUIRE(write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  return WitnessProgram::open(fmt::format("/proc/self/fd/{}", file.get()), options);
}

std::shared_ptr<const WitnessSource> input(const WitnessProgram& program, std::uint64_t x) {
  return program.bind("input.json", fmt::format(R"({{"x": {}}})", x));
}

Synthesised synthesise_and_check(const WitnessProgram& program, std::uint64_t x,
                                 const SynthesisContext& context = {}) {
  Synthesised made = input(program, x)->synthesise(context);
  PublicSignals expected;
  for (std::uint64_t i = 1; i < wires; ++i) expected.push_back({i % 3 == 0 ? 1 : i * x});
  REQUIRE((made.packed().public_signals(wires) == expected));
  return made;
}

std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// The number after a label of /proc/PID/status, or 0 if the process is gone.
std::uint64_t status_of(const std::string& process, const std::string& label) {
  const std::string status = read_text("/proc/" + process + "/status");
  const std::size_t place = status.find("\n" + label + ":");
  return place == std::string::npos ? 0 : std::stoull(status.substr(place + label.size() + 2));
}

std::vector<std::string> helpers() {
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string name = entry.path().filename();
    if (std::isdigit(name[0]) != 0 && std::cmp_equal(status_of(name, "PPid"), getpid()))
      found.push_back(name);
  }
  return found;
}

std::string only_helper() {
  const std::vector<std::string> found = helpers();
  REQUIRE(found.size() == 1);
  return found.front();
}

bool memory_holds(const std::string& process, std::string_view bytes) {
  const Descriptor memory(open(("/proc/" + process + "/mem").c_str(), O_RDONLY | O_CLOEXEC));
  std::istringstream maps(read_text("/proc/" + process + "/maps"));
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" rw") == std::string::npos) continue;
    const std::uint64_t start = std::stoull(line, nullptr, 16);
    std::string content(std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - start, '\0');
    if (pread(memory.get(), content.data(), content.size(), static_cast<off_t>(start)) > 0 &&
        content.find(bytes) != std::string::npos) {
      return true;
    }
  }
  return false;
}

/// A synthesis that is known to be in its endless loop, since it has logged its input.
struct Endless {
  explicit Endless(const ProgramLimits& limits = {}) {
    program = open_program({.limits = limits, .log = [this](std::string_view line) {
                              if (line == "0") started.count_down();
                            }});
    ending = std::async(std::launch::async, [this] {
      static_cast<void>(input(*program, 0)->synthesise({.stop = stop.get_token()}));
    });
    started.wait();
  }

  std::latch started{1};
  std::stop_source stop;
  std::shared_ptr<WitnessProgram> program;
  std::future<void> ending;
};

TEST_CASE("a helper packs a witness into a buffer with or without a file, and unmaps it", "[synthesis]") {
  const auto program = open_program();
  CHECK(program->curve() == CurveId::bn254);
  CHECK(program->wires() == wires);
  CHECK_FALSE(synthesise_and_check(*program, 7).warm_up);

  const Descriptor file(memfd_create("lent-buffer", MFD_CLOEXEC));
  const std::size_t room = input(*program, 9)->needs().witness_bytes;
  REQUIRE(ftruncate(file.get(), static_cast<off_t>(room)) == 0);
  const std::shared_ptr<std::byte> memory(
      static_cast<std::byte*>(mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0)),
      [room](std::byte* start) { munmap(start, room); });
  std::fill_n(memory.get(), room, std::byte{0xff});
  const auto lend = [&](std::size_t bytes) {
    CHECK(bytes <= room);
    return WitnessBuffer{memory, file.get()};
  };
  CHECK(synthesise_and_check(*program, 9, {lend}).packed().bytes().data() == memory.get());
  CHECK_THAT(read_text("/proc/" + only_helper() + "/maps"), !Catch::Contains("lent-buffer"));
}

TEST_CASE("one helper serves run after run, through wrong inputs and the end of its thread", "[synthesis]") {
  std::shared_ptr<WitnessProgram> program;
  std::thread([&] { program = open_program(); }).join();
  const std::string helper = only_helper();
  CHECK_THROWS_WITH(program->bind("bad.json", "{")->synthesise({}),
                    Catch::StartsWith("bad.json is not valid"));
  CHECK_FALSE(synthesise_and_check(*program, 3).warm_up);
  CHECK(only_helper() == helper);
  program.reset();
  CHECK(helpers().empty());
}

TEST_CASE("SIGSEGV to a busy helper costs one attempt", "[synthesis]") {
  Endless endless;
  kill(std::stoi(only_helper()), SIGSEGV);
  CHECK_THROWS_AS(endless.ending.get(), HelperCrash);
  CHECK(synthesise_and_check(*endless.program, 3).warm_up);
  CHECK_FALSE(synthesise_and_check(*endless.program, 4).warm_up);
}

TEST_CASE("a helper that died while idle costs no attempt", "[synthesis]") {
  const auto program = open_program();
  const std::string helper = only_helper();
  kill(std::stoi(helper), SIGSEGV);
  siginfo_t death{};
  REQUIRE(waitid(P_PID, static_cast<id_t>(std::stoi(helper)), &death, WEXITED | WNOWAIT) == 0);
  CHECK(synthesise_and_check(*program, 3).warm_up);
}

TEST_CASE("a program that never ends delays no other input, and a stop kills its helper", "[synthesis]") {
  Endless endless;
  const std::string stuck = only_helper();
  CHECK_NOTHROW(synthesise_and_check(*endless.program, 3));
  endless.stop.request_stop();
  CHECK_THROWS_WITH(endless.ending.get(), Catch::Contains("cancelled"));
  CHECK(only_helper() != stuck);
}

TEST_CASE("a limit on time or memory rejects the input", "[synthesis]") {
  const auto [x, limits, cause] = GENERATE(table<std::uint64_t, ProgramLimits, std::string>(
      {{0, {.time = Seconds{0.05}}, "time limit"}, {2, {.memory_bytes = 1 << 20}, "more memory"}}));
  const auto source = input(*open_program({.limits = limits}), x);
  const auto outcome = capture([&] { return source->synthesise({}); });
  REQUIRE(std::holds_alternative<Error>(outcome));
  CHECK(std::get<Error>(outcome).kind() == ErrorKind::rejected);
  CHECK_THAT(std::get<Error>(outcome).what(), Catch::Contains(cause));
}

TEST_CASE("an idle helper holds nothing of the last input", "[synthesis][resident]") {
  constexpr std::uint64_t secret = 0x1234'5678'9abc;
  const auto program = open_program({.log = [](std::string_view /*line*/) {}});
  synthesise_and_check(*program, secret);
  const std::string helper = only_helper();
  REQUIRE(memory_holds(helper, "getSharedRWMemoryStart"));
  CHECK_FALSE(memory_holds(helper, std::to_string(secret)));
  for (const std::uint64_t value : {secret, secret * (wires - 1)}) {
    CHECK_FALSE(memory_holds(helper, {reinterpret_cast<const char*>(&value), sizeof value}));
  }
}

TEST_CASE("a helper has none of the node's files or environment, and a filter on its system calls",
          "[synthesis]") {
  const Descriptor inheritable(open("/dev/zero", O_RDONLY));
  setenv("PROOFMILL_TEST_TOKEN", "1", 1);
  const auto program = open_program();
  unsetenv("PROOFMILL_TEST_TOKEN");
  const std::string helper = only_helper();
  CHECK(std::distance(std::filesystem::directory_iterator("/proc/" + helper + "/fd"), {}) == 4);
  CHECK_THAT(read_text("/proc/" + helper + "/environ"), !Catch::Contains("TOKEN"));
  CHECK(status_of(helper, "Seccomp_filters") == status_of("self", "Seccomp_filters") + 1);
}

TEST_CASE("a program's need for memory is learnt, and an idle helper has given it back",
          "[synthesis][resident]") {
  const auto program = open_program();
  CHECK(input(*program, 3)->needs().working_bytes < std::size_t{16} << 20);
  synthesise_and_check(*program, 2);
  const std::string helper = only_helper();
  const std::uint64_t own_peak_kib = status_of(helper, "VmHWM") - status_of(helper, "RssFile");
  CHECK(own_peak_kib > 60 * 1024);
  CHECK(input(*program, 3)->needs().working_bytes >= own_peak_kib * 1024);
  CHECK(test::eventually([&] { return status_of(helper, "RssAnon") < 8 * 1024; }));
}

TEST_CASE("no more helpers stay than the pool's limit", "[synthesis]") {
  std::vector<std::shared_ptr<WitnessProgram>> programs(helper::Pool::max_idle() + 1);
  for (auto& program : programs) program = open_program();
  CHECK(helpers().size() == helper::Pool::max_idle());
  CHECK_FALSE(synthesise_and_check(*programs.back(), 3).warm_up);
  CHECK(synthesise_and_check(*programs.front(), 3).warm_up);
}

}  // namespace
}  // namespace proofmill
