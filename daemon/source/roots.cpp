#include "source/roots.h"

#include <set>

namespace nvcc_lite {
namespace {

using Shape = Declaration::Shape;

// The endings of the literals in the text, among which are any user-defined suffixes.
std::set<std::string_view> literal_endings(const TokenText& tokens) {
  std::set<std::string_view> endings;
  for (TokenIndex at = 0; at < tokens.size(); ++at) {
    const Symbol symbol = tokens[at];
    // The qualified name of a literal operator is a use too, as in a using-declaration.
    const bool is_name_of_operator = tokens[at - 1] == Symbol::operator_;
    if (symbol > Symbol::string || (is_name_of_operator && tokens[at - 2] != Symbol::scope)) {
      continue;
    }
    const std::string_view text = tokens.spelling(at);
    if (is_name_of_operator && text.ends_with('"') && at + 1 < tokens.size()) {
      endings.insert(tokens.spelling(at + 1));
    }
    const std::size_t start = symbol != Symbol::number ? text.find_last_of("\"'") + 1
                              : text.starts_with("0x")
                                  ? text.find_first_not_of("0123456789abcdefABCDEF", 2)
                                  : text.find_first_not_of("0123456789.");
    for (std::size_t from = start;
         from < text.size() && is_identifier_char(text.back()) && from < start + 64; ++from) {
      endings.insert(text.substr(from));
    }
  }
  return endings;
}

bool asks_for_unused_warnings(const TokenText& tokens) {
  return std::ranges::any_of(tokens.lines(), [&](const TokenText::Line& line) {
    const std::string_view text = line.directive ? tokens.text_of(line) : "";
    return contains(text, "diagnostic") && !contains(text, "ignored") &&
           may_name_unused_warnings(text);
  });
}

class RootFinder {
public:
  RootFinder(const Program& program, const PruningRules& rules, PruningRoots& roots)
      : program_(program), tokens_(program.tokens), rules_(rules), roots_(roots.of_declaration),
        users_(roots.users), tainted_(roots.has_side_effects),
        warns_if_unused_(roots.warns_if_unused), endings_(literal_endings(tokens_)),
        declared_extern_(tokens_),
        heeds_statics_(rules.warns_of_statics ||
                       (rules.side == Side::host && asks_for_unused_warnings(tokens_))) {}

  void find() {
    for (DeclarationIndex index = 0; index < program_.size(); ++index) {
      roots_.push_back(root_by_shape(index));
    }
    keep_around_unknown_pragmas();
    if (rules_.emits_local_statics) {
      keep_local_statics();
    }
    keep_users_of_statics();
    keep_what_instantiates_side_effects();
    for (DeclarationIndex index = 0; index < program_.size(); ++index) {
      if (program_.origins[index] == Origin::source) {
        keep(index);
      }
    }
  }

private:
  void keep(DeclarationIndex index) {
    roots_[index] = roots_[index] == Root::none ? Root::emitted : roots_[index];
  }

  Root root_by_shape(DeclarationIndex index) {
    const Declaration& it = program_[index];
    const auto emitted_if = [](bool holds) { return holds ? Root::emitted : Root::none; };
    const bool is_unnamed =
        it.shape == Shape::function && it.name_count == 0 && !is_out_of_reach(it);
    if (it.shape == Shape::unknown || is_unnamed ||
        (it.attributes.builtin && it.shape != Shape::function)) {
      return Root::structure;
    }
    if (it.attributes.emits || it.attributes.unknown) {
      return Root::emitted;
    }
    switch (it.shape) {
    case Shape::instantiation:
      return Root::emitted;
    case Shape::function:
      return emitted_if(function_is_emitted(index));
    case Shape::variable:
      return emitted_if(variable_is_emitted(index));
    default:
      return Root::none;
    }
  }

