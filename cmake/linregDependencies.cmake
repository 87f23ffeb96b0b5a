# Finds what linreg stands on, for its own build and for an installed copy alike. Sets linreg_OPENMP,
# and linreg_NOT_FOUND_MESSAGE if something is missing.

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

set(linreg_OPENMP OFF)
if(LINREG_USE_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  set(linreg_OPENMP ${OpenMP_CXX_FOUND})
endif()
