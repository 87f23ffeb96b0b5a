// A dot product as a plain loop, and through the vectorized kernel. The loop must wait for each
// addition before the next; the kernel keeps many in flight, on every core, until memory is the
// limit.
#include <algorithm>
#include <chrono>
#include <linreg/core/loss.hpp>

#include "support/program.hpp"
#include "support/random.hpp"

namespace {

[[gnu::noinline]] double plain_dot(const Eigen::VectorXd& u, const Eigen::VectorXd& v) {
  double sum = 0;
  for (Eigen::Index i = 0; i < u.size(); ++i) sum += u(i) * v(i);
  return sum;
}

double median_milliseconds(const std::string& name, const auto& dot) {
  std::vector<double> times;
  volatile double result = 0;  // so that no repeat is optimised away
  for (int repeat = 0; repeat < 21; ++repeat) {
    const auto before = std::chrono::steady_clock::now();
    result = dot();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - before)
            .count());
  }
  std::ranges::sort(times);
  example::show(name, example::text(result, 12) + " in " + example::text(times[10], 3) + " ms");
  return times[10];
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Times a dot product as a plain loop and through the vectorized kernel");
  Eigen::Index size = 10'000'000;
  app.add_option("--size", size, "The length of the vectors")
      ->check(CLI::Range(1, 1'000'000'000))
      ->capture_default_str();
  return example::run(app, argc, argv, [&] {
    example::Random random(1);
    const Eigen::VectorXd u = random.uniforms(size, 0, 1);
    const Eigen::VectorXd v = random.uniforms(size, 0, 1);
    example::heading("The dot product of two random vectors of " + std::to_string(size));
    const double plain = median_milliseconds("plain loop", [&] { return plain_dot(u, v); });
    const double fast =
        median_milliseconds("linreg::dot on " + std::string(linreg::instruction_set()),
                            [&] { return linreg::dot(u, v); });
    example::show("ratio", example::text(plain / fast, 3));
  });
}
