// The model frame: a formula's numbers and levels at the rows of a table that it can use. This is
// where missing values and new levels are refused, left out or replaced.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linreg/detail/formula/categories.hpp"

namespace linreg::detail {

struct ModelFrame {
  Matrix<double> numbers;                ///< a column for each input
  std::vector<std::vector<Code>> codes;  ///< for each variable, the rows' levels if it has any
  Vector<double> y;                      ///< empty for predictions
  Vector<double> weights;                ///< empty if there are none
  Index table_rows = 0;
  std::vector<Index> places;  ///< of its rows in the table; empty if it has all or none
  Index left_out = 0;         ///< for what they lack; rows of no weight are not counted

  Index rows() const { return numbers.rows(); }
  Index place(Index i) const { return places.empty() ? i : at(places, i); }

  /// The frame of the table's rows from `first` to `last`.
  ModelFrame between(Index first, Index last) const {
    const auto own_row = [this](Index row) {
      return places.empty() ? std::min(row, rows())
                            : std::ranges::lower_bound(places, row) - places.begin();
    };
    const Index top = own_row(first);
    const Index count = own_row(last) - top;
    ModelFrame part{map_of(const_view_of(numbers).middle_rows(top, count)),
                    {},
                    y.segment(top, count),
                    {},
                    last - first,
                    {}};
    if (weights.size() > 0) part.weights = weights.segment(top, count);
    for (const std::vector<Code>& all : codes) {
      std::vector<Code>& own = part.codes.emplace_back();
      if (!all.empty()) own.assign(all.begin() + top, all.begin() + top + count);
    }
    for (Index i = 0; i < count && count < part.table_rows; ++i)
      part.places.push_back(place(top + i) - first);
    return part;
  }

  /// Values for each row of the table, with NaN for those that were left out.
  template <class Values>
  Values spread(Values values) const {
    if (rows() == table_rows) return values;
    Values all = Values::Constant(table_rows, values.cols(), not_a_number);
    for (Index i = 0; i < rows(); ++i) all.row(place(i)) = values.row(i);
    return all;
  }
};

/// Replaces what is missing, as `Missing::impute` has it.
inline void fill_gaps(const Specification& specification, Matrix<double>& numbers) {
  if (specification.options().missing != Missing::impute) return;
  for (Index j = 0; j < numbers.cols(); ++j) {
    for (double& x : numbers.col(j)) x = is_nan(x) ? at(specification.inputs, j).fill : x;
  }
}

class FrameReader {
 public:
  /// Training rows need their left side and their weight, and are left out if a lag finds no row.
  enum class Rows { training, fresh };

  FrameReader(const Specification& specification, const Cells& cells, History history, Rows rows,
              Execution execution)
      : specification_(specification),
        cells_(cells),
        missing_(specification.options().missing),
        training_(rows == Rows::training),
        execution_(execution),
        evaluator_(
            specification, cells, history,
            {missing_ == Missing::refuse, missing_ == Missing::refuse && training_, execution}),
        states_(static_cast<std::size_t>(cells.rows()), State::kept) {
    read_labels();
    read_numbers();
    if (training_) read_targets();
    evaluator_.forget_dates();
    for (Index j = 0; j < frame_.numbers.cols(); ++j) find_gaps(j);
    for (Index v = 0; v < std::ssize(labels_); ++v) {
      if (specification.category(v) != nullptr) find_missing_levels(v);
    }
  }

  /// Adds these rows' levels to those of a category, and counts them.
  void add_levels(Index variable, Category& category) const {
    const CodedTexts& words = at(labels_, variable).words;
    const Spellings spellings = spellings_of(variable);
    std::vector<Index> counts(words.texts.size());
    for (Index i = 0; i < cells_.rows(); ++i) at(counts, at(words.codes, i)) += is_kept(i) ? 1 : 0;
    LevelList levels(category.labels);
    spellings.add_levels(levels, counts);
    for (Index k = 0; k < std::ssize(counts); ++k) {
      if (at(counts, k) == 0) continue;
      std::optional<Index> level = spellings.level_in(levels, at(words.texts, k));
      if (!level) level = levels.find("", true);
      if (!level) level = levels.add("");
      category.counts.resize(levels.labels().size());
      at(category.counts, *level) += at(counts, k);
    }
    category.labels = levels.labels();
  }

