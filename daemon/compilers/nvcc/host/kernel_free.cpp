#include "compilers/nvcc/host/kernel_free.h"

#include "compilers/host/steps.h"
#include "compilers/shared/outlines.h"

namespace nvcc_lite {

std::optional<std::string> kernel_free_obstacle(const Plan& plan, const Settings& settings) {
  if (!settings.host_route) {
    return "the setting host_route";
  }
  if (plan.is_device_linked()) {
    return "relocatable device code or LTO";
  }
  if (plan.keeps_unused_device_code()) {
    return "-G or --keep-device-functions";
  }
  // With other flags, ptxas may have something to say even of empty code.
  for (const Assembly& assembly : plan.assemblies) {
    for (const std::string& word : assembly.ptxas.arguments) {
      if (!starts_with_any(word, {step_folder, "-arch=", "--fmad"}) &&
          !is_one_of(word, {"-m64", "-o", "-O0", "-O1", "-O2", "-O3", "-w", "--generate-line-info",
                            "--warning-as-error", "false", "true"})) {
        return "the flag " + word + " of ptxas";
      }
    }
  }
  return std::nullopt;
}

bool cannot_see_the_arch(const Unit& unit, const TextSummary& host_text) {
  const Words host_macros = macro_definitions(unit.plan.host->pass.flags);
  std::vector<NameHash> differing;
  for (const DevicePlan& device : unit.plan.devices) {
    for (const std::string& macro : macro_definitions(device.pass.flags)) {
      if (!has(host_macros, macro)) {
        differing.push_back(hash_name(macro.substr(0, macro.find('='))));
      }
    }
  }
  const Outline command_line = outline_of_macros(host_macros);
  std::vector<std::shared_ptr<const Outline>> owned;
  std::vector<const Outline*> all{&command_line};
  std::vector<const Outline*> outside;
  bool makes_names = command_line.pastes_tokens;
  for (const TextFile& file : host_text.files) {
    const Origin place = file.read ? unit.toolkit.origin_of(file.name) : Origin::toolkit;
    all.push_back(file.read ? owned.emplace_back(outline_of_file(unit.shop.use, file.name)).get()
                            : &command_line);
    if (place == Origin::user) {
      outside.push_back(all.back());
      makes_names |= all.back()->pastes_tokens;
    }
  }
  const std::vector<NameHash> following = macros_that_follow(std::move(differing), all);
  return !makes_names && std::ranges::none_of(outside, [&](const Outline* file) {
    return std::ranges::any_of(
        file->names, [&](NameHash name) { return std::ranges::binary_search(following, name); });
  });
}

} // namespace nvcc_lite
