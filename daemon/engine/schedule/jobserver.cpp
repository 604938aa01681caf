#include "engine/schedule/jobserver.h"

#include <tuple>

namespace nvcc_lite {

bool JobSlots::try_take() {
  if (jobs_.limited && taken_ > 0) {
    char token = 0;
    if (!jobs_.tokens || read(jobs_.tokens.get(), &token, 1) != 1) {
      return false;
    }
    if (!report_(tokens_ + token)) {
      std::ignore = write(jobs_.tokens.get(), &token, 1);
      return false;
    }
    tokens_.push_back(token);
  }
  ++taken_;
  return true;
}

void JobSlots::give_back() {
  --taken_;
  if (!tokens_.empty()) {
    const char token = tokens_.back();
    tokens_.pop_back();
    if (report_(tokens_)) {
      std::ignore = write(jobs_.tokens.get(), &token, 1);
    }
  }
}

} // namespace nvcc_lite
