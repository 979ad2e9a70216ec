find_sources()
add_library(proofmill_base STATIC ${sources})
target_link_libraries(proofmill_base PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog TBB::tbb tomlplusplus::tomlplusplus)
