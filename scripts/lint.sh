#!/usr/bin/env bash
# Checks the format of all code, compiles each header alone, and runs clang-tidy over all code.
set -euo pipefail
source scripts/setup.sh

echo "clang-format"
sources | xargs clang-format-19 --dry-run -Werror

echo "layers"
layers=(base kernels numeric core preprocessing solvers analysis io)
for ((k = 0; k + 1 < ${#layers[@]}; ++k)); do
  later=$(IFS='|'; echo "${layers[*]:k+1}")
  if grep -rnE "#include \"linreg/($later)/" "include/linreg/${layers[k]}"; then
    echo "A folder may include only from those before it in: ${layers[*]}" >&2
    exit 1
  fi
done

flags=(-std=c++20 -fopenmp -Iinclude -isystem /usr/include/eigen3 -DOMPI_SKIP_MPICXX
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Werror)
for folder in $(mpicxx --showme:incdirs); do flags+=(-isystem "$folder"); done

echo "each header alone"
find include -name '*.hpp' | xargs -P "$jobs" -I{} g++ "${flags[@]}" -fsyntax-only -include {} -x c++ /dev/null

# Parsing Eigen is most of the cost, so files that can share a translation unit do.
echo "clang-tidy"
ls benchmarks/*.cpp | grep -v native_peers | sed "s|.*|#include \"$PWD/&\"|" > build/main/all_benchmarks.cpp
flags+=(-Itests -DLINREG_{SOURCE_DIR,DATA_DIR,REFERENCE_DATA,PEERS_PREFIX}='""')
{
  find build/main/tests -name 'unity_*.cxx'
  echo build/main/all_benchmarks.cpp benchmarks/native_peers.cpp
  find examples data tests/*_test.cpp tests/package tests/io/table_fuzzer.cpp -name '*.cpp'
} | xargs -n 1 | xargs -P "$jobs" -I{} clang-tidy-19 --quiet --config-file=.clang-tidy {} -- "${flags[@]}" \
  2> >(grep -v 'warnings\? generated' >&2)
