#include "compilers/shared/outputs.h"

#include "common/files.h"

namespace nvcc_lite {

std::optional<Refusal> begin_unit(Job& job, const std::string& source, const Outputs& outputs) {
  const Request& request = job.request;
  job.record.source = normal_path(request.folder, source);
  job.record.output = normal_path(request.folder, outputs.file);
  if (!is_regular_file(absolute_in(request.folder, source)) ||
      starts_with_any(job.record.source, {"/dev/", "/proc/"})) {
    return Refusal{Bypass::bad_arguments, source + " is not a regular file"};
  }
  for (const std::string& name :
       {outputs.file, outputs.depfile.value_or(Depfile{outputs.file}).path}) {
    const FileStat::Kind kind = FileStat::of_link(absolute_in(request.folder, name)).kind;
    if (name == "-" || name.empty() || normal_path(request.folder, name) == job.record.source ||
        (kind != FileStat::Kind::absent && kind != FileStat::Kind::file)) {
      return Refusal{Bypass::special_output, name};
    }
  }
  for (const char* name : {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CC_PRINT_OPTIONS",
                           "CC_PRINT_HEADERS", "CC_LOG_DIAGNOSTICS"}) {
    if (request.environment.find(name)) {
      return Refusal{Bypass::side_output, name};
    }
  }
  // Build recorders and sandboxes watch the compiler in this way, and would not see the daemon's.
  if (contains_any(request.environment.get("LD_PRELOAD"), {"libexec.so", "libear", "pseudo"})) {
    return Refusal{Bypass::hidden_input, "LD_PRELOAD"};
  }
  return std::nullopt;
}

Reply reply_with(Product product, const Outputs& outputs, DepfileStyle style) {
  Reply reply{Reply::Action::finish, 0, std::move(product.diagnostics.out),
              std::move(product.diagnostics.err)};
  if (outputs.depfile) {
    reply.files.push_back(
        {outputs.depfile->path, render_depfile(*outputs.depfile, product.dependencies, style)});
  }
  reply.files.push_back({outputs.file, std::move(product.bytes)});
  return reply;
}

} // namespace nvcc_lite
