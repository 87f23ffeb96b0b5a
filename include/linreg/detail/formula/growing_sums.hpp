// The moments of a formula whose levels are not all known in advance.
//
// Every level has columns here, the base too, since a later row may bring a level that sorts first.
// A new level adds columns that were zero so far, and the final model picks those that it needs.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/detail/formula/fitting.hpp"

namespace linreg::detail {

/// For each column of `to`, the column of `from` that is the same, or −1. They have the same terms,
/// and `from` has columns for all its levels.
inline std::vector<Index> matching_columns(const Specification& from, const Specification& to,
                                           const Layout& to_layout) {
  std::vector<std::vector<Index>> old_levels(to.variables.size());
  for (Index v = 0; v < std::ssize(to.variables); ++v) {
    if (to.category(v) == nullptr) continue;
    const LevelList known(from.category(v)->labels);
    for (const std::string& label : to.category(v)->labels)
      at(old_levels, v).push_back(known.find(label, true).value_or(-1));
  }
  const Layout from_layout(from, true);
  std::vector<Index> sources;
  for (auto old_term = from_layout.terms.begin(); const TermColumns& term : to_layout.terms) {
    for (Index k = 0; k < term.width; ++k) {
      const Index cell = old_term->cell([&](Index variable) {
        const auto indicator = std::ranges::find(term.indicators, variable, &Indicator::variable);
        return at(at(old_levels, variable), TermColumns::level_at(k, *indicator));
      });
      sources.push_back(cell < 0 ? -1
                                 : old_term->first + cell + k % to_layout.group_of(term).width);
    }
    ++old_term;
  }
  return sources;
}

class GrowingSums {
 public:
  /// On the heap, since each would take 3 KB of the stack.
  using HeldMoments = std::unique_ptr<Moments<double>>;

  /// Of no rows. The specification has learned all but its levels.
  explicit GrowingSums(Specification specification, Index rows_left_out = 0)
      : specification_(std::move(specification)) {
    specification_.rows_left_out = rows_left_out;
    for_categories(specification_, [](Index, Category& category) {
      category.labels.clear();
      category.counts.clear();
    });
    moments_ = no_rows(Layout(specification_, true).columns);
  }

  const Specification& specification() const { return specification_; }
  Index rows() const { return moments_->rows(); }

  void add(const Cells& cells, History history, Index most_columns = most_dense_columns) {
    const Execution execution = default_execution();
    Specification grown = specification_;
    ModelFrame frame = read_training_rows(grown, cells, history, false, execution);
    fill_gaps(grown, frame.numbers);
    const Layout layout(grown, true);
    check_dense_width(layout.columns, most_columns);
    HeldMoments moments = moments_for(grown, layout);
    if (frame.rows() > 0) {
      ModelMatrix x(layout, frame);
      x.find_patterns(grown, execution);
      Access::state(*moments).merge(measure(TargetColumns(frame).of(x), execution));
    }
    specification_ = std::move(grown);
    moments_ = std::move(moments);
  }

  void merge(const GrowingSums& other) {
    if (other.fingerprint() != fingerprint()) fail(cannot_merge);
    Specification joined = specification_;
    joined.rows_left_out += other.specification_.rows_left_out;
    for_categories(joined, [&](Index v, Category& category) {
      add_levels(category, other.specification_.category(v)->labels,
                 other.specification_.category(v)->counts);
    });
    const Layout layout(joined, true);
    HeldMoments moments = moments_for(joined, layout);
    moments->merge(*other.moments_for(joined, layout));
    specification_ = std::move(joined);
    moments_ = std::move(moments);
  }

  /// Merges those of all ranks. `gather(texts)` joins the ranks' lists in order, and
  /// `reduce(moments)` merges their moments.
  void merge_ranks(const auto& gather, const auto& reduce) {
    const std::vector<std::string> prints = gather({fingerprint()});
    if (std::ranges::count(prints, prints[0]) != std::ssize(prints)) fail(cannot_merge);
    const auto gather_counts = [&](const std::vector<Index>& own) {
      std::vector<std::string> texts(own.size());
      std::ranges::transform(own, texts.begin(), [](Index count) { return concat(count); });
      std::vector<Index> counts;
      for (const std::string& text : gather(texts))
        counts.push_back(static_cast<Index>(std::stoll(text)));
      return counts;
    };
    Specification joined = specification_;
    for (const Index count : gather_counts({std::exchange(joined.rows_left_out, 0)}))
      joined.rows_left_out += count;
    for_categories(joined, [&](Index, Category& category) {
      const std::vector<std::string> labels = gather(std::exchange(category.labels, {}));
      add_levels(category, labels, gather_counts(std::exchange(category.counts, {})));
    });
    HeldMoments moments = moments_for(joined, Layout(joined, true));
    reduce(*moments);
    specification_ = std::move(joined);
    moments_ = std::move(moments);
  }

