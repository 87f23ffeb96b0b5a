// What the fuzzer does with an input, and what the tests do with the inputs that it has found.
#pragma once

#include <sstream>
#include <string>

#include "linreg/io/table.hpp"

namespace linreg::test {

/// Returns false if the table is read differently in chunks. Only InvalidInput is an allowed
/// refusal.
inline bool read_every_way(const std::string& text) {
  const auto attempt = [](const auto& use) {
    try {
      use();
      return true;
    } catch (const InvalidInput&) {
      return false;
    }
  };
  bool consistent = true;
  attempt([&] {
    std::istringstream whole(text);
    const Table table = read_table(whole);
    attempt([&] { table.drop_missing().matrix(); });
    for (Index j = 0; j < std::min<Index>(table.columns(), 8); ++j) {
      table.is_numeric(j);
      attempt([&] { consistent = consistent && table.column(j).allFinite(); });
      attempt([&] { table.categories(j); });
      attempt([&] { table.dates(j); });
    }
    std::istringstream again(text);
    Index rows = 0;
    const bool read = attempt([&] {
      TableReader reader(again);
      while (const auto chunk = reader.next(16)) rows += chunk->rows();
    });
    consistent = consistent && read && rows == table.rows();
  });
  return consistent;
}

}  // namespace linreg::test
