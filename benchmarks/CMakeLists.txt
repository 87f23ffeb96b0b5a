set(LINREG_PEERS_PREFIX "" CACHE PATH "The conda environment that holds the peers")
option(LINREG_BENCH_AVX2 "Hold linreg and the compiled peers to AVX2" OFF)

find_library(OPENBLAS openblas HINTS ${LINREG_PEERS_PREFIX}/lib REQUIRED)
find_library(GSL gsl HINTS ${LINREG_PEERS_PREFIX}/lib REQUIRED)
find_path(GSL_INCLUDE gsl/gsl_multilarge.h HINTS ${LINREG_PEERS_PREFIX}/include REQUIRED)

# A shared library with hidden symbols keeps this build of Eigen apart from the benchmark's own.
add_library(native_peers SHARED native_peers.cpp native_steps.cpp native_small.cpp)
set_target_properties(native_peers PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(native_peers PRIVATE -O3 -march=native -DNDEBUG -w
  $<$<BOOL:${LINREG_BENCH_AVX2}>:-mno-avx512f>)
target_include_directories(native_peers SYSTEM PRIVATE ${GSL_INCLUDE})
target_link_libraries(native_peers PRIVATE linreg::linreg ${OPENBLAS} ${GSL})

add_executable(bench main.cpp fit.cpp)
if(NOT LINREG_BENCH_AVX2)
  target_sources(bench PRIVATE survey.cpp textbook.cpp models.cpp costs.cpp scale.cpp sparse.cpp formulas.cpp
    smooths.cpp small.cpp effects.cpp compile.cpp accuracy.cpp)
endif()
get_target_property(eigen_include Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
target_compile_definitions(bench PRIVATE LINREG_COMPILER="${CMAKE_CXX_COMPILER}" LINREG_EIGEN_DIR="${eigen_include}")
target_compile_definitions(bench PRIVATE NDEBUG LINREG_PEERS_PREFIX="${LINREG_PEERS_PREFIX}"
  LINREG_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LINREG_REFERENCE_DATA="${LINREG_REFERENCE_DATA}"
  $<$<BOOL:${LINREG_BENCH_AVX2}>:LINREG_MAX_INSTRUCTION_SET=avx2>)
target_link_libraries(bench PRIVATE linreg::linreg native_peers nlohmann_json::nlohmann_json)