  /// Its numbers still have their gaps.
  ModelFrame finish() && {
    for (Index v = 0; v < std::ssize(labels_); ++v) {
      if (specification_.category(v) != nullptr) recode(v);
      frame_.codes.push_back(std::move(at(labels_, v).words.codes));
    }
    for (Index j = 0; j < frame_.numbers.cols(); ++j)
      check_defined(frame_.numbers.col(j), at(specification_.inputs, j).expression);
    check_defined(frame_.y, specification_.response);
    frame_.table_rows = cells_.rows();
    frame_.left_out = std::ranges::count(states_, State::incomplete);
    if (std::ranges::count(states_, State::kept) < cells_.rows()) keep_rows();
    return std::move(frame_);
  }

 private:
  enum class State : char { kept, incomplete, weightless };

  bool is_kept(Index i) const { return at(states_, i) == State::kept; }
  void leave_out(Index i) {
    if (is_kept(i)) at(states_, i) = State::incomplete;
  }
  Spellings spellings_of(Index variable) const {
    return {cells_, at(labels_, variable).column, at(labels_, variable).words};
  }

  void read_labels() {
    std::vector<const Expression*> sources;
    for (const FormulaVariable& variable : specification_.variables) {
      const auto* const category = std::get_if<Category>(&variable);
      sources.push_back(category == nullptr ? nullptr : &category->source);
    }
    labels_ = labels_of(evaluator_, sources, execution_);
  }

  void read_numbers() {
    frame_.numbers = allocate<Matrix<double>>(cells_.rows(), std::ssize(specification_.inputs));
    for (Index j = 0; const NumberInput& input : specification_.inputs) {
      auto column = frame_.numbers.col(j++);
      input.absent ? column.fill(0) : evaluator_.evaluate(input.expression, column);
    }
    evaluator_.forget_dates();
  }

  void read_targets() {
    frame_.y = evaluator_.evaluate(specification_.response);
    const std::string& name = specification_.options().weights;
    if (!name.empty()) frame_.weights = evaluator_.evaluate(column_named(name));
    for (Index i = 0; i < frame_.weights.size(); ++i) {
      if (is_nan(frame_.weights(i))) {
        leave_out(i);
      } else if (frame_.weights(i) < 0) {
        fail(cells_.place(i, evaluator_.finder.position(name)), "the weight is negative");
      } else if (frame_.weights(i) == 0) {
        at(states_, i) = State::weightless;
      }
    }
    if (!specification_.step && is_finite(frame_.y.sum())) return;
    for (Index i = 0; i < cells_.rows(); ++i) {
      if (is_nan(frame_.y(i)) || evaluator_.lacks_history(i)) leave_out(i);
    }
  }

  /// Where gaps are refused, the evaluator has done so for all but those of lags.
  void on_gap(Index i, const Expression& expression) {
    if (missing_ == Missing::drop) leave_out(i);
    if (missing_ != Missing::refuse || !is_kept(i)) return;
    fail(cells_.place(i), ": no earlier row has a value for ", printable(text_of(expression)),
         "; predictions are not fed back as lags. Pass the earlier rows as the history, or ",
         cure_by_formula);
  }

  void find_gaps(Index j) {
    if (is_finite(frame_.numbers.col(j).sum())) return;
    for (Index i = 0; i < cells_.rows(); ++i) {
      if (is_nan(frame_.numbers(i, j))) on_gap(i, at(specification_.inputs, j).expression);
    }
  }

  /// A known label is a level, even if it would otherwise stand for a missing value.
  void find_missing_levels(Index variable) {
    const Category& category = *specification_.category(variable);
    const auto& [words, column] = at(labels_, variable);
    const Spellings spellings = spellings_of(variable);
    std::vector<char> is_gap;
    for (const std::string& text : words.texts) {
      const bool gap = spellings.is_missing(text) &&
                       (text.empty() || std::ranges::count(category.labels, text) == 0);
      is_gap.push_back(gap ? 1 : 0);
    }
    if (missing_ == Missing::impute || std::ranges::count(is_gap, 1) == 0) return;
    for (Index i = 0; i < cells_.rows(); ++i) {
      if (at(is_gap, at(words.codes, i)) == 0) continue;
      if (missing_ == Missing::refuse && column != Spellings::computed)
        fail_on_gap(cells_, i, column, cure_by_formula);
      on_gap(i, category.source);
    }
  }

