// The arithmetic of a formula on the columns of a table.
//
// NaN stands for a missing value, and infinity for one that does not exist, such as log(0). Both
// pass through all later steps, since the row may yet be left out.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "linreg/detail/formula/timeline.hpp"
#include "linreg/detail/table/text_columns.hpp"

namespace linreg::detail {

/// Finds columns as a table does, but in constant time, since a formula may name them all.
class ColumnFinder {
 public:
  explicit ColumnFinder(const Cells& cells) : names_(cells.lookup()) {
    for (Index j = 0; j < cells.columns(); ++j) {
      const auto [entry, is_new] = exact_.try_emplace(at(cells.names(), j), j);
      if (!is_new) entry->second = repeated;
    }
  }

  std::optional<Index> find(std::string_view name) const {
    const auto found = exact_.find(name);
    return found != exact_.end() && found->second != repeated ? found->second : names_.find(name);
  }
  Index position(std::string_view name) const {
    const std::optional<Index> found = find(name);
    if (!found) fail(names_.complaint(name));
    return *found;
  }

 private:
  static constexpr Index repeated = -1;

  ColumnNames names_;
  std::unordered_map<std::string_view, Index> exact_;
};

inline constexpr const char* cure_by_formula =
    "set the formula's option missing to Missing::drop or Missing::impute";

/// Other tables that a lag may look in.
using History = std::span<const Cells>;

class Evaluator {
 public:
  using Values = Eigen::Ref<Vector<double>>;

  struct Setting {
    bool refuses_gaps;         ///< in the rows themselves
    bool refuses_lagged_gaps;  ///< in what a lag reads
    Execution execution;
  };

  Evaluator(const Specification& specification, const Cells& table, History history,
            Setting setting)
      : cells(table),
        finder(table),
        specification_(specification),
        history_(history),
        setting_(setting) {
    cells.check_widths();
  }

  const Cells& cells;
  const ColumnFinder finder;

  /// Whether some lag has found no row at all for this one.
  bool lacks_history(Index i) const { return !no_history_.empty() && at(no_history_, i); }
  void forget_dates() { dates_.clear(); }

  Vector<double> evaluate(const Expression& node) {
    auto values = allocate<Vector<double>>(cells.rows(), 1);
    evaluate(node, values);
    return values;
  }

  void evaluate(const Expression& node, Values out) {
    using enum Expression::Kind;
    if (node.kind == number) return out.fill(node.number);
    if (node.kind == column) return read(finder.position(node.word), out);
    if (node.kind == call) return apply(node, out);
    if (Grammar::compares_text(node)) return compare_text(node, out);
    evaluate(node.operands[0], out);
    if (node.kind == negation) out = -out;
    for (auto operand = node.operands.begin() + 1; operand != node.operands.end(); ++operand)
      combine(out, operand->prefix, evaluate(*operand));
  }

 private:
  static double defined(double result) { return is_finite(result) ? result : infinity; }

