#include "source/host_functions.h"

namespace nvcc_lite {
namespace {

using enum Symbol;

bool looks_like_host_code(const Declaration& it) {
  return !it.is_constexpr && !it.attributes.device && !it.attributes.kernel;
}

bool is_friend(const TokenText& tokens, const Declaration& member) {
  for (TokenIndex at = member.begin; at < member.parameters; ++at) {
    if (tokens[at] == friend_) {
      return true;
    }
  }
  return false;
}

// A definition need not repeat that it is device code. For a constructor, its class has the name.
ByName<Kinds> names_declared_for_device(const Program& program) {
  const TokenText& tokens = program.tokens;
  ByName<Kinds> names(tokens);
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    const Declaration& it = program[index];
    if (it.body == 0 && (it.attributes.device || it.attributes.kernel)) {
      std::ranges::for_each(program.names_of(index),
                            [&](Symbol name) { names[name] |= it.member ? members : all_kinds; });
    }
  }
  std::optional<DeclarationIndex> done;
  for (const Declaration& member : program.declarations.special_members) {
    if (member.body == 0 && !looks_like_host_code(member) &&
        std::exchange(done, member.parent) != member.parent) {
      program.declarations.for_own_tokens(*done, [&](TokenIndex at) {
        const bool may_name_class = tokens[at + 1] == open_brace || tokens[at + 1] == colon ||
                                    tokens[at + 1] == less || tokens[at - 1] == class_key;
        names[tokens[at]] |= may_name_class ? types : 0;
      });
    }
  }
  return names;
}

} // namespace

HostFunctions::HostFunctions(const Program& program)
    : program_(program), on_device_(names_declared_for_device(program)) {
  program.declarations.for_functions([&](const Declaration& it, DeclarationIndex holder) {
    const bool is_special = &it != &program[holder];
    // A friend may have been declared as device code outside the class.
    if (program.origins[holder] <= Origin::library && it.body != 0 &&
        (is_special ? looks_like_host_code(it) && !is_friend(program.tokens, it)
                    : is_host_code(holder))) {
      all_.push_back({&it, holder});
    }
  });
}

bool HostFunctions::is_host_code(DeclarationIndex index) const {
  const Declaration& it = program_[index];
  return looks_like_host_code(it) &&
         (it.name_count > 0
              ? it.member || (on_device_[program_.names_of(index)[0]] &
                              (it.qualified ? all_kinds : values)) == 0
              : it.qualified && program_.names_only_classes(it.owner) && on_device_[it.owner] == 0);
}

std::optional<TokenRange> HostFunctions::closed_body(const Function& function) const {
  const TokenText& tokens = program_.tokens;
  const Declaration& it = *function.declaration;
  // A specialisation may be device code through its template.
  if (it.deduces_type || it.specialised || it.attributes.unknown || tokens[it.body] == try_) {
    return std::nullopt;
  }
  TokenIndex brace = it.body;
  while (tokens.after(brace) < it.end) {
    brace = tokens.after(brace);
  }
  bool closed = tokens[brace] == open_brace;
  for (TokenIndex at = brace; closed && at < it.end; ++at) {
    Attributes inner;
    inner.read(tokens, at);
    closed = !inner.device && !inner.kernel && !inner.emits && tokens[at] != class_key &&
             tokens[at] != enum_;
  }
  return closed ? std::optional(TokenRange{brace + 1, it.end - 1}) : std::nullopt;
}

} // namespace nvcc_lite
