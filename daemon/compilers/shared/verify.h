// The `verify` setting: runs the plain compiler as well, and compares.
#pragma once

#include "compilers/shared/outputs.h"

#include <functional>

namespace nvcc_lite {

// Draws by the share that the setting gives.
bool chosen_for_verifying(const Job& job);

// Where the plain compiler is to write, in the step's folder.
inline constexpr std::string_view verify_output = "plain.out";
inline constexpr std::string_view verify_depfile = "plain.d";

struct PlainRun {
  Words arguments;
  bool writes_depfile = false;
  bool passes_skipped = false; // Then the plain compiler may say more, and read more.
  // Says how the plain output differs from ours, or nothing.
  std::function<std::optional<std::string>(std::string_view plain)> compare{};
};

// On a difference, adds a loud message to `otherwise` and refuses.
std::optional<Refusal> verify(Job& job, const Product& ours, const PlainRun& plain,
                              Reply& otherwise);

// Compares the names that a linker sees. `ignored` picks those that may differ.
std::optional<std::string> compare_symbols(std::string_view ours, std::string_view plain,
                                           const std::function<bool(std::string_view)>& ignored);

} // namespace nvcc_lite
