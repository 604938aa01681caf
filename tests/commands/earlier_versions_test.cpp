// What an earlier release stored opens whole.
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {
namespace {

// As 0.1.0 wrote them, with key scheme 3.
constexpr std::string_view counters = R"({"calls.hit": 3, "calls.miss": 2, "pruning_fallbacks": 1,
"route.full": 4, "route.host_split": 1, "saved_ms": 291, "step.check.misses": 1})";
constexpr std::string_view journal_line =
    R"({"archs":["sm_75"],"causes":["k.cu changed"],"changed":["helper"],"command":[],)"
    R"("compiler":"/bin/nvcc","detail":"","device_linked":false,"folder":"","kept_tokens":33879,)"
    R"("not_sent":[],"outcome":"miss","output":"/src/k.o","route":"host_split","route_reason":"",)"
    R"("saved_seconds":0.0,"seconds":0.52,"source":"/src/k.cu","start":1798881536.5,"steps":[)"
    R"({"arch":"","cacheable":true,"cpu_seconds":0.03,"name":"check","peak_bytes":57659392,)"
    R"("received_bytes":0,"seconds":0.03,"sent_bytes":0,"source":"ran","start":0.07,"worker":""},)"
    R"({"arch":"sm_75","cacheable":true,"cpu_seconds":0.0,"name":"cicc","peak_bytes":0,)"
    R"("received_bytes":0,"seconds":0.0,"sent_bytes":0,"source":"cached","start":0.1,"worker":""}],)"
    R"("tokens":397139,"trimmed":[],"unpruned":[],"verified":false})"
    "\n";

TEST(EarlierVersions, TheirCountersJournalAndSettingsCarryOn) {
  Sandbox box;
  box.write("counters.json", counters);
  box.write("journal.jsonl", journal_line);
  box.write("a.c", "int a;\n");
  box.write(".nvcc-lite.conf", "pruning = false\n");
  box.must(
      "mkdir -p $NVCC_LITE_DIR/lite-1 && mv counters.json journal.jsonl $NVCC_LITE_DIR/lite-1");

  box.must("nvcc-lite gcc -c a.c && nvcc-lite gcc -c a.c");
  EXPECT_EQ(box.journal().size(), 3);
  EXPECT_THAT(box.must("nvcc-lite explain /src/k.cu").out, HasSubstr("k.cu changed"));
  box.must("nvcc-lite report && nvcc-lite stats && nvcc-lite stop");
  EXPECT_THAT(box.must("cat $NVCC_LITE_DIR/lite-1/counters.json").out,
              ::testing::AllOf(HasSubstr("\"calls.hit\": 4"), HasSubstr("\"calls.miss\": 3"),
                               HasSubstr("\"route.host_split\": 1")));
}

} // namespace
} // namespace nvcc_lite::testing
