#include "compilers/shared/outputs.h"

#include "common/util/files.h"
#include "common/util/recorders.h"

#include <filesystem>

namespace nvcc_lite {

Status check_unit_files(const Invocation& call, const UnitFiles& files) {
  const std::string source = normal_path(call.folder, files.source);
  if (!is_regular_file(absolute_in(call.folder, files.source)) ||
      (starts_with_any(source, {"/dev/", "/proc/"}) && !source.starts_with("/dev/shm/"))) {
    return Failure{Bypass::bad_arguments, files.source + " is not a regular file"};
  }
  const Outputs& outputs = files.outputs;
  for (const std::string& name :
       {outputs.file, outputs.depfile.value_or(Depfile{outputs.file}).path}) {
    const FileStat::Kind kind = FileStat::of_link(absolute_in(call.folder, name)).kind;
    if (name == "-" || name.empty() || is_same_file(call, name, files.source) ||
        (kind != FileStat::Kind::absent && kind != FileStat::Kind::file)) {
      return Failure{Bypass::special_output, name};
    }
  }
  for (const char* name : {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CC_PRINT_OPTIONS",
                           "CC_PRINT_HEADERS", "CC_LOG_DIAGNOSTICS"}) {
    if (call.environment.find(name)) {
      return Failure{Bypass::side_output, name};
    }
  }
  if (preloads_recorder(call.environment)) {
    return Failure{Bypass::hidden_input, "LD_PRELOAD"};
  }
  return Done();
}

bool is_same_file(const Invocation& call, std::string_view one, std::string_view other) {
  std::error_code absent;
  return std::filesystem::equivalent(absolute_in(call.folder, one), absolute_in(call.folder, other),
                                     absent);
}

std::string temporary_object(std::string_view program, std::size_t number) {
  return std::string(folder_of(program)) + '.' + std::string(file_name(program)) + ".nvcc-lite/" +
         std::to_string(number) + ".o";
}

Status add_depfile(Reply& reply, const UnitFiles& files, const Words& dependencies,
                   DepfileStyle style) {
  const std::optional<Depfile>& depfile = files.outputs.depfile;
  if (!depfile) {
    return Done();
  }
  // The compilers, and their versions, each have their own way with these.
  const std::string_view odd = style == DepfileStyle::nvcc ? "\n\t\"" : "\n\t\\:";
  for (const std::string& name : dependencies) {
    if (name.find_first_of(odd) != std::string::npos) {
      return Failure{Bypass::special_output, "a depfile that names " + name};
    }
  }
  reply.files.push_back(
      {depfile->path, render_depfile(*depfile, dependencies, files.source, style)});
  return Done();
}

} // namespace nvcc_lite
