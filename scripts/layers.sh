#!/usr/bin/env bash
# Keeps the layers of docs/architecture.md: a header includes only from its own layer or lower ones,
# what is internal stays in detail/, and what is not standard C++ stays in detail/platform/.
set -euo pipefail
cd "$(dirname "$0")/../include/linreg"

layer_of() {
  case $1 in
    detail/platform/* | detail/base/* | core/errors.hpp | core/types.hpp | core/fit_status.hpp | core/test_results.hpp | core/smooth_term.hpp) echo 0 ;;
    detail/math/* | detail/simd/*) echo 1 ;;
    detail/data/* | detail/kernels/*) echo 2 ;;
    detail/moments/*) echo 3 ;;
    core/*) echo 4 ;;
    detail/least_squares/*) echo 5 ;;
    preprocessing/* | solvers/*) echo 7 ;;
    detail/inference/* | analysis/summary_table.hpp) echo 8 ;;
    analysis/*) echo 9 ;;
    detail/table/* | io/table_options.hpp) echo 10 ;;
    detail/formula/* | formula/language.hpp) echo 11 ;;
    detail/json/* | detail/mpi/*) echo 12 ;;
    detail/*) echo 6 ;;  # a family of methods
    *) echo 13 ;;
  esac
}

status=0
complain() {
  echo "$*" >&2
  status=1
}
for header in $(find * -name '*.hpp'); do
  for included in $(sed -n 's|^#include "linreg/\(.*\)"|\1|p' "$header"); do
    [ "$(layer_of "$included")" -le "$(layer_of "$header")" ] || complain "$header includes $included, from a higher layer"
  done
  if [[ $header != detail/* ]] && grep -q '^namespace \(linreg::\)\?detail' "$header"; then
    complain "$header is public, but defines internals"
  fi
  if [[ $header != detail/* ]] && grep -q '^namespace' "$header" && [ "$(grep -c '/\(hide\|restore\)_macros.hpp"' "$header")" != 2 ]; then
    complain "$header must open with hide_macros.hpp and end with restore_macros.hpp"
  fi
done
# Names with two underscores, attributes and pragmas of one compiler, intrinsics, and C's headers.
extension='\b__\w|\bgnu::|\b(clang|msvc)::|_Pragma|\basm\b|\b_mm[0-9]*_|\b_(WIN32|MSC_VER)|^# *pragma +[^o ]|^#include <[a-z_/]*\.h>'
if grep -rnE --exclude-dir=platform "$extension" . | grep -vE '<(omp|mpi)\.h>|__cpp_'; then
  complain "Compiler extensions and system calls belong in detail/platform/"
fi
if grep -rn 'detail::\|linreg/detail' ../../examples ../../data; then complain "The examples may use only public names"; fi
exit $status
