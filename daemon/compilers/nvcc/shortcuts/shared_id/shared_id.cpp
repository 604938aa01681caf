#include "compilers/nvcc/shortcuts/shared_id/shared_id.h"

#include "compilers/shared/elf.h"

namespace nvcc_lite {

using Scope = ModuleNaming::Scope;

Scope widest_scope(const Unit& unit, bool may_be_nameless) {
  const Plan& plan = unit.plan;
  if (!unit.call.settings.takes(Shortcut::shared_id)) {
    return Scope::object;
  }
  // These give no ELF object in which to look for the id.
  if (plan.host ? has_flag(plan.host->compile.flags, {"-flto"}) || unit.toolkit.host.may_add_lto
                : plan.is_device_linked()) {
    return Scope::object;
  }
  return may_be_nameless ? Scope::any_unit : Scope::file_name;
}

bool id_is_surely_unsafe(const Plan& plan, const ModuleNaming& naming, std::string_view id) {
  // A device link needs ids that differ, and this one has nothing of the unit's own in it.
  return naming.scope != Scope::object && plan.is_device_linked() && id_is_random(id);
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
