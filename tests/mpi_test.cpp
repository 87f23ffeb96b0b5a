// Run under mpiexec with any number of ranks. Each rank exits with the number of its failed checks.
#include "linreg/mpi.hpp"

#include <iostream>
#include <numeric>

#include "linreg/formula.hpp"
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

  // Each rank has a level of its own.
  const Table table = Table()
                          .with("x", X.col(1))
                          .with("y", y)
                          .with("part", (ramp(1200) / (1200 / holders)).array().floor());
  FormulaMoments by_formula(table, "y ~ factor(part) * poly(x, 2)");
  std::vector<Index> rows(holder >= 0 ? static_cast<std::size_t>(1200 / holders) : 0);
  std::iota(rows.begin(), rows.end(), 1200 / holders * holder);
  by_formula.add(table.take(rows));
  all_reduce(by_formula, MPI_COMM_WORLD);
  const auto reduced = fit(by_formula);
  check(worst_error(parameters(reduced), parameters(fit(table, reduced.formula()))) < 1e-10,
        "a formula's fit is that of one process");

  const auto refuses = [](Index columns, MPI_Comm communicator) {
    Moments<double> empty(columns);
    try {
      all_reduce(empty, communicator);
    } catch (const InvalidInput&) {
      return true;
    }
    return false;
  };
  check(refuses(rank == 1 ? 3 : 2, MPI_COMM_WORLD) == (ranks > 1),
        "ranks that disagree all get an error");
  check(refuses(2, MPI_COMM_NULL), "a null communicator is refused");
  if (ranks > 1) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &bridge);
    check(refuses(2, bridge), "an intercommunicator is refused");
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&half);
  }
  MPI_Finalize();
  check(refuses(2, MPI_COMM_WORLD), "a call after MPI_Finalize is refused");
  return failures;
}
