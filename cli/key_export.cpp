#include "cli/commands.hpp"
#include "proofs/groth16/circom/json.hpp"
#include "proofs/groth16/circom/zkey.hpp"

namespace proofmill::cli {

void key_export(const KeyExportArguments& arguments) {
  const circom::Zkey zkey(arguments.key);
  require_distinct_files({arguments.key}, {arguments.verifying_key});
  const std::string text = circom::format_verifying_key(zkey.read_verifying_key());
  OutputFile out(arguments.verifying_key);
  out.write(text);
  out.commit();
}

}  // namespace proofmill::cli
