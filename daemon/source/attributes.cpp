#include "source/attributes.h"

#include <map>

namespace nvcc_lite {
namespace {

using enum Symbol;
using Meaning = bool Attributes::*; // Null for one that only describes its declaration.

const std::map<std::string, Meaning, std::less<>> meanings = [] {
  std::map<std::string, Meaning, std::less<>> table;
  const auto add = [&](Meaning meaning, std::string_view names) {
    for (const std::string& name : split(names)) {
      table[name] = meaning;
    }
  };
  add(nullptr, R"(
    abi_tag access aligned alloc_align alloc_size always_inline artificial assume_aligned availability
    carries_dependency cleanup cold const deprecated enable_if error exclude_from_explicit_instantiation
    fallthrough flatten format format_arg gnu_inline host hot leaf lifetimebound likely malloc may_alias
    maybe_unused min_vector_width mode no_sanitize no_sanitize_address no_unique_address noclone nodebug
    nodiscard noinline noipa nonnull nonstring noreturn nothrow optimize packed pure returns_nonnull
    returns_twice sentinel simd target tls_model transparent_union type_visibility unavailable unlikely
    unused vector_size visibility warn_unused warn_unused_result warning weak
    cluster_dims grid_constant launch_bounds maxnreg nv_pure nv_weak)");
  add(&Attributes::device, "device shared constant managed");
  add(&Attributes::kernel, "global");
  add(&Attributes::builtin,
      "device_builtin cudart_builtin device_builtin_texture_type device_builtin_surface_type");
  add(&Attributes::emits, "used retain constructor destructor section alias weakref ifunc "
                          "init_priority externally_visible");
  return table;
}();

} // namespace

TokenIndex Attributes::read(const TokenText& tokens, TokenIndex at) {
  for (;;) {
    const bool keyword =
        (tokens[at] == attribute || tokens[at] == alignas_) && tokens[at + 1] == open_paren;
    if (!keyword && (tokens[at] != open_bracket || tokens[at + 1] != open_bracket)) {
      return at;
    }
    const TokenIndex group = keyword ? at + 1 : at;
    const TokenIndex past = tokens.after(group);
    TokenIndex next = tokens[at] == alignas_ ? past : group + (tokens.opens(group + 1) ? 2 : 1);
    for (; next < past; next = tokens.after(next)) {
      if (tokens[next] < void_ || tokens[next + 1] == scope) {
        continue;
      }
      std::string_view name = tokens.spelling(next);
      if (name.size() > 4 && name.starts_with("__") && name.ends_with("__")) {
        name = name.substr(2, name.size() - 4);
      }
      if (const auto found = meanings.find(name); found == meanings.end()) {
        unknown = true;
      } else if (found->second != nullptr) {
        this->*found->second = true;
      }
    }
    at = past;
  }
}

} // namespace nvcc_lite