  void fill(Values& out, const auto& value) const {
    constexpr Index cost = 8;  // in numbers read
    for_rows(setting_.execution, out.size(), cost, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) out(i) = value(i);
    });
  }

  // What does not recurse is kept out of the frame that does.

  LINREG_NOINLINE void combine(Values& out, const std::string& sign,
                               const Vector<double>& other) const {
    fill(out, [&](Index i) {
      if (!is_finite(out(i)) || !is_finite(other(i)))
        return is_nan(out(i)) || is_nan(other(i)) ? not_a_number : infinity;
      return defined(operate(sign, out(i), other(i)));
    });
  }

  void on_gap(Index i, Index j) const {
    if (setting_.refuses_gaps) fail_on_gap(cells, i, j, cure_by_formula);
  }

  LINREG_NOINLINE void read(Index j, Values out) const {
    if (copy_numbers(cells, {&j, 1}, {out.data(), out.size(), 1}, setting_.execution) == 0) return;
    for (Index i = 0; i < out.size(); ++i) {
      if (!is_nan(out(i))) continue;
      if (!cells.lacks(i, j)) fail_on_word(cells, i, j);
      on_gap(i, j);
    }
  }

  LINREG_NOINLINE void compare_text(const Expression& node, Values out) const {
    const Index j = finder.position(node.operands[0].word);
    const CodedTexts words = coded_texts(cells, j);
    const Spellings spellings(cells, j, words);
    const LevelList wanted({node.operands[1].word});
    std::vector<double> truths;
    for (const std::string& text : words.texts) {
      const bool same = spellings.level_in(wanted, text).has_value();
      const bool holds = same == (node.operands[1].prefix == "==");
      truths.push_back(!same && spellings.is_missing(text) ? not_a_number : holds ? 1 : 0);
    }
    for (Index i = 0; i < out.size(); ++i) {
      out(i) = at(truths, at(words.codes, i));
      if (is_nan(out(i))) on_gap(i, j);
    }
  }

  LINREG_NOINLINE void apply(const Expression& call, Values out) {
    const Function& function = *function_named(call.word);
    const Arguments arguments(call);
    if (function.role == Function::Role::lag) return look_back(arguments, out);
    if (function.role == Function::Role::calendar) {
      const Times& times = dates(finder.position(arguments.x().word));
      return with_calendar_function(call.word, [&](const auto& value) {
        fill(out, [&](Index i) { return is_nan(times.clock(i)) ? not_a_number : value(times, i); });
      });
    }
    evaluate(arguments.x(), out);
    fill(out,
         [&](Index i) { return is_finite(out(i)) ? defined(function.apply(out(i))) : out(i); });
  }

  const Times& dates(Index j) {
    const auto [entry, is_new] = dates_.try_emplace(j);
    if (!is_new) return entry->second;
    const Times& times = entry->second = times_in(cells, j, setting_.execution);
    if (!setting_.refuses_gaps || is_finite(times.clock.sum())) return times;
    for (Index i = 0; i < cells.rows(); ++i) {
      if (is_nan(times.clock(i))) on_gap(i, j);
    }
    return times;
  }

  /// That of the table itself for 0, and then those of the history.
  const Timeline& timeline(Index source) {
    const Cells& table = source == 0 ? cells : at(history_, source - 1);
    const Index j = table.lookup().position(specification_.options().time);
    const TimeStep step = specification_.step.value_or(TimeStep{});
    return timelines_.try_emplace(source, table, j, step, setting_.execution).first->second;
  }

  bool has_columns_of(const Expression& expression) const {
    bool found = true;
    walk(expression, [&](const Expression& node) {
      found = found && (node.kind != Expression::Kind::column || finder.find(node.word));
    });
    return found;
  }

  /// The table itself goes before its history. With a history it need not have the column at all.
  void look_back(const Arguments& arguments, Values out) {
    const double steps = number_in(arguments.given[1], 1);
    const Timeline& own = timeline(0);
    std::vector<bool> found(static_cast<std::size_t>(out.size()));
    out.fill(not_a_number);
    for (Index source = 0; source <= std::ssize(history_); ++source) {
      if (source == 0 && !history_.empty() && !has_columns_of(arguments.x())) continue;
      const Setting setting{setting_.refuses_lagged_gaps, false, setting_.execution};
      const Cells& table = source == 0 ? cells : at(history_, source - 1);
      const Vector<double> values =
          Evaluator(specification_, table, {}, setting).evaluate(arguments.x());
      const Timeline& earlier = timeline(source);
      for (Index i = 0; i < out.size(); ++i) {
        const auto row = is_nan(out(i)) ? earlier.row_at(own.time(i, steps)) : std::nullopt;
        if (!row) continue;
        out(i) = values(*row);
        at(found, i) = true;
      }
    }
    no_history_.resize(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) no_history_[i] = no_history_[i] || !found[i];
  }

  const Specification& specification_;
  History history_;
  Setting setting_;
  std::map<Index, Times> dates_;
  std::map<Index, Timeline> timelines_;
  std::vector<bool> no_history_;
};

}  // namespace linreg::detail
