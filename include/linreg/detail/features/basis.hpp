// One factor of a term: a set of functions of some raw columns. Each kind is a type with
//   check(names)         throws if what the caller chose makes no sense;
//   learn(rows)          takes what it needs from the training rows;
//   has_learned()        whether it has what that gives;
//   width()              the number of its columns;
//   name(k, names)       what column k is called;
//   evaluate(rows, out)  writes its columns, which lie by columns.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/features/fourier.hpp"
#include "linreg/detail/features/monomials.hpp"
#include "linreg/detail/features/one_hot.hpp"
#include "linreg/detail/features/smooth.hpp"
#include "linreg/detail/features/spline.hpp"

namespace linreg {
class Term;
}

namespace linreg::detail {

struct Identity {
  Index column;

  void check(const InputNames& names) const { check_input(column, names); }
  void learn(const InputRows& rows) const { rows.values(column); }  // which checks them
  static bool has_learned() { return true; }
  static Index width() { return 1; }
  std::string name(Index /*k*/, const InputNames& names) const { return name_at(names, column); }
  void evaluate(const InputRows& rows, Strided<double> out) const { rows.read(column, out.data); }
};

struct Hinge {
  Index column;
  double knot;
  bool above;
  Resolution resolution = {};

  void check(const InputNames& names) const {
    check_input(column, names);
    if (!is_finite(knot)) fail("a hinge needs a finite knot");
  }
  template <Deferred Double = double>
  void learn(const InputRows& rows) {
    const std::vector<Double> x = rows.values(column);
    resolution = resolution_of(
        rows.count, [&](Index i) { return x[static_cast<std::size_t>(i)]; }, rows.epsilon());
  }
  static bool has_learned() { return true; }
  static Index width() { return 1; }
  std::string name(Index /*k*/, const InputNames& names) const {
    return concat("hinge(", name_at(names, column), above ? " above " : " below ", knot, ")");
  }
  void evaluate(const InputRows& rows, Strided<double> out) const {
    rows.read(column, out.data);
    for (Index i = 0; i < out.rows; ++i) {
      const double excess = std::max(above ? out(i) - knot : knot - out(i), 0.0);
      out(i) = resolution.same(knot, out(i)) ? 0 : excess;
    }
  }
};

using Basis = std::variant<Identity, Monomials, NaturalSpline, Hinge, Fourier, OneHot, Smooth>;

/// The factors of a term, which is all products of one column from each.
using Bases = std::vector<Basis>;

template <class Kind>
Always<Term, Kind> term_of(Kind basis) {
  return Access::make<Always<Term, Kind>>(Bases{std::move(basis)});
}

}  // namespace linreg::detail
