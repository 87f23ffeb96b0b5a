// All of linreg but the optional headers: io/table.hpp, io/json.hpp and mpi.hpp.
#pragma once

#if !defined(__cpp_concepts)
#error "linreg needs C++20: compile with -std=c++20"
#else

#include "linreg/analysis/cross_validation.hpp"
#include "linreg/analysis/diagnostics.hpp"
#include "linreg/analysis/folds.hpp"
#include "linreg/analysis/intervals.hpp"
#include "linreg/analysis/metrics.hpp"
#include "linreg/analysis/robust_errors.hpp"
#include "linreg/analysis/select_degree.hpp"
#include "linreg/analysis/summary.hpp"
#include "linreg/core/instruction_set.hpp"
#include "linreg/core/loss.hpp"
#include "linreg/core/moments.hpp"
#include "linreg/preprocessing/bias.hpp"
#include "linreg/preprocessing/pipeline.hpp"
#include "linreg/preprocessing/polynomial_features.hpp"
#include "linreg/preprocessing/scaler.hpp"
#include "linreg/solvers/bounded.hpp"
#include "linreg/solvers/fit.hpp"
#include "linreg/solvers/gradient_descent.hpp"
#include "linreg/solvers/groups.hpp"
#include "linreg/solvers/huber.hpp"
#include "linreg/solvers/iterative.hpp"
#include "linreg/solvers/lasso.hpp"
#include "linreg/solvers/local.hpp"
#include "linreg/solvers/loss_surface.hpp"
#include "linreg/solvers/polynomial.hpp"
#include "linreg/solvers/quantile.hpp"
#include "linreg/solvers/ridge.hpp"
#include "linreg/solvers/rolling.hpp"
#include "linreg/solvers/savitzky_golay.hpp"
#include "linreg/solvers/small.hpp"

#endif
