#include "compilers/nvcc/unit/changes.h"

namespace nvcc_lite {

void note_changed_declarations(const Workshop& shop, std::vector<KeptDeclaration> kept) {
  constexpr std::size_t max_named = 20;
  if (kept.empty()) {
    return;
  }
  const UnitNames unit = shop.trace.unit();
  const Digest key =
      Key("kept declarations").add("source", unit.source).add("output", unit.output).digest();
  std::ranges::sort(kept);
  const auto before = shop.use.cache.get<std::vector<KeptDeclaration>>(key, Reach::local);
  if (before == kept) {
    return;
  }
  std::vector<KeptDeclaration> changed;
  std::ranges::set_symmetric_difference(before.value_or(kept), kept, std::back_inserter(changed));
  for (const KeptDeclaration& each :
       std::span(changed).first(std::min(changed.size(), 2 * max_named))) {
    shop.trace.add(event::Changed{each.name});
  }
  shop.use.cache.put(key, kept, Reach::local);
}

} // namespace nvcc_lite