  // Whether an operator or a constructor waits for its class, or for a literal that is not there.
  bool is_out_of_reach(const Declaration& it) const {
    const TokenIndex name = it.parameters - 1;
    if (tokens_[name] == Symbol::string || tokens_[name - 1] == Symbol::string) {
      const std::string_view spelling = tokens_.spelling(name);
      return !endings_.contains(spelling.substr(spelling.rfind('"') + 1));
    }
    return program_.names_only_classes(it.owner);
  }

  // nvcc's front ends warn of an unused static function only in the source itself.
  bool is_silent_static(DeclarationIndex index) const {
    const Declaration& it = program_[index];
    return it.shape == Shape::function && it.is_static && it.body != 0 &&
           program_.origins[index] != Origin::source && !rules_.emits_unused_statics &&
           !heeds_statics_;
  }

  bool function_is_emitted(DeclarationIndex index) const {
    const Declaration& it = program_[index];
    if (it.templated) {
      return false;
    }
    // The toolkit's static functions all have their users there.
    const bool only_on_use =
        it.is_inline || it.is_constexpr || is_silent_static(index) ||
        (it.internal && program_.origins[index] == Origin::toolkit && !rules_.emits_unused_statics);
    return it.attributes.kernel ||
           (!only_on_use &&
            (it.body != 0 || (it.internal && program_.origins[index] == Origin::user)));
  }

  bool variable_is_emitted(DeclarationIndex index) {
    const Declaration& it = program_[index];
    const Symbol name = program_.names_of(index)[0];
    // The cubin holds even a constexpr device variable, and its place moves the others.
    if (it.templated || it.attributes.device) {
      return !it.templated;
    }
    if (it.is_extern) {
      declared_extern_[name] = true;
      return it.body != 0;
    }
    // The stub registers a constant that is a device variable in the device passes alone.
    const bool may_be_registered = rules_.side == Side::host && !it.arithmetic && !it.specialised &&
                                   program_.origins[index] != Origin::standard;
    const bool has_storage = !it.is_inline && (rules_.emits_unused_statics || it.qualified ||
                                               it.specialised || declared_extern_[name]);
    return !it.is_constexpr || has_storage || may_be_registered;
  }

  void keep_around_unknown_pragmas() {
    const auto& all = program_.declarations.all;
    for (const TokenText::Line& line : tokens_.lines()) {
      if (!line.directive || kind_of_pragma(tokens_.text_of(line)) != Pragma::unknown) {
        continue;
      }
      const auto after = std::ranges::upper_bound(all, line.first, {}, &Declaration::begin);
      if (after != all.begin()) {
        keep(static_cast<DeclarationIndex>(after - all.begin() - 1));
      }
    }
  }

  // In relocatable code, "inline __device__ int f() { static int n; ... }" defines n, used or not.
  void keep_local_statics() {
    program_.declarations.for_functions([&](const Declaration& it, DeclarationIndex holder) {
      bool found = false;
      for (TokenIndex at = it.body; it.body != 0 && at < it.end; ++at) {
        found |= tokens_[at] == Symbol::static_;
      }
      if (found && program_.origins[holder] != Origin::standard) {
        it.templated ? seeds_.push_back(holder) : keep(holder);
      }
    });
  }

  bool is_heard(DeclarationIndex index) const { return !program_.system[index]; }

  // Without its users, a static function or variable would get a warning that nvcc does not give.
  void keep_users_of_statics() {
    for (DeclarationIndex index = 0; index < program_.size(); ++index) {
      const Declaration& it = program_[index];
      const bool may_warn =
          program_.origins[index] == Origin::source ||
          (is_heard(index) && roots_[index] != Root::none && !is_silent_static(index) &&
           !it.templated && !it.is_inline && !it.is_const && !it.is_constexpr);
      if (!may_warn || !(it.internal || it.is_const || it.is_constexpr) ||
          (it.shape != Shape::function && it.shape != Shape::variable)) {
        continue;
      }
      for (const Symbol name : program_.names_of(index)) {
        for (const DeclarationIndex user :
             warns_if_unused_[name] ? std::span<const DeclarationIndex>() : users_.of(name)) {
          if (user > index && is_heard(user)) {
            keep(user);
          }
        }
        warns_if_unused_[name] = true;
      }
    }
  }

