// The ways in which a call leaves the fast path.
#pragma once

#include "common/record.h"

#include <exception>
#include <variant>

namespace nvcc_lite {

struct Refusal {
  Bypass reason;
  std::string detail{};
};

// A value, or the reason why the call goes to the real compiler.
template <typename Value>
class Expected {
public:
  Expected(Value value) : state_(std::move(value)) {}
  Expected(Refusal refusal) : state_(std::move(refusal)) {}

  explicit operator bool() const { return state_.index() == 0; }
  Value& operator*() { return std::get<0>(state_); }
  const Value& operator*() const { return std::get<0>(state_); }
  Value* operator->() { return &**this; }
  const Value* operator->() const { return &**this; }
  const Refusal& refusal() const { return std::get<1>(state_); }

private:
  std::variant<Value, Refusal> state_;
};

// A refusal that arises while steps run on several threads, and so has to unwind them.
struct Abandoned : std::exception {
  explicit Abandoned(Refusal why) : refusal(std::move(why)) {}
  const char* what() const noexcept override { return refusal.detail.c_str(); }

  Refusal refusal;
};

// The shim has gone, or the result is no longer wanted.
struct Cancelled : std::exception {};

} // namespace nvcc_lite
