// Merges moments up a binary tree in order of rank, and broadcasts the result.
#pragma once

#include <mpi.h>
#include <array>
#include <charconv>
#include <concepts>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/moments.hpp"
#include "linreg/detail/moments/flat_sums.hpp"

namespace linreg::detail {

inline void check_mpi(int status, const char* call) {
  if (status != MPI_SUCCESS) fail<Error>(call, " failed with MPI error ", status);
}

/// MPI would end the program on any of these.
inline void check_communicator(MPI_Comm communicator) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) fail("all_reduce needs MPI_Init to have been called");
  int finished = 0;
  MPI_Finalized(&finished);
  if (finished != 0) fail("all_reduce cannot run after MPI_Finalize");
  if (communicator == MPI_COMM_NULL) fail("all_reduce was given MPI_COMM_NULL");
  int joins_two_groups = 0;
  check_mpi(MPI_Comm_test_inter(communicator, &joins_two_groups), "MPI_Comm_test_inter");
  if (joins_two_groups != 0)
    fail("all_reduce was given an intercommunicator; join its groups with MPI_Intercomm_merge");
}

/// A duplicate of the caller's communicator, so that these messages cannot meet the caller's own.
class PrivateCommunicator {
 public:
  explicit PrivateCommunicator(MPI_Comm original) {
    check_mpi(MPI_Comm_dup(original, &handle_), "MPI_Comm_dup");
  }
  PrivateCommunicator(const PrivateCommunicator&) = delete;
  PrivateCommunicator& operator=(const PrivateCommunicator&) = delete;
  ~PrivateCommunicator() { MPI_Comm_free(&handle_); }

  MPI_Comm get() const { return handle_; }

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
};

template <std::floating_point Scalar>
void reduce_over(Moments<Scalar>& moments, MPI_Comm communicator) {
  check_communicator(communicator);
  const PrivateCommunicator own(communicator);
  const auto columns = static_cast<int>(moments.columns());
  const auto targets = static_cast<int>(moments.targets());
  std::array<int, 4> most{columns, -columns, targets, -targets};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, most.data(), 4, MPI_INT, MPI_MAX, own.get()),
            "MPI_Allreduce");
  if (most[0] != -most[1] || most[2] != -most[3]) {
    fail("the ranks disagree: they have from ", -most[1], " to ", most[0], " columns, and from ",
         -most[3], " to ", most[2], " targets");
  }

  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(own.get(), &rank);
  MPI_Comm_size(own.get(), &ranks);
  Moments<Scalar> total = moments;
  std::vector<double> flat = FlatSums::flatten(sums_of(total));
  const auto count = static_cast<int>(flat.size());
  const auto received = [&] {
    return Access::make<Moments<Scalar>>(FlatSums::unflatten(flat, columns, targets));
  };
  for (int distance = 1; distance < ranks; distance *= 2) {
    if (rank % (2 * distance) != 0) {
      check_mpi(MPI_Send(flat.data(), count, MPI_DOUBLE, rank - distance, 0, own.get()),
                "MPI_Send");
      break;
    }
    if (rank + distance >= ranks) continue;
    check_mpi(
        MPI_Recv(flat.data(), count, MPI_DOUBLE, rank + distance, 0, own.get(), MPI_STATUS_IGNORE),
        "MPI_Recv");
    total.merge(received());
    flat = FlatSums::flatten(sums_of(total));
  }
  check_mpi(MPI_Bcast(flat.data(), count, MPI_DOUBLE, 0, own.get()), "MPI_Bcast");
  MomentSums merged = FlatSums::unflatten(flat, columns, targets);
  // The flat list has room for only one ε.
  std::vector<double> epsilons;
  for (Index j = 1; j <= columns; ++j) epsilons.push_back(sums_of(moments).epsilon(j));
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, epsilons.data(), columns, MPI_DOUBLE, MPI_MAX, own.get()),
            "MPI_Allreduce");
  for (Index j = 1; j <= columns; ++j)
    merged.set_epsilon(j, epsilons[static_cast<std::size_t>(j - 1)]);
  moments = Access::make<Moments<Scalar>>(std::move(merged));
}

/// The texts of all ranks, in order of rank.
inline std::vector<std::string> gather_texts(const std::vector<std::string>& texts,
                                             MPI_Comm communicator) {
  std::string own;
  for (const std::string& text : texts) own += concat(text.size(), ":", text);
  int ranks = 0;
  MPI_Comm_size(communicator, &ranks);
  const auto size = static_cast<int>(own.size());
  std::vector<int> sizes(static_cast<std::size_t>(ranks));
  check_mpi(MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, communicator),
            "MPI_Allgather");
  std::vector<int> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string all(static_cast<std::size_t>(starts.back()) + static_cast<std::size_t>(sizes.back()),
                  ' ');
  check_mpi(MPI_Allgatherv(own.data(), size, MPI_CHAR, all.data(), sizes.data(), starts.data(),
                           MPI_CHAR, communicator),
            "MPI_Allgatherv");

  std::vector<std::string> result;
  for (const char* next = all.data(); next != all.data() + all.size();) {
    std::size_t length = 0;
    const char* const colon = std::from_chars(next, all.data() + all.size(), length).ptr;
    result.emplace_back(colon + 1, length);
    next = colon + 1 + length;
  }
  return result;
}

/// For the state of a `FormulaMoments`.
void reduce_formula_over(auto& sums, MPI_Comm communicator) {
  check_communicator(communicator);
  const PrivateCommunicator own(communicator);
  sums.merge_ranks(
      [&](const std::vector<std::string>& texts) { return gather_texts(texts, own.get()); },
      [&](Moments<double>& moments) { reduce_over(moments, own.get()); });
}

}  // namespace linreg::detail
