find_sources()
add_executable(proofmill ${sources})
target_link_libraries(proofmill
  PRIVATE proofmill_actors CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
set_source_files_properties(command.cpp PROPERTIES COMPILE_DEFINITIONS "PROOFMILL_VERSION=\"${PROJECT_VERSION}\"")
