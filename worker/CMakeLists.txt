find_sources()
add_library(proofmill_worker STATIC ${sources})
target_link_libraries(proofmill_worker PUBLIC proofmill_gpu proofmill_protocol
  PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json ${HWLOC_LIBRARY} ${CMAKE_DL_LIBS})
