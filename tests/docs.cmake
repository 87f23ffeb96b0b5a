# Turns the C++ blocks of the README and the manual into one test file: cmake -DOUTPUT=... -P docs.cmake
# A page's blocks run in order, in one scope. One that has a main(), or reads outside data, is a test of
# its own, and the latter runs only on request. Each must print what the text block after it shows.

set(root ${CMAKE_CURRENT_LIST_DIR}/..)
file(GLOB pages ${root}/*.md ${root}/docs/*.md)
set(code [[
#include <Eigen/SparseCore>
#include <iostream>
#include <sstream>

#include "linreg/formula.hpp"
#include "linreg/io/json.hpp"
#include "support/printed.hpp"
]])
function(add_case title tags body)
  set(code "${code}TEST_CASE(\"${title}\", \"${tags}\") {\nlinreg::test::Printed printed;\n${body}}\n" PARENT_SCOPE)
endfunction()

foreach(page ${pages})
  file(READ ${page} rest)
  cmake_path(GET page STEM name)
  set(body "")
  set(count 0)
  while(rest MATCHES "```cpp\n([^`]*)```(\n\n```text\n([^`]*)```)?(.*)")
    math(EXPR count "${count} + 1")
    set(block "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_4}")
    set(check "printed.check(\"${name}_${count}\", R\"page(${CMAKE_MATCH_3})page\");\n")
    string(REGEX REPLACE "#include [^\n]*\n" "" statements "${block}")
    if(block MATCHES "int main")
      file(READ ${root}/examples/quick_start.cpp program)
      if(NOT block STREQUAL program)
        message(FATAL_ERROR "The program in ${name} is not examples/quick_start.cpp")
      endif()
      string(REPLACE "int main()" "" statements "${statements}")
      add_case("the program in ${name} runs" "" "${statements}${check}")
    elseif(block MATCHES "\"(models|demand)/")
      add_case("block ${count} of ${name} runs" "[.reference]" "${statements}${check}")
    else()
      string(APPEND body "${statements}${check}")
    endif()
  endwhile()
  if(body)
    add_case("the code in ${name} runs" "" "${body}")
  endif()
endforeach()
file(WRITE ${OUTPUT} "${code}")
