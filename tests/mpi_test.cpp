// Run under mpiexec with any number of ranks. Each rank exits with the number of its failed checks.
#include "linreg/mpi.hpp"

#include <iostream>

#include "linreg/solvers/fit.hpp"
#include "support/data.hpp"

int main(int argc, char** argv) {
  using namespace linreg;
  using namespace linreg::test;
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int failures = 0;
  const auto check = [&](bool holds, const char* fact) {
    if (!holds)
      std::cerr << "rank " << rank << " of " << ranks << ": it is not so that " << fact << "\n";
    failures += holds ? 0 : 1;
  };

  Random random(1);
  Mat X = random.conditioned(1200, 5, 1e6);
  X.col(0) += ramp(1200, 1.7e9);
  const Vec y = X * random.normal(5) + random.normal(1200);
  const int holders = std::max(ranks - 1, 1);  // rank 0 has no rows, unless it is alone
  const int holder = rank - (ranks - holders);
  Moments<double> moments(5);
  if (holder >= 0)
    moments.add(X.middleRows(Index{1200} / holders * holder, 1200 / holders),
                y.segment(Index{1200} / holders * holder, 1200 / holders));
  all_reduce(moments, MPI_COMM_WORLD);
  const Vec own = parameters(fit(moments));
  check(moments.rows() == 1200 && worst_error(own, parameters(fit(X, y))) < 1e-12,
        "the fit is that of one process");
  Vec first = own;
  MPI_Bcast(first.data(), 6, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  check(own == first, "every rank has the same bits");

  Moments<double> odd(rank == 1 ? 3 : 2);
  bool refused = false;
  try {
    all_reduce(odd, MPI_COMM_WORLD);
  } catch (const InvalidInput&) {
    refused = true;
  }
  check(refused == (ranks > 1), "ranks that disagree all get an error");
  MPI_Finalize();
  return failures;
}
