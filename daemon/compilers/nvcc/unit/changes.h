// Names the declarations that made a unit compile again, for `explain`.
#pragma once

#include "compilers/shared/driver.h"
#include "source/pruning.h"

namespace nvcc_lite {

// Compares what is kept now with what the unit's last compile kept.
void note_changed_declarations(const Workshop& shop, std::vector<KeptDeclaration> kept);

} // namespace nvcc_lite
