// The option tables, the plan reader and trimming, with no process.
#include "compilers/nvcc/args/options.h"
#include "compilers/nvcc/plan/plan_reader.h"
#include "compilers/nvcc/plan/trimming.h"
#include "compilers/shared/options_file.h"
#include "process/process.h"
#include "tests/nvcc/recorded_plans.h"

#include <gtest/gtest.h>

namespace nvcc_lite {
namespace {

TEST(NvccOptions, EveryNameFindsItsOwnRow) {
  for (const NvccOption& option : nvcc_options()) {
    for (const std::string& word :
         {"--" + std::string(option.long_name), '-' + std::string(option.short_name)}) {
      EXPECT_EQ(match_nvcc_option(word).option, &option) << word;
      EXPECT_FALSE(match_nvcc_option(word).value) << word;
      EXPECT_EQ(match_nvcc_option(word + "=a=b").option, &option) << word;
      EXPECT_EQ(match_nvcc_option(word + "=a=b").value, "a=b") << word;
    }
  }
}

TEST(NvccOptions, EffectsAgreeWithAritiesAndReasons) {
  using enum NvccEffect;
  for (const NvccOption& option : nvcc_options()) {
    SCOPED_TRACE(option.long_name);
    EXPECT_EQ(option.effect == refused, option.reason != Bypass::unknown_flag);
    EXPECT_NE(option.effect, input);
    if (!has(std::array{plain, unkeyed, opaque, refused}, option.effect)) {
      EXPECT_EQ(option.arity == Arity::none,
                option.effect == compile || option.effect == dependencies);
    }
  }
}

TEST(NvccOptions, OnlyUnambiguousValuesAreJoined) {
  EXPECT_EQ(match_nvcc_option("-DA=1").value, "A=1");
  EXPECT_EQ(match_nvcc_option("-I/a").option->effect, NvccEffect::folders);
  EXPECT_EQ(match_nvcc_option("-t4").option->effect, NvccEffect::unkeyed);
  EXPECT_EQ(match_nvcc_option("-lineinfo").option->long_name, "generate-line-info");
  for (const char* word : {"-march=native", "-trigraphs", "-", "--", "--DA", "-lto-thing"}) {
    EXPECT_EQ(match_nvcc_option(word).option, nullptr) << word;
  }
}

TEST(HostOptions, NoNameIsHiddenByAnEarlierOneAndBothSpellingsAgree) {
  Words earlier;
  for (const HostFlagRow& row : host_flags_with_values()) {
    const std::string name(row.name);
    for (const std::string& other : earlier) {
      EXPECT_FALSE(name.starts_with(other)) << name << " after " << other;
    }
    earlier.push_back(name);
    for (const Words& words : {Words{name, "value"}, Words{name + "value"}}) {
      const Result<HostFlags> flags = read_host_flags(words);
      ASSERT_TRUE(flags) << name;
      EXPECT_EQ(all_words(*flags), (Words{name, "value"}));
      EXPECT_EQ(flags->front().effect, row.effect);
    }
    const Result<HostFlags> without_value = read_host_flags({name});
    EXPECT_FALSE(without_value && check_understood(*without_value)) << name;
  }
}

TEST(SplitShell, ReadsWordsQuotesAndVariables) {
  const Environment environment{{"ONE=1", "TWO=a b"}};
  EXPECT_EQ(split_shell(" a\t b ", environment), (Words{"a", "b"}));
  EXPECT_EQ(split_shell(R"(a"b c"'d "e' "" f\ g)", environment), (Words{"ab cd \"e", "", "f g"}));
  EXPECT_EQ(split_shell(R"("\"\\\$\n" '\n$ONE')", environment), (Words{R"("\$\n)", R"(\n$ONE)"}));
  EXPECT_EQ(split_shell(R"($ONE/x ${ONE}x "$TWO" $UNSET "$UNSET")", environment),
            (Words{"1/x", "1x", "a b", ""}));
}

TEST(SplitShell, RefusesWhatNeedsARealShell) {
  for (const char* line : {"a | b", "a; b", "a > b", "a &", "`a`", "\"$(a)\"", "*.h", "~/a", "a #b",
                           "'a", "\"a", "a\\", "$TWO", "${TWO:-x}", "$1", "$$", "$PWD", "a\nb"}) {
    EXPECT_FALSE(split_shell(line, {{"TWO=a b"}})) << line;
  }
}

// A plan with these images, such as "sm_80 compute_90", and one device for each.
Plan plan_with(std::string_view images) {
  Plan plan;
  for (const std::string& name : split(images)) {
    const Arch arch = Arch::parse(name).value_or(Arch{});
    const bool cubin = name.starts_with("sm_");
    plan.images.push_back({cubin ? Image::Kind::cubin : Image::Kind::ptx, arch, plan.devices.size(),
                           plan.assemblies.size(), name});
    if (cubin) {
      plan.assemblies.push_back({arch, plan.devices.size(), {"ptxas", {"-o", name}}});
    }
    plan.devices.push_back({arch});
  }
  return plan;
}

Plan trimmed(Plan plan, std::string_view archs, const std::vector<Arch>& detected = {}) {
  return trim(std::move(plan), resolve_targets(ArchChoice::parse(archs), detected));
}

std::string kept(std::string_view images, std::string_view archs,
                 const std::vector<Arch>& detected = {}) {
  const Plan plan = trimmed(plan_with(images), archs, detected);
  Words names;
  for (const Image& image : plan.images) {
    names.push_back(image.flag);
    EXPECT_TRUE(plan.devices.at(image.device).wanted);
    if (image.kind == Image::Kind::cubin) {
      EXPECT_EQ(plan.assemblies.at(image.assembly).ptxas.value_of("-o"), image.flag);
    }
  }
  EXPECT_EQ(std::ranges::count(plan.devices, true, &DevicePlan::wanted), std::ssize(names));
  return join(names, " ");
}

TEST(Trim, KeepsTheBestCubinOrElseTheBestPtx) {
  const std::string_view images = "sm_75 sm_80 sm_86 compute_75 compute_86 sm_90";
  EXPECT_EQ(kept(images, "86"), "sm_86");
  EXPECT_EQ(kept(images, "8.9"), "sm_86");
  EXPECT_EQ(kept(images, "80,90"), "sm_80 sm_90");
  EXPECT_EQ(kept(images, "120"), "compute_86");
  EXPECT_EQ(kept("compute_75 sm_86", "80"), "compute_75");
}

TEST(Trim, HonoursSuffixesAndTegraParts) {
  EXPECT_EQ(kept("sm_80 sm_90 sm_90a", "90"), "sm_90 sm_90a");
  EXPECT_EQ(kept("sm_80 sm_90", "sm_90a"), "sm_90");
  EXPECT_EQ(kept("compute_80 compute_90a", "100"), "compute_80");
  EXPECT_EQ(kept("compute_80 sm_100a", "103"), "compute_80");
  EXPECT_EQ(kept("compute_80 sm_100f", "103"), "sm_100f");
  EXPECT_EQ(kept("compute_80 compute_100f", "120"), "compute_80");
  EXPECT_EQ(kept("sm_80 sm_87", "89"), "sm_80");
  EXPECT_EQ(kept("sm_80 sm_87", "87"), "sm_87");
  EXPECT_EQ(kept("sm_75 compute_75 sm_80", "87"), "compute_75 sm_80");
}

TEST(Trim, ServesAWholeFamilyAndARenamedGpu) {
  EXPECT_EQ(kept("sm_90 sm_100a sm_103a sm_120", "100f"), "sm_100a sm_103a");
  EXPECT_EQ(kept("compute_90 sm_100a sm_103a sm_120", "100f"), "compute_90 sm_100a sm_103a")
      << "10.7, or a later member, can load only the PTX";
  EXPECT_EQ(kept("compute_90 sm_100f sm_120", "100f"), "sm_100f");
  EXPECT_EQ(kept("sm_100a sm_103a", "103f"), "sm_103a");
  EXPECT_EQ(kept("compute_90 sm_100 sm_120a", "120f"), "compute_90 sm_120a");
  EXPECT_EQ(kept("sm_90 sm_101a", "110"), "sm_101a");
  EXPECT_EQ(kept("sm_90 sm_110", "101"), "sm_110");
}

TEST(NvccWords, AreSplitAsNvccSplitsThem) {
  EXPECT_EQ(split_nvcc_options("-MT 'a b'\r\n\"c d\" e\\ f"),
            (Words{"-MT", "'a", "b'", "c d", "e f"}));
  EXPECT_EQ(split_nvcc_variable(" -DA=\"b c\"  'd e'\tf"), (Words{"-DA=\"b c\"", "'d", "e'\tf"}));
}

TEST(Trim, ResolvesOldestAndAuto) {
  const std::string_view images = "sm_90 sm_75 sm_80";
  EXPECT_EQ(kept(images, "oldest"), "sm_75");
  EXPECT_EQ(kept(images, "auto", {{86}, {90}, {86}}), "sm_90 sm_80");
  EXPECT_EQ(kept(images, "oldest,auto", {{90}}), "sm_90 sm_75");
  EXPECT_EQ(kept(images, "auto"), images);
  EXPECT_EQ(kept(images, "oldest,auto"), images);
  EXPECT_EQ(kept(images, "86,all"), images);
}

TEST(Trim, NeverEmptiesAListOrRemovesAnImageOfLinkedCode) {
  EXPECT_EQ(kept("sm_80 compute_90", "75"), "sm_80 compute_90");
  for (const char* flag : {"--device-c", "-lto"}) {
    Plan plan = plan_with("sm_80 sm_90");
    plan.devices[0].cicc.arguments = {flag};
    EXPECT_EQ(trimmed(plan, "80").images.size(), 2U) << flag;
  }
}

class RecordedPlan : public ::testing::TestWithParam<const char*> {
protected:
  std::string text(std::string_view flags) const {
    return testing::recorded_plan(GetParam(), flags);
  }

  static Result<Plan> read(std::string_view text) {
    return read_plan(text, {"/work/keep", "u.cu", "out"});
  }

  static std::string images_of(const Plan& plan) {
    Words names;
    for (const Image& image : plan.images) {
      names.push_back(image.kind == Image::Kind::cubin ? "sm_"
                      : image.kind == Image::Kind::ptx ? "compute_"
                                                       : "lto_");
      names.back() += image.arch.name();
      EXPECT_EQ(plan.devices.at(image.device).arch, image.arch);
    }
    std::ranges::sort(names);
    return join(names, " ");
  }

  static std::string_view refusal_of(const std::string& text) {
    const Result<Plan> plan = read(text);
    return plan ? "accepted" : name_of(plan.failure().reason);
  }
};

TEST_P(RecordedPlan, TwoArchs) {
  const Result<Plan> plan = read(text("-c -MD"));
  ASSERT_TRUE(plan) << plan.failure().detail;
  EXPECT_EQ(images_of(*plan), "compute_90 sm_80 sm_90");
  EXPECT_EQ(plan->host_program, "gcc");
  EXPECT_FALSE(plan->is_device_linked());
  const std::size_t stub = plan->host.value_or(HostPlan{}).stub_device;
  EXPECT_EQ(plan->devices.at(stub).arch.number, 90U);
  for (const DevicePlan& device : plan->devices) {
    EXPECT_EQ(device.cicc.value_of("-o"), in_step_folder("unit.ptx"));
    EXPECT_FALSE(contains(join(device.cicc.arguments, " "), "/work/keep"));
    EXPECT_FALSE(device.cicc.positions);
  }

  const Plan less = trimmed(*plan, "86");
  EXPECT_EQ(images_of(less), "sm_80");
  EXPECT_EQ(less.assemblies.size(), 1U);
  EXPECT_FALSE(less.devices.at(stub).wanted);
  EXPECT_TRUE(
      has(values_of(less.devices[0].pass.flags, HostEffect::macro), "__CUDA_ARCH_LIST__=800,900"));
}

TEST_P(RecordedPlan, PtxAloneLtoAndCubin) {
  const Result<Plan> ptx = read(text("-c -gencode"));
  ASSERT_TRUE(ptx) << ptx.failure().detail;
  EXPECT_EQ(images_of(*ptx), "compute_90");

  const Result<Plan> lto = read(text("-dc"));
  ASSERT_TRUE(lto) << lto.failure().detail;
  EXPECT_EQ(images_of(*lto), "lto_80 sm_80");
  EXPECT_TRUE(lto->is_device_linked());

  const Result<Plan> cubin = read(text("-cubin"));
  ASSERT_TRUE(cubin) << cubin.failure().detail;
  EXPECT_FALSE(cubin->host || cubin->fatbinary);
  EXPECT_EQ(archs_of(*cubin), Words{"sm_80"});
  EXPECT_TRUE(cubin->devices.at(0).cicc.positions);
}

TEST_P(RecordedPlan, OnlyCudafeMakesTheModuleId) {
  const Result<Plan> plan = read(text("-c -MD"));
  ASSERT_TRUE(plan) << plan.failure().detail;
  EXPECT_TRUE(has(plan->host.value_or(HostPlan{}).cudafe.arguments, "--gen_module_id_file"));
  EXPECT_FALSE(plan->has_front_end_flag({"--gen_module_id_file"}));
  EXPECT_FALSE(plan->has_unknown_front_end_flags());
}

// nvcc adds the first two on Arm, and all three for a host compiler that targets Arm.
TEST_P(RecordedPlan, TheFlagsForAnArmHostAreKnown) {
  const Result<Plan> plan =
      read(replace_all(text("-c -MD"), " -tused ",
                       " -tused --unsigned_chars --unsigned_wchar_t --arm_cross_compiler "));
  ASSERT_TRUE(plan) << plan.failure().detail;
  EXPECT_FALSE(plan->has_unknown_front_end_flags());
}

TEST_P(RecordedPlan, AnUnknownFlagOfAToolIsNotedWithItsValue) {
  const Result<Plan> plan = read(replace_all(text("-c -MD"), " -tused ", " -tused --novel 3 "));
  ASSERT_TRUE(plan) << plan.failure().detail;
  EXPECT_EQ(plan->devices.at(0).cicc.unknown, (Words{"--novel", "3"}));
}

TEST_P(RecordedPlan, AnUnknownStepOrFileRefusesIt) {
  const std::string plan = text("-c -MD");
  EXPECT_EQ(refusal_of(replace_all(plan, "#$ gcc ", "#$ gcc --novel ")), "unknown_flag");
  for (const auto& [from, to] : std::initializer_list<std::pair<const char*, const char*>>{
           {"#$ fatbinary ", "#$ polish /work/keep/u.compute_80.cubin\n#$ fatbinary "},
           {"#$ fatbinary ", "a stray line\n#$ fatbinary "},
           {"#$ ptxas ", "#$ ptxas /work/keep/u.profile "},
           {"#$ ptxas ", "#$ true && ptxas "},
           {"kind=elf", "kind=tile"}}) {
    EXPECT_EQ(refusal_of(replace_all(plan, from, to)), "unknown_plan") << to;
  }
  EXPECT_EQ(refusal_of(plan + "#$ strip out\n"), "unknown_plan");
}

using RecordedTilePlan = RecordedPlan;

TEST_P(RecordedTilePlan, IsRefusedWithLineInformationOrADeviceLink) {
  const std::string plan = text("-c --enable-tile");
  EXPECT_EQ(refusal_of(plan), "accepted");
  for (const std::string flag : {"-generate-line-info", "--debug_mode", "--device-c"}) {
    EXPECT_EQ(refusal_of(replace_all(plan, " -tused ", " -tused " + flag + ' ')), "unknown_plan")
        << flag;
  }
}

INSTANTIATE_TEST_SUITE_P(Toolkits, RecordedTilePlan, ::testing::Values("13.3"));

TEST_P(RecordedPlan, AMissingOrRepeatedStepRefusesIt) {
  const std::string plan = text("-c -MD");
  int steps = 0;
  for (const std::string& line : split(plan, "\n")) {
    if (contains(line, "/work/keep/")) {
      ++steps;
      EXPECT_EQ(refusal_of(replace_all(plan, line + '\n', "")), "unknown_plan") << line;
      EXPECT_EQ(refusal_of(replace_all(plan, line, line + '\n' += line)), "unknown_plan") << line;
    }
  }
  EXPECT_EQ(steps, 10);
}

INSTANTIATE_TEST_SUITE_P(Cuda, RecordedPlan,
                         ::testing::Values("11.8", "12.0", "12.4", "12.9", "13.0", "13.2", "13.3"));

} // namespace
} // namespace nvcc_lite
