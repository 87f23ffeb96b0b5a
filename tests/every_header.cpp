// Linked beside the docs' code, so that a definition that is not inline fails the build.
#include "linreg/formula.hpp"
#include "linreg/io/json.hpp"
#include "linreg/io/table.hpp"
#include "linreg/linreg.hpp"
