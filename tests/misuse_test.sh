#!/usr/bin/env bash
# misuse_test.sh COMPILER FLAGS...: wrong arguments fail to compile, briefly and with their cause.
set -uo pipefail

# The mistakes go in one file, since parsing Eigen is most of the time.
errors=$("$@" -std=c++20 -fsyntax-only -x c++ - 2>&1 <<'EOF'
#include <linreg/linreg.hpp>
void text(const std::vector<std::string>& X, const Eigen::VectorXd& y) { linreg::fit(X, y); }
void penalty(const Eigen::MatrixXd& X, const Eigen::VectorXd& y) { linreg::fit_ridge(X, y, 0.1); }
void letters() { linreg::fit("Temp", "Load"); }
void fraction(const Eigen::VectorXd& x, const Eigen::VectorXd& y) { linreg::fit_polynomial(x, y, 2.7); }
void no_data(const linreg::LinearModel<double>& model) { linreg::summarize(model, linreg::HC3{}); }
void penalised(const linreg::PenalizedModel<double>& model) { linreg::summarize(model); }
EOF
"$@" -std=c++17 -fsyntax-only -x c++ - 2>&1 <<< '#include <linreg/linreg.hpp>')
echo "$errors"
for cause in 'dense Eigen' '{.penalty = 0.1}' 'need the training data' 'only unpenalised' 'needs C++20' \
  'char [5]' 'must be an integer'; do
  grep -qF -- "$cause" <<< "$errors" || exit 1
done
[ "$(wc -l <<< "$errors")" -lt $((10 * 7)) ]  # ten lines for each mistake
