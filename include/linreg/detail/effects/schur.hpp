// What is left of the effects' normal equations once the factor with the most levels is swept out.
//
// Let D₁ hold that factor's dummies, and D those of all the others. Taking group means out of a
// column is M = I − D₁(D₁ᵀWD₁)⁻¹D₁ᵀW, and the Schur complement is S = DᵀWMD. For two factors it is
// the Laplacian of the graph in which workers who move join their firms.
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "linreg/detail/effects/factors.hpp"

namespace linreg::detail {

template <Deferred Double = double>
class SchurComplement {
 public:
  using Values = Eigen::Ref<Vector<Double>>;
  /// A few vectors at once, with a column for each level, so that one pass over the rows serves
  /// all.
  using Lanes = Eigen::Array<Double, 4, Eigen::Dynamic, Eigen::ColMajor>;
  using Lane = Eigen::Array<Double, 4, 1>;
  using Sparse = Eigen::SparseMatrix<Double, Eigen::ColMajor, Index>;

  /// Both must outlive this.
  SchurComplement(const EffectFactors& factors, const Vector<Double>& weights)
      : weights_(weights), first_(*std::ranges::max_element(factors, {}, &EffectFactor::levels)) {
    for (const EffectFactor& factor : factors) {
      if (&factor == &first_) continue;
      others_.push_back({&factor, size_});
      size_ += factor.levels;
    }
    const Vector<Double> ones = Vector<Double>::Ones(weights.size());
    first_totals_ = sums_by(first_, ones);
    totals_ = level_sums(ones);
    group_rows();
  }

  /// A factor other than the first, and where its levels start among theirs.
  struct Other {
    const EffectFactor* factor;
    Index start;
  };

  const EffectFactor& first() const { return first_; }
  const std::vector<Other>& others() const { return others_; }
  Index size() const { return size_; }
  Index rows() const { return weights_.size(); }
  /// The weight of each of the others' levels, and of the first's.
  const Vector<Double>& totals() const { return totals_; }
  const Vector<Double>& first_totals() const { return first_totals_; }

  /// x becomes M·x. Returns the means that it took out.
  Vector<Double> sweep(Values x) const {
    const Vector<Double> means =
        (first_totals_.array() > 0).select(sums_by(first_, x).cwiseQuotient(first_totals_), 0);
    for (Index i = 0; i < x.size(); ++i) x(i) -= means(first_(i));
    return means;
  }
  /// DᵀW·x.
  Vector<Double> level_sums(const Eigen::Ref<const Vector<Double>>& x) const {
    Vector<Double> sums(size_);
    for (const auto& [factor, start] : others_)
      sums.segment(start, factor->levels) = sums_by(*factor, x);
    return sums;
  }
  /// x becomes x − D·effects.
  void subtract(const Vector<Double>& effects, Values x) const {
    for (const auto& [factor, start] : others_) {
      for (Index i = 0; i < x.size(); ++i) x(i) -= effects(start + (*factor)(i));
    }
  }

  /// S·v, from the rows.
  Lanes times(const Lanes& v) const {
    switch (others_.size()) {
      case 1:
        return times_for(std::integral_constant<Index, 1>(), v);
      case 2:
        return times_for(std::integral_constant<Index, 2>(), v);
      default:
        return times_for(std::ssize(others_), v);
    }
  }

  /// The lower triangle of S, unless that would cost far more than the rows. Each column is one
  /// task (Gustavson's method), so threads cannot change a bit.
  std::optional<Sparse> matrix(Execution execution) const {
    constexpr double most_pairs_per_row = 64;
    const Cells cells = find_cells();
    if (cells.pairs > most_pairs_per_row * static_cast<double>(weights_.size()))
      return std::nullopt;
    const GroupLists by_level = GroupLists::of(cells.levels, size_);
    std::vector<GroupLists> rows_by_level;
    for (std::size_t k = 0; k + 1 < others_.size(); ++k)
      rows_by_level.push_back(GroupLists::of(others_[k].factor->codes, others_[k].factor->levels));

    const Partition tasks{size_, ceil_div(size_, 64)};
    std::vector<Triplets> parts(static_cast<std::size_t>(tasks.parts()));
    parallel_for(execution.team(tasks.parts(), 16 * cells.pairs), tasks.parts(), [&](Index task) {
      SparseSum sum(size_);
      for (Index a = tasks.first(task); a < tasks.first(task) + tasks.size(task); ++a) {
        add_cells(a, cells, by_level, sum);
        add_crossings(a, rows_by_level, sum);
        sum.drain([&](Index b, Double value) { at(parts, task).emplace_back(b, a, value); });
      }
    });
    Triplets all;
    for (const Triplets& part : parts) all.insert(all.end(), part.begin(), part.end());
    Sparse lower(size_, size_);
    lower.setFromTriplets(all.begin(), all.end());
    return lower;
  }

 private:
  using Triplets = std::vector<Eigen::Triplet<Double, Index>>;

  /// A dense vector that remembers where it is not zero.
  class SparseSum {
   public:
    explicit SparseSum(Index size) : values_(Vector<Double>::Zero(size)) {}

    void add(Index place, Double value) {
      if (values_(place) == 0) places_.push_back(place);
      values_(place) += value;
    }
    /// Calls `visit(place, value)` on each, and is then empty.
    void drain(const auto& visit) {
      for (const Index place : places_) {
        if (values_(place) != 0) visit(place, std::exchange(values_(place), 0));
      }
      places_.clear();
    }

   private:
    Vector<Double> values_;
    std::vector<Index> places_;
  };

