// For libFuzzer: ./run fuzz. Put what it finds in corpus/, which the tests replay.
#include <cstdint>
#include <cstdlib>

#include "read_every_way.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!linreg::test::read_every_way({data, data + size})) std::abort();
  return 0;
}
