#include "compilers/nvcc/product.h"

#include "compilers/host/steps.h"
#include "compilers/nvcc/shortcuts/splice/splice.h"
#include "compilers/nvcc/steps.h"
#include "compilers/nvcc/verify/build_notes.h"
#include "source/generated.h"

#include <unordered_set>

namespace nvcc_lite {
namespace {

std::string bytes_of(const Plan& plan, const UnitGraph& laid, const Results& results) {
  if (laid.host) {
    const Blob& object = results[*laid.host].output("object.o");
    return laid.empty_fatbin ? splice(object.map().text(), results[*laid.fatbin]) : object.read();
  }
  if (laid.fatbin) {
    return results[*laid.fatbin].output(step_file::fatbin).read();
  }
  if (!laid.assemblies.empty() && plan.assemblies[0].ptxas.value_of("-o")) {
    return results[laid.assemblies[0]].output(step_file::cubin).read();
  }
  return results[laid.ciccs.at(0)].output(plan.devices[0].products[0]).read();
}

Binding binding_of(const Unit& unit, const Strategy& how, const Texts& texts, const UnitGraph& laid,
                   const Results& results) {
  if (how.naming.scope == ModuleNaming::Scope::object) {
    return Binding::paths_and_output;
  }
  bool shows_paths = how.object_shows_paths;
  shows_paths |= how.route == Route::full && may_show_positions(unit.plan.devices[0].cicc, how);
  shows_paths |= laid.host && results[*laid.host].shows_positions;
  for (const HostCall* pass : unit.plan.passes()) {
    shows_paths |= texts[*pass].summary.reads_positions;
  }
  return shows_paths ? Binding::paths : Binding::portable;
}

// A cubin's line table holds the time of each source file.
Words dated_files(const Unit& unit, const Strategy& how, const UnitGraph& laid,
                  const Results& results) {
  Words files;
  for (std::size_t index = 0; index < laid.assemblies.size(); ++index) {
    const DevicePlan& device = unit.plan.devices[unit.plan.assemblies[index].device];
    if (!may_show_positions(device.cicc, how)) {
      continue;
    }
    const Blob& ptx =
        results[laid.ciccs.at(unit.plan.assemblies[index].device)].output(step_file::ptx);
    for (const std::string& name : files_named_in(ptx.map().text())) {
      append_new(files, absolute_in(unit.call.folder, name));
    }
  }
  return files;
}

TextEvidence evidence_of(const Unit& unit, const Texts& texts) {
  const Toolkit& toolkit = unit.toolkit;
  TextEvidence evidence{.macros = macro_definitions(unit.plan.devices[0].pass.flags),
                        .installed_paths = toolkit.host.builtin_folders};
  append(evidence.installed_paths, toolkit.host.tool.files);
  append(evidence.installed_paths, toolkit.files);
  // Where the toolkit's headers were not found they may be anywhere, so every root is pinned.
  evidence.installed_paths.push_back(toolkit.include_folder.empty() ? "/" : toolkit.include_folder);
  for (const HostCall* pass : unit.plan.passes()) {
    evidence.add(texts[*pass].summary, texts[*pass].roots);
  }
  return evidence;
}

BuildNotes notes_of(const Plan& plan, const Strategy& how, const UnitGraph& laid,
                    const Results& results) {
  BuildNotes notes{how.naming};
  if (plan.host) {
    notes.module_id = results[*laid.cudafe].output(step_file::module_id).read();
    notes.kept_stem = plan.host->kept_stem;
    notes.host_repeatable = !has_flag(plan.host->compile.flags, {"-flto", "-fsanitize"});
  }
  return notes;
}

} // namespace

Words dependencies_of(const Plan& plan, const Texts& texts, bool with_system_headers) {
  Words names;
  std::unordered_set<std::string_view> listed;
  for (const HostCall* pass : plan.passes()) {
    for (const TextFile& file : texts[*pass].summary.files) {
      if (file.read && (with_system_headers || !file.system) && listed.insert(file.name).second) {
        names.push_back(file.name);
      }
    }
  }
  return names;
}

Built product_of(const Unit& unit, const Strategy& how, const Texts& texts, const UnitGraph& laid,
                 const Results& results, Diagnostics said) {
  const Plan& plan = unit.plan;
  Product product{.bytes = bytes_of(plan, laid, results),
                  .diagnostics = std::move(said),
                  .notes = encode(notes_of(plan, how, laid, results)),
                  .makeup = {.route = how.route,
                             .route_reason = how.route_reason,
                             .device_linked = plan.is_device_linked(),
                             .strategy = how.text()},
                  .dated = dated_files(unit, how, laid, results)};
  return {std::move(product), binding_of(unit, how, texts, laid, results),
          evidence_of(unit, texts)};
}

} // namespace nvcc_lite
