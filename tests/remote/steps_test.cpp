// What a shared cache holds of a CUDA unit's steps, who can reuse it, and how many requests it
// takes.
#include "store/entry.h"
#include "store/local_store.h"
#include "tests/remote/servers.h"

#include <filesystem>

namespace nvcc_lite::testing {
namespace {

const std::string two_archs =
    " -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";
const std::string private_name = "only_in_the_source_7f3";

// A machine with an empty cache folder.
class CudaRunner : public Sandbox {
public:
  explicit CudaRunner(const std::string& storage) {
    environment.set("NVCC_LITE_REMOTE_STORAGE", storage);
    environment.set("no_proxy", "*");
    const std::string text =
        replace_all("__global__ void NAME(int* out) { *out = 42; }\n"
                    "int NAME_host(int n) { int LOCAL = n + 1; return LOCAL; }\n",
                    "LOCAL", private_name);
    for (const std::string name : {"a", "b", "c"}) {
      write(name + ".cu", replace_all(text, "NAME", name));
    }
  }

  CompileRecord build(const std::string& arguments) const {
    must("nvcc-lite nvcc -c " + arguments);
    return last();
  }

  // Waits for the uploads.
  std::int64_t requests() const {
    const Counters all = counters();
    EXPECT_EQ(all.get(Event::remote_error), 0);
    return all.get(Event::remote_hit) + all.get(Event::remote_miss) + all.get(Event::remote_write);
  }
};

// The payloads of all entries below a folder, end to end.
std::string unsealed(const Sandbox& box, const std::string& folder) {
  std::string all;
  for (const std::filesystem::path path : split(box.must("find " + folder + " -type f").out)) {
    const std::string name = path.parent_path().filename().string() + path.filename().string();
    const auto key = parse_key(name.substr(0, 32)); // A shared cache's names have a suffix.
    const auto payload = key ? open_entry(*key, box.read(path.string())) : std::nullopt;
    EXPECT_TRUE(payload) << path;
    all += payload.value_or("");
  }
  return all;
}

// ccache takes 6 GETs, 6 PUTs and about 45 kB for such units, and 6 GETs for the hits.
TEST(SharedSteps, ThreeUnitsTakeFewRequests) {
  const Sandbox host;
  const Nginx nginx(host);
  const auto logged = [&](const std::string& method) {
    return std::stoi(host.run("grep -c '\"" + method + "' access.log").out);
  };
  const auto build_all = [&](Outcome expected) {
    const CudaRunner runner(nginx.url("/cache"));
    host.must(": >access.log");
    for (const char* source : {"a.cu", "b.cu", "c.cu"}) {
      EXPECT_EQ(runner.build(source + two_archs).outcome, expected);
    }
    const std::int64_t requests = runner.requests();
    EXPECT_TRUE(eventually([&] { return logged("[GP][EU]T") == requests; }));
  };
  build_all(Outcome::miss);
  EXPECT_LE(logged("GET"), 18);
  EXPECT_LE(logged("PUT"), 18);
  EXPECT_LE(std::stoi(host.must("cat www/cache/*/* | wc -c").out), 5 * 45'000);
  build_all(Outcome::hit);
  EXPECT_EQ(logged("GET"), 6);
  EXPECT_EQ(logged("PUT"), 0);
}

TEST(SharedSteps, AFreshRunnerReusesEachArchAfterAChange) {
  const Sandbox host;
  const auto fresh = [&](const std::string& added_text, const std::string& added_flags) {
    CudaRunner runner("file:" + host.work());
    runner.environment.set("NVCC_LITE_ALWAYS_FINGERPRINT", "true");
    runner.write("a.cu", added_text + runner.read("a.cu"));
    const CompileRecord record = runner.build("a.cu" + two_archs + added_flags);
    return std::pair(ran(record, "cicc"), ran(record, "ptxas"));
  };
  EXPECT_EQ(fresh("", ""), std::pair(2, 2));
  EXPECT_EQ(fresh("", " -gencode arch=compute_86,code=sm_86"), std::pair(1, 1));
  EXPECT_EQ(fresh("// A comment.\n", ""), std::pair(0, 0));
  EXPECT_EQ(fresh("inline int helper() { return 1; }\n", ""), std::pair(0, 0));
}

// The first cubin is a file inside the bundle, and the second an entry of its own.
TEST(SharedSteps, LargerOutputsTravelToo) {
  for (const std::string bytes : {"40000", "400000"}) {
    SCOPED_TRACE(bytes);
    const Sandbox host;
    const std::string source = "__device__ char table[" + bytes + "] = {1};\nint external;\n";
    const CudaRunner first("file:" + host.work());
    first.write("table.cu", source);
    EXPECT_EQ(ran(first.build("table.cu -arch=sm_80"), "ptxas"), 1);

    const CudaRunner second("file:" + host.work());
    second.write("table.cu", source + "// A comment.\n");
    const CompileRecord record = second.build("table.cu -arch=sm_80");
    EXPECT_EQ(reused(record, "cicc"), 1);
    EXPECT_EQ(reused(record, "ptxas"), 1);
    EXPECT_TRUE(second.read("table.o") == first.read("table.o"));

    host.must("rm -r ./*");
    second.write("table.cu", source + "// Another, now from the local store.\n");
    EXPECT_EQ(second.build("table.cu -arch=sm_80").outcome, Outcome::steps_hit);
  }
}

TEST(SharedSteps, NoSourceTextLeavesTheMachine) {
  const Sandbox host;
  CudaRunner runner("file:" + host.work());
  runner.environment.set("NVCC_LITE_ALWAYS_FINGERPRINT", "true");
  runner.build("a.cu -arch=sm_80");
  runner.edit("a.cu", "n + 1", "n + 2");
  runner.build("a.cu -arch=sm_80");
  EXPECT_TRUE(contains(unsealed(runner, runner.cache().entries()), private_name));
  const std::string shared = unsealed(host, host.work());
  EXPECT_TRUE(contains(shared, ".target sm_80"));
  EXPECT_FALSE(contains(shared, private_name));
}

// An assembler that obeys a variable of its own stands in for a cache that has gone wrong.
TEST(SharedSteps, VerifyWithdrawsAResultAndItsStepFromOtherRunners) {
  const Sandbox host;
  host.write("bin/as", "#!/bin/sh\nexec /usr/bin/as --defsym $MARK=1 \"$@\"\n");
  host.must("chmod +x bin/as");
  const auto build = [&](const Sandbox& runner, const std::string& variables) {
    runner.write("unit.c", "int value;\n");
    runner.must(variables + " PATH=" + host.path("bin") + ":$PATH nvcc-lite gcc -c unit.c");
    return runner.last();
  };
  const std::string storage = "file:" + host.path("shared");
  const CudaRunner culprit(storage);
  build(culprit, "MARK=stale");
  EXPECT_EQ(build(CudaRunner(storage), "MARK=fresh NVCC_LITE_VERIFY=1").bypass,
            Bypass::verify_differed);
  // Its next upload holds its own copy of the withdrawn rows.
  culprit.must("echo 'int other;' >unit.c && MARK=stale PATH=" + host.path("bin") +
               ":$PATH nvcc-lite gcc -c unit.c && nvcc-lite stats");

  const CudaRunner next(storage);
  EXPECT_EQ(build(next, "MARK=fresh").outcome, Outcome::miss);
  EXPECT_TRUE(contains(next.read("unit.o"), "fresh"));
  EXPECT_EQ(build(CudaRunner(storage), "MARK=fresh").outcome, Outcome::hit);
}

TEST(SharedSteps, DamagedStepsAreMended) {
  const Sandbox host;
  const auto compiles_after = [&](const std::string& comment) {
    const CudaRunner runner("file:" + host.work() + " @layout=flat");
    runner.write("unit.c", "int value; // " + comment + '\n');
    runner.must("nvcc-lite gcc -c unit.c && gcc -c unit.c -o plain.o && cmp unit.o plain.o");
    return runner.last().outcome == Outcome::miss;
  };
  EXPECT_TRUE(compiles_after("the first"));
  for (const std::string& victim : split(host.must("ls").out)) {
    SCOPED_TRACE(victim);
    host.must("truncate -s 20 " + victim);
    compiles_after("mends " + victim);
    EXPECT_FALSE(compiles_after("after " + victim));
  }
}

} // namespace
} // namespace nvcc_lite::testing
