// When the tools get huge pages, and that they reach a heap which is not glibc's.
#include "process/huge_pages.h"
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

TEST(HugePages, AreGivenUpOnceTheyHaveCostASecondTooMuch) {
  constexpr std::uint64_t gigabyte = 1'000'000'000;
  HugePages pages;
  const auto are_given = [&] {
    Environment environment;
    const bool given = pages.attach_to(environment);
    EXPECT_EQ(environment.entries.empty(), !given);
    return given;
  };
  pages.note(5, gigabyte / 100);
  EXPECT_TRUE(are_given()) << "a small tool tells nothing";
  pages.note(0, 100 * gigabyte);
  pages.note(2.7, gigabyte);
  EXPECT_TRUE(are_given());
  pages.note(2.7, gigabyte);
  EXPECT_FALSE(are_given()) << "what they saved long ago does not count";
}

TEST(HugePages, ReachAHeapThatAToolMapsByItself) {
  Sandbox box;
  if (!box.exists("/sys/kernel/mm/transparent_hugepage/enabled")) {
    GTEST_SKIP() << "this kernel has no transparent huge pages";
  }
  box.write("plugin.c", R"(#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
int plugin_is_GPL_compatible;
int plugin_init(void) {
  unsigned long heap = (unsigned long)mmap(0, 8 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  FILE* maps = fopen("/proc/self/smaps", "r");
  char line[4096];
  int inside = 0;
  for (unsigned long begin, end; fgets(line, sizeof line, maps);) {
    if (sscanf(line, "%lx-%lx", &begin, &end) == 2) inside = begin <= heap && heap < end;
    if (inside && strstr(line, "VmFlags")) fputs(strstr(line, " hg") ? "huge" : "plain", stderr);
  }
  return 0;
})");
  box.write("unit.c", "int value;\n");
  box.must("gcc -shared -fPIC plugin.c -o plugin.so");
  box.environment.set("NVCC_LITE_RECACHE", "true");
  const std::string call = "nvcc-lite gcc -fplugin=./plugin.so -c unit.c";
  EXPECT_EQ(box.must(call).err, "huge");
  EXPECT_EQ(box.must("NVCC_LITE_HUGE_PAGES=false " + call).err, "plain");
  EXPECT_EQ(box.must("GLIBC_TUNABLES=glibc.malloc.hugetlb=0 " + call).err, "plain");
}

} // namespace
} // namespace nvcc_lite::testing
