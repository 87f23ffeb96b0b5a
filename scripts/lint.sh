#!/usr/bin/env bash
# Checks the format of all code, compiles each header alone, and runs clang-tidy over all code.
set -euo pipefail
source scripts/setup.sh

echo "clang-format"
sources | xargs clang-format-19 --dry-run -Werror

echo "layers"
scripts/layers.sh

flags=(-std=c++20 -fopenmp -Iinclude -isystem /usr/include/eigen3 -DOMPI_SKIP_MPICXX
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Werror)
for folder in $(mpicxx --showme:incdirs); do flags+=(-isystem "$folder"); done

# Nearly every header includes Eigen/Core, which would take most of the time.
echo "each header alone"
units=build/main/lint
mkdir -p $units
echo '#include <Eigen/Core>' > $units/eigen.hpp
g++ "${flags[@]}" -x c++-header $units/eigen.hpp -o $units/eigen.hpp.gch
alone() { xargs -P "$jobs" -I{} g++ "${flags[@]}" -fsyntax-only "$@" -include {} -x c++ /dev/null; }
lowest='include/linreg/detail/(platform|base)/|include/linreg/core/errors'
find include -name '*.hpp' | grep -E "$lowest" | grep -v _macros | alone
find include -name '*.hpp' | grep -vE "$lowest" | alone -include $units/eigen.hpp

# Every check walks all that Eigen and linreg instantiate, so the files share as few translation
# units as they can. Programs follow all their headers, each in a namespace if it has none.
echo "clang-tidy"
include() { sed "s|.*|#include \"$PWD/&\"|"; }
programs=$(find examples data benchmarks/main.cpp tests/package tests/mpi_test.cpp tests/freestanding_test.cpp tests/small_stack_test.cpp tests/*/*_fuzzer.cpp -name '*.cpp')
find tests -name '*_test.cpp' ! -name mpi_test.cpp ! -name freestanding_test.cpp ! -name small_stack_test.cpp \
  ! -name windows_test.cpp | include > $units/tests.cpp
{
  find include examples tests/io tests/formula tests/support/{data,every_call,scratch,stack}.hpp -name '*.hpp' ! -name '*_macros.hpp' | include
  find benchmarks -name '*.cpp' ! -name native_peers.cpp ! -name main.cpp | include
  grep -h '^#include <' $programs
  include <<< "$programs" | awk '/fit_table|demand_forecast/ { print "#define main main" NR "\n" $0 "\n#undef main"; next }
    /_fuzzer/ { print "#define LLVMFuzzerTestOneInput fuzzer" NR }
    { print "namespace program" NR " {\n" $0 "\n}\n#undef LLVMFuzzerTestOneInput" }'

} > $units/programs.cpp
flags+=(-Wno-return-type -Itests -DLINREG_{SOURCE_DIR,DATA_DIR,REFERENCE_DATA,PEERS_PREFIX,COMPILER,EIGEN_DIR}='""')
printf '%s\n' $units/{tests,programs}.cpp benchmarks/native_peers.cpp |
  xargs -P "$jobs" -I{} clang-tidy-19 --quiet --config-file=.clang-tidy {} -- "${flags[@]}" \
    2> >(grep -v 'warnings\? generated' >&2)
