// The commands give the real reason for what a call lost, and a remedy that works.
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::StartsWith;

class Reasons : public ::testing::Test {
protected:
  Reasons() { box.write("u.cu", "__global__ void k(int* p) { *p = 1; }\n"); }

  std::string out(const std::string& command) const { return box.must(command).out; }

  // Two worktrees of one repository, the second inside the first.
  void make_worktrees() const {
    box.write("one/common/h.h", "int one(void);\n");
    box.write("one/app/a.c", "#include <h.h>\nconst char* name = __FILE__;\n");
    box.must("cd one && git init -q && git add . && "
             "git -c user.name=n -c user.email=n@example.com commit -qm first && "
             "git worktree add -q trees/two");
  }

  Sandbox box;
  const std::string two_archs =
      " -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";
};

TEST_F(Reasons, EveryCommandNamesACallThatIsCachedWholeAndNoneInventsAChange) {
  const std::string compile = "nvcc-lite --archs=80 nvcc -g -Xcompiler=-gsplit-dwarf -c u.cu";
  box.must(compile + " && " + compile);
  EXPECT_EQ(box.last().outcome, Outcome::hit);
  EXPECT_EQ(box.last().causes, Words());
  EXPECT_THAT(out("nvcc-lite explain"),
              AllOf(ContainsRegex("only the whole result .*split-dwarf.*\n +Remedy"),
                    ContainsRegex("Not trimmed +archs has no effect")));
  EXPECT_THAT(out("nvcc-lite stats"), ContainsRegex("only as a whole[^\n]*\n +[a-z_]+ +2 "));
  EXPECT_THAT(out("nvcc-lite doctor gcc"), ContainsRegex("2 calls .* as a whole.*split-dwarf"));

  box.edit("u.cu", "= 1", "= 2");
  box.must(compile);
  EXPECT_EQ(box.last().causes, Words{box.path("u.cu changed")});
}

TEST_F(Reasons, DoctorDoesNotCallWholeResultsUncached) {
  EXPECT_THAT(out("NVCC_APPEND_FLAGS='-Xcompiler -frecord-gcc-switches' nvcc-lite doctor"),
              AllOf(HasSubstr("cached only as a whole"), Not(HasSubstr("not cached"))));
}

TEST_F(Reasons, ArchsWithoutEffectAreExplainedAlsoOnAHitButNotOnStderr) {
  const std::string compile = " nvcc -fatbin u.cu" + two_archs;
  for (const Outcome outcome : {Outcome::miss, Outcome::hit}) {
    EXPECT_EQ(box.must("nvcc-lite --archs=75" + compile).err, "");
    EXPECT_EQ(box.last().outcome, outcome);
    EXPECT_THAT(out("nvcc-lite explain"), ContainsRegex("Not trimmed .*75.*sm_80, sm_90"));
  }
  EXPECT_THAT(out("nvcc-lite stats"), HasSubstr("a unit was not trimmed: archs is"));
  box.must("nvcc-lite --archs=80,90" + compile);
  EXPECT_EQ(box.last().untrimmed, "");
  box.must("nvcc-lite --archs=80" + compile + " -rdc=true");
  EXPECT_THAT(box.last().untrimmed, HasSubstr("relocatable"));
}

TEST_F(Reasons, ExplainPrefersTheCompileToALaterDependencyCall) {
  box.write("a.c", "int a;\n");
  box.must("nvcc-lite gcc -M a.c");
  EXPECT_THAT(out("nvcc-lite explain a.c"), HasSubstr("only preprocesses"));
  box.must("nvcc-lite gcc -c a.c && nvcc-lite gcc -M a.c");
  EXPECT_THAT(out("nvcc-lite explain a.c"), StartsWith("a.c -> a.o\n"));
  EXPECT_THAT(out("nvcc-lite explain"), StartsWith("a.c -> a.o\n"));
}

TEST_F(Reasons, AHeaderHasOneNameHoweverItIsReached) {
  box.write("common/h.h", "int one;\n");
  box.write("app/a.c", "#include <h.h>\n");
  const std::string relative = "cd app && nvcc-lite gcc -I../common -c a.c";
  const std::string absolute = "nvcc-lite gcc -I$PWD/app/../common -c app/a.c";
  box.must(absolute + " && " + relative);
  box.write("common/h.h", "int two;\n");
  for (const std::string& compile : {relative, absolute}) {
    box.must(compile);
    EXPECT_EQ(box.last().causes, Words{box.path("common/h.h changed")});
  }
}

TEST_F(Reasons, OnlyAUnitsOwnIncludeIsBlamedForEndingASharedStart) {
  const auto early_end_after = [&](const std::string& name, const std::string& start) {
    box.write(name + ".cu", start + "#include <map>\n#include <random>\n" + box.read("u.cu"));
    box.must("NVCC_LITE_ALWAYS_PARK=1 nvcc-lite nvcc -c " + name + ".cu");
    return box.last().early_end.value_or(EarlyEnd()).include;
  };
  box.write("a.h", "struct A {};\n");
  box.write("b.h", "struct B {};\n");
  EXPECT_EQ(early_end_after("a", "#include \"a.h\"\n"), "");
  EXPECT_EQ(early_end_after("b", "#include \"b.h\"\n"), box.path("b.h"));
  EXPECT_EQ(early_end_after("c", ""), "");
}

TEST_F(Reasons, AMissInASecondWorktreeNamesBaseDirWhichMendsIt) {
  make_worktrees();
  const auto compile_both = [&](const std::string& flags) {
    for (const char* tree : {"one", "one/trees/two"}) {
      box.must("cd " + box.path(tree) + " && mkdir -p build && cd build && nvcc-lite gcc " + flags +
               " -I${PWD%/*}/app/../common -c ${PWD%/*}/app/a.c");
    }
    return box.last().outcome;
  };
  for (const char* flags : {"-o plain.o", "-g -o debug.o"}) {
    EXPECT_EQ(compile_both(flags), Outcome::miss);
    EXPECT_THAT(out("cd one/trees/two && nvcc-lite explain"), HasSubstr("base_dir")) << flags;
  }
  box.environment.set("NVCC_LITE_BASE_DIR", box.work());
  EXPECT_EQ(compile_both("-o plain.o"), Outcome::hit);
  EXPECT_EQ(compile_both("-g -o debug.o"), Outcome::hit);
}

TEST_F(Reasons, CommandsKeepToTheirOwnWorktree) {
  make_worktrees();
  box.must("cd one && nvcc-lite gcc -Icommon -c app/a.c -o first.o && cd trees/two && "
           "nvcc-lite gcc -Icommon -save-temps -c app/a.c");
  for (const std::string name : {"", "a.c"}) {
    EXPECT_THAT(out("cd one/common && nvcc-lite explain " + name), HasSubstr("first.o")) << name;
  }
  EXPECT_THAT(out("cd one && nvcc-lite explain --bypassed"), StartsWith("No call"));
  EXPECT_THAT(out("cd one/trees/two && nvcc-lite explain --bypassed"), HasSubstr("-save-temps"));
  EXPECT_THAT(box.must("cd one && nvcc-lite report").err, HasSubstr(": 1 call in"));
}

} // namespace
} // namespace nvcc_lite::testing
