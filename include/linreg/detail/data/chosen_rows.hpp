// Some rows of the caller's data, in any order.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <span>
#include <vector>

#include "linreg/detail/data/dataset.hpp"
#include "linreg/detail/data/input.hpp"

namespace linreg::detail {

/// Calls `use(view)` on the one that has data.
void visit_stored(const StoredViews& views, const auto& use) {
  const auto attempt = [&]<class Element>(const View<Element>& view) {
    if (view.data != nullptr) use(view);
  };
  attempt(static_cast<const View<float>&>(views));
  attempt(static_cast<const View<double>&>(views));
  attempt(static_cast<const View<long double>&>(views));
}

/// A copy of some rows of stored data, each part in its own type.
class RowsCopy {
 public:
  RowsCopy(const Dataset& data, std::span<const Index> rows)
      : x_(copy(data.x, rows)),
        y_(copy(data.y, rows)),
        weights_(data.weights == nullptr ? nullptr : copy(*data.weights, rows)) {}

  Dataset data() const { return {*x_, *y_, weights_.get()}; }

 private:
  template <class Element>
  struct Owned {
    std::vector<Element> values;
    StoredColumns<Element> columns;

    Owned(const View<Element>& from, std::span<const Index> rows, const char* name)
        : values(rows.size() * static_cast<std::size_t>(from.cols)),
          columns({values.data(), std::ssize(rows), from.cols, 1, std::ssize(rows)}, name) {
      auto next = values.begin();
      for (Index j = 0; j < from.cols; ++j) {
        for (const Index i : rows) *next++ = from(i, j);
      }
    }
  };

  static std::shared_ptr<const Columns> copy(const Columns& columns, std::span<const Index> rows) {
    std::shared_ptr<const Columns> result;
    visit_stored(columns.stored(), [&]<class Element>(const View<Element>& view) {
      const auto owned = std::make_shared<const Owned<Element>>(view, rows, columns.name);
      result = {owned, &owned->columns};
    });
    return result;
  }

  std::shared_ptr<const Columns> x_;
  std::shared_ptr<const Columns> y_;
  std::shared_ptr<const Columns> weights_;
};

/// Those of `rows` in which nothing is NaN.
inline std::vector<Index> complete_rows(const Dataset& data, std::span<const Index> rows) {
  std::vector<Index> kept;
  Buffer<> values(data.width());
  for (const Index i : rows) {
    data.read(i, 1, values.data());
    if (std::none_of(values.data(), values.data() + values.size(),
                     [](double x) { return is_nan(x); }))
      kept.push_back(i);
  }
  return kept;
}

}  // namespace linreg::detail
