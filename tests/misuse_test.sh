#!/usr/bin/env bash
# misuse_test.sh COMPILER FLAGS...: wrong arguments fail to compile, briefly and with their cause.
set -uo pipefail

# Both mistakes go in one file, since parsing Eigen is most of the time.
errors=$("$@" -std=c++20 -fsyntax-only -x c++ - 2>&1 <<'EOF'
#include <Eigen/SparseCore>
#include <linreg/solvers/fit.hpp>
void sparse(const Eigen::SparseMatrix<double>& X, const Eigen::VectorXd& y) { linreg::fit(X, y); }
void text(const std::vector<std::string>& X, const Eigen::VectorXd& y) { linreg::fit(X, y); }
EOF
)
echo "$errors"
grep -q 'use linreg::fit_iterative' <<< "$errors" && grep -q 'dense Eigen' <<< "$errors" && [ "$(wc -l <<< "$errors")" -lt 30 ]
