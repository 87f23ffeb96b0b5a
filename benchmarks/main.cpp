// Runs all the sections, or those that are named. Each writes its tables to benchmarks/results/.
#include <algorithm>
#include <memory>
#include <sstream>

#include "harness.hpp"

namespace {

using Section = std::pair<std::string, void (*)()>;

/// The old results stay if it fails.
void run(const Section& section) {
  std::cerr << "Timing " << section.first << "\n";
  std::stringbuf tables;
  std::streambuf* const console = std::cout.rdbuf(&tables);
  const std::unique_ptr<std::streambuf, void (*)(std::streambuf*)> restore(
      console, [](std::streambuf* old) { std::cout.rdbuf(old); });
  section.second();
  std::ostream(console) << tables.str() << std::flush;
  if (section.first == "accuracy") return;  // whose table is in docs/accuracy.md
#if defined(LINREG_MAX_INSTRUCTION_SET)
  const std::string name = section.first + "_avx2";
#else
  const std::string& name = section.first;
#endif
  std::ofstream out(LINREG_SOURCE_DIR "/benchmarks/results/" + name + ".md");
  out << "Written by the benchmark. [The method](../../docs/performance.md#method) explains the "
         "columns.\n"
      << tables.str();
  if (!out.flush()) throw linreg::Error("cannot write the results of " + name);
}

}  // namespace

int main(int argc, char** argv) {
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
      run(*section);
    }
    for (const Section& section : sections) {
      if (argc == 1 && section.first != "accuracy") run(section);
    }
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}
