#include "compilers/nvcc/unit.h"

#include "compilers/nvcc/self_check.h"

namespace nvcc_lite {

Key Unit::front_end_key(std::string_view kind, const Tool& tool, ToolCall call) const {
  // The source's folder shows only among the positions, and an exact text names it.
  call.set("--orig_src_file_name", std::string(file_name(job.record.source)));
  Key key = job.key(kind);
  key.add("tool", tool.identity).add("argument", call.arguments);
  return call.positions ? whole.bind_to_paths(key) : key;
}

bool Unit::needs_exact(const TextSummary& text) const {
  return text.reads_positions || !job.settings().cutoffs ||
         !passes(SelfCheck::positions, job, toolkit, plan);
}

} // namespace nvcc_lite
