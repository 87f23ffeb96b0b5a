// What it costs to compile a file that calls `fit`.
#include <cstdlib>

#include "peers.hpp"

namespace bench {
namespace {

const std::string compiler = LINREG_COMPILER " -std=c++20 -O2 -fopenmp -I'" LINREG_SOURCE_DIR
                                             "/include' -I'" LINREG_EIGEN_DIR "'";

void run(const std::string& arguments) {
  const std::string command =
      concat("cd '", scratch_folder().string(), "' && ", compiler, " ", arguments);
  if (std::system(command.c_str()) != 0)  // NOLINT(concurrency-mt-unsafe): one thread is running
    throw linreg::Error("this failed: " + command);
}

Contestant compiling(const std::string& name, const std::string& header,
                     const std::string& slopes) {
  const std::string file = concat(std::hash<std::string>()(name) / 2, ".cpp");
  std::ofstream(scratch_folder() / file)
      << "#include " << header
      << "\nEigen::VectorXd f(const Eigen::MatrixXd& X, const Eigen::VectorXd& y) { return "
      << slopes << "; }\n";
  return native(name, [=] {
    run("-c " + file);
    return 0;
  });
}

}  // namespace

void compile_section() {
  table("Compiling a file with one fit, at `-O2`",
        {"It includes", "Time", "Over Eigen's pivoted QR (target)"});
  std::ofstream(scratch_folder() / "precompiled.hpp") << "#include <linreg/linreg.hpp>\n";
  run("-x c++-header precompiled.hpp");
  const std::string fit = "linreg::fit(X, y).coefficients()";
  const std::vector<Contestant> files{
      compiling("`Eigen/Dense`, for the QR", "<Eigen/Dense>", "X.colPivHouseholderQr().solve(y)"),
      compiling("`linreg/solvers/fit.hpp`", "<linreg/solvers/fit.hpp>", fit),
      compiling("`linreg/linreg.hpp`", "<linreg/linreg.hpp>", fit),
      compiling("The same, precompiled", "\"precompiled.hpp\"", fit)};
  const std::vector<double> targets{0, 1, 1.2, 0};  // the second is what version 0.1.0 took

  // The least of three turns, since noise only adds.
  std::vector<double> seconds(files.size(), 1e9);
  for (int turn = 0; turn < 3; ++turn) {
    for (std::size_t k = 0; k < files.size(); ++k)
      seconds[k] = std::min(seconds[k], files[k].turn().seconds);
  }
  for (std::size_t k = 0; k < files.size(); ++k)
    row({files[k].name, duration(seconds[k]),
         k == 0 ? "" : against(seconds[k] / seconds[0], targets[k], true)});
}

}  // namespace bench
