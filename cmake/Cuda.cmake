# Finds nvcc, if there is one, and sets PROOFMILL_HAS_CUDA.

option(PROOFMILL_CUDA "Build the CUDA engine when nvcc is found" ON)
set(PROOFMILL_CUDA_ARCH all CACHE STRING "The card to build for, such as 90, or all for sm_75 to sm_120")

set(PROOFMILL_HAS_CUDA OFF)
if(PROOFMILL_CUDA)
  find_program(PROOFMILL_NVCC NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
endif()
if(NOT PROOFMILL_CUDA OR NOT PROOFMILL_NVCC)
  message(NOTICE "Proofmill: CPU-only build, since nvcc was not found or PROOFMILL_CUDA is off")
  return()
endif()

execute_process(COMMAND ${PROOFMILL_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" nvcc_release "${nvcc_banner}")
if(NOT CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.8)
  message(NOTICE "Proofmill: CPU-only build, since ${PROOFMILL_NVCC} is older than CUDA 12.8")
  return()
endif()

if(PROOFMILL_CUDA_ARCH STREQUAL all)
  # Code for sm_80 also runs on sm_86 to sm_89, and the last entry's PTX on later cards.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120)
else()
  list(TRANSFORM PROOFMILL_CUDA_ARCH APPEND -real OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
endif()
set(CMAKE_CUDA_COMPILER ${PROOFMILL_NVCC})
# The static runtime opens the driver only when asked for a card, so the program starts on a host without one.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
# CMake 3.25 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
string(APPEND CMAKE_CUDA_FLAGS " --expt-relaxed-constexpr")
set(PROOFMILL_HAS_CUDA ON)
message(NOTICE "Proofmill: CUDA ${CMAKE_CUDA_COMPILER_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
