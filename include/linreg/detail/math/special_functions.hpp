// The regularised incomplete gamma and beta functions, for parameters of any size.
//
// Each is a power term times a series or a continued fraction, which near the mean takes about
// √parameter terms. The power term is written with Stirling's formula, so that its huge logarithms
// cancel on paper and not in rounding.
#pragma once

#include <cmath>
#include <concepts>
#include <numbers>
#include <utility>

namespace linreg::detail {

/// A step of a series or a fraction has converged when it changes the result by less than this.
inline constexpr double series_tolerance = 4e-16;

/// log Γ(a) − ((a − ½)·log a − a + ½·log 2π). `std::lgamma` would write to a global.
inline double stirling_error(double a) {
  constexpr double asymptotic_from = 20;  // where the first omitted term is 2e-15
  if (a < asymptotic_from) {
    return std::log(std::tgamma(a)) - (a - 0.5) * std::log(a) + a -
           0.5 * std::log(2 * std::numbers::pi);
  }
  const double s = 1 / (a * a);
  return (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s / 1680))) / a;
}

/// a·log(a / x) + x − a, which is never negative.
inline double deviance(double a, double x) {
  const double excess = (x - a) / a;
  return a * (excess - (excess > -0.5 ? std::log1p(excess) : std::log(x / a)));
}

struct FractionTerm {
  double numerator;
  double denominator;
};

/// first + a₁ / (b₁ + a₂ / (b₂ + …)), where `term(k)` gives aₖ and bₖ, by Lentz's method.
double continued_fraction(double first, const std::invocable<double> auto& term) {
  const auto nonzero = [](double x) { return x == 0 ? 1e-150 : x; };
  double value = nonzero(first);
  double c = value;
  double d = 0;
  // Every other term may be tiny long before the end.
  for (long long k = 1, settled = 0; settled < 2; ++k) {
    const FractionTerm next = term(static_cast<double>(k));
    d = 1 / nonzero(next.denominator + next.numerator * d);
    c = nonzero(next.denominator + next.numerator / c);
    value *= c * d;
    settled = std::abs(c * d - 1) > series_tolerance ? 0 : settled + 1;
  }
  return value;
}

/// Q(a, x) = Γ(a, x) / Γ(a), for x > 0; or if `lower`, P = 1 − Q.
inline double incomplete_gamma(double a, double x, bool lower = false) {
  const double power =  // xᵃ·e⁻ˣ / Γ(a)
      std::sqrt(a / (2 * std::numbers::pi)) * std::exp(-deviance(a, x) - stirling_error(a));
  if (power == 0) return (x < a) != lower ? 1 : 0;
  if (x > a + 1) {
    const double upper = power / continued_fraction(x + 1 - a, [=](double k) {
                           return FractionTerm{k * (a - k), x + 1 - a + 2 * k};
                         });
    return lower ? 1 - upper : upper;
  }
  double term = 1 / a;
  double sum = term;
  for (long long k = 1; term > series_tolerance * sum; ++k) {
    term *= x / (a + static_cast<double>(k));
    sum += term;
  }
  return lower ? power * sum : 1 - power * sum;
}

/// Iₓ(a, b), for 0 < x < 1. The caller knows `rest`, which is 1 − x, to more digits.
inline double incomplete_beta(double a, double b, double x, double rest) {
  const double n = a + b;
  const bool reflected = x > (a + 1) / (n + 2);  // the fraction is quick only below the mean
  if (reflected) {
    std::swap(a, b);
    std::swap(x, rest);
  }
  const double power =  // xᵃ·(1 − x)ᵇ / B(a, b)
      std::sqrt(a * b / (2 * std::numbers::pi * n)) *
      std::exp(stirling_error(n) - stirling_error(a) - stirling_error(b) - deviance(a, n * x) -
               deviance(b, n * rest));
  const double fraction = continued_fraction(1, [=](double k) {
    const double m = std::floor(k / 2);
    const double product = k == 2 * m ? m * (b - m) : -(a + m) * (n + m);
    return FractionTerm{product * x / ((a + k - 1) * (a + k)), 1};
  });
  const double tail = power / (a * fraction);
  return reflected ? 1 - tail : tail;
}

}  // namespace linreg::detail
