#include "compilers/nvcc/device/fatbin.h"

#include "compilers/shared/elf.h"

namespace nvcc_lite {
namespace {

std::optional<std::string_view> section_name(const ElfObject& object) {
  for (const std::string_view name : {".nv_fatbin", "__nv_relfatbin"}) {
    if (object.section(name)) {
      return name;
    }
  }
  return std::nullopt;
}

std::string without_data(const Blob& source) {
  const MappedFile mapped = source.map();
  std::string kept;
  for (std::string_view rest = mapped.text(); !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (!starts_with_any(line, {"\".quad ", "extern const unsigned long long fatbinData["})) {
      kept.append(line).push_back('\n');
    }
  }
  return kept;
}

} // namespace

Result<StepResult> pack_fatbin(const Unit& unit, const std::vector<Blob>& images) {
  const Plan& plan = unit.plan;
  Step step = unit.toolkit.step(step_label(StepKind::fatbinary), unit.toolkit.fatbinary,
                                plan.fatbinary->arguments);
  step.stays_here = true; // Sending its inputs would take longer than it does.
  for (std::size_t index = 0; index < images.size(); ++index) {
    constexpr std::array suffixes{".cubin", ".ptx", ".ltoir"};
    const Image& image = plan.images[index];
    const std::string name =
        std::to_string(index) + suffixes.at(static_cast<std::size_t>(image.kind));
    step.arguments.emplace_back(image.flag + in_step_folder(name));
    step.inputs[name] = Input::exact(images[index]);
  }
  step.outputs = {plan.names.fatbin()};
  step.ignores_full_disk = true;
  if (plan.host) {
    step.outputs.push_back(plan.names.fatbin_c());
  }
  // Packing is quicker than a look-up, unless it compresses hard.
  const Pace pace{unit.shop.stop, at_once};
  const bool is_slow =
      !images.empty() && contains(join(plan.fatbinary->arguments, " "), "-compress");
  return is_slow ? unit.shop.steps.cached(step, pace) : unit.shop.steps.run(step, pace);
}

std::optional<std::string> embed_fatbin(std::string_view object, const StepResult& empty,
                                        const StepResult& real, const PlanNames& names) {
  const ElfObject elf(object);
  const auto name = section_name(elf);
  std::string data = real.output(names.fatbin()).read();
  if (!name || elf.section(*name) != empty.output(names.fatbin()).read() || data.size() % 8 != 0 ||
      without_data(empty.output(names.fatbin_c())) != without_data(real.output(names.fatbin_c()))) {
    return std::nullopt;
  }
  return elf.with_section(*name, data);
}

std::optional<std::string_view> fatbin_in(std::string_view object) {
  const ElfObject elf(object);
  const auto name = section_name(elf);
  return name ? elf.section(*name) : std::nullopt;
}

} // namespace nvcc_lite
