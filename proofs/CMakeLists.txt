find_sources()
add_library(proofmill_proofs STATIC ${sources})
target_link_libraries(proofmill_proofs PUBLIC proofmill_math PRIVATE nlohmann_json::nlohmann_json)
