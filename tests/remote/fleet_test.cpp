// Builds on several runners, each with a cache folder and daemon of its own, around one server.
#include "tests/remote/servers.h"

namespace nvcc_lite::testing {
namespace {

class Runner : public Sandbox {
public:
  explicit Runner(const std::string& storage) {
    environment.set("NVCC_LITE_REMOTE_STORAGE", storage);
    environment.set("no_proxy", "*");
    write("value.h", "#define VALUE 42\n");
    write("unit.c", "#include \"value.h\"\nint value(void) { return VALUE; }\n");
  }

  // Compiles, and checks the object against the plain compiler's.
  Outcome build() const {
    EXPECT_EQ(must("nvcc-lite gcc -c unit.c").err, "");
    must("gcc -c unit.c -o plain.o && cmp unit.o plain.o");
    return last().outcome;
  }
};

TEST(Fleet, AFreshRunnerHitsFromEveryKindOfServer) {
  const Sandbox host;
  const Redis redis(host);
  const Nginx nginx(host);
  for (const std::string& storage :
       {"file:" + host.path("shared"), redis.url(),
        "https://" + nginx.tls_port.address() + "/token @bearer-token=" + secret,
        "test://" + host.path("store") + " helper=" STORAGE_HELPER}) {
    SCOPED_TRACE(storage);
    for (const Outcome outcome : {Outcome::miss, Outcome::hit}) {
      Runner runner(storage);
      runner.environment.set("CURL_CA_BUNDLE", host.path("certificate.pem"));
      EXPECT_EQ(runner.build(), outcome);
      const Counters counters = runner.counters();
      EXPECT_GT(counters.get(outcome == Outcome::hit ? Event::remote_hit : Event::remote_write), 0);
      EXPECT_EQ(counters.get(Event::remote_error), 0);
      runner.must("nvcc-lite stop");
      EXPECT_TRUE(eventually([&] { return runner.processes().empty(); }));
    }
  }
}

TEST(Fleet, ARunnerThatLooksNothingUpLeavesTheOthersResultsInReach) {
  const Sandbox host;
  const std::string storage = "file:" + host.path("shared");
  Runner(storage).build();

  Runner other(storage);
  other.environment.set("NVCC_LITE_RECACHE", "true");
  other.edit("value.h", "42", "43");
  EXPECT_EQ(other.build(), Outcome::miss);
  EXPECT_EQ(Runner(storage).build(), Outcome::hit);
}

TEST(Fleet, APullRequestReadsAndUploadsNothing) {
  const Sandbox host;
  const Redis redis(host);
  Runner(redis.url()).build();
  redis.ask("config resetstat");

  Runner pull_request(redis.url());
  pull_request.environment.set("NVCC_LITE_REMOTE_READ_ONLY", "true");
  EXPECT_EQ(pull_request.build(), Outcome::hit);
  pull_request.edit("value.h", "42", "43");
  EXPECT_EQ(pull_request.build(), Outcome::miss);
  EXPECT_EQ(pull_request.build(), Outcome::hit);
  EXPECT_THAT(redis.ask("info commandstats"), HasSubstr("cmdstat_get:"));
  EXPECT_THAT(redis.ask("info commandstats"), Not(HasSubstr("cmdstat_set:")));
}

TEST(Fleet, StatsAndStopWaitForUploadsAndTheBuildDoesNot) {
  for (const std::string command : {"stats", "stop"}) {
    SCOPED_TRACE(command);
    const Sandbox host;
    const Redis redis(host);
    redis.ask("client pause 600000 write");
    const Runner runner(redis.url() + " data-timeout=1m");
    runner.must("nvcc-lite gcc -c unit.c");
    runner.must("(nvcc-lite " + command + " && touch done) & sleep 0.3");
    EXPECT_FALSE(runner.exists("done"));
    EXPECT_EQ(redis.keys(), 0);

    redis.ask("client unpause");
    ASSERT_TRUE(eventually([&] { return runner.exists("done"); }));
    EXPECT_GT(redis.keys(), 0);
    EXPECT_GE(Counters::read(runner.cache().counters()).get(Event::remote_write), redis.keys());
    EXPECT_EQ(Runner(redis.url()).build(), Outcome::hit);
  }
}

TEST(Fleet, AHungServerCostsABuildOneTimeOut) {
  const Sandbox host;
  const Redis redis(host);
  redis.program.freeze();
  const Runner runner(redis.url() + " data-timeout=200ms");
  EXPECT_EQ(runner.build(), Outcome::miss);
  runner.edit("value.h", "42", "43");
  EXPECT_EQ(runner.build(), Outcome::miss);
  EXPECT_EQ(runner.counters().get(Event::remote_timeout), 1);
  EXPECT_EQ(runner.counters().get(Event::remote_error), 1);
}

TEST(Fleet, EntriesUnderEachOthersKeysGiveNoWrongObject) {
  const Sandbox host;
  const std::string storage = "file:" + host.work() + " @layout=flat";
  const Runner writer(storage);
  writer.build();
  writer.edit("value.h", "42", "43");
  writer.build();
  host.must("for name in *; do mv $name ${previous:-spare}; previous=$name; done; mv spare $name");

  const Runner reader(storage);
  EXPECT_EQ(reader.build(), Outcome::miss);
  EXPECT_GT(reader.counters().get(Event::remote_error), 0);
  EXPECT_EQ(reader.counters().get(Event::remote_hit), 0);
}

TEST(Fleet, OneRunnerMendsDamagedEntries) {
  const Sandbox host;
  const std::string storage = "file:" + host.work() + " @layout=flat";
  Runner(storage).build();
  Words victims = split(host.must("ls").out);
  victims.emplace_back("*");
  for (const std::string& victim : victims) {
    SCOPED_TRACE(victim);
    host.must("truncate -s 20 " + victim);
    Runner(storage).build();
    const Runner next(storage);
    EXPECT_EQ(next.build(), Outcome::hit);
    EXPECT_EQ(next.counters().get(Event::remote_error), 0);
  }
}

TEST(Fleet, CredentialsAreNeverShownOrStored) {
  const Sandbox host;
  const Redis redis(host);
  const Nginx nginx(host);
  const std::string wrong = "not" + secret;
  const Runner runner("redis://" + wrong + '@' + redis.port.address() + ' ' +
                      nginx.url("/token?sig=" + wrong + " @bearer-token=" + wrong) +
                      " test://ci:" + wrong + '@' + host.path("store") +
                      " helper=" STORAGE_HELPER " @fault=error @key=" + wrong);
  runner.build();
  runner.run("for words in stats 'stats --json' 'stats --markdown' config 'config --json' "
             "'config get remote_storage' status explain report -p '-k remote_storage' '-s -v' "
             "'doctor gcc' stop; do nvcc-lite $words; done >shown 2>&1\n"
             "NVCC_LITE_REMOTE_STORAGE+=' " +
             wrong + "' bash -c 'nvcc-lite config; nvcc-lite gcc -c unit.c' >>shown 2>&1");
  for (const char* cause : {"WRONGPASS", "HTTP 401", "the helper says"}) {
    EXPECT_THAT(runner.read("shown"), HasSubstr(cause));
    EXPECT_THAT(runner.read(runner.cache().log()), HasSubstr(cause));
  }
  EXPECT_THAT(runner.read("shown"), HasSubstr("redis://********@" + redis.port.address()));
  EXPECT_THAT(runner.read("shown"), HasSubstr("not a property"));
  EXPECT_EQ(runner.run("grep -r " + secret + ' ' + runner.root()).out, "");
}

TEST(Fleet, ATrimmedBuildReusesTheCubinsOfAFullOne) {
  const Sandbox host;
  const Redis redis(host);
  const std::string nvcc = "nvcc -c kernel.cu -gencode arch=compute_80,code=sm_80 "
                           "-gencode arch=compute_90,code=sm_90";
  const Runner ci(redis.url());
  const Runner laptop(redis.url() + " read-only");
  for (const Runner* runner : {&ci, &laptop}) {
    runner->write("kernel.cu", "__global__ void mark(int* out) { *out = 42; }\n");
  }
  ci.must("nvcc-lite " + nvcc);
  EXPECT_EQ(ran(ci.last(), "ptxas"), 2);

  laptop.must("NVCC_LITE_ARCHS=90 nvcc-lite " + nvcc);
  const CompileRecord trimmed = laptop.last();
  EXPECT_EQ(join(trimmed.archs, " "), "sm_90");
  EXPECT_EQ(ran(trimmed, "cicc") + ran(trimmed, "ptxas"), 0);
  EXPECT_EQ(reused(trimmed, "ptxas"), 1);
  const std::string extract = "cuobjdump -xelf all kernel.o >&2 && cat ";
  EXPECT_TRUE(laptop.must(extract + "*.cubin").out == ci.must(extract + "*.sm_90.cubin").out);

  laptop.must("nvcc-lite " + nvcc);
  EXPECT_EQ(laptop.last().outcome, Outcome::hit);
  EXPECT_TRUE(laptop.read("kernel.o") == ci.read("kernel.o"));
}

} // namespace
} // namespace nvcc_lite::testing
