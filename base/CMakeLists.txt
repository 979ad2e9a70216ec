add_library(proofmill_base STATIC
  buffer.cpp descriptor.cpp error.cpp input_file.cpp output_file.cpp parallel.cpp random.cpp text.cpp)
target_link_libraries(proofmill_base PUBLIC fmt::fmt Threads::Threads PRIVATE TBB::tbb)
