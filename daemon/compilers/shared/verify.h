// The `verify` setting: runs the plain compiler as well, and compares.
#pragma once

#include "compilers/shared/elf.h"
#include "compilers/shared/outputs.h"
#include "engine/results/step_runner.h"

#include <functional>

namespace nvcc_lite {

// Draws by the share that the setting gives.
bool chosen_for_verifying(const Settings& settings);

// Where the plain compiler is to write, in the step's folder.
inline constexpr std::string_view verify_output = "plain.out";
inline constexpr std::string_view verify_depfile = "deps";

struct PlainRun {
  Words arguments;
  bool writes_depfile = false;
  bool passes_skipped = false; // Then the plain compiler may say more, and read more.
  bool has_threads = false;    // Then it says things in any order.
  // Says how the plain output differs from ours, or nothing.
  std::function<std::optional<std::string>(std::string_view plain)> compare{};
};

// Runs the plain compiler, and says how its result differs from ours, or nothing.
Result<std::optional<std::string>> find_difference(StepRunner& steps, const Pace& pace,
                                                   const std::string& compiler, const Product& ours,
                                                   const PlainRun& plain);

// Compares the names that a linker sees.
std::optional<std::string> compare_linker_symbols(std::string_view ours, std::string_view plain);

} // namespace nvcc_lite
