# proofmill_fuzz, which only scripts/fuzz builds. clang compiles the parsers again, with coverage and
# sanitizers. Their objects come before the ordinary libraries, which supply all the rest.

set(parsers
  base/duration_text base/text_encoding base/settings base/text
  cli/farm/config cli/farm/config_file cli/farm/http_config
  gateways/cuzk/access coordinator/ledger/restore analysis/simulator/scenario
  gateways/http/router gateways/http/wire/message gateways/http/wire/multipart
  gateways/http/wire/request_reader
  analysis/timeline/analysis analysis/timeline/card_analysis analysis/timeline/event_line
  analysis/timeline/log analysis/timeline/log_reader
  proofs/files/file_kind proofs/json_document proofs/long_json proofs/packed_witness
  proofs/filecoin/manifest proofs/filecoin/matrices proofs/filecoin/request proofs/filecoin/request_json
  proofs/filecoin/witness/post proofs/filecoin/witness/vanilla_reader proofs/filecoin/witness/wire_writer
  proofs/filecoin/witness/witness
  proofs/gkr/builder proofs/hash/message_file proofs/gkr/proof/partition proofs/gkr/proof/proof_file
  proofs/gkr/expander/cross_layer proofs/gkr/proof/public_file proofs/gkr/proof/version_1
  proofs/gkr/expander/circuit_reader proofs/gkr/expander/cursor proofs/gkr/expander/witness_reader
  proofs/commitment/merkle_tree proofs/commitment/transcript
  proofs/hash/claim proofs/hash/messages proofs/hash/part proofs/hash/proof_file
  proofs/hash/protocol/batch_verifier proofs/hash/protocol/links
  proofs/hash/statement/statement proofs/hash/statement/stretch_links proofs/hash/statement/subtree_links
  proofs/groth16/bellman/key_reader proofs/groth16/bellman/points proofs/groth16/partial_sum
  proofs/groth16/circom/container proofs/groth16/circom/json_reader proofs/groth16/circom/r1cs
  proofs/groth16/circom/input proofs/groth16/circom/input_table proofs/groth16/circom/zkey_check
  proofs/groth16/circom/wtns proofs/groth16/circom/zkey_ranges proofs/groth16/circom/zkey_reader
  proofs/files/gzip_reader proofs/groth16/circom/zkey_chunks proofs/groth16/formats/unpacked_key
  proofs/groth16/arkworks/arkzkey proofs/groth16/arkworks/points systems/groth16/input_batch
  proofs/groth16/graph/compiled_graph proofs/groth16/graph/graph_file proofs/groth16/graph/input_signals
  proofs/groth16/graph/public_inputs proofs/groth16/graph/typed_inputs
  proofs/groth16/circom/ceremony proofs/groth16/circom/r1cs_check proofs/groth16/circom/sym
  proofs/groth16/circom/zkey_summary
  proofs/gnark/files proofs/gnark/key_file proofs/gnark/points proofs/gnark/request
  protocol/credentials protocol/endpoint protocol/rpc/codec protocol/timeline_lines
  worker/device_choice proofs/prepared_file proofs/groth16/prepared_key
  systems/groth16/synthesis/circom/copy_runs systems/groth16/synthesis/circom/loaded_program
  systems/groth16/synthesis/helper/channel systems/groth16/synthesis/helper/exchange
  systems/groth16/synthesis/wasm/compiler systems/groth16/synthesis/wasm/lowering systems/groth16/synthesis/wasm/module)

set(clang clang++-22 -fsanitize=fuzzer,address,undefined)
set(ignored ${CMAKE_CURRENT_SOURCE_DIR}/ignorelist.txt)
# Later versions of clang's ABI spell a constrained template's name otherwise than g++ 12 does.
set(flags -std=c++20 -O1 -gline-tables-only -gdwarf-4 -w -fclang-abi-compat=17 -fno-sanitize-recover=all
  -fsanitize-ignorelist=${ignored} -fsanitize-coverage-ignorelist=${ignored}
  -DNDEBUG -D_GLIBCXX_ASSERTIONS -DPROOFMILL_VERSION=\\"${PROJECT_VERSION}\\"
  -DFMT_SHARED -DSPDLOG_COMPILED_LIB -DSPDLOG_FMT_EXTERNAL -DSPDLOG_SHARED_LIB -DTOML_HEADER_ONLY=0 -DTOML_SHARED_LIB=1
  -I${PROJECT_SOURCE_DIR} -I${PROJECT_BINARY_DIR}/protocol)
set(headers ${PROJECT_BINARY_DIR}/CMakeFiles/proofmill_shared_headers.dir/cmake_pch.hxx)
set(precompiled ${CMAKE_CURRENT_BINARY_DIR}/shared.pch)
add_custom_command(OUTPUT ${precompiled}
  COMMAND ${clang} ${flags} -x c++-header -fpch-instantiate-templates -Xclang -fno-pch-timestamp -o ${precompiled} ${headers}
  DEPENDS ${headers} ${ignored}
  COMMENT "Precompiling the fuzzer's headers")
set(objects "")
foreach(parser IN LISTS parsers)
  string(REPLACE / _ name ${parser})
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${clang} ${flags} -include-pch ${precompiled} -MD -MF ${object}.d
      -o ${object} -c ${PROJECT_SOURCE_DIR}/${parser}.cpp
    DEPENDS ${PROJECT_SOURCE_DIR}/${parser}.cpp ${precompiled}
    DEPFILE ${object}.d
    COMMENT "Instrumenting ${parser}.cpp")
  list(APPEND objects ${object})
endforeach()

# As an archive, so that the linker takes what the configs need and leaves `main`.
add_library(proofmill_cli_archive STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:proofmill_cli>)
set_target_properties(proofmill_cli_archive PROPERTIES LINKER_LANGUAGE CXX)

list(JOIN clang " " linker)
string(REPLACE <CMAKE_CXX_COMPILER> "${linker}" CMAKE_CXX_LINK_EXECUTABLE "${CMAKE_CXX_LINK_EXECUTABLE}")
find_sources()
add_executable(proofmill_fuzz EXCLUDE_FROM_ALL ${objects} ${sources})
target_link_libraries(proofmill_fuzz PRIVATE proofmill_cli_archive proofmill_actors proofmill_gateways proofmill_analysis
  TBB::tbb)
# The libraries hold each parser again, inside its folder's unit. The linker keeps the first, instrumented, definition.
target_link_options(proofmill_fuzz PRIVATE -Wl,--allow-multiple-definition)
