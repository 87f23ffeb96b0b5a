option(LINREG_TEST_STACK "Test that every call fits a small stack" OFF)

find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

# `test_headers` is for the tests that have a main() of their own.
add_library(test_headers INTERFACE)
target_include_directories(test_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_headers INTERFACE
  LINREG_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LINREG_REFERENCE_DATA="${LINREG_REFERENCE_DATA}")
target_link_libraries(test_headers INTERFACE linreg::linreg nlohmann_json::nlohmann_json Threads::Threads)
add_library(test_support INTERFACE)
target_link_libraries(test_support INTERFACE test_headers)
if(Catch2_VERSION VERSION_LESS 3)
  add_library(catch_main STATIC support/main.cpp)
  target_compile_options(catch_main PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
  target_compile_features(catch_main PRIVATE cxx_std_20)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
  target_link_libraries(test_support INTERFACE catch_main)
else()
  target_link_libraries(test_support INTERFACE Catch2::Catch2WithMain)
endif()

# The files of a group compile as one, which shares the cost of the templates between them.
add_executable(unit_tests)
target_link_libraries(unit_tests PRIVATE test_support)
target_compile_options(unit_tests PRIVATE ${quick_build})
target_link_options(unit_tests PRIVATE $<$<BOOL:${EMSCRIPTEN}>:-sSTACK_SIZE=1MB>)  # for their own Eigen products
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
# Memory that was never written holds huge numbers, so that reading it fails every time.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-ftrivial-auto-var-init=pattern can_poison_stack)
target_compile_options(unit_tests PRIVATE $<$<BOOL:${can_poison_stack}>:-ftrivial-auto-var-init=pattern>)
set(poison_heap MALLOC_PERTURB_=1)
function(add_group group)
  target_sources(unit_tests PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
  # A file that has only tests of outside data is left to `reference_data`.
  list(FILTER ARGN EXCLUDE REGEX "/(nist|against_.*)_test")
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM name)
    add_test(NAME ${name} COMMAND unit_tests --filenames-as-tags "[#${name}]~[reference]")
    set_tests_properties(${name} PROPERTIES LABELS unit FAIL_REGULAR_EXPRESSION "No tests ran"
      ENVIRONMENT ${poison_heap})
  endforeach()
endfunction()

# Every *_test.cpp in the folders is found, so a new one needs no line here.
set(reads_tables "/(table|cells|experiments|nist|against_.*)_test")
function(add_folders group)
  list(TRANSFORM ARGN APPEND /*_test.cpp)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  list(FILTER files EXCLUDE REGEX ${reads_tables})
  add_group(${group} ${files})
endfunction()

add_folders(matrices solvers laws detail core)
add_folders(tables analysis preprocessing io formula)

function(add_reference_test name)
  if(LINREG_REFERENCE_DATA)
    add_test(NAME ${name} COMMAND ${ARGN})
  else()
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "LINREG_REFERENCE_DATA is not set")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "is not set")
  endif()
endfunction()

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(FILTER files INCLUDE REGEX ${reads_tables})
add_group(tables ${files})
add_reference_test(reference_data unit_tests "[reference]")
set_tests_properties(reference_data PROPERTIES LABELS unit ENVIRONMENT ${poison_heap})

# It takes minutes to compile, so only `./run portability` builds it.
if(LINREG_TEST_STACK)
  add_executable(small_stack_test small_stack_test.cpp)
  target_link_libraries(small_stack_test PRIVATE test_headers)
  target_link_options(small_stack_test PRIVATE $<$<BOOL:${EMSCRIPTEN}>:-sSTACK_SIZE=48KB>)
  add_test(NAME small_stack COMMAND small_stack_test)
  set_tests_properties(small_stack PROPERTIES LABELS stack)
endif()

if(WIN32)
  add_executable(windows_test windows_test.cpp)
  target_link_libraries(windows_test PRIVATE test_headers)
  add_dependencies(unit_tests windows_test)
  add_test(NAME windows COMMAND windows_test)
  set_tests_properties(windows PROPERTIES LABELS unit)
endif()

# The rest needs Linux and its tools.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

# Programs of their own.
function(add_test_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_options(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# With FMA enabled, the compiler can contract as well as reassociate. GCC 12 warns falsely of
# the AVX-512 intrinsics that Eigen then uses.
add_test_program(fast_math_tests solvers/accuracy_test.cpp -O2 -ffast-math -ffp-contract=fast -march=native
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_link_options(fast_math_tests PRIVATE -ffast-math)
set_tests_properties(fast_math_tests PROPERTIES LABELS fast_math)
add_test_program(allocation_tests allocation_test.cpp -O1)
add_test_program(embedding_tests "embedding_test.cpp;analysis/seeded_r_test.cpp" -O1 -DEIGEN_DEFAULT_TO_ROW_MAJOR)
set_target_properties(embedding_tests PROPERTIES UNITY_BUILD ON)

# Without OpenMP's library, so that it could not link if it started a team.
add_executable(freestanding_test freestanding_test.cpp)
target_include_directories(freestanding_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(freestanding_test PRIVATE cxx_std_20)
target_compile_options(freestanding_test PRIVATE -O2 -fno-exceptions -fno-rtti ${OpenMP_CXX_FLAGS})
target_link_libraries(freestanding_test PRIVATE Eigen3::Eigen Threads::Threads)
target_compile_definitions(freestanding_test PRIVATE EIGEN_DONT_PARALLELIZE)
add_test(NAME freestanding COMMAND freestanding_test)

# This also links a second file that includes every header.
file(GLOB pages ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT docs_test.cpp DEPENDS docs.cmake ${pages} ${PROJECT_SOURCE_DIR}/examples/quick_start.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=docs_test.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/docs.cmake)
add_test_program(docs_tests "docs_test.cpp;every_header.cpp" -O0 -Wno-unused)
set_tests_properties(docs_tests PROPERTIES LABELS docs)
file(COPY ${PROJECT_SOURCE_DIR}/data DESTINATION .)
add_reference_test(docs_reference docs_tests "[reference]")
if(LINREG_REFERENCE_DATA)
  foreach(folder models demand)
    file(CREATE_LINK ${LINREG_REFERENCE_DATA}/${folder} ${CMAKE_CURRENT_BINARY_DIR}/${folder} SYMBOLIC)
  endforeach()
endif()

get_target_property(eigen_include Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
add_test(NAME misuse COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/misuse_test.sh ${CMAKE_CXX_COMPILER}
  -I${PROJECT_SOURCE_DIR}/include -isystem ${eigen_include})
foreach(way moved_prefix fetch_content subdirectory tarball deb)
  add_test(NAME package_${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${way}
    ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER} ${eigen_include})
endforeach()

# Open MPI needs leave to run as root, as in a container, and to put more ranks than cores on a machine.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)
if(MPI_CXX_FOUND)
  add_executable(mpi_test mpi_test.cpp)
  target_compile_options(mpi_test PRIVATE -O0)
  target_link_libraries(mpi_test PRIVATE linreg::linreg MPI::MPI_CXX)
  foreach(ranks 1 2 4)
    add_test(NAME mpi_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:mpi_test>)
    set_tests_properties(mpi_${ranks} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 120)
  endforeach()
endif()

if(LINREG_BUILD_EXAMPLES)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/examples_test.sh)
  set(folders ${PROJECT_BINARY_DIR}/examples ${PROJECT_SOURCE_DIR})
  foreach(part tutorials tables forecast hourly)
    add_test(NAME examples_${part} COMMAND ${script} ${part} ${folders})
  endforeach()
  add_reference_test(examples_originals ${script} originals ${folders} ${LINREG_REFERENCE_DATA})
  if(MPI_CXX_FOUND)
    add_test(NAME examples_distributed COMMAND ${script} distributed ${folders})
    set_tests_properties(examples_distributed PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 120)
  endif()
endif()
