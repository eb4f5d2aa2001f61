cmake_minimum_required(VERSION 3.19)
project(classify C)

foreach(incompatible 0.0 0.1.99 0.2 1 0.0...<0.1 0.2...1)
  find_package(relgraph ${incompatible} QUIET)
  if(relgraph_FOUND)
    message(FATAL_ERROR "relgraph ${relgraph_VERSION} was accepted for ${incompatible}")
  endif()
endforeach()
find_package(relgraph REQUIRED)
find_package(relgraph 0.0...1 REQUIRED)
find_package(relgraph ${relgraph_VERSION} EXACT REQUIRED)
find_package(relgraph 0.1 REQUIRED)

add_executable(shared examples-c/classify.c)
target_link_libraries(shared PRIVATE relgraph::relgraph)

add_executable(static examples-c/classify.c)
target_link_libraries(static PRIVATE relgraph::static)
