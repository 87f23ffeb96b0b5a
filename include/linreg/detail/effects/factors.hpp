// The factors whose effects a fit absorbs, and the counting that their degrees of freedom need.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include "linreg/detail/data/groups.hpp"

namespace linreg::detail {

struct EffectFactor {
  std::vector<std::int32_t> codes;  ///< each row's level
  Index levels = 0;

  Index operator()(Index row) const { return at(codes, row); }
};
using EffectFactors = std::vector<EffectFactor>;

/// A factor has room for every code up to its largest, so that may be at most this, or the rows.
inline constexpr Index most_spare_codes = Index{1} << 24;

template <std::floating_point Scalar>
EffectFactor factor_of(const View<Scalar>& codes) {
  const auto most =
      static_cast<Scalar>(std::min<Index>(std::max(most_spare_codes, codes.rows), INT32_MAX - 1));
  EffectFactor factor{std::vector<std::int32_t>(static_cast<std::size_t>(codes.rows))};
  for (Index i = 0; i < codes.rows; ++i) {
    const bool in_range = is_finite(codes(i)) && codes(i) >= 0 && codes(i) <= most;
    if (!in_range ||
        static_cast<Scalar>(at(factor.codes, i) = static_cast<std::int32_t>(codes(i))) != codes(i))
      fail("a factor's codes must be whole numbers from 0 to ", most, ", but row ", i, " has ",
           codes(i));
    factor.levels = std::max(factor.levels, factor(i) + 1);
  }
  return factor;
}

/// Sets to 0 the weight of each row that is alone in a level, and of each that is then left alone,
/// as fixest does. Its effect fits such a row exactly. Returns how many there were.
template <Deferred Double>
Index drop_singletons(const EffectFactors& factors, Vector<Double>& weights) {
  // With one row left in a level, the exclusive or of its rows' numbers is that row.
  struct Members {
    Index count = 0;
    Index rows = 0;
  };
  std::vector<std::vector<Members>> members;
  std::vector<Index> lonely;
  for (const EffectFactor& factor : factors) {
    std::vector<Members>& own = members.emplace_back(static_cast<std::size_t>(factor.levels));
    for (Index i = 0; i < weights.size(); ++i) {
      if (weights(i) == 0) continue;
      ++at(own, factor(i)).count;
      at(own, factor(i)).rows ^= i;
    }
    for (const Members& level : own) {
      if (level.count == 1) lonely.push_back(level.rows);
    }
  }
  Index dropped = 0;
  while (!lonely.empty()) {
    const Index row = lonely.back();
    lonely.pop_back();
    if (std::exchange(weights(row), 0) == 0) continue;
    ++dropped;
    for (std::size_t k = 0; k < factors.size(); ++k) {
      Members& level = at(members[k], factors[k](row));
      level.rows ^= row;
      if (--level.count == 1) lonely.push_back(level.rows);
    }
  }
  return dropped;
}

/// How many levels have some weight.
template <Deferred Double>
Index levels_in_use(const EffectFactor& factor, const Vector<Double>& weights) {
  std::vector<char> used(static_cast<std::size_t>(factor.levels));
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights(i) > 0) at(used, factor(i)) = 1;
  }
  return std::ranges::count(used, 1);
}

/// `nested` if the rows of each level are all in one cluster, and `same` if no two levels share
/// one.
enum class Nesting : std::uint8_t { crossed, nested, same };

template <Deferred Double>
Nesting nesting_of(const EffectFactor& factor, const std::vector<Index>& clusters,
                   const Vector<Double>& weights) {
  std::vector<Index> cluster_of(static_cast<std::size_t>(factor.levels), -1);
  for (Index i = 0; i < std::ssize(clusters); ++i) {
    if (weights(i) == 0) continue;
    const Index before = std::exchange(at(cluster_of, factor(i)), at(clusters, i));
    if (before >= 0 && before != at(clusters, i)) return Nesting::crossed;
  }
  std::erase(cluster_of, -1);
  std::ranges::sort(cluster_of);
  return std::ranges::adjacent_find(cluster_of) == cluster_of.end() ? Nesting::same
                                                                    : Nesting::nested;
}

}  // namespace linreg::detail
