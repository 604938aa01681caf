// Builds a unit from a recorded plan, with scripts in place of every tool. It starts no process.
#pragma once

#include "compilers/nvcc/build.h"
#include "tests/engine/one_call.h"
#include "tests/engine/scripted_executor.h"

namespace nvcc_lite::testing {

// A unit's source, and how the scripted tools react to it.
struct ScriptedUnit {
  std::string host_code = "int host() { return 1; }";
  std::string kernel = "__attribute__((global)) void k() {}"; // What the PTX is made from.
  std::string only_for_devices{};
  unsigned first_line = 1;

  std::string id_tail = "_Z4hostv";
  std::string visible_symbol{};                  // "ID" in it stands for the module id.
  bool fatbin_is_odd = false;                    // Then it cannot be spliced.
  std::map<std::string, std::string> warnings{}; // By a step's label.
  std::map<std::string, std::string> errors{};
};

class ScriptedToolkit {
public:
  ScriptedToolkit();

  // `flags` is the start of a heading in tests/nvcc/plans/`version`.txt.
  void use_plan(std::string_view version, std::string_view flags);
  BuildOutcome build();

  // The steps that the last build ran, sorted, as "cicc sm_80, host". Passes and self-checks are
  // left out.
  std::string steps() const;
  unsigned count(const std::string& label) const;

  ScriptedUnit unit;
  Settings settings;
  bool has_spare_cores = true;
  bool fails_self_checks = false;
  Accesses inputs; // On which the last build's whole result depends.

private:
  class Machine;

  Result<StepResult> run(const Step& step, ScratchFolder& scratch);
  std::string output_of(const Step& step, const std::string& name) const;
  std::string text_for(const std::string& arch) const;

  Lasting lasting_;
  Plan plan_;
  SelfChecks::Verdicts verdicts_{16};
  HeaderShelf headers_;
  std::mutex mutex_;
  Words ran_;
};

} // namespace nvcc_lite::testing
