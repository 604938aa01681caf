// Short cut: cudafe++ and cicc resume from a process that has already read the start of their text.
//
// Nine tenths of a small unit's text are headers that its neighbours, and its own last version,
// have just read. The executor can park a tool part of the way through its input, and fork it for
// each text that starts alike (see engine/parking). This is the compiler's part of that.
//
// A parked process must have seen nothing of its own unit, not even its name. So all units go by
// the same one, in their arguments and line markers, and get their own back in the results:
//
//   nvcc-lite-unit.cu(7): warning #177-D  becomes  scale.cu(7): warning #177-D
//   _GLOBAL__N__<hash>_7_unit_cu_k        becomes  _GLOBAL__N__<hash>_8_scale_cu_k
#pragma once

#include "compilers/nvcc/plan/module_id.h"
#include "compilers/nvcc/self_checks.h"
#include "compilers/nvcc/text.h"

namespace nvcc_lite {

// Whether the setting allows it, and this toolkit's front ends give the same when they are resumed.
bool parking_works(const Unit& unit, SelfChecks& checks);

// False where the source's name would reach a place from which it cannot be put back. Such a unit
// can still resume from its own earlier versions.
bool can_go_nameless(const Plan& plan, const Text& text);

// `text` names the step's input.
void make_resumable(Step& front_end, const std::string& text, const Unit& unit,
                    const ModuleNaming& naming, ScratchFolder& scratch);

// What a front end would have given, had it been told the unit's name.
Result<StepResult> with_own_name(Result<StepResult> front_end, const ModuleNaming& naming,
                                 ScratchFolder& scratch);
// The same for the module id. It is left until after the cache, so that one run of cudafe++ serves
// for either scope.
Result<StepResult> with_own_id(StepResult cudafe, const ModuleNaming& naming,
                               ScratchFolder& scratch);

} // namespace nvcc_lite
