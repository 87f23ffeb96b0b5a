// Linked beside the docs' code, so that a definition that is not inline fails the build. The macros
// are those of <windows.h>, which must neither break the headers nor be lost.
#include <cstddef>  // which in libstdc++ undefines the first two

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) < (b) ? (b) : (a))
#define near
#define far
#define small char

#include "linreg/formula.hpp"
#include "linreg/io/json.hpp"
#include "linreg/io/table.hpp"
#include "linreg/linreg.hpp"

static_assert(max(1, 2) == 2 && min(1, 2) == 1 && sizeof(small near far) == 1);
