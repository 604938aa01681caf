#include "compilers/nvcc/unit/header_settings.h"

#include "compilers/host/steps.h"
#include "compilers/shared/outlines.h"

namespace nvcc_lite {

Mark hash_header_settings(const Unit& unit, const HostCall& pass, const TokenText& text) {
  // Each arch has a set of marks of its own, and the older ones speak for it.
  Words flags = macro_definitions(pass.flags);
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("__CUDA_ARCH"); });
  std::vector<Outline::Macro> defined = outline_of_macros(flags).macros;
  std::vector<NameHash> tested;
  for (std::uint32_t file = 0; file < text.files().size(); ++file) {
    const std::string& name = text.files()[file];
    if (unit.toolkit.origin_of(name) >= Origin::toolkit) {
      const auto outline = outline_of_file(unit.shop.use, name);
      std::ranges::for_each(outline->conditions,
                            [&](const Outline::Condition& each) { append(tested, each.names); });
    } else if (!text.is_system(file)) {
      append(defined, outline_of_file(unit.shop.use, name)->macros);
    }
  }
  std::ranges::sort(tested);
  Hasher hasher;
  for (const Outline::Macro& macro : defined) {
    if (std::ranges::binary_search(tested, macro.name)) {
      hasher.update(macro.text);
    }
  }
  return hasher.digest().low;
}

} // namespace nvcc_lite
