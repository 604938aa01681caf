#include "compilers/nvcc/images/fatbin.h"

namespace nvcc_lite {

std::optional<std::string_view> fatbin_section_of(const ElfObject& object) {
  for (const std::string_view name : {".nv_fatbin", "__nv_relfatbin"}) {
    if (object.section(name)) {
      return name;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> fatbin_in(std::string_view object) {
  const ElfObject elf(object);
  const auto name = fatbin_section_of(elf);
  return name ? elf.section(*name) : std::nullopt;
}

} // namespace nvcc_lite
