#!/usr/bin/env bash
# Keeps the layers of docs/architecture.md: a header includes only from its own layer or lower ones,
# and what is internal stays in detail/.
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
done
if grep -rn 'detail::\|linreg/detail' ../../examples ../../data; then complain "The examples may use only public names"; fi
exit $status
