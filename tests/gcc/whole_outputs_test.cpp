// A call that is cached whole is stored only if it is known what the call left behind.
#include "tests/gcc/host_compiler.h"

#include <fmt/core.h>

namespace nvcc_lite::testing {
namespace {

class WholeOutputs : public ::testing::Test, protected Sandbox {
protected:
  WholeOutputs() { write("unit.c", "int value;\n"); }

  // Builds a plugin that runs `statements`, and returns gcc's command with it.
  std::string with_plugin(const std::string& statements) const {
    write("plugin.c", R"(#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
int plugin_is_GPL_compatible;
extern const char** in_fnames;
static void put(FILE* file) { if (file) { fputs("line\n", file); fclose(file); } }
int plugin_init(void) { )" +
                          statements + " return 0; }\n");
    must("gcc -shared -fPIC plugin.c -o plugin.so");
    return "gcc -fplugin=" + path("plugin.so") + ' ';
  }

  // What `call` leaves in out/, under two umasks, when it runs twice and then into an empty folder.
  std::string effects_of(const std::string& call) const {
    return must(fmt::format(R"(for mask in 077 022; do
  for step in 'rm -rf out; mkdir out' 'test ! -f out/a || echo more >>out/a' 'rm -rf out/*'; do
    (umask $mask; eval "$step"; {} -c unit.c)
    find out -mindepth 1 -printf '%p %y %m %s\n' | sort
  done
done)",
                            call))
        .out;
  }
};

TEST_F(WholeOutputs, AFileThatIsWrittenAnewIsRestored) {
  for (const char* statements :
       {R"(put(fopen("out/a", "w"));)", R"(fputs("never closed", fopen("out/a", "w"));)",
        R"(put(fopen("out/b", "w")); rename("out/b", "out/a");)",
        R"(put(fopen("out/a", "w")); put(fopen("out/a", "a"));)"}) {
    SCOPED_TRACE(statements);
    const std::string call = with_plugin(statements);
    const std::string plain = effects_of(call);
    EXPECT_EQ(effects_of("nvcc-lite " + call), plain);
    EXPECT_EQ(last().outcome, Outcome::hit) << join(last().causes, "; ");
  }
}

TEST_F(WholeOutputs, AnyOtherChangeIsMadeByTheCompilerEachTime) {
  for (const char* statements :
       {R"(put(fopen("out/a", "a"));)", R"(put(fopen("out/a", "wx"));)",
        R"(int fd = open("out/a", O_RDWR | O_CREAT, 0666); lseek(fd, 0, SEEK_END);
           put(fdopen(fd, "w"));)",
        R"(if (access("out/a", F_OK) != 0) put(fopen("out/a", "w"));)",
        R"(if (!fopen("out/a", "r")) put(fopen("out/a", "w"));)", R"(close(creat("out/a", 0755));)",
        R"(close(creat("out/a", 0600));)",
        R"(int fd = creat("out/a", 0666); fchmod(fd, 0600); close(fd);)",
        R"(put(fopen("out/a", "w")); chmod("out/a", 0700);)",
        R"(char name[] = "out/XXXXXX"; close(mkstemp(name)); rename(name, "out/a");)",
        R"(mkdir("out/folder", 0777);)", R"(symlink("absent", "out/link");)"}) {
    SCOPED_TRACE(statements);
    const std::string call = with_plugin(statements);
    const std::string plain = effects_of(call);
    EXPECT_EQ(effects_of("nvcc-lite " + call), plain);
  }
}

TEST_F(WholeOutputs, ASideOutputThatIsThereKeepsItsModeAndLinks) {
  write("unit.c", "int value(void) { return 1; }\n");
  const std::string call = "umask 022; nvcc-lite gcc -fstack-usage -c unit.c";
  must("chmod 644 unit.c; " + call + " && chmod 600 unit.su && " + call);
  EXPECT_EQ(must("stat -c %a unit.su").out, "600\n");
  must("chmod 644 unit.su && : >unit.su && ln unit.su twin && " + call);
  EXPECT_THAT(read("twin"), HasSubstr("value"));
  must("rm twin && " + call);
  EXPECT_EQ(last().outcome, Outcome::hit);
}

TEST_F(WholeOutputs, AnotherProgramsBytesAreNotStored) {
  // The wrapper stops after one tool, until the test has changed the object.
  write("pause.c", R"(#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char** words) {
  int status;
  if (fork() == 0) execvp(words[1], words + 1);
  wait(&status);
  if (strcmp(words[1], "as") == 0) {
    syscall(SYS_mkdirat, -100, "paused", 0777);
    while (syscall(SYS_faccessat, -100, "go", F_OK) != 0) usleep(5000);
  }
  return status != 0;
})");
  must("gcc pause.c -o pause && gcc -g -Dvalue=other -c unit.c -o other.o");
  for (const std::string flags : {"", "-g -gsplit-dwarf"}) {
    for (const std::string change : {"cat other.o >unit.o", "cp other.o new.o; mv new.o unit.o"}) {
      SCOPED_TRACE(flags + change);
      const std::string call = "nvcc-lite gcc -wrapper ./pause -c unit.c " + flags;
      must("nvcc-lite clear; rm -rf paused go");
      must(fmt::format("{} & until test -e paused; do sleep 0.01; done; {}; touch go; wait $!",
                       call, change));
      EXPECT_THAT(join(last().causes, "; "), HasSubstr("unit.o was changed by another program"));
      EXPECT_THAT(must(call + " && nm unit.o").out, HasSubstr("value"));
    }
  }
}

