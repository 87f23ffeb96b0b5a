// Prints the tables of docs/performance.md, or those of the sections that are named.
#include <algorithm>

#include "harness.hpp"

int main(int argc, char** argv) {
  using Section = std::pair<std::string, void (*)()>;
  const std::vector<Section> sections{
      {"fit", bench::fit_section},
      {"real", bench::real_section},
      {"odd", bench::odd_shapes_section},

#if !defined(LINREG_MAX_INSTRUCTION_SET)  // the build for AVX2 has only those
      {"hard", bench::hard_data_section},
      {"textbook", bench::textbook_section},
      {"statistics", bench::statistics_section},
      {"curves", bench::curves_section},
      {"objectives", bench::objectives_section},
      {"costs", bench::costs_section},
      {"scale", bench::scale_section},
      {"sparse", bench::sparse_section},
      {"formulas", bench::formulas_section},
      {"smooths", bench::smooths_section},
      {"small", bench::small_section},
      {"effects", bench::effects_section},
      {"files", bench::files_section},
      {"memory", bench::memory_section},
      {"survey", bench::survey_section},
      {"compile", bench::compile_section},
      {"accuracy", bench::accuracy_section},
#endif
  };
  try {
    for (int k = 1; k < argc; ++k) {
      const auto section = std::ranges::find(sections, argv[k], &Section::first);
      if (section == sections.end())
        throw linreg::Error(bench::concat("there is no section named ", argv[k]));
      section->second();
    }
    for (const Section& section : sections) {
      if (argc == 1 && section.first != "accuracy") section.second();
    }
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}
