// A column of texts, held as its distinct texts and a code for each row.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "linreg/detail/base/view.hpp"

namespace linreg::detail {

using Code = std::int32_t;

struct CodedTexts {
  std::vector<std::string> texts;
  std::vector<Code> codes;

  const std::string& text(Index row) const { return at(texts, at(codes, row)); }
};

/// Numbers texts as they come, in one flat table, since a lookup for each cell is most of what
/// reading a category costs. `Text` is a string, or a view of one that outlives this.
template <std::convertible_to<std::string_view> Text>
class Dictionary {
 public:
  std::optional<Code> find(std::string_view text) const {
    const Code code = slots_[slot_of(text)];
    return code == vacant ? std::nullopt : std::optional(code);
  }
  /// Even if it is known, but `find` then still gives the first.
  Code append(std::string_view text) {
    const auto code = static_cast<Code>(texts_.size());
    texts_.emplace_back(text);
    enter(code);
    if (4 * texts_.size() > slots_.size()) grow();
    return code;
  }
  Code code_of(std::string_view text) {
    const Code code = slots_[slot_of(text)];
    return code == vacant ? append(text) : code;
  }
  const std::vector<Text>& texts() const { return texts_; }

 private:
  static constexpr Code vacant = -1;

  std::size_t slot_of(std::string_view text) const {
    for (std::size_t place = std::hash<std::string_view>()(text);; ++place) {
      const std::size_t slot = place & (slots_.size() - 1);
      if (slots_[slot] == vacant || at(texts_, slots_[slot]) == text) return slot;
    }
  }
  void enter(Code code) {
    if (Code& slot = slots_[slot_of(at(texts_, code))]; slot == vacant) slot = code;
  }
  void grow() {
    slots_.assign(4 * slots_.size(), vacant);
    for (Code code = 0; code < std::ssize(texts_); ++code) enter(code);
  }

  std::vector<Code> slots_ = std::vector<Code>(16, vacant);
  std::vector<Text> texts_;
};
using ViewDictionary = Dictionary<std::string_view>;

}  // namespace linreg::detail
