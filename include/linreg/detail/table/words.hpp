// A column of texts, held as its distinct texts and a code for each row.
#pragma once

#include <cstdint>
#include <functional>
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

/// Numbers texts as they come. It keeps only views of them, in one flat table, since a lookup for
/// each cell is most of what reading a category costs.
class Dictionary {
 public:
  Code code_of(std::string_view text) {
    Code& slot = slot_of(text);
    if (slot != vacant) return slot;
    const auto code = static_cast<Code>(texts_.size());
    slot = code;
    texts_.push_back(text);
    if (4 * texts_.size() > slots_.size()) grow();
    return code;
  }
  const std::vector<std::string_view>& texts() const { return texts_; }

 private:
  static constexpr Code vacant = -1;

  Code& slot_of(std::string_view text) {
    for (std::size_t place = std::hash<std::string_view>()(text);; ++place) {
      Code& slot = slots_[place & (slots_.size() - 1)];
      if (slot == vacant || at(texts_, slot) == text) return slot;
    }
  }
  void grow() {
    slots_.assign(4 * slots_.size(), vacant);
    for (Code code = 0; const std::string_view text : texts_) slot_of(text) = code++;
  }

  std::vector<Code> slots_ = std::vector<Code>(16, vacant);
  std::vector<std::string_view> texts_;
};

}  // namespace linreg::detail
