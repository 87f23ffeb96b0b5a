// What every term must do with units, origins, row order and rounding. A new term gets an entry
// here.
#include <functional>

#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/tables.hpp"

namespace linreg::test::term_laws {

/// x is written as origin + unit · x, and a term's knot or period with it.
struct Spelling {
  double origin = 0;
  double unit = 1;

  double operator()(double x) const { return origin + unit * x; }
};

std::vector<std::pair<std::string, Term>> terms_for(const Spelling& spelt) {
  return {{"column", column(0)},
          {"polynomial", polynomial(0, 6)},
          {"spline", spline(0, 3)},
          {"hinge at the top", hinge(0, spelt(5))},
          {"hinge below", hinge(0, spelt(2), Side::below)},
          {"fourier", fourier(0, 6 * spelt.unit, 4)},
          {"one_hot", one_hot(0)},
          {"interaction", interaction(polynomial(0, 2), one_hot(1))}};
}

struct Fitted {
  Index rank;
  Vec values;
};

Fitted fit_term(const Term& term, const Mat& X, const Vec& y) {
  const Features features(X, {term, one_hot(1)});
  const Pipeline model(features, fit(features.transform(X), y));
  // Fitted rounding would show as a huge slope.
  const Vec effects =
      model.model().coefficients().cwiseProduct(StandardScaler(features.transform(X)).scale());
  CHECK(effects.cwiseAbs().maxCoeff() < 1e4);
  return {model.model().report().rank, model.predict(X)};
}

TEST_CASE("a term spans the same fits however its column is written") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    // Six values, with ties, and rare ones if the seed is odd.
    Vec x = (6 * random.uniforms(80, 0, 1).array().pow(seed % 2 == 0 ? 1 : 3)).floor();
    x.head(6) = ramp(6);
    const Vec group = (3 * random.uniforms(80, 0, 1)).array().floor();
    const Vec y = (random.uniforms(80, 0, 1).array() < 0.3).select(0, random.normal(80));
    const std::vector<Index> order = shuffled_rows(80);

    const auto plain_terms = terms_for({});
    for (const Spelling spelt :
         {Spelling{0, 0.1}, Spelling{2015, 1.0 / 12}, Spelling{1.7e9, 3600}, Spelling{0, 1e-150}}) {
      const auto terms = terms_for(spelt);
      const Vec written = x.unaryExpr(spelt);
      const Vec blurred = rounded_again(written, seed);
      for (std::size_t k = 0; k < terms.size(); ++k) {
        CAPTURE(seed, terms[k].first, spelt.origin, spelt.unit);
        const Fitted expected = fit_term(plain_terms[k].second, columns({x, group}), y);
        for (const Vec& column : {written, blurred}) {
          const Fitted found =
              fit_term(terms[k].second, rows_of(columns({column, group}), order), y(order));
          CHECK(found.rank == expected.rank);
          CHECK(distance(found.values, expected.values(order)) < 1e-8);
        }
      }
    }
  }
}

}  // namespace linreg::test::term_laws