  /// D₁ᵀWD: for each level of the first factor, its weight in each of the others' levels, which
  /// rise. A level that holds all of that weight adds nothing to S by itself.
  struct Cells {
    std::vector<std::int32_t> levels;
    struct Entry {
      Double weight;
      Double share;  ///< of its group's
      Index group_end;
    };
    std::vector<Entry> entries;
    double pairs = 0;
  };

  Vector<Double> sums_by(const EffectFactor& factor,
                         const Eigen::Ref<const Vector<Double>>& x) const {
    Vector<Double> sums = Vector<Double>::Zero(factor.levels);
    for (Index i = 0; i < x.size(); ++i) sums(factor(i)) += weights_(i) * x(i);
    return sums;
  }

  void group_rows() {
    if (others_.empty()) return;
    GroupLists lists = GroupLists::of(first_.codes, first_.levels);
    grouped_levels_ = allocate<decltype(grouped_levels_)>(std::ssize(others_), weights_.size());
    for (Index k = 0; const auto& [factor, start] : others_) {
      for (Index place = 0; place < weights_.size(); ++place)
        grouped_levels_(k, place) = static_cast<std::int32_t>(start + (*factor)(lists.row(place)));
      ++k;
    }
    if (!lists.order.empty()) reordered_weights_ = weights_(lists.order);
    group_starts_ = std::move(lists.starts);
  }
  const Double* grouped_weights() const {
    return reordered_weights_.size() == 0 ? weights_.data() : reordered_weights_.data();
  }

  /// A constant count of `others` lets the inner loops unroll.
  LINREG_FLATTEN Lanes times_for(auto others, const Lanes& v) const {
    const Double* const weights = grouped_weights();
    const std::int32_t* const levels = grouped_levels_.data();
    Lanes product = Lanes::Zero(v.rows(), size_);
    // Pointers of its own, which the compiler need not read again after each store.
    const Eigen::Map<const Lanes> from(v.data(), v.rows(), size_);
    Eigen::Map<Lanes> to(product.data(), v.rows(), size_);
    const auto effect_at = [&](Index place) {
      Lane sum = from.col(levels[place * others]);
      for (Index k = 1; k < others; ++k) sum += from.col(levels[place * others + k]);
      return sum;
    };
    for (Index group = 0; group < first_.levels; ++group) {
      if (first_totals_(group) == 0) continue;
      const Index end = at(group_starts_, group + 1);
      Lane mean = Lane::Zero();
      for (Index place = at(group_starts_, group); place < end; ++place)
        mean += weights[place] * effect_at(place);
      mean /= first_totals_(group);
      for (Index place = at(group_starts_, group); place < end; ++place) {
        const Lane deviation = weights[place] * (effect_at(place) - mean);
        for (Index k = 0; k < others; ++k) to.col(levels[place * others + k]) += deviation;
      }
    }
    return product;
  }

  Cells find_cells() const {
    Cells cells;
    SparseSum sum(size_);
    std::vector<std::pair<Index, Double>> found;
    for (Index group = 0; group < first_.levels; ++group) {
      for (Index place = at(group_starts_, group); place < at(group_starts_, group + 1); ++place) {
        for (const Index level : grouped_levels_.col(place))
          sum.add(level, grouped_weights()[place]);
      }
      found.clear();
      sum.drain([&](Index level, Double weight) { found.emplace_back(level, weight); });
      if (found.size() < 2) continue;
      std::ranges::sort(found, {}, &std::pair<Index, Double>::first);
      const Index end = std::ssize(cells.levels) + std::ssize(found);
      for (const auto& [level, weight] : found) {
        cells.levels.push_back(static_cast<std::int32_t>(level));
        cells.entries.push_back({weight, weight / first_totals_(group), end});
      }
      cells.pairs += static_cast<double>(found.size() * found.size()) / 2;
    }
    return cells;
  }

  /// Column a of diag(DᵀWD) less the part that the first factor explains.
  static void add_cells(Index a, const Cells& cells, const GroupLists& by_level, SparseSum& sum) {
    const Index end = at(by_level.starts, a + 1);
    for (Index place = at(by_level.starts, a); place < end; ++place) {
      const Index ahead = by_level.row(std::min(place + 8, end - 1));
      prefetch(&at(cells.entries, ahead));
      prefetch(&at(cells.levels, ahead));
      const Index own = by_level.row(place);
      const auto [weight, share, group_end] = at(cells.entries, own);
      sum.add(a, weight * (1 - share));
      for (Index k = own + 1; k < group_end; ++k)
        sum.add(at(cells.levels, k), -share * at(cells.entries, k).weight);
    }
  }

  /// The rest of that column of DᵀWD: the weight that level a shares with those of later factors.
  void add_crossings(Index a, const std::vector<GroupLists>& rows_by_level, SparseSum& sum) const {
    std::size_t k = 0;
    while (k + 1 < others_.size() && others_[k + 1].start <= a) ++k;
    if (k == rows_by_level.size()) return;
    const GroupLists& lists = rows_by_level[k];
    const Index level = a - others_[k].start;
    for (std::size_t later = k + 1; later < others_.size(); ++later) {
      for (Index place = at(lists.starts, level); place < at(lists.starts, level + 1); ++place)
        sum.add(others_[later].start + (*others_[later].factor)(lists.row(place)),
                weights_(lists.row(place)));
    }
  }

  const Vector<Double>& weights_;
  const EffectFactor& first_;
  std::vector<Other> others_;
  Index size_ = 0;
  Vector<Double> first_totals_;
  Vector<Double> totals_;
  /// The rows in the order of the first factor's levels: a column of their other levels, and their
  /// weights if that order is new.
  std::vector<Index> group_starts_;
  Eigen::Matrix<std::int32_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor> grouped_levels_;
  Vector<Double> reordered_weights_;
};

}  // namespace linreg::detail
