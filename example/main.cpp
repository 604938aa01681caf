#include "example.h"

#include <cstdio>
#include <exception>
#include <numeric>

namespace {

bool report(const char* what, float got, float expected) {
  std::printf("%s = %.0f (%s)\n", what, got, got == expected ? "right" : "WRONG");
  return got == expected;
}

bool run(Processor processor) {
  // Whole numbers this small are exact in a float, in any order of addition.
  constexpr int count = 1000;
  std::vector<float> x(count);
  std::iota(x.begin(), x.end(), 0.0F);
  const std::vector<float> y = saxpy(processor, 2, x, std::vector<float>(count, 1));
  const bool last_is_right = report("the 1000th odd number", y.back(), 2 * count - 1);
  return report("the sum of the first 1000", sum(processor, y), count * count) && last_is_right;
}

} // namespace

int main() {
  const bool has_gpu = gpu_count() > 0;
  std::puts(has_gpu ? "Running on the GPU." : "No GPU found; running on the CPU.");
  try {
    return run(has_gpu ? Processor::gpu : Processor::cpu) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "example: %s\n", error.what());
    return 1;
  }
}
