// Edits a unit again and again, and compares each result with plain nvcc's.
//
// MUTATION_SEED chooses the first chain of edits, and MUTATION_COUNT the length of each chain.
#include "tests/cutoffs/comparison.h"
#include "tests/cutoffs/mutator.h"

#include <array>
#include <iostream>

namespace nvcc_lite::testing {
namespace {

constexpr std::uint32_t default_seed = 0;
constexpr std::uint32_t default_count = 12;

// Which side's output the flags give line numbers.
enum class Positions : std::uint8_t { none, host, device };

struct Variant {
  std::string_view flags;
  Positions positions = Positions::none;
};

constexpr std::array variants{
    Variant{"-arch=sm_90 -std=c++14 -O3 -Xcompiler -Wall"},
    Variant{"-arch=sm_90 -std=c++14 -g", Positions::host},
    Variant{"-arch=sm_90 -std=c++17"},
    Variant{"-arch=sm_90 -std=c++14 -O2 -lineinfo", Positions::device},
    Variant{"-arch=sm_90 -std=c++14 -O2 -g -Xcompiler -Wall,-Wextra", Positions::host},
    Variant{"-arch=sm_90 -std=c++14 -O3 --use_fast_math -Xcompiler -fPIC"},
    Variant{"-std=c++14 -gencode arch=compute_90,code=sm_90 -gencode arch=compute_90a,code=sm_90a"},
};

std::uint32_t number_from(std::string_view variable, std::uint32_t otherwise) {
  const std::string text = Environment::current().get(variable);
  const auto number = text.empty() ? otherwise : parse_number<std::uint32_t>(text);
  EXPECT_TRUE(number) << variable << ": \"" << text << "\" is not a number";
  return number.value_or(0);
}

// How many mutations each cut-off served. A return to an earlier text is a whole hit.
struct Totals {
  std::uint32_t mutations = 0;
  int differences = 0;
  int whole = 0;
  int text = 0;
  int fingerprint = 0;
  int ptx = 0;
  int host = 0;
  int resumed = 0;

  void add(const CompileRecord& record) {
    ++mutations;
    if (record.outcome == Outcome::hit) {
      ++whole;
      return;
    }
    text += steps_from(record, "cicc", StepSource::cached) > 0 ? 1 : 0;
    fingerprint += steps_from(record, "cicc", StepSource::fingerprint) > 0 ? 1 : 0;
    resumed += std::ranges::any_of(record.steps, &StepRecord::resumed_share) ? 1 : 0;
    ptx += ran(record, "cicc") > 0 && ran(record, "ptxas") == 0 ? 1 : 0;
    host += reused(record, "host") > 0 && ran(record, "host") == 0 ? 1 : 0;
  }
};

std::string sources_of_steps(const CompileRecord& record) {
  std::string text;
  for (const StepRecord& step : record.steps) {
    if (step.cacheable) {
      text += ' ' + step.name + ':' + std::string(name_of(step.source));
    }
  }
  return text;
}

Totals run_chain(std::uint32_t seed) {
  const Variant& variant = variants[seed % variants.size()];
  const std::string flags = "--extended-lambda " + std::string(variant.flags);
  const std::uint32_t count = number_from("MUTATION_COUNT", default_count);
  Sandbox box;
  box.environment.set("NVCC_LITE_ALWAYS_FINGERPRINT", "true");
  box.environment.set("NVCC_LITE_ALWAYS_PARK", "true");
  Mutator mutator(seed);
  const auto write_unit = [&] {
    box.write("unit.cu", mutator.source());
    box.write("unit.h", mutator.header());
  };
  write_unit();
  box.must("nvcc-lite nvcc " + flags + " -c unit.cu -o ours.o");

  Totals totals;
  std::cout << "seed " << seed << ", " << flags << '\n';
  const auto compare_after = [&](const std::string& edit) {
    write_unit();
    const Comparison result = compare_with_nvcc(box, flags);
    const CompileRecord record = box.last();
    std::cout << "  " << edit << "  ->" << sources_of_steps(record) << '\n';
    EXPECT_EQ(result.status == 0, mutator.compiles()) << result.diagnostics;
    EXPECT_EQ(record.outcome != Outcome::bypass, mutator.compiles()) << record.detail;
    if (!result.difference.empty()) {
      ++totals.differences;
      ADD_FAILURE() << "The result differs from nvcc's:\n" << result.difference;
    }
    totals.add(record);
  };
  Mutator earlier = mutator;
  for (std::uint32_t done = 0; done < count; ++done) {
    if (mutator.compiles()) {
      earlier = mutator;
    }
    compare_after(mutator.mutate());
  }
  mutator = earlier;
  compare_after("back to an earlier text");
  std::cout << "totals: mutations=" << totals.mutations << " differences=" << totals.differences
            << " whole=" << totals.whole << " text=" << totals.text
            << " fingerprint=" << totals.fingerprint << " ptx=" << totals.ptx
            << " host=" << totals.host << " resumed=" << totals.resumed << '\n';
  return totals;
}

class Mutations : public ::testing::TestWithParam<std::uint32_t> {};

TEST_P(Mutations, GiveWhatNvccGives) {
  const std::uint32_t seed = number_from("MUTATION_SEED", default_seed) + GetParam();
  const Totals totals = run_chain(seed);
  const Variant& variant = variants[seed % variants.size()];
  if (seed == default_seed && totals.mutations >= default_count) {
    // Agreement shows nothing unless the cut-offs fired. Another chain may give one of them no
    // turn, so tests/mutate asks this of its totals.
    EXPECT_GT(totals.whole, 0);
    EXPECT_GT(totals.text, 0);
    EXPECT_GT(totals.resumed, 0);
    EXPECT_GT(totals.fingerprint, 0);
    if (variant.positions == Positions::none) {
      EXPECT_GT(totals.host, 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Chain, Mutations, ::testing::Values(0, 1));

} // namespace
} // namespace nvcc_lite::testing
