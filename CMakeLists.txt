cmake_minimum_required(VERSION 3.21)
project(linreg VERSION 0.2.0 DESCRIPTION "Fast, accurate linear regression over Eigen" LANGUAGES CXX)

option(LINREG_USE_OPENMP "Use threads through OpenMP, if it is found" ON)
option(LINREG_BUILD_TESTS "Build the tests (needs Catch2 and nlohmann_json)" OFF)
option(LINREG_BUILD_EXAMPLES "Build the examples (needs CLI11 and nlohmann_json)" OFF)
option(LINREG_BUILD_BENCHMARKS "Build the benchmarks (see ./run bench)" OFF)
option(LINREG_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
set(LINREG_REFERENCE_DATA "" CACHE PATH "The folder of outside data that some tests need")

include(GNUInstallDirs)

add_library(linreg INTERFACE)
add_library(linreg::linreg ALIAS linreg)
target_compile_features(linreg INTERFACE cxx_std_20)
target_include_directories(linreg INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(cmake/linregDependencies.cmake)
if(linreg_NOT_FOUND_MESSAGE)
  message(FATAL_ERROR "${linreg_NOT_FOUND_MESSAGE}")
endif()
target_link_libraries(linreg INTERFACE Eigen3::Eigen)
# An installed copy finds these again, since its users' compilers may differ from this one.
foreach(target IN LISTS linreg_TARGETS)
  target_link_libraries(linreg INTERFACE $<BUILD_INTERFACE:${target}>)
endforeach()
target_compile_options(linreg INTERFACE "$<BUILD_INTERFACE:${linreg_OPTIONS}>")

if(LINREG_INSTALL)
  include(cmake/Install.cmake)
endif()

if(LINREG_BUILD_TESTS OR LINREG_BUILD_EXAMPLES OR LINREG_BUILD_BENCHMARKS)
  include(cmake/Development.cmake)
endif()
if(LINREG_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LINREG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LINREG_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