  /// The formula with its levels in order, and the moments of its columns.
  std::pair<std::shared_ptr<const LearnedFormula>, HeldMoments> finished() const {
    if (rows() == 0) fail_on_no_rows(specification_);
    Specification ordered = specification_;
    for_categories(ordered, [](Index, Category& category) { order_levels(category); });
    auto learned = std::make_shared<const LearnedFormula>(std::move(ordered));
    HeldMoments moments = moments_for(learned->specification, learned->layout);
    return {std::move(learned), std::move(moments)};
  }

 private:
  static constexpr const char* cannot_merge =
      "these moments have different formulas, or learned different centres, knots or means; make "
      "them all from the same sample";

  LINREG_NOINLINE static HeldMoments held(MomentSums&& sums) {
    return std::make_unique<Moments<double>>(Access::make<Moments<double>>(std::move(sums)));
  }
  LINREG_NOINLINE static HeldMoments no_rows(Index columns) {
    check_dense_width(columns);
    return held(MomentSums(columns, 1));
  }
  static void for_categories(Specification& specification, const auto& visit) {
    for (Index v = 0; v < std::ssize(specification.variables); ++v) {
      if (Category* const category = specification.category(v)) visit(v, *category);
    }
  }
  static void add_levels(Category& category, const std::vector<std::string>& labels,
                         const std::vector<Index>& counts) {
    LevelList levels(category.labels);
    for (std::size_t k = 0; k < labels.size(); ++k) {
      const std::optional<Index> known = levels.find(labels[k], true);
      const Index level = known ? *known : levels.add(labels[k]);
      category.counts.resize(levels.labels().size());
      at(category.counts, level) += counts[k];
    }
    category.labels = levels.labels();
  }

  LINREG_NOINLINE HeldMoments moments_for(const Specification& other, const Layout& layout) const {
    check_dense_width(layout.columns);
    return held(
        sums_of(*moments_).with_predictors(matching_columns(specification_, other, layout)));
  }

  /// Equal for two just if their columns mean the same, levels aside.
  std::string fingerprint() const {
    const FormulaOptions& options = specification_.options();
    std::string text =
        concat(text_of(specification_.response), "\n", options.weights, "\n",
               static_cast<int>(options.missing), " ", specification_.intercept ? 1 : 0, " ",
               specification_.step.value_or(TimeStep{}).length);
    for (const NumberInput& input : specification_.inputs)
      text += concat("\n", text_of(input.expression), " ", input.fill);
    for (const FormulaVariable& variable : specification_.variables) {
      const auto* const category = std::get_if<Category>(&variable);
      text += concat("\n", category != nullptr ? text_of(category->source)
                                               : learned_text(std::get<Basis>(variable)));
    }
    for (const FormulaTerm& term : specification_.terms) {
      for (const Factor& factor : term)
        text += concat(&factor == term.data() ? "\n" : ":", factor.variable);
    }
    return text;
  }
  std::string learned_text(const Basis& basis) const {
    const Bases alone{basis};
    const Product<> product(alone);
    std::string text =
        product.name(static_cast<Index>(product.width()) - 1, specification_.input_names());
    const auto append = [&](const std::vector<double>& numbers) {
      for (const double number : numbers) text += concat(" ", number);
    };
    if (const auto* const spline = std::get_if<NaturalSpline>(&basis))
      append(spline->splines.knots());
    if (const auto* const smooth = std::get_if<Smooth>(&basis)) {
      for (const SmoothAxis& axis : smooth->axes) append(axis.splines.knots());
      append(smooth->means);
    }
    if (const auto* const powers = std::get_if<Monomials>(&basis)) {
      for (const auto* const numbers : {&powers->means, &powers->sds, &powers->offsets})
        append(*numbers);
    }
    return text;
  }

  Specification specification_;
  std::shared_ptr<const Moments<double>> moments_;
};

inline GrowingSums sums_like(const Cells& sample, const Formula& formula) {
  Specification specification =
      Binder(without_bars(formula), sample).bind(true, default_execution());
  learn_from(sample, specification, false, default_execution());
  return GrowingSums(std::move(specification));
}

template <Deferred Double>
const Moments<Double>& with_slopes(const Moments<Double>& moments) {
  check_slopes(moments.columns());
  return moments;
}

inline void check_intercept(const GrowingSums& sums, bool wanted) {
  if (!wanted && sums.specification().intercept)
    fail("these moments are of a formula with an intercept; write - 1 in it instead");
}

/// The model that `solve(moments, options)` gives.
template <Deferred Double, class Options>
auto fit_sums(const GrowingSums& sums, Options options, const auto& solve) {
  check_intercept(sums, options.intercept);
  refuse_smooths(sums.specification());
  options.intercept = sums.specification().intercept;
  const auto [learned, moments] = sums.finished();
  return named_by(learned, solve(static_cast<const Moments<Double>&>(*moments), options));
}

template <Deferred Double>
FormulaModel<LinearModel<Double>> fit_smooth_sums(const GrowingSums& sums, const auto& options) {
  check_intercept(sums, options.intercept);
  const auto [learned, moments] = sums.finished();
  const SmoothFit<Double> problem =
      smooth_fit_of<Double>(*learned, execution_with(options.threads));
  return named_by(learned, model_of<Double, 1>(problem.solve(sums_of(*moments))));
}

}  // namespace linreg::detail
