// Merges the moments of all ranks of an MPI communicator. Link against MPI to use it.
//
// Each message holds about (columns + targets)² doubles, however many rows there were. Moments
// merge up a binary tree in order of rank, and the result is broadcast, so every rank has the same
// bits.
#pragma once
#include "linreg/detail/platform/hide_macros.hpp"

#include <mpi.h>
#include <concepts>

#include "linreg/core/moments.hpp"
#include "linreg/detail/mpi/reduce.hpp"

namespace linreg {

/// Replaces each rank's moments by those of all ranks. Every rank must call it, even with no rows.
/// If they disagree on the columns or targets, all throw InvalidInput.
template <std::floating_point Scalar>
void all_reduce(Moments<Scalar>& moments, MPI_Comm communicator) {
  detail::reduce_over(moments, communicator);
}

class FormulaMoments;

/// Likewise for a formula's. The ranks may have seen different levels.
void all_reduce(std::same_as<FormulaMoments> auto& moments, MPI_Comm communicator) {
  detail::reduce_formula_over(detail::Access::state(moments), communicator);
}

}  // namespace linreg

#include "linreg/detail/platform/restore_macros.hpp"
