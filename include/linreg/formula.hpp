// Models straight from a table, with R's formulas; and all of linreg.hpp and io/table.hpp.
#pragma once

#include "linreg/formula/curves.hpp"
#include "linreg/formula/fits.hpp"
#include "linreg/formula/language.hpp"
#include "linreg/formula/model.hpp"
#include "linreg/formula/moments.hpp"
#include "linreg/formula/statistics.hpp"
#include "linreg/formula/validation.hpp"
#include "linreg/io/table.hpp"
#include "linreg/linreg.hpp"
