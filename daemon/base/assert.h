// States what must hold. It is checked in every build.
//
// A broken assumption is thrown, and caught once for each call. That call then goes to the real
// compiler, and is counted as an internal error.
#pragma once

#include <stdexcept>
#include <string>

namespace nvcc_lite {

[[noreturn]] inline void throw_broken_assumption(const char* condition, const char* function) {
  throw std::logic_error(std::string("in ") + function + ", this does not hold: " + condition);
}

} // namespace nvcc_lite

#define ASSERT(...)                                                                                \
  ((__VA_ARGS__) ? void() : ::nvcc_lite::throw_broken_assumption(#__VA_ARGS__, __func__))
