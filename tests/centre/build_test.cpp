// Which steps a unit runs, in what order their words come, and how each doubt is met. No nvcc.
#include "compilers/nvcc/images/fatbin.h"
#include "compilers/nvcc/strategy.h"
#include "tests/centre/scripted_toolkit.h"

namespace nvcc_lite::testing {
namespace {

const std::string all_steps =
    "cicc sm_80, cicc sm_90, cudafe++, empty fatbin, fatbinary, host, ptxas sm_80, ptxas sm_90";

class Centre : public ::testing::Test {
protected:
  Product product() {
    BuildOutcome outcome = kit.build();
    EXPECT_TRUE(outcome.built) << outcome.built.failure().detail;
    binding = outcome.built->binding;
    return outcome.built->product;
  }

  Rejection rejection() {
    const BuildOutcome outcome = kit.build();
    reached_depfile = outcome.reached_depfile;
    return outcome.built.failure().rejection.value();
  }

  std::string fatbin() { return std::string(fatbin_in(product().bytes).value()); }

  ScriptedToolkit kit;
  ScriptedUnit& unit = kit.unit;
  Binding binding = Binding::portable;
  bool reached_depfile = false;
};

TEST_F(Centre, AColdBuildRunsEachStepOnceOnEveryToolkitsPlan) {
  for (const char* version : {"12.0", "12.4", "12.9", "13.0", "13.2"}) {
    ScriptedToolkit fresh;
    fresh.use_plan(version, "-c -MD");
    const BuildOutcome outcome = fresh.build();
    ASSERT_TRUE(outcome.built) << version;
    EXPECT_EQ(fresh.steps(), all_steps) << version;
    EXPECT_EQ(fresh.count("preprocess") + fresh.count("preprocess sm_80") +
                  fresh.count("preprocess sm_90"),
              3U);
    EXPECT_THAT(
        std::string(fatbin_in(outcome.built->product.bytes).value()),
        ::testing::AllOf(HasSubstr("cubin of .entry sm_80"), HasSubstr("cubin of .entry sm_90")));
  }
}

TEST_F(Centre, MovedLinesRunNoCompileStep) {
  const Product before = product();
  unit.first_line = 50;
  EXPECT_EQ(product().bytes, before.bytes);
  EXPECT_EQ(kit.steps(), "empty fatbin, fatbinary");
}

TEST_F(Centre, AKernelsBodyLeavesTheHostCompileAlone) {
  product();
  unit.kernel = "__attribute__((global)) void k() { edited(); }";
  EXPECT_THAT(fatbin(), HasSubstr("edited"));
  EXPECT_EQ(kit.steps(), replace_all(all_steps, "host, ", ""));
}

TEST_F(Centre, AHostEditIsServedByTheFingerprintAndAKernelEditCostsOnlyOne) {
  kit.settings.always_fingerprint = true;
  const std::string before = fatbin();
  EXPECT_EQ(kit.steps(), all_steps);

  unit.host_code = "int host() { return 2; }";
  EXPECT_EQ(fatbin(), before);
  EXPECT_EQ(kit.count("fingerprint sm_80"), 2U) << "the new text's, and the baseline's";
  unit.host_code = "int host() { return 3; }";
  EXPECT_EQ(fatbin(), before);
  EXPECT_EQ(kit.steps(),
            "cudafe++, empty fatbin, fatbinary, fingerprint sm_80, fingerprint sm_90, host");

  unit.kernel = "__attribute__((global)) void k() { edited(); }";
  EXPECT_THAT(fatbin(), HasSubstr("edited"));
  EXPECT_EQ(kit.count("fingerprint sm_80") + kit.count("fingerprint sm_90"), 1U);
}

TEST_F(Centre, AToolkitThatFailsItsSelfChecksTakesNoShortCutThatLeansOnThem) {
  kit.fails_self_checks = true;
  kit.settings.always_fingerprint = true;
  product();
  unit.first_line = 50;
  product();
  EXPECT_EQ(kit.steps(), "cicc sm_80, cicc sm_90, cudafe++, empty fatbin, fatbinary, host");
}

TEST_F(Centre, TrimmingDropsStepsButTakesTheStubFromTheLastArch) {
  kit.settings.archs = ArchChoice::parse("80");
  EXPECT_THAT(fatbin(), Not(HasSubstr("sm_90")));
  EXPECT_EQ(kit.steps(),
            "cicc sm_80, cudafe++, empty fatbin, fatbinary, host, ptxas sm_80, stub sm_90");

  kit.settings.archs = ArchChoice::parse("90");
  product();
  EXPECT_EQ(kit.steps(), "cicc sm_90, empty fatbin, fatbinary, ptxas sm_90");
  EXPECT_EQ(kit.count("preprocess sm_80"), 0U);
}

TEST_F(Centre, TileCodeHasItsOwnAssemblerAndFatbinAndTakesNoShortCut) {
  kit.use_plan("13.3", "-c --enable-tile");
  kit.settings.archs = ArchChoice::parse("80");
  kit.settings.always_fingerprint = true;
  const std::string tile_steps = "tileiras sm_100, tileiras sm_80";
  EXPECT_THAT(product().bytes, HasSubstr(".quad fatbin: cubin of .entry sm_80"));
  EXPECT_EQ(kit.steps(), "cicc sm_100, cicc sm_80, cudafe++, fatbinary, fatbinary, host, "
                         "ptxas sm_100, ptxas sm_80, " +
                             tile_steps);
  unit.first_line = 50;
  product();
  EXPECT_EQ(kit.steps(), "cicc sm_100, cicc sm_80, fatbinary, fatbinary, " + tile_steps);
}

TEST_F(Centre, WhatTheTileAssemblerUsesIsAnInput) {
  kit.use_plan("13.3", "-c --enable-tile");
  product();
  EXPECT_TRUE(kit.inputs.looked.contains("/cuda/libnvvm.so"));
  EXPECT_THAT(kit.inputs.effects.variables, ::testing::Contains("CUDA_HOME"));
}

TEST_F(Centre, APlanWithNoHostSideGivesItsOneImage) {
  kit.use_plan("13.0", "-cubin");
  EXPECT_THAT(product().bytes, ::testing::StartsWith("cubin of .entry sm_80"));
  EXPECT_EQ(kit.steps(), "cicc sm_80, ptxas sm_80");
}

TEST_F(Centre, DiagnosticsComeInNvccsOrder) {
  for (const char* label : {"host", "ptxas sm_90", "cicc sm_90", "ptxas sm_80", "cicc sm_80",
                            "cudafe++", "preprocess", "preprocess sm_80"}) {
    unit.warnings[label] = std::string(label) + ';';
  }
  const std::string expected =
      "preprocess sm_80;preprocess;cudafe++;cicc sm_80;ptxas sm_80;cicc sm_90;ptxas sm_90;host;";
  EXPECT_EQ(product().diagnostics.err, expected);
  EXPECT_EQ(product().diagnostics.err, expected) << "from the cache";
}

TEST_F(Centre, TheFirstErrorInOrderEndsTheCall) {
  unit.warnings = {{"cudafe++", "before;"}, {"cicc sm_90", "after;"}};
  unit.errors = {{"ptxas sm_80", "first error"}, {"host", "second error"}};
  const Rejection first = rejection();
  EXPECT_EQ(first.diagnostics.err, "before;first error");
  EXPECT_EQ(first.exit_status, 2);
  EXPECT_TRUE(reached_depfile);

  unit.errors = {{"preprocess sm_90", "u.cu:1:2: error: #error"}, {"preprocess", "a later error"}};
  EXPECT_EQ(rejection().diagnostics.err, "u.cu:1:2: error: #error");
  EXPECT_FALSE(reached_depfile);
}

TEST_F(Centre, AFailureThatIsNotAboutTheCodeIsLeftToTheRealCompiler) {
  unit.errors = {{"cicc sm_80", "error: No space left on device"}};
  EXPECT_FALSE(kit.build().built.failure().rejection);
}

TEST_F(Centre, OnABusyMachineAnErrorOfCudafeCostsNoDevicePass) {
  kit.use_plan("13.0", "-c -gencode");
  kit.has_spare_cores = false;
  unit.errors = {{"cudafe++", "an error"}};
  EXPECT_EQ(rejection().diagnostics.err, "an error");
  EXPECT_EQ(kit.count("preprocess sm_90"), 0U);
}

TEST_F(Centre, AKernelFreeUnitRunsNoDeviceStep) {
  unit.kernel = "";
  EXPECT_EQ(product().makeup.route, Route::host_direct);
  EXPECT_EQ(kit.steps(), "cudafe++, host");
}

TEST_F(Centre, NeedsCiccIfADevicePassOrCudafeSaysSo) {
  unit.kernel = "";
  unit.only_for_devices = "int only_here;";
  EXPECT_EQ(product().makeup.route_reason, "code that depends on the arch");
  EXPECT_EQ(kit.count("cicc sm_80"), 1U);

  unit.only_for_devices = "";
  unit.host_code = "int lax() { int unused; }";
  unit.warnings = {{"cudafe++", "a warning"}};
  const Product noisy = product();
  EXPECT_EQ(noisy.makeup.route, Route::full);
  EXPECT_EQ(noisy.diagnostics.err, "a warning");
}

TEST_F(Centre, AWrongGuessAtTheModuleIdReachesNoImage) {
  product();
  unit.host_code = "int other() { return 1; }";
  unit.id_tail = "_Z3newv";
  EXPECT_THAT(fatbin(), ::testing::AllOf(HasSubstr("_Z3newv"), Not(HasSubstr("_Z4hostv"))));
  EXPECT_EQ(kit.count("cudafe++"), 1U);
}

TEST_F(Centre, AnUnsafeModuleIdIsReplacedByOneOfItsOwn) {
  product();
  EXPECT_EQ(binding, Binding::portable);
  unit.host_code += " int more;";
  unit.visible_symbol = "__fatbinwrap_ID";
  EXPECT_THAT(product().makeup.strategy, HasSubstr("module id of its own"));
  EXPECT_EQ(binding, Binding::paths_and_output);
}

TEST_F(Centre, AHostWarningHasItsPresentLine) {
  unit.warnings = {{"host", "u.cu:LINE: warning"}};
  EXPECT_EQ(product().diagnostics.err, "u.cu:1: warning");
  EXPECT_EQ(kit.steps(), all_steps) << "new code is current";
  unit.first_line = 50;
  EXPECT_EQ(product().diagnostics.err, "u.cu:50: warning");
  EXPECT_EQ(kit.count("cudafe++"), 1U);
  EXPECT_EQ(kit.count("cicc sm_80") + kit.count("ptxas sm_90"), 0U);
}

TEST_F(Centre, ASecondRoundFindsTheFirstOnesStepsWhateverTheCacheMayDo) {
  for (bool Settings::*setting : {&Settings::read_only, &Settings::recache, &Settings::stats}) {
    ScriptedToolkit fresh;
    fresh.settings.*setting = true;
    fresh.unit.fatbin_is_odd = true;
    const BuildOutcome outcome = fresh.build();
    EXPECT_THAT(outcome.built->product.makeup.strategy, Not(HasSubstr("spliced")));
    EXPECT_THAT(std::string(fatbin_in(outcome.built->product.bytes).value()), HasSubstr("sm_90"));
    EXPECT_EQ(fresh.count("host"), 2U);
    EXPECT_EQ(fresh.count("cudafe++") + fresh.count("cicc sm_80") + fresh.count("ptxas sm_80"), 3U);
  }
}

TEST_F(Centre, WithEveryShortCutOffItRunsJustNvccsSteps) {
  kit.settings.shortcuts_off = parse_shortcuts("all");
  unit.kernel = "";
  product();
  EXPECT_EQ(kit.steps(), replace_all(all_steps, "empty fatbin, ", ""));
}

TEST(Retreat, IsPossibleOnlyOnceForEachDoubt) {
  Strategy how{.route = Route::host_direct,
               .naming = {.scope = ModuleNaming::Scope::file_name, .nameless = true},
               .expected_id = "id",
               .fatbin = Strategy::Fatbin::spliced,
               .positions = Strategy::Positions::loose};
  for (const Doubt& doubt :
       std::vector<Doubt>{doubt::NeedsCicc(), doubt::WrongModuleId(), doubt::NameShows(),
                          doubt::UnsafeModuleId(), doubt::CannotSplice(), doubt::PositionsShow()}) {
    how = retreat(how, doubt);
    EXPECT_THROW(retreat(how, doubt), std::logic_error) << doubt.index();
  }
  EXPECT_EQ(how.text(), "module id of its own, host positions kept current");
}

} // namespace
} // namespace nvcc_lite::testing
