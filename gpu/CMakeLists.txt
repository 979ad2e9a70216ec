# Plans and the order of lanes need no CUDA, so every build compiles and tests them.
add_library(proofmill_gpu STATIC gkr/resident.cpp groth16/estimate.cpp groth16/layout.cpp
  groth16/matrix_pieces.cpp hash/buffers.cpp lane_gate.cpp msm/plan.cpp msm/scratch.cpp)
target_link_libraries(proofmill_gpu PUBLIC proofmill_proofs)

if(NOT PROOFMILL_HAS_CUDA)
  target_sources(proofmill_gpu PRIVATE without_cuda/stubs.cpp)
  return()
endif()

target_sources(proofmill_gpu PRIVATE
  card.cpp
  engine.cpp
  key_part.cpp
  phase_clock.cpp
  runtime.cpp
  commitment/lane_queue.cpp
  gkr/prover.cpp
  groth16/butterfly_device.cu
  groth16/device_key.cpp
  groth16/memory_needs.cpp
  groth16/prover.cpp
  hash/device.cu
  hash/prover.cpp
  msm/msm.cpp
  msm/query_upload.cpp
  ntt/ntt.cu
  primitives/msm_pair.cpp
  primitives/primitives.cpp)

# nvcc spends three seconds on each file's headers, so the files with small kernels are compiled as one.
set(small scan.cu groth16/device_matrix.cu groth16/nonzero_scalars.cu groth16/selection.cu msm/order.cu poseidon/outline.cu)
list(TRANSFORM small REPLACE ".+" "#include \"gpu/\\0\"\n")
string(JOIN "" small ${small})
file(CONFIGURE OUTPUT small_kernels.cu CONTENT "@small@" @ONLY)
target_sources(proofmill_gpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/small_kernels.cu)

target_include_directories(proofmill_gpu SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

string(REGEX REPLACE "([0-9]+)(-real)?" "sm_\\1" targets "${CMAKE_CUDA_ARCHITECTURES}")
string(REPLACE ";" ", " targets "${targets}")
set_source_files_properties(runtime.cpp PROPERTIES COMPILE_DEFINITIONS "PROOFMILL_CUDA_TARGETS=\"${targets}\"")

foreach(group Bn254G1 Bn254G2 Bls12G1 Bls12G2)
  add_library(proofmill_gpu_${group} OBJECT msm/affine_kernel.cu msm/group_kernels.cu)
  target_compile_definitions(proofmill_gpu_${group} PRIVATE PM_GROUP=${group})
  target_sources(proofmill_gpu PRIVATE $<TARGET_OBJECTS:proofmill_gpu_${group}>)
endforeach()

# Each pair of fields has kernels of its own, and nvcc takes long over each.
foreach(field M31Quartic Bn254Fr Gf128 M31Cubic M31)
  add_library(proofmill_gpu_gkr_${field} OBJECT gkr/device.cu)
  target_compile_definitions(proofmill_gpu_gkr_${field} PRIVATE PM_CHALLENGE_FIELD=${field})
  target_sources(proofmill_gpu PRIVATE $<TARGET_OBJECTS:proofmill_gpu_gkr_${field}>)
  if(PROOFMILL_CUDA_ARCH STREQUAL all AND NOT field STREQUAL Gf128)
    # These kernels use nothing that sm_75 lacks, and assembling every card's code from its PTX halves the time.
    string(REPLACE ", " "," machines "${targets}")
    set_target_properties(proofmill_gpu_gkr_${field} PROPERTIES CUDA_ARCHITECTURES OFF)
    target_compile_options(proofmill_gpu_gkr_${field} PRIVATE
      "--generate-code=arch=compute_75,code=[compute_75,${machines}]")
  endif()
endforeach()
