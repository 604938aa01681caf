// Which scripts stand for the compiler that they run.
#include "compilers/shared/forwarder.h"
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

class Forwarder : public ::testing::Test {
protected:
  Forwarder() { box.must("cp /bin/true nvcc-13.0"); }

  // NVCC in the script stands for `real`.
  std::optional<std::string> target_of(std::string_view script, const Words& variables = {}) {
    box.write("script", replace_all(script, "NVCC", real));
    return forwarded_to(box.path("script"), Environment{variables});
  }

  Sandbox box;
  const std::string real = box.path("nvcc-13.0");
};

TEST_F(Forwarder, IsOneLineThatPassesEveryArgumentOn) {
  for (const char* script : {
           "#!/bin/sh\nexec NVCC \"$@\"\n",
           "#! /bin/bash\n\n# Made by the installer. \\\n\texec  'NVCC' \"$@\" \n  # The end.",
           "#!/usr/bin/env bash\n\"NVCC\" \"$@\"",
       }) {
    EXPECT_EQ(target_of(script), real) << script;
  }
}

TEST_F(Forwarder, DoesNothingElse) {
  for (const char* body : {
           "",
           "exec",
           "exec NVCC",
           "exec NVCC $@",
           "exec NVCC \"$*\"",
           "exec NVCC -O3 \"$@\"",
           "exec NVCC \"$@\" -O3",
           "exec NVCC \"$@\" >log",
           "exec NVCC \"$@\"\r",
           "exec NVCC\n\"$@\"",
           "exec 'NVCC\" \"$@\"",
           "exec nvcc-13.0 \"$@\"",
           "exec -a other NVCC \"$@\"",
           "A=1 NVCC \"$@\"",
           "cd /\nexec NVCC \"$@\"",
           "NVCC \"$@\"\nstrip u.o",
       }) {
    EXPECT_EQ(target_of(std::string("#!/bin/sh\n") + body + '\n'), std::nullopt) << body;
  }
  EXPECT_EQ(target_of("#!/bin/sh\nNVCC \"$@\"\n" + std::string(4096, '\n') + "strip u.o"),
            std::nullopt);
  for (const std::string name : {"nvcc*", "$HOME", "a;b", "`a`"}) {
    box.must("cp /bin/true " + testing::quoted(name));
    EXPECT_EQ(target_of("#!/bin/sh\nexec " + box.path(name) + " \"$@\""), std::nullopt) << name;
  }
}

TEST_F(Forwarder, RunsInAShellThatAddsNothing) {
  const std::string body = "\nexec NVCC \"$@\"\n";
  for (const char* shebang : {"", "#!/bin/sh -x", "#!/bin/bash -l", "#!/bin/sh\r", "#!/bin/zsh"}) {
    EXPECT_EQ(target_of(shebang + body), std::nullopt) << shebang;
  }
  EXPECT_EQ(target_of("#!/bin/bash" + body, {"BASH_ENV=/etc/flags"}), std::nullopt);
  EXPECT_EQ(target_of("#!/bin/sh" + body, {"BASH_ENV=/etc/flags"}), real);
}

TEST_F(Forwarder, LeadsToAProgramThatIsNoLauncher) {
  box.write("inner", "#!/bin/sh\nexec " + real + " \"$@\"\n");
  const auto to = [&](const char* name) {
    return target_of("#!/bin/sh\nexec " + box.path(name) + " \"$@\"\n");
  };
  EXPECT_EQ(to("absent"), std::nullopt);
  EXPECT_EQ(to("inner"), std::nullopt);
  box.must("chmod +x inner script && ln -s $(command -v nvcc-lite) nvcc");
  EXPECT_EQ(to("inner"), real);
  EXPECT_EQ(to("nvcc"), std::nullopt);
  EXPECT_EQ(to("script"), box.path("script"));
  EXPECT_EQ(forwarded_to(real, {}), std::nullopt);
}

} // namespace
} // namespace nvcc_lite::testing
