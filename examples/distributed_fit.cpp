// One regression over many files and many processes: each rank streams its share of the files into
// moments, and only those are exchanged.
//
//   mpiexec -n 4 distributed_fit --target Load part1.csv part2.csv ...
#include <linreg/analysis/summary.hpp>
#include <linreg/io/table.hpp>
#include <linreg/mpi.hpp>
#include <linreg/solvers/fit.hpp>

#include "support/program.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  CLI::App app("Fits a data set that is split over several files, a share to each MPI rank");
  std::vector<std::string> files;
  std::string target;
  std::vector<std::string> features;
  app.add_option("files", files, "Tables with the same columns")->required();
  app.add_option("--target", target, "The column to predict")->required();
  app.add_option("--features", features,
                 "The columns to predict it from; by default, all the others")
      ->delimiter(',')
      ->allow_extra_args(false);
  const int status = example::run(app, argc, argv, [&] {
    if (features.empty()) {
      const linreg::Table head = linreg::TableReader(files[0]).next(1).value();
      features = head.names();
      features.erase(features.begin() + head.position(target));
    }
    linreg::Moments<double> moments(std::ssize(features));
    for (auto k = static_cast<std::size_t>(rank); k < files.size();
         k += static_cast<std::size_t>(ranks)) {
      linreg::TableReader reader(files[k]);
      while (const auto chunk = reader.next())
        moments.add(chunk->matrix(features), chunk->column(target));
    }
    linreg::all_reduce(moments, MPI_COMM_WORLD);
    if (rank == 0) std::cout << linreg::summarize(linreg::fit(moments), features);
  });
  // The other ranks would wait for ever for one that has failed.
  if (status != 0) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
  return status;
}
