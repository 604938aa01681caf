#include "compilers/nvcc/toolkit.h"

#include "common/files.h"
#include "compilers/shared/command_key.h"
#include "compilers/shared/identify.h"

namespace nvcc_lite {
namespace {

class Finder {
public:
  Finder(Job& job, Toolkit& toolkit) : job_(job), toolkit_(toolkit) {}

  std::string locate(const std::string& name) {
    ProgramLookup lookup = lookup_under(name, toolkit_.variables, job_.request);
    if (lookup.found.empty()) {
      throw Abandoned({Bypass::unknown_plan, name + " is not found"});
    }
    append_new(toolkit_.programs, lookup);
    return lookup.found;
  }

  Tool tool(const std::string& name, Words files = {}) {
    files.push_back(locate(name));
    append(toolkit_.files, files);
    return {files.back(), Key("tool")
                              .add("files", identity_of(job_, files))
                              .add("variable", tuning_variables())
                              .digest()};
  }

private:
  // Flag variables and header paths have done their work by the time these tools run.
  Words tuning_variables() const {
    Words variables = steering_variables(job_.request.environment);
    std::erase_if(variables, [](const std::string& entry) {
      return starts_with_any(entry, {"NVCC_APPEND", "NVCC_PREPEND", "NVCC_CCBIN", "CPATH=", "C_INC",
                                     "CPLUS_INC", "SOURCE_DATE_EPOCH="});
    });
    return variables;
  }

  Job& job_;
  Toolkit& toolkit_;
};

} // namespace

bool Toolkit::owns(std::string_view header) const {
  if (include_folder.empty() || !header.starts_with(include_folder + '/')) {
    return false;
  }
  const std::string_view rest = header.substr(include_folder.size() + 1);
  return !starts_with_any(
             rest, {"thrust/", "cub/", "cuda/", "cccl/thrust/", "cccl/cub/", "cccl/cuda/"}) &&
         (contains(rest, "/")
              ? starts_with_any(rest, {"crt/", "nv/", "cccl/nv/"})
              : starts_with_any(rest, {"cu", "device_", "driver_", "sm_", "math_", "vector_",
                                       "texture_", "surface_", "host_", "builtin_", "channel_",
                                       "library_", "nv", "npp"}));
}

Toolkit find_toolkit(Job& job, const Plan& plan) {
  Toolkit toolkit;
  toolkit.variables = plan.variables;
  const Environment variables{plan.variables};
  toolkit.files = {job.request.arguments[0]};
  if (std::string profile = variables.get("_HERE_") + "/nvcc.profile"; is_regular_file(profile)) {
    toolkit.files.push_back(std::move(profile));
  }
  for (const std::string& word : split(variables.get("INCLUDES"), "\"")) {
    if (word.starts_with("-I") && is_regular_file(word.substr(2) + "/cuda_runtime.h")) {
      toolkit.include_folder = word.substr(2);
    }
  }

  Finder finder(job, toolkit);
  toolkit.cicc = finder.tool(plan.devices[0].cicc.program,
                             {variables.get("NVVMIR_LIBRARY_DIR") + "/libdevice.10.bc"});
  // Every tool of the full plan is an input, however it is trimmed.
  toolkit.ptxas = finder.tool(plan.assemblies.empty() ? "ptxas" : plan.assemblies[0].ptxas.program);
  if (plan.host) {
    toolkit.cudafe = finder.tool(plan.host->cudafe.program);
  }
  if (plan.fatbinary) {
    toolkit.fatbinary = finder.tool(plan.fatbinary->program);
  }
  const std::string host = finder.locate(plan.host_program);
  if (identify(host) != CompilerKind::gcc_like) {
    throw Abandoned({Bypass::other_compiler, host});
  }
  toolkit.host = probe_host_compiler(job, host, plan.devices[0].pass.flags, "", plan.variables);
  return toolkit;
}

} // namespace nvcc_lite
