// A service that fails, in any way, costs only time.
#include "tests/execution/farm.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::Contains;

class RemoteFaults : public Farmed {
protected:
  void expect_run_here_and_pause(const std::string& cause) {
    const CompileRecord record = compare_new_unit();
    EXPECT_EQ(on_workers(record, "host"), 0);
    EXPECT_THAT(record.not_sent, Contains(HasSubstr(cause)));
    EXPECT_THAT(compare_new_unit().not_sent, Contains(HasSubstr("the service is paused")));
    EXPECT_EQ(counters().get(Event::execution_failure), 1);
  }

  void expect_only_that_step_here(const std::string& cause) {
    const CompileRecord record = compare_new_unit();
    EXPECT_EQ(on_workers(record, "host"), 0);
    EXPECT_THAT(record.not_sent, Contains(HasSubstr(cause)));
    before_each_action("");
    expect_on_worker();
    EXPECT_EQ(counters().get(Event::execution_failure), 1);
  }

  void expect_on_worker() {
    const CompileRecord record = compare_new_unit();
    EXPECT_EQ(on_workers(record, "host"), 1) << join(record.not_sent, "; ");
  }

  std::string stored_copy_of(const std::string& file) const {
    const std::string hash = must("sha256sum " + file).out.substr(0, 64);
    return in_farm("store/cas/objects/" + hash.substr(0, 2) + '/' + hash.substr(2));
  }
};

TEST_F(RemoteFaults, AServerThatIsKilled) {
  expect_on_worker();
  service.stop();
  expect_run_here_and_pause("gRPC status 14");
  EXPECT_THAT(run("nvcc-lite doctor gcc").out, ::testing::ContainsRegex("PROBLEM +execution"));
}

TEST_F(RemoteFaults, AWorkerThatIsKilled) {
  before_each_action("kill -9 $$");
  expect_only_that_step_here("executing failed");
}

TEST_F(RemoteFaults, AWorkerThatCannotRunOurToolsIsNamed) {
  before_each_action("ulimit -t 1; ulimit -s 100");
  write("unit.c", "int value = " + std::string(3000, '(') + '1' + std::string(3000, ')') + ";\n");
  EXPECT_THAT(compare("gcc -c unit.c").not_sent, Contains(HasSubstr("cannot run")));
}

TEST_F(RemoteFaults, AFrozenServerDoesNotHoldAutoBack) {
  expect_on_worker();
  service.freeze();
  environment.set("NVCC_LITE_REMOTE_POLICY", "auto");
  environment.set("NVCC_LITE_JOBS", "1");
  write("unit.cu", "__global__ void k(float* p) { *p = 1; }\n");
  const CompileRecord record = compare(
      "nvcc -c unit.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90");
  EXPECT_EQ(ran(record, "cicc"), 2);
  EXPECT_EQ(on_workers(record, "cicc"), 0);
}

TEST_F(RemoteFaults, AFrozenWorker) {
  before_each_action("while [[ -e ${0%/*}/before ]]; do sleep 1; done");
  expect_only_that_step_here("no answer for 40 s");
}

TEST_F(RemoteFaults, AServiceThatDeliversOtherStepsIsNotPausedForOne) {
  before_each_action("mkdir ${0%/*}/stuck && while [[ -e ${0%/*}/before ]]; do sleep 1; done");
  write("late.c", "int late;\n");
  must("{ nvcc-lite gcc -c late.c; echo $? >status; } &");
  ASSERT_TRUE(eventually([&] { return exists(in_farm("stuck")); }));
  for (int round = 0; round < 40 && !exists("status"); ++round) {
    must("sleep 3");
    write("other.c", "int other = " + std::to_string(round) + ";\n");
    must("nvcc-lite gcc -c other.c");
  }
  EXPECT_TRUE(exists("late.o"));
  expect_on_worker();
  EXPECT_EQ(counters().get(Event::execution_failure), 0);
}

TEST_F(RemoteFaults, AnEvictedBlobIsSentAgain) {
  expect_on_worker();
  must("rm " + stored_copy_of("$(gcc -print-prog-name=cc1)"));
  expect_on_worker();
}

TEST_F(RemoteFaults, ADamagedBlobIsNeverCompiledWith) {
  expect_on_worker();
  const std::string copy = stored_copy_of("/usr/include/stdc-predef.h");
  must("chmod u+w " + copy + " && printf // | dd conv=notrunc of=" + copy);
  EXPECT_THAT(compare_new_unit().not_sent, Contains(HasSubstr("stdc-predef.h is damaged")));
}

TEST_F(RemoteFaults, AnInterruptCancelsTheOperation) {
  // BuildBox tells its runner by SIGTERM, which is still blocked there.
  before_each_action("cd ${0%/*}; echo >began; while [[ -e before ]]; do sleep 0.1; "
                     "grep -q 'ShdPnd.*4000$' /proc/$$/status && echo >cancelled && exit; done");
  write("unit.c", "int value;\n");
  must("nvcc-lite gcc -c unit.c & until [ -s " + in_farm("began") +
       " ]; do sleep 0.05; done; sleep 0.5; kill $!");
  EXPECT_TRUE(eventually([&] { return exists(in_farm("cancelled")); }));
}

TEST_F(RemoteFaults, AStreamThatAProxyCutsIsTakenUpAgain) {
  expect_on_worker();
  start_proxy("", "grpc_read_timeout 1s;");
  environment.set("NVCC_LITE_REMOTE_EXECUTION", "grpc://" + proxy_port.address());
  before_each_action("echo >>${0%/*}/runs; sleep 5");
  expect_on_worker();
  EXPECT_TRUE(eventually([&] { return contains(read("access.log"), "WaitExecution"); }));
  EXPECT_EQ(read(in_farm("runs")), "\n");
}

TEST_F(RemoteFaults, CredentialsAreShownToTheServiceAlone) {
  for (const std::string name : {"server", "client"}) {
    must(replace_all(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj "
        "/CN=WHO -addext subjectAltName=IP:127.0.0.1 -keyout WHO.key -out WHO.pem",
        "WHO", name));
  }
  start_proxy("ssl",
              "ssl_certificate server.pem; ssl_certificate_key server.key; ssl_verify_client on; "
              "ssl_client_certificate client.pem; if ($http_authorization != 'Bearer " +
                  secret + "') { return 401; }");
  environment.set("NVCC_LITE_REMOTE_EXECUTION", "grpcs://" + proxy_port.address());
  environment.set("NVCC_LITE_REMOTE_PLATFORM", "OSFamily = linux");
  const std::vector<std::pair<std::string, std::string>> needed{
      {"CA_FILE", path("server.pem")},
      {"CLIENT_CERTIFICATE", path("client.pem")},
      {"CLIENT_KEY", path("client.key")},
      {"HEADERS", "Authorization = Bearer " + secret}};
  for (const auto& [name, value] : needed) {
    EXPECT_THAT(compare_new_unit().not_sent, Contains(HasSubstr("connecting failed"))) << name;
    environment.set("NVCC_LITE_REMOTE_" + name, value);
  }
  expect_on_worker();
  EXPECT_EQ(run("grep -rl " + secret + ' ' + cache().root + ' ' + in_farm("store")).out, "");
}

} // namespace
} // namespace nvcc_lite::testing
