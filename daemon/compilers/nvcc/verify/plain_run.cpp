#include "compilers/nvcc/verify/plain_run.h"

#include "compilers/nvcc/device/fatbin.h"
#include "compilers/nvcc/verify/build_notes.h"
#include "compilers/nvcc/verify/host_code.h"
#include "compilers/nvcc/verify/images.h"
#include "compilers/shared/command_key.h"
#include "compilers/shared/elf.h"

namespace nvcc_lite {
namespace {

using Difference = std::optional<std::string>;

Difference compare_host_code(std::string_view ours, std::string_view plain, const BuildNotes& notes,
                             bool full) {
  const bool same_id = notes.naming.seeded || !id_is_random(notes.module_id);
  if (Difference lost = find_lost_definition(ours, plain)) {
    return lost;
  }
  // With fewer declarations, an optimiser may inline and drop other functions. Without one, the
  // compiler also emits instances that only dropped code names.
  const bool may_be_optimised_otherwise = notes.host_pruned && notes.host_optimised;
  // Without device code there is nothing to register, and nothing to run at exit.
  const auto may_differ = [&](const ElfSymbol& symbol) {
    const std::string_view name = symbol.name;
    return (notes.host_pruned && (!symbol.defined || symbol.scope == ElfSymbol::Scope::weak)) ||
           ((!same_id || !full) && contains_any(name, {"_GLOBAL__N_", "_INTERNAL",
                                                       "__cudaRegisterLinked", "__fatbinwrap"})) ||
           (!full && (name.starts_with("__cuda") ||
                      is_one_of(name, {"atexit", "_GLOBAL_OFFSET_TABLE_", "__stack_chk_fail"})));
  };
  if (Difference difference = compare_symbols(ours, plain, may_differ);
      difference || !full || !same_id || may_be_optimised_otherwise) {
    return difference;
  }
  return notes.host_pruned ? compare_functions(ours, plain)
         : ElfObject(ours).code_and_data() == ElfObject(plain).code_and_data()
             ? Difference()
             : "the host code differs";
}

Difference compare_objects(std::string_view ours, std::string_view plain, const BuildNotes& notes,
                           const Makeup& makeup, const std::string& folder) {
  if (!ElfObject::recognizes(ours)) {
    return std::nullopt;
  }
  const bool full = makeup.route == Route::full;
  if (Difference difference =
          notes.host_repeatable ? compare_host_code(ours, plain, notes, full) : Difference()) {
    return difference;
  }
  const auto fatbin = fatbin_in(ours);
  return fatbin && (notes.naming.seeded || !id_is_random(notes.module_id))
             ? compare_fatbins(*fatbin, fatbin_in(plain).value_or(""), makeup, folder)
             : Difference();
}

} // namespace

std::optional<PlainRun> plain_nvcc_run(const Invocation& call, NvccCommand command,
                                       const Product& ours) {
  using enum NvccEffect;
  for (NvccFlag& flag : command.flags) {
    const bool is_path = flag.effect == input || flag.effect == folders || flag.effect == headers;
    const std::string& path = flag.effect == input ? flag.name : flag.value;
    const std::string relative = is_path ? relative_to_base(call, path) : path;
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
  const Makeup& makeup = ours.makeup;
  PlainRun run{command.arguments_without({output, output_folder, depfile, target}),
               command.outputs.depfile.has_value(),
               makeup.route != Route::full || !makeup.trimmed.empty()};
  append(run.arguments, {"-o", in_step_folder(verify_output), "-Xcudafe",
                         "--orig_src_path_name=\"" + notes.naming.path + '"'});
  if (notes.naming.seeded) {
    append(run.arguments, {"-Xcudafe", "--frandom-seed=" + std::string(module_seed)});
  }
  if (run.writes_depfile) {
    append(run.arguments, {"-MT", "x", "-MF", in_step_folder(verify_depfile)});
  }
  const bool object = !command.names({"-ptx", "-cubin", "-fatbin", "-optix-ir", "-ltoir"});
  run.compare = [&ours, &folder = call.folder, notes, object,
                 fatbin = command.names({"-fatbin"})](std::string_view bytes) {
    // Without an object, cicc draws the id, and only a seed makes it draw the same again.
    return object                 ? compare_objects(ours.bytes, bytes, notes, ours.makeup, folder)
           : !notes.naming.seeded ? Difference()
           : fatbin               ? compare_fatbins(ours.bytes, bytes, ours.makeup, folder)
                                  : compare_image(ours.bytes, bytes, folder);
  };
  return run;
}

} // namespace nvcc_lite
