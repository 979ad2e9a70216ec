add_library(proofmill_worker STATIC device_choice.cpp key_cache.cpp)
target_link_libraries(proofmill_worker PUBLIC proofmill_gpu PRIVATE spdlog::spdlog)
