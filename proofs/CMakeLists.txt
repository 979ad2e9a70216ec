add_library(proofmill_proofs STATIC
  cpu_engine.cpp
  packed_witness.cpp
  wire_set.cpp
  groth16/circuit.cpp
  groth16/cpu_prover.cpp
  groth16/key_audit.cpp
  groth16/proof.cpp
  groth16/setup.cpp
  groth16/verifier.cpp
  groth16/circom/container.cpp
  groth16/circom/json_document.cpp
  groth16/circom/json_reader.cpp
  groth16/circom/json_writer.cpp
  groth16/circom/r1cs.cpp
  groth16/circom/wtns.cpp
  groth16/circom/zkey_reader.cpp
  groth16/circom/zkey_writer.cpp
  groth16/generated/dense.cpp
  groth16/generated/porep_shaped.cpp)
target_link_libraries(proofmill_proofs PUBLIC proofmill_math PRIVATE nlohmann_json::nlohmann_json)
