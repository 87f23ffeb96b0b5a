// An independent reference: least squares by modified Gram-Schmidt in 113-bit arithmetic, and the
// accuracy promise as a check against it. It shares no code with the library.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "data.hpp"

#if LDBL_MANT_DIG < 113 && !defined(__SIZEOF_FLOAT128__)
#include <boost/multiprecision/cpp_bin_float.hpp>
#endif

namespace linreg::test {

#if LDBL_MANT_DIG >= 113
using Quad = long double;
using Wide = long double;
#elif defined(__SIZEOF_FLOAT128__)
__extension__ using Quad = __float128;
using Wide = long double;
#else
using Quad = boost::multiprecision::cpp_bin_float_quad;
using Wide = Quad;
#endif

inline double root_of(const Quad& square) {
  using std::sqrt;
  return static_cast<double>(sqrt(static_cast<Wide>(square)));
}

struct Exact {
  double intercept = 0;
  Vec slopes;
  Vec standard_errors;  ///< of the slopes
  double residual_sd = 0;
  Vec means;  ///< of the columns of [X y]
  Vec sds;
  double condition = 1;  ///< a lower bound on κ, so that a check by it is at least as strict

  /// `ridge` holds a penalty for each slope, to add to the sum of squares times Σw.
  Exact(const Mat& X, const Vec& y, Vec weights = {}, bool centred = true, const Vec& ridge = {})
      : slopes(X.cols()), standard_errors(X.cols()), means(X.cols() + 1), sds(means) {
    const auto p = static_cast<std::size_t>(X.cols());
    if (weights.size() == 0) weights.setOnes(X.rows());
    std::vector<Quad> w(weights.begin(), weights.end());
    Quad total = 0;
    for (const Quad& weight : w) total += weight;
    for (const double penalty : ridge) w.push_back(total * penalty);
    const auto dot = [&](const std::vector<Quad>& a, const std::vector<Quad>& b) {
      Quad sum = 0;
      for (std::size_t i = 0; i < w.size(); ++i) sum += w[i] * a[i] * b[i];
      return sum;
    };

    std::vector<std::vector<Quad>> columns;
    std::vector<Quad> centres;
    for (Index j = 0; j <= X.cols(); ++j) {
      const Vec source = j < X.cols() ? Vec(X.col(j)) : y;
      std::vector<Quad> column(source.begin(), source.end());
      centres.push_back(0);
      for (int pass = 0; centred && pass < 2; ++pass) {
        Quad sum = 0;
        for (std::size_t i = 0; i < column.size(); ++i) sum += w[i] * column[i];
        const Quad mean = sum / total;
        for (Quad& x : column) x -= mean;
        centres.back() += mean;
      }
      column.resize(w.size());
      means(j) = static_cast<double>(centres.back());
      sds(j) = root_of(dot(column, column) / total);
      if (j < ridge.size()) column[static_cast<std::size_t>(X.rows() + j)] = 1;
      columns.push_back(std::move(column));
    }

    // Column j ends as its residual on those before it, which is Σₖ mix[j][k] · (column k).
    std::vector<std::vector<Quad>> mix(p + 1, std::vector<Quad>(p + 1));
    std::vector<Quad> inverse_diagonal(p);
    for (std::size_t k = 0; k < p; ++k) {
      mix[k][k] = 1;
      const Quad square = dot(columns[k], columns[k]);
      for (std::size_t i = 0; i <= k; ++i) inverse_diagonal[i] += mix[k][i] * mix[k][i] / square;
      for (std::size_t j = k + 1; j <= p; ++j) {
        const Quad share = dot(columns[k], columns[j]) / square;
        for (std::size_t i = 0; i < w.size(); ++i) columns[j][i] -= share * columns[k][i];
        for (std::size_t i = 0; i <= k; ++i) mix[j][i] -= share * mix[k][i];
      }
    }
    const Quad variance =
        dot(columns[p], columns[p]) /
        static_cast<Quad>((weights.array() > 0).count() - X.cols() - (centred ? 1 : 0));
    residual_sd = root_of(variance);
    Quad at_zero = centres[p];
    for (std::size_t k = 0; k < p; ++k) {
      const auto j = static_cast<Index>(k);
      slopes(j) = static_cast<double>(-mix[p][k]);
      standard_errors(j) = root_of(variance * inverse_diagonal[k]);
      condition = std::max(condition, root_of(inverse_diagonal[k] * total) * sds(j));
      at_zero += mix[p][k] * centres[k];
    }
    intercept = static_cast<double>(at_zero);
  }

  double y_sd() const { return sds(slopes.size()); }
  /// S: the largest of sd(y) and all |β|·sd(x).
  double size() const {
    return std::max(y_sd(), slopes.cwiseProduct(sds.head(slopes.size())).cwiseAbs().maxCoeff());
  }

  /// The worst coefficient's error, as a share of what the promise allows.
  double share_of_promise(const Vec& found) const {
    const Index p = slopes.size();
    if (!detail::is_finite(found.cwiseAbs().maxCoeff())) return inf;
    double error =
        (found.tail(p) - slopes).cwiseProduct(sds.head(p)).cwiseAbs().maxCoeff() / size();
    if (condition * condition * means.cwiseQuotient(sds).cwiseAbs().maxCoeff() <= 1e17) {
      error =
          std::max(error, std::abs(found(0) - intercept) / std::max(std::abs(intercept), y_sd()));
    }
    return error / std::max(1e-12, 1e-28 * condition * condition);
  }
};

}  // namespace linreg::test
