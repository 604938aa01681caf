#include "source/device_code.h"

#include "source/lexer.h"
#include "source/preprocessed.h"

#include <set>

namespace nvcc_lite {
namespace {

enum class Meaning : std::uint8_t { host, unknown, device, kernel };

Meaning meaning_of(std::string_view attribute) {
  static const Words host_list = split(R"(
    abi_tag access alias aligned alloc_align alloc_size always_inline artificial assume_aligned
    availability carries_dependency clang cleanup cold const constructor deprecated destructor
    enable_if error exclude_from_explicit_instantiation externally_visible fallthrough flatten format
    format_arg gnu gnu_inline host hot ifunc init_priority leaf lifetimebound likely malloc may_alias
    maybe_unused min_vector_width mode no_sanitize no_sanitize_address no_unique_address noclone
    nodebug nodiscard noinline noipa nonnull nonstring noreturn nothrow optimize packed pure retain
    returns_nonnull returns_twice section sentinel simd target tls_model transparent_union
    type_visibility unavailable unlikely unused used vector_size visibility warn_unused
    warn_unused_result warning weak weakref)");
  static const std::set<std::string_view> host(host_list.begin(), host_list.end());
  if (attribute.size() > 4 && attribute.starts_with("__") && attribute.ends_with("__")) {
    attribute = attribute.substr(2, attribute.size() - 4);
  }
  if (attribute == "global") {
    return Meaning::kernel;
  }
  if (attribute.starts_with("device") || is_one_of(attribute, {"shared", "constant", "managed"})) {
    return Meaning::device;
  }
  return host.contains(attribute) ? Meaning::host : Meaning::unknown;
}

// Is given tokens one by one, and picks out the names of attributes from among their arguments.
class AttributeFinder {
public:
  // Whether a line could open an attribute, or continue one. Most lines need not be split.
  bool needs(std::string_view line) const {
    return depth_ > 0 || name_depth_ > 0 || after_bracket_ ||
           contains_any(line, {"[", "<:", "__attribute", "__declspec"});
  }

  bool is_name(const Token& token) {
    const bool is_bracket = token.is("[") || token.is("<:");
    if (name_depth_ == 0) {
      if (token.is("__attribute__") || token.is("__attribute")) {
        name_depth_ = 2;
      } else if (token.is("__declspec")) {
        name_depth_ = 1;
      } else if (is_bracket && after_bracket_) {
        name_depth_ = depth_ = 2;
      }
      after_bracket_ = is_bracket && name_depth_ == 0;
      return false;
    }
    if (is_bracket || token.is("(")) {
      ++depth_;
    } else if (is_one_of(token.text, {")", "]", ":>"}) && --depth_ <= 0) {
      name_depth_ = depth_ = 0;
    }
    return token.kind == Token::Kind::identifier && depth_ <= name_depth_;
  }

private:
  int depth_ = 0;      // Of the brackets since the attribute began.
  int name_depth_ = 0; // At which its names stand. 0 outside an attribute.
  bool after_bracket_ = false;
};

// cicc alone judges some others, such as nv_abi.
bool is_host_pragma(std::string_view pragma) {
  return starts_with_any(pragma, {"GCC ", "clang ", "STDC ", "omp ", "pack", "once", "message",
                                  "weak ", "region", "endregion", "warning", "diag_", "nv_diag",
                                  "unroll", "nv_exec_check_disable", "hd_warning_disable"});
}

std::optional<std::string_view> sign_in(std::string_view line, Origin origin,
                                        AttributeFinder& attributes) {
  if (constexpr std::string_view pragma = "#pragma "; trim(line).starts_with(pragma)) {
    if (origin == Origin::user && !is_host_pragma(trim(line).substr(pragma.size()))) {
      return "an unknown pragma";
    }
  }
  if (!attributes.needs(line)) {
    return std::nullopt;
  }
  Lexer lexer(line);
  while (const Token token = lexer.next()) {
    if (!attributes.is_name(token)) {
      continue;
    }
    const Meaning meaning = meaning_of(token.text);
    if (meaning == Meaning::kernel) {
      return "a kernel";
    }
    if (meaning == Meaning::device) {
      return "device code";
    }
    if (meaning == Meaning::unknown && origin == Origin::user) {
      return "an unknown attribute";
    }
  }
  return std::nullopt;
}

} // namespace

DeviceEvidence find_device_code(std::string_view text,
                                const std::function<Origin(std::string_view file)>& origin_of) {
  Hasher users_tokens;
  AttributeFinder attributes;
  std::string file;
  Origin origin = Origin::user;
  TextReader reader(text);
  while (const auto line = reader.next()) {
    const auto found = [&](std::string_view sign) {
      return DeviceEvidence{std::string(sign) + " at " + file + ':' + std::to_string(line->number)};
    };
    if (line->names_file && reader.file() != file) {
      file = reader.file();
      origin = origin_of(file);
      if (origin != Origin::user && !line->enters && !line->leaves) {
        return found("code that #line places");
      }
    }
    if (line->kind != TextLine::Kind::tokens || origin == Origin::toolkit) {
      continue;
    }
    if (const auto sign = sign_in(line->text, origin, attributes)) {
      return found(*sign);
    }
    // The toolkit includes more of the standard library in a device pass, and in another order.
    if (origin == Origin::user) {
      users_tokens.update_field(line->text);
    }
  }
  return {std::nullopt, users_tokens.digest()};
}

} // namespace nvcc_lite
