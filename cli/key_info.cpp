#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/scratch_space.hpp"
#include "base/text.hpp"
#include "cli/fact_sheet.hpp"
#include "cli/witness.hpp"
#include "proofs/files/file_kind.hpp"
#include "proofs/gkr/expander/files.hpp"
#include "proofs/gkr/part.hpp"
#include "proofs/gkr/soundness.hpp"
#include "proofs/groth16/bellman/key_reader.hpp"
#include "proofs/groth16/circom/json.hpp"
#include "proofs/groth16/circom/r1cs.hpp"
#include "proofs/groth16/circom/zkey.hpp"
#include "proofs/groth16/cpu_prover.hpp"
#include "proofs/groth16/forgery.hpp"
#include "proofs/groth16/formats/unpacked_key.hpp"
#include "protocol/digest.hpp"
#include "systems/groth16/shards.hpp"
#include "worker/host/host_memory.hpp"

namespace proofmill::cli {
namespace {

struct KeyInfoArguments {
  std::string file;
  ProgramLimits limits;
  bool json = false;
};

void add_kind(FactSheet& sheet, const char* kind, std::string_view words, std::string_view format) {
  sheet.add("kind", "kind", kind, words);
  sheet.add_text("format", "format", format);
}

void add_shape(FactSheet& sheet, const groth16::Shape& shape) {
  sheet.add_text("curve", "curve", curve_name(shape.curve));
  sheet.add_count("wires", "wires", shape.wires);
  sheet.add_count("public_signals", "public signals", shape.public_signals);
  sheet.add("domain", "domain", shape.domain(), fmt::format("2^{}", shape.log_domain));
}

/// These are the figures by which a worker budgets its memory and a coordinator plans shards.
void add_proving_memory(FactSheet& sheet, const groth16::Shape& shape, std::uint64_t point_bytes,
                        std::uint64_t matrix_terms) {
  const std::uint64_t key =
      point_bytes + matrix_terms * sizeof(groth16::Term) + 2 * shape.domain() * sizeof(std::uint32_t);
  sheet.add_size("key_memory_bytes", "memory for the key", key);
  sheet.add_size(
      "cpu_memory_bytes", "to prove on this CPU",
      key + PackedWitness::max_bytes(shape.wires) + groth16::cpu_host_needs(shape, 0).loaded_bytes);
  sheet.add_size("card_memory_bytes", "to prove on a card",
                 key + groth16::shard_model(shape, key).workspace_bytes);
}

void add_forgeable(FactSheet& sheet, const groth16::AnyVerifyingKey& key) {
  const bool is_forgeable = groth16::is_forgeable(key);
  sheet.add("forgeable", "forgeable by anyone", is_forgeable, is_forgeable ? "YES" : "no");
}

void add_ceremony(FactSheet& sheet, const std::optional<circom::Ceremony>& ceremony) {
  // `key dev-setup` writes a record whose hash is all zeros.
  if (!ceremony || ceremony->circuit_hash.find_first_not_of('0') == std::string::npos) {
    sheet.add("contributions", "contributions", nullptr, "the file has no record of a ceremony");
    return;
  }
  using Json = FactSheet::Json;
  Json list = Json::array();
  for (const auto& [name, hash, beacon, log_rounds] : ceremony->contributions) {
    const Json of_beacon = beacon.empty() ? Json() : Json{{"value", beacon}, {"log_rounds", log_rounds}};
    list.push_back({{"name", name}, {"hash", hash}, {"beacon", of_beacon}});
  }
  sheet.add_text("circuit_hash", "circuit's hash", ceremony->circuit_hash);
  sheet.add("contributions", "contributions", list, format_count(list.size()));
  for (std::size_t number = 0; const auto& [name, hash, beacon, log_rounds] : ceremony->contributions) {
    const std::string source = fmt::format(", from the beacon {} hashed 2^{} times", beacon, log_rounds);
    sheet.add_line(fmt::format("  {}", ++number),
                   (name.empty() ? "(no name)" : name) + (beacon.empty() ? "" : source));
    sheet.add_line("", hash);
  }
}

void add_size_and_hash(FactSheet& sheet, const InputFile& file) {
  sheet.add_size("bytes", "size", file.bytes().size());
  sheet.add_text("sha256", "SHA-256", to_hex(sha256(file.bytes())));
}

void describe_proving_key(FactSheet& sheet, const InputSource& source) {
  const groth16::UnpackedKey unpacked = groth16::unpack_key(source);
  const circom::Zkey key(unpacked.content);
  key.check();
  const circom::Zkey::Summary summary = key.summarise();
  add_kind(sheet, "proving_key", "a Groth16 proving key", unpacked.format);
  add_shape(sheet, key.shape());
  sheet.add_count("constraints", "constraints", summary.constraints);
  add_proving_memory(sheet, key.shape(), summary.point_bytes, summary.matrix_terms);
  if (unpacked.converted && unpacked.format.starts_with("zkey"))
    sheet.add_text("unpacked_sha256", "SHA-256, unpacked",
                   to_hex(sha256(InputFile(unpacked.content).bytes())));
  add_forgeable(sheet, key.read_verifying_key());
  add_ceremony(sheet, summary.ceremony);
}

void describe_verifying_key(FactSheet& sheet, const groth16::AnyVerifyingKey& key, std::string_view format) {
  add_kind(sheet, "verification_key", "a Groth16 verification key", format);
  std::visit(
      [&]<class Curve>(const groth16::VerifyingKey<Curve>& typed) {
        sheet.add_text("curve", "curve", Curve::name);
        sheet.add_count("public_signals", "public signals", typed.inputs.size() - 1);
      },
      key);
  add_forgeable(sheet, key);
}

void describe_r1cs(FactSheet& sheet, const circom::R1csFile& circuit) {
  std::uint64_t terms = 0;
  for (circom::R1csFile::Cursor cursor(circuit); !cursor.at_end();) {
    const circom::R1csFile::Constraint constraint = cursor.next();
    terms += constraint.terms(0) + constraint.terms(1);
  }
  const groth16::Shape shape = circuit.shape();
  const circom::R1csFile::Counts& counts = circuit.counts();
  add_kind(sheet, "r1cs", "a rank-1 constraint system", "r1cs");
  add_shape(sheet, shape);
  sheet.add_count("constraints", "constraints", counts.constraints);
  sheet.add_count("outputs", "outputs", counts.outputs);
  sheet.add_count("public_inputs", "public inputs", counts.public_inputs);
  sheet.add_count("private_inputs", "private inputs", counts.private_inputs);
  // At most, a key has three points in G1 and one in G2 for each wire, and one in G1 for each row.
  const std::uint64_t g1_bytes =
      with_curve(shape.curve, []<class Curve>(Curve) { return sizeof(Affine<typename Curve::G1>); });
  add_proving_memory(sheet, shape, g1_bytes * (5 * std::uint64_t{shape.wires} + shape.domain()),
                     terms + shape.public_signals + 1);
}

void describe_program(FactSheet& sheet, const InputFile& file, const ProgramLimits& limits) {
  // A program is opened by its path, and a pipe has been read already.
  std::optional<DiskFile> copy;
  if (!std::filesystem::is_regular_file(file.path())) {
    const ScratchSpace scratch;
    scratch.append(copy.emplace(scratch.make_file()), file.bytes());
  }
  const auto program =
      WitnessProgram::open(copy ? fmt::format("/proc/self/fd/{}", copy->descriptor()) : file.path(),
                           {.name = file.path(), .limits = limits});
  program->check();
  add_kind(sheet, "witness_program", "a witness program", program->format());
  sheet.add_text("curve", "curve", curve_name(program->curve()));
  sheet.add_count("wires", "wires", program->wires());
  sheet.add_count("inputs", "input values", program->inputs());
  sheet.add_size("witness_memory_bytes", "memory for a witness",
                 program->working_bytes() + PackedWitness::max_bytes(program->wires()));
}

void describe_layered_circuit(FactSheet& sheet, const InputFile& file) {
  const gkr::Circuit circuit = gkr::read_expander_circuit(file.bytes(), file.path(), allowed_memory_bytes());
  add_kind(sheet, "layered_circuit", "a layered circuit, for GKR", "Expander's");
  sheet.add_text("field", "field", gkr::field_name(circuit.field));
  sheet.add_count("layers", "layers", circuit.layers.size());
  sheet.add_count("gates", "gates", circuit.gate_count());
  sheet.add_count("outputs", "outputs", circuit.outputs);
  sheet.add_count("public_inputs", "public inputs", circuit.public_inputs);
  sheet.add_count("private_inputs", "private inputs", circuit.inputs);
  sheet.add_count("random_degree", "degree in random coefficients", circuit.random_degree);
  sheet.add_count("security_bits", "bits of security",
                  static_cast<std::uint64_t>(
                      std::max(0.0, gkr::security_bits(circuit, gkr::max_part_instances(circuit)))));
  sheet.add_size("key_memory_bytes", "memory for its gates", circuit.bytes());
}

void describe_file(FactSheet& sheet, const KeyInfoArguments& arguments) {
  const auto file = std::make_shared<const InputFile>(arguments.file);
  const InputSource source(arguments.file, file);
  const std::string_view kind = kind_of_file(file->bytes(), arguments.file).value_or(FileKind{}).id;
  if (kind == "r1cs") {
    describe_r1cs(sheet, circom::R1csFile(source));
  } else if (kind == "wasm" || kind == "graph") {
    describe_program(sheet, *file, arguments.limits);
  } else if (kind == "circuit") {
    describe_layered_circuit(sheet, *file);
  } else if (kind == "params") {
    add_kind(sheet, "proving_key", "a Groth16 proving key", "bellman's");
    add_shape(sheet, bellman::read_shape(*file));
    // Its points take the same room in memory as in the file, which holds no matrices.
    sheet.add_size("key_memory_bytes", "memory for its points", file->bytes().size());
  } else if (kind.empty() && arguments.file.ends_with(".vk")) {
    describe_verifying_key(sheet, bellman::read_verifying_key(*file), "bellman's");
  } else if (kind == "json" || arguments.file.ends_with(".json")) {
    describe_verifying_key(sheet, circom::read_verifying_key(source), "snarkjs's JSON");
  } else {
    describe_proving_key(sheet, source);
  }
  add_size_and_hash(sheet, *file);
}

void key_info(const KeyInfoArguments& arguments) {
  FactSheet sheet;
  if (std::error_code ignored; std::filesystem::exists(arguments.file, ignored)) {
    describe_file(sheet, arguments);
  } else {
    describe_proving_key(sheet, arguments.file);  // It may be in chunks.
  }
  sheet.print(arguments.json);
}

const Registration register_key_info(16, [](Command root) {
  auto [command, arguments] =
      root.group("key").add("info", "Describe a key, a circuit or a witness program", key_info);
  command.positional("FILE", arguments.file, "The file");
  command.flag("--json", arguments.json, "Print JSON");
  add_unconfined_flag(command, arguments.limits);
});

}  // namespace
}  // namespace proofmill::cli
