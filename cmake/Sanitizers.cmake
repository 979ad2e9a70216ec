# Instruments every target for scripts/sanitize. What a sanitizer must be told lies in tests/sanitizers.

set(PROOFMILL_SANITIZER "" CACHE STRING "address, which includes undefined behaviour and leaks, or thread")
if(NOT PROOFMILL_SANITIZER)
  return()
endif()
# g++ links ASan and UBSan as two runtimes, and then UBSan ignores log_path.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR PROOFMILL_HAS_CUDA OR NOT PROOFMILL_TESTS)
  message(FATAL_ERROR "PROOFMILL_SANITIZER needs clang, the tests and no CUDA: use scripts/sanitize")
endif()

set(support tests/sanitizers)
add_library(proofmill_sanitizer OBJECT ${support}/options.cpp ${support}/sandbox.cpp)
target_link_libraries(proofmill_sanitizer PRIVATE ${CMAKE_DL_LIBS} ${SECCOMP_LIBRARY} INTERFACE -Wl,--wrap=seccomp_load)
find_program(PROOFMILL_SYMBOLIZER llvm-symbolizer REQUIRED)
set_source_files_properties(${support}/options.cpp PROPERTIES COMPILE_DEFINITIONS
  "PROOFMILL_REPORTS=\"${PROJECT_BINARY_DIR}/reports\";PROOFMILL_SYMBOLIZER=\"${PROOFMILL_SYMBOLIZER}\"")

if(PROOFMILL_SANITIZER STREQUAL address)
  set(checks -fsanitize=address,undefined)
  set(flags -D_GLIBCXX_ASSERTIONS -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/${support}/unchecked.txt)
  target_sources(proofmill_sanitizer PRIVATE ${support}/private_stack.cpp)
  # This check reads the bytes before a function, and compiled witness programs start at the edge of a page.
  set_source_files_properties(worker/synthesis/wasm/compiler.cpp TARGET_DIRECTORY proofmill_worker
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=function)
elseif(PROOFMILL_SANITIZER STREQUAL thread)
  set(checks -fsanitize=thread)
  set(flags "")
  target_sources(proofmill_sanitizer PRIVATE ${support}/caf.cpp ${support}/exceptions.cpp ${support}/tbb.cpp)
  set(ranges _ZN9proofmill15parallel_rangesEmmRKSt8functionIFvmmEE)
  set(invoke _ZN9proofmill15parallel_invokeESt16initializer_listISt8functionIFvvEEE)
  target_compile_definitions(proofmill_sanitizer PRIVATE PROOFMILL_RANGES="${ranges}" PROOFMILL_INVOKE="${invoke}")
  target_link_options(proofmill_sanitizer INTERFACE -Wl,--wrap=${ranges},--wrap=${invoke})
  # These two hand tasks over, and so run before the fork that TSan is told of.
  set_source_files_properties(base/parallel.cpp ${support}/tbb.cpp TARGET_DIRECTORY proofmill_base proofmill_sanitizer
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
else()
  message(FATAL_ERROR "PROOFMILL_SANITIZER is ${PROOFMILL_SANITIZER}, but must be address or thread")
endif()

set(programs proofmill proofmill_faulty proofmill_tests)
set(libraries base math proofs gpu protocol worker coordinator actors cli)
list(TRANSFORM libraries PREPEND proofmill_)

# clang's -Wconversion includes signs, and it knows none of g++'s own warnings.
foreach(target IN LISTS programs libraries ITEMS proofmill_sanitizer)
  target_compile_options(${target} PRIVATE ${checks} ${flags} -O1 -g1 -fno-omit-frame-pointer -w)
endforeach()
foreach(target IN LISTS programs)
  target_link_options(${target} PRIVATE ${checks} -fuse-ld=mold)
  target_link_libraries(${target} PRIVATE proofmill_sanitizer)
endforeach()

# Parsing these once for each target spares a large part of the build. Files with flags of their own cannot share them.
set(headers algorithm array atomic chrono cmath condition_variable deque filesystem functional future map memory mutex
  numeric optional ranges set span stop_token string thread variant vector fmt/format.h)
list(TRANSFORM headers REPLACE ".+" "<\\0>")
foreach(target IN LISTS libraries ITEMS proofmill_tests)
  target_precompile_headers(${target} PRIVATE ${headers})
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    get_source_file_property(own_flags ${source} TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
    if(own_flags OR source MATCHES "tests/main.cpp$")
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endforeach()
target_precompile_headers(proofmill_actors PRIVATE <caf/all.hpp>)
target_precompile_headers(proofmill_tests PRIVATE <catch2/catch.hpp>)
