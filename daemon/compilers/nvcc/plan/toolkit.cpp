#include "compilers/nvcc/plan/toolkit.h"

#include "common/util/files.h"
#include "compilers/shared/command_key.h"
#include "compilers/shared/identify.h"

namespace nvcc_lite {
namespace {

StepWords variables_for_tools(const Invocation& call, const Environment& planned) {
  // Flag variables and header paths have done their work by the time these tools run.
  Words tuning = steering_variables(call.environment);
  std::erase_if(tuning, [](const std::string& entry) {
    return starts_with_any(entry, {"NVCC_", "CPATH=", "C_INC", "CPLUS_INC", "SOURCE_DATE_EPOCH="});
  });
  StepWords variables = keyed(tuning);
  // The tools' identities stand for these paths, and stored diagnostics note how they are shown.
  append(variables, unkeyed(display_variables(call)));
  for (const std::string name : {"NVVMIR_LIBRARY_DIR", "LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (const auto value = planned.find(name) ? planned.find(name) : call.environment.find(name)) {
      variables.emplace_back((name + '=').append(*value), std::nullopt);
    }
  }
  return variables;
}

Result<std::string> locate(const Workshop& shop, const Toolkit& toolkit, const std::string& name) {
  const std::string path = Environment{toolkit.variables}.get("PATH");
  auto found =
      shop.inputs.find_program(name, path.empty() ? shop.use.call.environment.get("PATH") : path);
  return found ? Result<std::string>(std::move(*found))
               : Failure{Bypass::unknown_plan, name + " is not found"};
}

Status find_tool(const Workshop& shop, Toolkit& toolkit, Tool& tool, const std::string& name,
                 Words files = {}) {
  TRY_LET(path, locate(shop, toolkit, name));
  files.push_back(path);
  Key key("tool");
  for (const std::string& each : files) {
    shop.inputs.add_discovered(each, reading);
    const FileTable::File file = shop.use.files.file(absolute_in(shop.use.call.folder, each));
    if (!file) {
      return Failure{Bypass::hidden_input, each + " cannot be read"};
    }
    key.add("file", file->contents);
  }
  append(toolkit.files, files);
  toolkit.has_scripts |= !is_elf(path);
  tool = {path, key.digest(), files};
  return Done();
}

// Build systems name the toolkit's folder in their own ways, and gcc resolves the links in the path
// of a system header.
Words spellings_of(const std::string& folder, const HostFlags& flags,
                   const std::string& working_folder) {
  const std::optional<std::string> real = real_path(folder);
  if (!real) {
    return {};
  }
  Words spellings{folder + '/', *real + '/'};
  for (const std::string& other : values_of(flags, HostEffect::search_folder)) {
    if (real_path(absolute_in(working_folder, other)) == real) {
      append_new(spellings, other.ends_with('/') ? other : other + '/');
    }
  }
  return spellings;
}

} // namespace

Step Toolkit::step(StepLabel label, const Tool& tool, const Words& arguments) const {
  Step step{std::move(label), tool, Locality::closed, keyed(arguments), tool_variables};
  if (has_scripts) {
    step.locality = Locality::local;
    step.stays_here = true;
    append(step.variables, unkeyed(variables));
  }
  return step;
}

Origin Toolkit::origin_of(std::string_view header) const {
  const auto own_folder = std::ranges::find_if(
      include_spellings, [&](const std::string& folder) { return header.starts_with(folder); });
  if (own_folder == include_spellings.end()) {
    // Libraries are installed in the compiler's folders too, but each in a folder of its own.
    const auto holds = [&](const std::string& folder) {
      return is_within(header, folder) &&
             (contains_any(folder, {"/c++/", "/gcc/", "/clang/"}) ||
              !contains(header.substr(folder.size() + 1), "/") ||
              starts_with_any(header.substr(folder.size()),
                              {"/bits/", "/sys/", "/gnu/", "/linux/", "/asm"}));
    };
    return std::ranges::any_of(host.builtin_folders, holds) ? Origin::standard : Origin::user;
  }
  const std::string_view rest = header.substr(own_folder->size());
  const bool own =
      contains(rest, "/")
          ? starts_with_any(rest, {"crt/", "nv/", "cccl/nv/"})
          : starts_with_any(rest, {"cu", "device_", "driver_", "sm_", "math_", "vector_",
                                   "texture_", "surface_", "host_", "builtin_", "channel_",
                                   "library_", "nv", "npp", "mma.h"});
  return own ? Origin::toolkit : Origin::user;
}

Result<Toolkit> find_toolkit(const Workshop& shop, const Plan& plan) {
  const Environment variables{plan.variables};
  Toolkit toolkit{.variables = plan.variables,
                  .tool_variables = variables_for_tools(shop.use.call, variables),
                  .files = {shop.use.call.arguments[0]}};
  for (const std::string& word : split(variables.get("INCLUDES"), "\"")) {
    if (word.starts_with("-I") && is_regular_file(word.substr(2) + "/cuda_runtime.h")) {
      toolkit.include_folder = word.substr(2);
    }
  }
  toolkit.include_spellings =
      spellings_of(toolkit.include_folder, plan.devices[0].pass.flags, shop.use.call.folder);
  // The tools' allocator looks for its settings there.
  shop.inputs.add_discovered("/etc/malloc.conf", {.link = true});
  // Every tool of the full plan is an input, however it is trimmed.
  TRY(find_tool(shop, toolkit, toolkit.cicc, plan.devices[0].cicc.program,
                {variables.get("NVVMIR_LIBRARY_DIR") + "/libdevice.10.bc"}));
  TRY(find_tool(shop, toolkit, toolkit.ptxas,
                plan.assemblies.empty() ? "ptxas" : plan.assemblies[0].ptxas.program));
  TRY(plan.host ? find_tool(shop, toolkit, toolkit.cudafe, plan.host->cudafe.program) : Done());
  TRY(plan.fatbinary ? find_tool(shop, toolkit, toolkit.fatbinary, plan.fatbinary->program)
                     : Done());
  TRY_LET(path, locate(shop, toolkit, plan.host_program));
  if (identify(path) != CompilerKind::gcc_like) {
    return Failure{Bypass::other_compiler, path};
  }
  TRY_LET(host, probe_host_compiler(shop, path, plan.devices[0].pass.flags, "", plan.variables));
  toolkit.host = std::move(host);
  return toolkit;
}

} // namespace nvcc_lite
