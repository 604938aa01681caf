#include "compilers/nvcc/fatbin.h"

#include "compilers/shared/elf.h"

#include <cstring>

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

StepResult pack_fatbin(const Unit& unit, const std::vector<Blob>& images) {
  const Plan& plan = unit.plan;
  Step step = unit.toolkit.step({"fatbinary"}, unit.toolkit.fatbinary, plan.fatbinary->arguments);
  for (std::size_t index = 0; index < images.size(); ++index) {
    constexpr std::array suffixes{".cubin", ".ptx", ".ltoir"};
    const Image& image = plan.images[index];
    const std::string name =
        std::to_string(index) + suffixes.at(static_cast<std::size_t>(image.kind));
    step.arguments.push_back(image.flag + in_step_folder(name));
    step.inputs[name] = images[index];
  }
  step.outputs = {plan.names.fatbin()};
  step.ignores_full_disk = true;
  if (plan.host) {
    step.outputs.push_back(plan.names.fatbin_c());
  }
  step.seconds_after = 1e3; // It is brief, and a unit or its host compile waits for nothing else.
  return unit.job.try_run(step);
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

//   fatbin := 16 bytes { image }
//   image  := 4 bytes, header length (4 bytes), payload length (8 bytes), the rest of both
std::vector<std::string_view> split_fatbin(std::string_view fatbin) {
  constexpr std::size_t prefix = 16;
  std::vector<std::string_view> images;
  for (std::size_t at = prefix; at + prefix <= fatbin.size(); at += images.back().size()) {
    std::uint32_t header = 0;
    std::uint64_t payload = 0;
    std::memcpy(&header, &fatbin[at + 4], sizeof header);
    std::memcpy(&payload, &fatbin[at + 8], sizeof payload);
    images.push_back(fatbin.substr(at, std::max<std::uint64_t>(header + payload, prefix)));
  }
  return images;
}

} // namespace nvcc_lite
