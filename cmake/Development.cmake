# Settings for the project's own programs. None of them reaches a user of linreg::linreg.

option(LINREG_WERROR "Treat warnings in the project's own programs as errors" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(MSVC)
  add_compile_options(/W3 /utf-8 /bigobj /permissive- /Zc:preprocessor)
else()
  # With no build type, compile as most users do, or less well where only the build's time counts.
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
    add_compile_options(-O2)
    set(quick_build -O1)
  endif()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast
    $<$<BOOL:${LINREG_WERROR}>:-Werror>)
  # GCC's garbage collector otherwise takes a good share of the time that these programs need.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=2000000>)
endif()

find_package(nlohmann_json 3 REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
