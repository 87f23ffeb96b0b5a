// The peak memory of one call, as Linux reports it.
#pragma once

#include <malloc.h>

#include <fstream>
#include <string>

#include "harness.hpp"

namespace bench {

inline double status_megabytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kilobytes = 0; word == field && status >> kilobytes) return kilobytes / 1024;
  }
  throw linreg::Error("cannot read " + field);
}

/// The time, and the most resident memory beyond what was in use before.
std::string cost_of(const auto& work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // resets the peak
  const double before = status_megabytes("VmRSS:");
  const auto start = std::chrono::steady_clock::now();
  keep(work());
  const double seconds = seconds_since(start);
  return concat(duration(seconds), ", ",
                std::max(0L, std::lround(status_megabytes("VmHWM:") - before)), " MB");
}

}  // namespace bench
