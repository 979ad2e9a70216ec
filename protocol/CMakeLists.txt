find_sources()
add_library(proofmill_protocol STATIC ${sources})
target_link_libraries(proofmill_protocol PUBLIC proofmill_proofs PRIVATE spdlog::spdlog OpenSSL::Crypto)
