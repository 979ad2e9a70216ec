add_library(proofmill_math STATIC
  curve/curves.cpp field/cpu_features.cpp msm/fixed_base.cpp msm/msm.cpp ntt/ntt.cpp pairing/pairing.cpp)
target_link_libraries(proofmill_math PUBLIC proofmill_base)