  bool is_seed(DeclarationIndex index) const {
    const Declaration& it = program_[index];
    const Origin origin = program_.origins[index];
    // "template <class T> const int X<T>::n;" only gives a constant an address.
    const bool is_constant = it.is_constexpr || (it.is_const && it.body == 0 &&
                                                 (it.arithmetic || origin > Origin::user));
    return origin != Origin::standard &&
           (it.has_static_data ||
            (it.templated && (it.attributes.kernel || it.attributes.emits ||
                              (it.shape == Shape::variable && !(it.is_extern && it.body == 0) &&
                               (it.attributes.device || !is_constant)))));
  }

  // A plain function that nothing calls still instantiates the templates that it names.
  void keep_what_instantiates_side_effects() {
    for (DeclarationIndex index = 0; index < program_.size(); ++index) {
      if (is_seed(index)) {
        seeds_.push_back(index);
      }
    }
    Users::Instantiators found = users_.instantiating(seeds_);
    std::ranges::for_each(found.plain, [&](DeclarationIndex index) { keep(index); });
    tainted_ = std::move(found.names);
  }

  const Program& program_;
  const TokenText& tokens_;
  const PruningRules& rules_;
  std::vector<Root>& roots_;
  const Users& users_;
  ByName<bool>& tainted_;
  ByName<bool>& warns_if_unused_;
  std::vector<DeclarationIndex> seeds_; // Templates whose instances are emitted.
  std::set<std::string_view> endings_;
  ByName<bool> declared_extern_;
  bool heeds_statics_;
};

} // namespace

bool may_name_unused_warnings(std::string_view option) {
  return contains_any(option, {"unused", "unneeded", "Wall", "=all", "most", "everything"});
}

Pragma kind_of_pragma(std::string_view line) {
  const Words words = split(line, "# \t(");
  if (words.size() < 2 || words[0] != "pragma") {
    return Pragma::unknown;
  }
  const std::string& name =
      words.size() > 2 && is_one_of(words[1], {"GCC", "clang"}) ? words[2] : words[1];
  if (is_one_of(name, {"unroll", "nounroll", "ivdep", "loop", "nv_exec_check_disable",
                       "hd_warning_disable"}) ||
      (name == "omp" && !contains_any(line, {"declare", "threadprivate", "requires"}))) {
    return Pragma::attached;
  }
  const bool lasts = starts_with_any(name, {"diag", "nv_diag"}) ||
                     is_one_of(name, {"visibility", "push_options", "pop_options", "target",
                                      "optimize", "message", "pack"});
  return lasts ? Pragma::state : Pragma::unknown;
}

PruningRoots::PruningRoots(const Program& program, const PruningRules& rules)
    : users(program), has_side_effects(program.tokens), warns_if_unused(program.tokens) {
  RootFinder(program, rules, *this).find();
}

const Words& implied_names() {
  static const Words names = split(R"(
    size_t ptrdiff_t nullptr_t initializer_list
    type_info bad_alloc bad_cast bad_typeid bad_array_new_length align_val_t nothrow_t destroying_delete_t
    terminate source_location va_list
    partial_ordering weak_ordering  strong_ordering
    coroutine_traits coroutine_handle from_address from_promise get_return_object
    get_return_object_on_allocation_failure initial_suspend final_suspend unhandled_exception
    return_void return_value yield_value await_transform await_ready await_suspend await_resume
    exit atexit abort malloc free memcpy memset printf vprintf __assertfail
    dim3 cudaLaunchKernel cudaLaunchDevice cudaLaunchDeviceV2 cudaGetParameterBuffer
    cudaGetParameterBufferV2 __cudaCDP2LaunchDevice __cudaCDP2LaunchDeviceV2 __cudaCDP2GetParameterBuffer
    __cudaCDP2GetParameterBufferV2 cudaConfigureCall __cudaPushCallConfiguration
    __nv_lambda_preheader_injection)");
  return names;
}

} // namespace nvcc_lite
