add_library(proofmill_actors STATIC
  coordinator_actor.cpp crew.cpp embedded_farm.cpp engine_actor.cpp node_actor.cpp)
target_link_libraries(proofmill_actors PUBLIC proofmill_coordinator proofmill_worker PRIVATE CAF::core)
