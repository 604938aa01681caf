#include "compilers/nvcc/plain_run.h"

#include "compilers/nvcc/build.h"
#include "compilers/nvcc/fatbin.h"
#include "compilers/shared/command_key.h"
#include "compilers/shared/elf.h"

namespace nvcc_lite {
namespace {

using Difference = std::optional<std::string>;

Difference compare_images(std::string_view ours, std::string_view plain, bool trimmed,
                          bool repeatable) {
  const auto our_images = split_fatbin(ours);
  const auto plain_images = split_fatbin(plain);
  if (!trimmed && our_images.size() != plain_images.size()) {
    return "the fatbins hold different images";
  }
  const bool same =
      std::ranges::all_of(our_images, [&](auto image) { return has(plain_images, image); });
  return same || !repeatable ? Difference() : "a device image differs";
}

Difference compare_objects(std::string_view ours, std::string_view plain, const BuildNotes& notes,
                           const CompileRecord& record) {
  const bool full = record.route == Route::full;
  const bool same_id = !id_is_random(notes.module_id);
  if (!ElfObject::recognizes(ours) || !notes.host_repeatable) {
    const auto fatbin = ElfObject::recognizes(ours) ? fatbin_in(ours) : std::nullopt;
    return fatbin ? compare_images(*fatbin, fatbin_in(plain).value_or(""), !record.trimmed.empty(),
                                   notes.device_repeatable && same_id)
                  : Difference();
  }
  // Without device code there is nothing to register, and nothing to run at exit.
  const auto may_differ = [&](std::string_view name) {
    return ((!same_id || !full) && contains_any(name, {"_GLOBAL__N_", "_INTERNAL",
                                                       "__cudaRegisterLinked", "__fatbinwrap"})) ||
           (!full && (name.starts_with("__cuda") ||
                      is_one_of(name, {"atexit", "_GLOBAL_OFFSET_TABLE_", "__stack_chk_fail"})));
  };
  if (Difference difference = compare_symbols(ours, plain, may_differ); difference || !full) {
    return difference;
  }
  if (same_id && ElfObject(ours).code_and_data() != ElfObject(plain).code_and_data()) {
    return "the host code differs";
  }
  return compare_images(fatbin_in(ours).value_or(""), fatbin_in(plain).value_or(""),
                        !record.trimmed.empty(), notes.device_repeatable && same_id);
}

} // namespace

std::optional<PlainRun> plain_nvcc_run(const Job& job, NvccCommand command, const Product& ours) {
  using enum NvccEffect;
  for (NvccFlag& flag : command.flags) {
    const bool is_path = flag.effect == input || flag.effect == folders || flag.effect == headers;
    const std::string& path = flag.effect == input ? flag.name : flag.value;
    const std::string relative = is_path ? relative_to_base(job.request, path) : path;
    if (flag.spelled.empty() &&
        (relative != path ||
         has(std::array{output, output_folder, depfile, target}, flag.effect))) {
      return std::nullopt;
    }
    if (relative != path) {
      flag.spelled = flag.effect == input ? Words{relative} : Words{flag.name, relative};
    }
  }
  const auto notes = decode<BuildNotes>(ours.notes);
  const CompileRecord& record = job.record;
  PlainRun run{command.arguments_without({output, output_folder, depfile, target}),
               command.outputs.depfile.has_value(),
               record.route != Route::full || !record.trimmed.empty()};
  append(run.arguments, {"-o", in_step_folder(verify_output), "-Xcudafe",
                         "--orig_src_path_name=\"" + notes.naming.path + '"'});
  if (notes.naming.seeded) {
    append(run.arguments, {"-Xcudafe", "--frandom-seed=" + std::string(module_seed)});
  }
  if (run.writes_depfile) {
    append(run.arguments, {"-MT", "x", "-MF", in_step_folder(verify_depfile)});
  }
  const bool object = !command.names({"-ptx", "-cubin", "-fatbin", "-optix-ir", "-ltoir"});
  run.compare = [&ours, &record, notes, object,
                 fatbin = command.names({"-fatbin"})](std::string_view bytes) {
    // Here cicc draws the id, and only a seed makes it draw the same again.
    const bool repeatable = notes.device_repeatable && notes.naming.seeded;
    return object   ? compare_objects(ours.bytes, bytes, notes, record)
           : fatbin ? compare_images(ours.bytes, bytes, !record.trimmed.empty(), repeatable)
           : bytes == ours.bytes || !repeatable ? Difference()
                                                : "the outputs differ";
  };
  return run;
}

} // namespace nvcc_lite
