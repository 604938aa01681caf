#include "source/device_code.h"

namespace nvcc_lite {
namespace {

using Shape = Declaration::Shape;

bool is_emitted_device_code(const Declaration& it) {
  if (it.attributes.kernel || !it.attributes.device || it.templated) {
    return it.attributes.kernel;
  }
  switch (it.shape) {
  case Shape::function:
    return it.body != 0 && !it.is_inline && !it.is_constexpr && !it.internal;
  case Shape::variable:
    return !it.is_extern || it.body != 0;
  default:
    return it.shape == Shape::unknown && it.body != 0;
  }
}

template <typename Visit>
void for_tokens_outside_toolkit(const Program& program, Visit visit) {
  const auto& lines = program.tokens.lines();
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (program.origin_of(lines[index]) != Origin::toolkit) {
      visit(lines[index],
            index + 1 < lines.size() ? lines[index + 1].first : program.tokens.size());
    }
  }
}

} // namespace

DeviceCode find_device_code(const Program& program) {
  std::optional<std::string> kernel;
  std::optional<std::string> other;
  for_tokens_outside_toolkit(program, [&](const TokenText::Line& line, TokenIndex past) {
    for (TokenIndex at = line.first; at < past && !kernel; ++at) {
      Attributes found;
      const TokenIndex first = at;
      at = std::max(at + 1, found.read(program.tokens, at)) - 1;
      if (found.kernel) {
        kernel = "a kernel at " + program.place_of(first);
      } else if (!other && (found.device || found.builtin ||
                            (found.unknown && program.origin_of(line) != Origin::standard))) {
        other = (found.device ? "device code at " : "an unknown attribute at ") +
                program.place_of(first);
      }
    }
  });
  bool is_emitted = false;
  for (DeclarationIndex index = 0; index < program.size() && !is_emitted; ++index) {
    if (is_emitted_device_code(program[index])) {
      other = other ? other : "device code at " + program.place_of(program[index].begin);
      // A device function is emitted only for a kernel that calls it. What is inline, or has no
      // known shape, is nearly always one.
      const Declaration& it = program[index];
      is_emitted =
          !it.templated && (it.attributes.kernel || (it.shape == Shape::variable && !it.is_inline));
    }
  }
  return {kernel ? kernel : other, is_emitted};
}

Digest digest_outside_toolkit(const Program& program) {
  Hasher hasher;
  for_tokens_outside_toolkit(program, [&](const TokenText::Line& line, TokenIndex) {
    if (program.origin_of(line) != Origin::standard) {
      hasher.update_field(program.tokens.text_of(line));
    }
  });
  return hasher.digest();
}

} // namespace nvcc_lite