// The limit on a file's size stands in for a full disk, which only root can make.
TEST_F(WholeOutputs, AWriteThatFailsUnnoticedIsNotStored) {
  for (const std::string writing :
       {R"(FILE* file = fopen("side", "w"); fwrite(bytes, 1, size, file); fclose(file);)",
        R"(fwrite(bytes, 1, size, fopen("side", "w"));)",
        R"(int fd = creat("side", 0666); write(fd, bytes, size - 1); write(fd, bytes, 1);)"}) {
    SCOPED_TRACE(writing);
    const std::string call = "nvcc-lite " +
                             with_plugin("extern void* signal(int, void*); signal(25, (void*)1); "
                                         "size_t size = 1 << 20; char* bytes = calloc(size, 1); " +
                                         writing) +
                             "-c unit.c";
    must("ulimit -S -f 64; " + call);
    ASSERT_EQ(read("side").size(), 64U << 10);
    must(call);
    EXPECT_EQ(read("side").size(), 1U << 20);
  }
}

TEST_F(WholeOutputs, TheCallersDescriptorsGetTheirOutput) {
  must("ln -s /proc/self/fd/3 link && gcc -Wa,-al=plain.lst -c unit.c -o plain.o");
  write("flags", "-Wa,-al=/dev/fd/3");
  for (const char* flags : {"-Wa,-al=/dev/fd/3", "@flags", "-Wa,-al=link", "-Wa,-al=link"}) {
    must(fmt::format("nvcc-lite gcc {} -c unit.c 3>listing && cmp unit.o plain.o", flags));
    EXPECT_THAT(read("listing"), HasSubstr("value:")) << flags;
  }
}

TEST_F(WholeOutputs, NothingIsRestoredIntoAnotherCheckout) {
  const std::string call = "nvcc-lite " +
                           with_plugin(R"(char name[5000]; realpath(in_fnames[0], name);
                     FILE* file = fopen(strcat(name, ".tags"), "w"); put(file);)") +
                           "-c ../src/unit.c";
  must("for tree in one two; do mkdir -p $tree/{src,build} && cp unit.c $tree/src; done");
  must("cd one/build && " + call + " && echo newer >../src/unit.c.tags");
  must("cd two/build && " + call);
  EXPECT_EQ(read("one/src/unit.c.tags"), "newer\n");
  EXPECT_EQ(read("two/src/unit.c.tags"), "line\n");
}

TEST_F(WholeOutputs, SourceTextStaysOutOfASharedCache) {
  environment.set("NVCC_LITE_REMOTE_STORAGE", "file://" + path("shared"));
  write("header.h", "int secret(void);\n");
  for (const auto& [call, is_shared] :
       std::vector<std::pair<std::string, bool>>{{"gcc -fstack-usage -MD -c unit.c", true},
                                                 {"gcc -S unit.c", true},
                                                 {"gcc -S -fverbose-asm unit.c", false},
                                                 {"gcc -x c-header header.h -o out.o", false},
                                                 {"clang -x c-header header.h -o out.o", false},
                                                 {"clang -Xclang -E -c unit.c", false}}) {
    must(fmt::format("nvcc-lite {0} && nvcc-lite {0} && nvcc-lite stats", call));
    EXPECT_EQ(last().outcome, Outcome::hit) << call;
    must("nvcc-lite clear && nvcc-lite " + call);
    EXPECT_EQ(last().outcome == Outcome::hit, is_shared) << call;
  }
}

using OddNames = HostCompiler;

TEST_P(OddNames, AFolderThatAssemblyEscapesIsNotShared) {
  for (const std::string folder : {"josé", "renée"}) {
    checkout(folder);
    compare("-S -g -Iinclude unit.c", {"unit.s"}, folder);
  }
}

TEST_P(OddNames, ALineBreakInANameCutsNoDepfile) {
  for (const std::string name : {"a\nb.c", "a\\\nb.c", "a\n\nb.c"}) {
    box.write(name, "int value;\n");
    for (int round = 0; round < 2; ++round) {
      compare("-MD -MT target -o unit.o -c " + testing::quoted(name), {"unit.o", "unit.d"});
    }
  }
}

TEST_P(OddNames, AnExecutableHeaderIsStillAHeader) {
  box.write("header.h", "extern int value;\n");
  box.must("chmod +x header.h");
  for (const char* date : {"2020-01-01", "2021-01-01"}) {
    box.must(fmt::format("touch -d {} header.h", date));
    compile("-x c-header header.h -o header.h." + std::string(is_clang() ? "pch" : "gch"));
    box.must(compiler +
             " -Winvalid-pch -Werror -include header.h -Iinclude -fsyntax-only -x c - <<<''");
  }
}

INSTANTIATE_TEST_SUITE_P(Both, OddNames, ::testing::Values("gcc", "clang"),
                         [](const auto& info) { return info.param; });

TEST(ParallelLinks, IntoOneProgramKeepTheirOwnObjects) {
  const Sandbox box;
  box.write("one.c", "int main(void) { return 1; }\n");
  box.write("two.c", "int main(void) { return 2; }\n");
  box.write("slow/ld", "#!/bin/sh\ntouch linking\nuntil test -e go; do sleep 0.01; done\nexec " +
                           std::string(trim(box.must("command -v ld").out)) + " \"$@\"\n");
  box.must(R"(chmod +x slow/ld
PATH=$PWD/slow:$PATH nvcc-lite gcc one.c &
until test -e linking; do sleep 0.01; done
nvcc-lite gcc two.c && nvcc-lite gcc one.c; others=$?
touch go; wait $! && exit $others)");
  EXPECT_EQ(box.run("./a.out").status, 1);
  EXPECT_THAT(box.must("ls -A").out, Not(HasSubstr("nvcc-lite")));
}

} // namespace
} // namespace nvcc_lite::testing
