// Small trials of the undocumented behaviour that the short cuts lean on. Each runs once for a
// toolkit, when it is first needed, and a pass is stored in the cache.
#pragma once

#include "compilers/nvcc/plan/toolkit.h"

namespace nvcc_lite {

struct Abilities {
  bool takes_seed = false;     // The front end takes --frandom-seed.
  bool ignores_layout = false; // Moved lines, another file name and pruning leave the PTX alone.
};

Result<Abilities> find_abilities(const Workshop& shop, const Toolkit& toolkit, const Plan& plan);

// A small unit with a template kernel, and code that it does not use.
extern const std::string_view sample_unit;
Step sample_step(const Workshop& shop, const Toolkit& toolkit, const Plan& plan,
                 std::string_view text);

// A trial that the toolkit rejects has failed. One that could not be run is a failure.
Result<bool> passes_self_check(const Workshop& shop, const Toolkit& toolkit, std::string_view name,
                               const std::function<Result<bool>()>& trial);

} // namespace nvcc_lite
