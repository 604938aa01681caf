// One build, picked out of the journal, and the sums that the report shows of it.
#pragma once

#include "common/stats/record.h"

namespace nvcc_lite {

// A pause of this many seconds, with no call in progress, ends a build.
inline constexpr double build_gap_seconds = 30;

// Both return the calls in the order in which they began. A cluster of calls that name no source,
// such as a lone `nvcc --version`, is not a build.
std::vector<CompileRecord> last_build(std::vector<CompileRecord> journal);
std::vector<CompileRecord> calls_since(std::vector<CompileRecord> journal, double time);

struct Cost {
  std::string name;
  std::int64_t count = 0; // Of steps that ran, or of calls.
  std::int64_t reused = 0;
  double cpu_seconds = 0; // Of what ran.
  std::uint64_t peak_bytes = 0;
};

struct MemoryLevel {
  double time = 0;         // Seconds after the build began.
  std::uint64_t bytes = 0; // The peaks of the steps running then, added up: an upper bound.
};

struct CallLanes {
  std::size_t call = 0;
  std::vector<std::size_t> steps{}; // One for each step; 0 for those that did not run.
};

struct Build {
  explicit Build(std::vector<CompileRecord> in_order); // Not empty.

  std::vector<CompileRecord> calls;
  double start = 0; // Seconds since the epoch.
  double seconds = 0;
  double cpu_seconds = 0;

  // The costliest first, except that archs go from the oldest.
  std::vector<Cost> by_step;
  std::vector<Cost> by_arch;
  std::vector<Cost> by_cause;     // A call with two causes counts under both.
  std::vector<Cost> by_header;    // Likewise, for the changed files other than a unit's own source.
  std::vector<Cost> by_early_end; // For each include that ends a shared start: the time lost.
  std::vector<Cost> by_bypass;
  std::vector<Cost> spared_by_trimming; // For each arch: the steps that a build for it alone skips.

  std::vector<MemoryLevel> memory;
  std::vector<CallLanes> lanes; // For each call. Nothing overlaps within a lane.
};

} // namespace nvcc_lite
