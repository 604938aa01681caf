// What the attributes of a declaration mean for dropping it.
#pragma once

#include "source/token_text.h"

namespace nvcc_lite {

struct Attributes {
  bool device = false; // Device code or a device variable.
  bool kernel = false;
  bool builtin = false; // Known to nvcc's front end by name.
  bool emits = false;   // It acts though nothing names it, as `used` and `constructor` do.
  bool unknown = false;

  // Adds those at `at`, and returns the token after them: `at` itself if there are none.
  TokenIndex read(const TokenText& tokens, TokenIndex at);
};

} // namespace nvcc_lite
