# What the HTTP gateway and the metrics add to the coordinator's library.

# prometheus-cpp's own CMake config asks for curl and a web server, which its core does not use.
find_library(PROMETHEUS_CORE_LIBRARY prometheus-cpp-core REQUIRED)
target_link_libraries(proofmill_coordinator PRIVATE Boost::headers OpenSSL::SSL ${PROMETHEUS_CORE_LIBRARY})

# The description and the dashboard become string literals.
file(GLOB embedded CONFIGURE_DEPENDS http/openapi.json http/dashboard/*.html http/dashboard/*.css
  http/dashboard/*.js http/dashboard/*.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
set(literals "")
foreach(path IN LISTS embedded)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND literals "{\"${name}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_files.inc CONTENT "@literals@" @ONLY)
set_source_files_properties(http/embedded.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
