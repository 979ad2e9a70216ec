add_executable(proofmill
  command_line.cpp
  key_dev_setup.cpp
  key_export.cpp
  main.cpp
  progress.cpp
  prove.cpp
  verify.cpp
  bench/groth16.cpp
  bench/msm.cpp
  bench/ntt.cpp
  bench/report.cpp)
target_link_libraries(proofmill PRIVATE proofmill_actors CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS "PROOFMILL_VERSION=\"${PROJECT_VERSION}\"")
