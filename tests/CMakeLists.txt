find_package(Catch2 2 REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_library(GMPXX_LIBRARY gmpxx REQUIRED)

add_executable(proofmill_tests
  main.cpp
  actors/embedded_farm_test.cpp
  base/output_file_test.cpp
  base/text_test.cpp
  coordinator/scheduler_test.cpp
  gpu/layout_test.cpp
  gpu/plan_test.cpp
  math/curve_test.cpp
  math/field_test.cpp
  math/msm_test.cpp
  math/ntt_test.cpp
  math/pairing_test.cpp
  proofs/generated_test.cpp
  proofs/groth16_test.cpp
  proofs/packed_witness_test.cpp
  worker/device_choice_test.cpp)
target_link_libraries(proofmill_tests PRIVATE proofmill_actors Catch2::Catch2 ${GMPXX_LIBRARY} ${GMP_LIBRARY})
if(PROOFMILL_HAS_CUDA)
  target_sources(proofmill_tests PRIVATE gpu/field_probe.cu gpu/field_test.cpp)
endif()

add_test(NAME units COMMAND proofmill_tests)
add_test(NAME portable_arithmetic COMMAND proofmill_tests [math]~[.])
set_tests_properties(portable_arithmetic PROPERTIES ENVIRONMENT PROOFMILL_PORTABLE_ARITHMETIC=1)
