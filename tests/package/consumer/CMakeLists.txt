# A user's project. HOW is find_package, FetchContent or add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(HOW STREQUAL "find_package")
  find_package(linreg 0.1 QUIET)
  if(linreg_FOUND)
    message(FATAL_ERROR "Another minor version was taken for compatible")
  endif()
  find_package(linreg 0.2 REQUIRED)
elseif(HOW STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(linreg GIT_REPOSITORY ${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(linreg)
else()
  # A parent's own Eigen, with no package to be found.
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${EIGEN_INCLUDE})
  set(CMAKE_DISABLE_FIND_PACKAGE_Eigen3 ON)
  add_subdirectory(${FROM} linreg)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE linreg::linreg)
