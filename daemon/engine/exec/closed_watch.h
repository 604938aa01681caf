// Proves that a closed step is closed, where its tool is given flags that are not known.
#pragma once

#include "base/result.h"
#include "engine/step/step.h"

namespace nvcc_lite {

// From now on the step is watched, and so is neither parked nor sent to another machine.
void watch_closed_step(Step& step);
bool is_watched_closed_step(const Step& step);

// Fails if the run has touched a file that the step does not declare. `own_folder` is the step's,
// and lies within `scratch`.
Status check_stayed_closed(const Step& step, const Accesses& accesses,
                           const std::string& own_folder, std::string_view scratch);

} // namespace nvcc_lite