  /// From the codes of texts to those of levels.
  void recode(Index variable) {
    const Category& category = *specification_.category(variable);
    CodedTexts& words = at(labels_, variable).words;
    const Spellings spellings = spellings_of(variable);
    const LevelList levels(category.labels);
    constexpr Code unknown = -2;
    constexpr Code unusable = -1;
    const auto level_for = [&](Index i) -> Index {
      const std::string& text = words.text(i);
      if (const std::optional<Index> level = spellings.level_in(levels, text)) return *level;
      if (spellings.is_missing(text)) return levels.find("", true).value_or(category.commonest());
      if (specification_.options().new_levels_as_base) return 0;
      if (missing_ == Missing::refuse) fail_on_level(i, variable);
      return missing_ == Missing::impute ? category.commonest() : unusable;
    };
    std::vector<Code> known(words.texts.size(), unknown);
    for (Index i = 0; i < cells_.rows(); ++i) {
      if (!is_kept(i)) continue;
      Code& level = at(known, at(words.codes, i));
      if (level == unknown) level = static_cast<Code>(level_for(i));
      if (level == unusable) leave_out(i);
      at(words.codes, i) = level;
    }
  }

  [[noreturn]] void fail_on_level(Index i, Index variable) const {
    const Category& category = *specification_.category(variable);
    const std::string& text = at(labels_, variable).words.text(i);
    const std::string place =
        category.source.kind == Expression::Kind::column
            ? cells_.place(i, evaluator_.finder.position(category.source.word))
            : concat(cells_.place(i), ": in ", printable(text_of(category.source)), ", ");
    const std::string nearest = number_in_label(text) ? "" : suggestion(text, category.labels);
    fail(place, quoted_cell(text), " is not one of the known levels",
         nearest.empty() ? "." : nearest,
         " To go on, set the formula's option new_levels_as_base, or missing to Missing::drop or "
         "Missing::impute");
  }

  void check_defined(const auto& values, const Expression& expression) const {
    if (is_finite(values.sum())) return;
    for (Index i = 0; i < values.size(); ++i) {
      if (is_kept(i) && !is_finite(values(i)) && !is_nan(values(i)))
        fail_on_undefined(cells_, i, expression);
    }
  }

  void keep_rows() {
    std::vector<Index>& kept = frame_.places;
    for (Index i = 0; i < cells_.rows(); ++i) {
      if (is_kept(i)) kept.push_back(i);
    }
    frame_.numbers = take_rows<Matrix<double>>(const_view_of(frame_.numbers), kept, execution_);
    for (Vector<double>* const values : {&frame_.y, &frame_.weights}) {
      if (values->size() > 0)
        *values = take_rows<Vector<double>>(const_view_of(*values), kept, execution_);
    }
    for (std::vector<Code>& codes : frame_.codes) codes = picked(codes, kept);
  }

  const Specification& specification_;
  const Cells& cells_;
  Missing missing_;
  bool training_;
  Execution execution_;
  Evaluator evaluator_;
  std::vector<State> states_;
  std::vector<RowLabels> labels_;  ///< for each variable
  ModelFrame frame_;
};

/// For a specification that has learned.
inline ModelFrame frame_of(const Specification& specification, const Cells& cells, History history,
                           FrameReader::Rows rows) {
  ModelFrame frame = FrameReader(specification, cells, history, rows, default_execution()).finish();
  fill_gaps(specification, frame.numbers);
  return frame;
}

/// The left side at every row.
inline Vector<double> response_in(const Specification& specification, const Cells& cells) {
  Vector<double> y = Evaluator(specification, cells, {}, {false, false, default_execution()})
                         .evaluate(specification.response);
  for (Index i = 0; i < y.size(); ++i) {
    if (!is_finite(y(i)) && !is_nan(y(i))) fail_on_undefined(cells, i, specification.response);
  }
  return y;
}

}  // namespace linreg::detail
