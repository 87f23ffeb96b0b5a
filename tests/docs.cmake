# Turns the C++ blocks of the README and the manual into one test file: cmake -DOUTPUT=... -P docs.cmake
# A page's blocks run in order, in one scope. A block that has a main() is a program of its own, and
# one that reads outside data is a test of its own, which runs only on request.

file(GLOB pages ${CMAKE_CURRENT_LIST_DIR}/../docs/*.md)
set(code [[
#include <Eigen/SparseCore>
#include <iostream>
#include <sstream>

#include "linreg/formula.hpp"
#include "linreg/io/json.hpp"
#include "linreg/io/table.hpp"
#include "linreg/linreg.hpp"
#include "support/catch.hpp"
]])
foreach(page ${CMAKE_CURRENT_LIST_DIR}/../README.md ${pages})
  file(READ ${page} rest)
  cmake_path(GET page FILENAME name)
  set(body "")
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    set(block "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    if(block MATCHES "int main")
      file(READ ${CMAKE_CURRENT_LIST_DIR}/../examples/quick_start.cpp program)
      if(NOT block STREQUAL program)
        message(FATAL_ERROR "The program in ${name} is not examples/quick_start.cpp")
      endif()
    else()
      string(REGEX REPLACE "#include [^\n]*\n" "" block "${block}")
      if(block MATCHES "\"((models|demand)/[^\"]*)")
        string(LENGTH "${code}" place)  # two blocks may read one file
        string(APPEND code "TEST_CASE(\"${CMAKE_MATCH_1} in ${name}, at ${place}\", \"[.reference]\") {\nconst auto page = [] {\n${block}};\nCHECK_NOTHROW(page());\n}\n")
      else()
        string(APPEND body "${block}")
      endif()
    endif()
  endwhile()
  if(body)
    string(APPEND code "TEST_CASE(\"the code in ${name} runs\") {\nconst auto page = [] {\n${body}};\nCHECK_NOTHROW(page());\n}\n")
  endif()
endforeach()
file(WRITE ${OUTPUT} "${code}")
