# Finds what linreg stands on, for its own build and for an installed copy alike. Sets the
# linreg_TARGETS and linreg_OPTIONS that its users need, and linreg_NOT_FOUND_MESSAGE if something is missing.

unset(linreg_NOT_FOUND_MESSAGE)
if(NOT TARGET Eigen3::Eigen)
  # No one version request accepts both 3.4.0 and 5, so the version is checked afterwards.
  find_package(Eigen3 QUIET NO_MODULE)
  if(NOT Eigen3_FOUND)
    set(linreg_NOT_FOUND_MESSAGE "linreg needs Eigen 3.4 or later (on Debian, libeigen3-dev)")
  elseif(Eigen3_VERSION VERSION_LESS 3.4)
    set(linreg_NOT_FOUND_MESSAGE "linreg needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
  endif()
endif()

set(linreg_oldest_GNU 11)
set(linreg_oldest_Clang 14)
set(linreg_oldest ${linreg_oldest_${CMAKE_CXX_COMPILER_ID}})
if(linreg_oldest AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS linreg_oldest)
  set(linreg_NOT_FOUND_MESSAGE "linreg needs GCC ${linreg_oldest_GNU} or Clang ${linreg_oldest_Clang} or later, \
but ${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(linreg_TARGETS "")
if(LINREG_USE_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    set(linreg_TARGETS OpenMP::OpenMP_CXX)
  endif()
endif()

# GCC on Windows can use AVX safely only so; see detail/platform/compiler.hpp.
set(linreg_OPTIONS "")
if(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-Wa,-muse-unaligned-vector-move linreg_HAS_UNALIGNED_MOVES)
  if(linreg_HAS_UNALIGNED_MOVES)
    set(linreg_OPTIONS -Wa,-muse-unaligned-vector-move -DLINREG_UNALIGNED_VECTOR_MOVES)
  endif()
endif()
