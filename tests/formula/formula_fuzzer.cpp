// For libFuzzer: ./run fuzz.
#include <cstdint>
#include <cstdlib>

#include "try_formula.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!linreg::test::try_formula({data, data + size})) std::abort();
  return 0;
}
