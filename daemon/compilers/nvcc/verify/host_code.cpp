#include "compilers/nvcc/verify/host_code.h"

#include "common/util/text.h"
#include "compilers/shared/elf.h"

#include <map>
#include <set>

namespace nvcc_lite {
namespace {

// Whether the byte may be part of a distance that the assembler has filled in.
bool may_be_address([[maybe_unused]] std::string_view code, [[maybe_unused]] std::size_t at) {
#ifdef __x86_64__
  for (std::size_t start = at - std::min<std::size_t>(at, 4); start < at; ++start) {
    const bool is_lea = start > 0 && code[start - 1] == '\x8d' && (code[start] & 0xc7) == 5;
    if (code[start] == '\xe8' || code[start] == '\xe9' || is_lea) {
      return true;
    }
  }
  return false;
#else
  return true;
#endif
}

bool same_but_for_addresses(std::string_view ours, std::string_view plain) {
  for (std::size_t at = 0; at < ours.size() && ours.size() == plain.size(); ++at) {
    if (ours[at] != plain[at] && !may_be_address(ours, at)) {
      return false;
    }
  }
  return ours.size() == plain.size();
}

bool is_part_of_unwinding(std::string_view name) {
  return is_one_of(name, {"_Unwind_Resume", "__cxa_begin_catch", "__cxa_end_catch", "__cxa_rethrow",
                          "__cxa_guard_abort", "__cxa_free_exception", "__clang_call_terminate",
                          "_ZSt9terminatev"});
}

bool same_function(const ElfSymbol& ours, const ElfSymbol& plain) {
  if (same_but_for_addresses(ours.code, plain.code)) {
    return ours.references == plain.references;
  }
  const auto& [shorter, longer] = std::minmax(
      ours, plain, [](const auto& a, const auto& b) { return a.code.size() < b.code.size(); });
  const std::set<std::string_view> named(longer.references.begin(), longer.references.end());
  return shorter.code.size() < longer.code.size() &&
         std::ranges::any_of(named, is_part_of_unwinding) &&
         std::ranges::all_of(shorter.references,
                             [&](std::string_view name) { return named.contains(name); });
}

// gcc may name a unit's initializer after the file that it compiles, which nvcc names at random.
std::string_view lasting_name(std::string_view name) {
  return name.starts_with("_GLOBAL__sub_") && name.ends_with(".cudafe1.cpp")
             ? name.substr(0, sizeof "_GLOBAL__sub_")
             : name;
}

// An inline constructor or destructor has a second name, for use on a base class. Whether gcc emits
// that name when nothing calls it depends on the order of instantiation.
bool is_optional_alias(const ElfSymbol& symbol) {
  return symbol.scope == ElfSymbol::Scope::weak &&
         contains_any(symbol.name, {"C2E", "C2I", "D2Ev"});
}

} // namespace

std::optional<std::string> find_lost_definition(std::string_view ours, std::string_view plain) {
  std::set<std::string_view> defined;
  for (const ElfSymbol& symbol : ElfObject(plain).symbols(true)) {
    if (symbol.defined && !symbol.name.empty()) {
      defined.insert(symbol.name);
    }
  }
  for (const ElfSymbol& symbol : ElfObject(ours).symbols(true)) {
    if (!symbol.defined && defined.contains(symbol.name)) {
      return "the definition of " + std::string(symbol.name) + " is missing";
    }
  }
  return std::nullopt;
}

std::optional<std::string> compare_functions(std::string_view ours, std::string_view plain) {
  std::map<std::string_view, ElfSymbol> theirs;
  for (const ElfSymbol& symbol : ElfObject(plain).symbols(true)) {
    theirs[lasting_name(symbol.name)] = symbol;
  }
  for (const ElfSymbol& symbol : ElfObject(ours).symbols(true)) {
    const ElfSymbol& other = theirs[lasting_name(symbol.name)];
    if (!symbol.code.empty() && !(is_optional_alias(symbol) && other.code.empty()) &&
        !same_function(symbol, other)) {
      return "the host code of " + std::string(symbol.name) + " differs";
    }
  }
  return std::nullopt;
}

} // namespace nvcc_lite
