// Short cut: cudafe++ and cicc resume from a process that has already read the start of their text.
//
// Nine tenths of a small unit's text are headers that its neighbours, and its own last version,
// have just read. The executor can park a tool part of the way through its input, and fork it for
// each text that starts alike (see engine/parking). This is the compiler's part of that: it makes
// the units' texts and arguments start alike, and puts the unit's own name back afterwards.
#pragma once

#include "compilers/nvcc/plan/module_id.h"
#include "compilers/nvcc/self_checks.h"

namespace nvcc_lite {

// Whether the setting allows it, and this toolkit's front ends give the same when they are resumed.
bool parking_works(const Unit& unit, SelfChecks& checks);

// `text` names the step's input.
void make_resumable(Step& front_end, const std::string& text, const Unit& unit,
                    const ModuleNaming& naming, ScratchFolder& scratch);

// With the source's name in place of the one that all units were given.
std::string generated_code_for_unit(std::string_view generated, const ModuleNaming& naming);
Result<StepResult> result_for_unit(Result<StepResult> front_end, const ModuleNaming& naming);

} // namespace nvcc_lite
