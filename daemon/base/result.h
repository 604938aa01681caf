// The one way in which work fails. A failure is a value, which its receiver hands on or replaces
// by another attempt. Only cancellation and broken assumptions are thrown.
#pragma once

#include "common/stats/record.h"

#include <exception>
#include <variant>

namespace nvcc_lite {

struct Diagnostics {
  std::string out{};
  std::string err{};

  bool empty() const { return out.empty() && err.empty(); }
  bool operator==(const Diagnostics&) const = default;
  Diagnostics& operator+=(const Diagnostics& more) {
    out += more.out;
    err += more.err;
    return *this;
  }
};

// A tool found fault with the code, and would do so again.
struct Rejection {
  int exit_status = 1;
  Diagnostics diagnostics{};
};

// Why the work was given up. Without a rejection to show, the real compiler gets the call.
struct Failure {
  Bypass reason;
  std::string detail{};
  std::optional<Rejection> rejection{};
};

template <typename Value>
class [[nodiscard]] Result {
public:
  Result(Value value) : state_(std::move(value)) {}
  Result(Failure failure) : state_(std::move(failure)) {}

  explicit operator bool() const { return state_.index() == 0; }
  Value& operator*() { return std::get<0>(state_); }
  const Value& operator*() const { return std::get<0>(state_); }
  Value* operator->() { return &**this; }
  const Value* operator->() const { return &**this; }
  const Failure& failure() const { return std::get<1>(state_); }

private:
  std::variant<Value, Failure> state_;
};

struct Done {};
using Status = Result<Done>;

// The shim has gone, or the result is no longer wanted.
struct Cancelled : std::exception {};

} // namespace nvcc_lite

// Returns the expression's failure, if it has one.
#define TRY(...)                                                                                   \
  if (const auto& tried = (__VA_ARGS__); !tried) {                                                 \
    return tried.failure();                                                                        \
  }

// The same, and otherwise declares `name` as its value.
// NOLINTBEGIN(bugprone-macro-parentheses): the name is being declared.
#define TRY_LET(name, ...)                                                                         \
  auto&& name##_result = (__VA_ARGS__);                                                            \
  if (!name##_result) {                                                                            \
    return name##_result.failure();                                                                \
  }                                                                                                \
  auto& name = *name##_result
// NOLINTEND(bugprone-macro-parentheses)
