// A worker's copies of two headers are two files, also where this machine's compiler sees one.
#include "tests/execution/farm.h"

namespace nvcc_lite::testing {
namespace {

using RemoteTwins = Farmed;

TEST_F(RemoteTwins, AHeaderThatIsSkippedHereIsNotReadThere) {
  write("one/count.h", "#pragma once\n+ 1\n");
  write("unit.c", "int count = 0\n#include \"one/count.h\"\n#include \"two/count.h\"\n;\n");
  for (const auto& [compiler, copy] :
       {std::pair("clang", "ln"), {"gcc", "ln"}, {"gcc", "cp -p"}, {"gcc", "ln -sr"}}) {
    SCOPED_TRACE(copy);
    must("nvcc-lite clear; rm -rf two; mkdir two && " + std::string(copy) + " one/count.h two/");
    const CompileRecord record = compare(compiler + std::string(" -c unit.c"));
    EXPECT_EQ(on_workers(record, "host"), contains(copy, "-s") ? 1 : 0);
  }
}

} // namespace
} // namespace nvcc_lite::testing
