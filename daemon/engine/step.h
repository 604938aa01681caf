// A step as a value: one run of one tool, from named inputs to named outputs.
#pragma once

#include "base/digest.h"
#include "common/record.h"
#include "engine/process.h"
#include "engine/scratch.h"

#include <map>

namespace nvcc_lite {

struct Tool {
  std::string path{};
  Digest identity{}; // Of the program and whatever it loads or starts.
};

struct StepLabel {
  std::string name{};
  std::string arch{};
  bool cacheable = false;

  std::string text() const { return arch.empty() ? name : name + ' ' + arch; }
};

// By name within the step's folder; arguments refer to them through in_step_folder().
using NamedBlobs = std::map<std::string, Blob, std::less<>>;

struct Step {
  StepLabel label{};
  Tool tool{};
  Words arguments{};
  Words variables{}; // NAME=value, on top of the caller's environment.
  NamedBlobs inputs{};
  Words outputs{};
  bool in_callers_folder = true;
  double seconds_after = 0;       // The expected length of the chain that waits for this step.
  bool ignores_full_disk = false; // Whether the tool may cut an output short and still succeed.
};

struct StepResult {
  ProcessResult process{};
  NamedBlobs outputs{};

  const Diagnostics& diagnostics() const { return process.diagnostics; }
  const Blob& output(std::string_view name) const { return outputs.at(std::string(name)); }
};

} // namespace nvcc_lite
