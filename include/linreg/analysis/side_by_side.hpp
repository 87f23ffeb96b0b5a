// Several models as the columns of one table, with standard errors in brackets.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <concepts>
#include <string>
#include <vector>

#include "linreg/core/names.hpp"
#include "linreg/detail/inference/comparison.hpp"

namespace linreg {

struct SideBySideOptions {
  detail::OptionsTag tag = {};
  Names titles = {};  ///< of the models; left empty, they are numbered
  bool markdown = false;
  int digits = 4;  ///< significant ones, from 1 to 17
};

/// Coefficients with the same name share a row.
template <std::same_as<Summary> Statistics = Summary>
std::string side_by_side(const std::vector<Statistics>& summaries,
                         const SideBySideOptions& options = {}) {
  if (summaries.empty()) detail::fail("there are no summaries");
  if (!options.titles.empty() && options.titles.size() != summaries.size())
    detail::fail("there are ", options.titles.size(), " titles for ", summaries.size(),
                 " summaries");
  if (options.digits < 1 || options.digits > 17)
    detail::fail("digits must be from 1 to 17, but is ", options.digits);
  const detail::TextRows rows = detail::comparison_cells(summaries, options.titles, options.digits);
  return options.markdown ? detail::markdown_table(rows) : detail::text_table(rows);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
