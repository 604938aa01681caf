#include "compilers/nvcc/shortcuts/shared_id/shared_id.h"

#include "compilers/shared/elf.h"

namespace nvcc_lite {

using Scope = ModuleNaming::Scope;

Scope widest_scope(const Unit& unit) {
  const Plan& plan = unit.plan;
  if (!unit.call.settings.takes(Shortcut::shared_id)) {
    return Scope::object;
  }
  // These give no ELF object in which to look for the id.
  if (plan.host ? has_flag(plan.host->compile.flags, {"-flto"}) || unit.toolkit.host.may_add_lto
                : plan.is_device_linked()) {
    return Scope::object;
  }
  return Scope::file_name;
}

bool id_looks_unsafe(const Plan& plan, const ModuleNaming& naming, std::string_view id,
                     std::string_view generated) {
  if (naming.scope == Scope::object || !id_has_no_symbol(id)) {
    return false;
  }
  // A device link needs ids that differ. And cudafe++ gives each anonymous namespace a name with
  // the id, so that its inline variables become visible symbols.
  return plan.is_device_linked() || contains(generated, "namespace _GLOBAL__N_");
}

bool id_is_safe_in(std::string_view object, const ModuleNaming& naming, std::string_view id) {
  if (naming.scope == Scope::object) {
    return true;
  }
  bool is_visible = false;
  bool comes_from_own_symbol = false;
  for (const ElfSymbol& symbol : ElfObject(object).symbols()) {
    is_visible |= symbol.scope != ElfSymbol::Scope::local && contains(symbol.name, id);
    comes_from_own_symbol |= symbol.scope == ElfSymbol::Scope::global && symbol.defined &&
                             id_comes_from(id, symbol.name);
  }
  // Another object with this file name and this id would define that symbol too, and fail to link
  // under nvcc as well.
  return !is_visible || comes_from_own_symbol;
}

} // namespace nvcc_lite
