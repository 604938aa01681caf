// nvcc with a host compiler that is a script.
#include "compilers/host/script.h"
#include "tests/nvcc/comparison.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::Contains;
using ::testing::Optional;

TEST(ScriptVariables, AreTheWordsOfAPlainShellScript) {
  const auto names = variables_named_in(
      "#!/usr/bin/env bash\n# Do not eval this.\nset -e\nexec ~/g++ \"$@\" ${A:-$B} $((C))\n");
  for (const char* name : {"A", "B", "C", "HOME"}) {
    EXPECT_THAT(names, Optional(Contains(name)));
  }
}

TEST(ScriptVariables, AreUnknownWhereOneNeedNotBeNamed) {
  for (const char* line : {"a=${!b}", "eval $a", ". ./more", "source more", "a=$(env)", "a=`set`",
                           "/usr/bin/printenv $a", "export -p", "declare -n a=$b", "local -n a=$b",
                           "cat /proc/self/environ"}) {
    EXPECT_EQ(variables_named_in(std::string("#!/bin/bash\n") + line), std::nullopt) << line;
  }
  for (const char* shebang : {"#!/usr/bin/python3", "#!/usr/bin/env perl", "#!/bin/bash -l"}) {
    EXPECT_EQ(variables_named_in(std::string(shebang) + "\ntrue\n"), std::nullopt) << shebang;
  }
}

class HostScript : public Comparison {
protected:
  void SetUp() override {
    Comparison::SetUp();
    box.write("u.cu", "__global__ void k(int* p) { *p = 1; }\n");
  }

  void use_script(const std::string& body) {
    box.write("site/g++", "#!/bin/bash\n" + body + '\n');
    box.must("chmod +x site/g++");
    host = box.path("site/g++");
  }

  static Call with(const std::string& variables) {
    return {.arguments = "-c u.cu" + one_arch, .variables = variables};
  }
};

TEST_F(HostScript, GetsStepsAndHitsUntilItOrItsVariableChanges) {
  use_script("exec g++ \"$@\" $SITE_FLAGS");
  compiles(with("SITE_FLAGS=-O0"));
  hits(with("SITE_FLAGS=-O0 JOB_NUMBER=2"));

  // This flag leaves no trace in any text.
  compiles(with("SITE_FLAGS=-fstack-protector-all"));
  EXPECT_EQ(reused(record, "cicc"), 1);
  EXPECT_EQ(ran(record, "host"), 1);

  use_script("exec g++ \"$@\" $SITE_FLAGS -fno-stack-protector");
  compiles(with("SITE_FLAGS=-fstack-protector-all"));
  EXPECT_EQ(ran(record, "host"), 1);
}

TEST_F(HostScript, DependsOnAVariableWhoseNameItPutsTogether) {
  use_script("name=SITE_$((1 + 1))\nexec g++ \"$@\" ${!name}");
  compiles_then_hits(with(""));
  compiles(with("SITE_2=-fstack-protector-all"));
  EXPECT_EQ(ran(record, "host"), 1);
}

TEST_F(HostScript, KeepsTheLinesOfDebugInformationThatItAdds) {
  use_script("exec g++ \"$@\" -g");
  launch("-c u.cu" + one_arch);
  box.edit("u.cu", "__global__", "\n__global__");
  launch("-c u.cu" + one_arch);
  EXPECT_EQ(ran(record, "host"), 1);
}

TEST_F(HostScript, LosesNoFileThatItsFlagsWrite) {
  use_script("exec g++ \"$@\" -g -gsplit-dwarf");
  bypasses(with(""), Bypass::side_output);
  EXPECT_TRUE(box.exists("u.dwo"));
}

TEST_F(HostScript, MayBeNamedByTheProfile) {
  use_script("exec /usr/bin/g++ \"$@\"");
  box.must("cp site/g++ site/gcc");
  use_toolkit_of_links();
  box.must("echo compiler-bindir = $PWD/site >>" + std::string(folder_of(nvcc)) + "nvcc.profile");
  host.clear();
  compiles_then_hits(with(""));
  box.edit("u.cu", "__global__", "\n__global__");
  compiles_like_plain(with(""));
  EXPECT_EQ(reused(record, "cicc"), 1);
}

} // namespace
} // namespace nvcc_lite::testing
