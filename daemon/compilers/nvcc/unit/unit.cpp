#include "compilers/nvcc/unit/unit.h"

#include "compilers/shared/failures.h"

namespace nvcc_lite {

Step Unit::front_end(StepLabel label, const Tool& tool, const ToolCall& call) const {
  Step step = toolkit.step(std::move(label), tool, call.arguments);
  // The source's folder shows only among the positions, and an exact text names it.
  for (std::size_t at = 1; at < step.arguments.size(); ++at) {
    if (step.arguments[at - 1].text == "--orig_src_file_name") {
      step.arguments[at].keyed = file_name(step.arguments[at].text);
    }
  }
  if (call.positions) {
    step.locality = Locality::local; // It makes file names absolute.
    step.inputs["the checkout"] = {"its paths", paths};
  }
  return step;
}

Status Transcript::note(unsigned order, const Result<StepResult>& result) {
  if (result) {
    set(order, result->diagnostics);
    return Done();
  }
  Failure failure = about_the_code(result.failure());
  if (failure.rejection) {
    failure.rejection->diagnostics = all(order) += failure.rejection->diagnostics;
  }
  return failure;
}

Diagnostics Transcript::all(unsigned before) const {
  Diagnostics joined;
  for (auto entry = entries_.begin(); entry != entries_.lower_bound(before); ++entry) {
    joined += entry->second;
  }
  return joined;
}

} // namespace nvcc_lite
