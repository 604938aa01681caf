// The ways of services other than BuildBox, played by nginx and the runner in front of a real one.
#include "engine/remote/parcel.h"
#include "tests/execution/farm.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::Contains;

class OtherFarms : public Farmed {
protected:
  // The proxy itself answers the calls that match, while the file "refusing" exists.
  void refuse(const std::string& calls, int status) {
    write("refusing", "");
    start_proxy("", "location ~ " + calls + " { if (-f " + path("refusing") +
                        ") { add_header content-type application/grpc always; add_header "
                        "grpc-status " +
                        std::to_string(status) + " always; return 204; } grpc_pass " +
                        port.address() + "; }");
    environment.set("NVCC_LITE_REMOTE_EXECUTION", "grpc://" + proxy_port.address());
  }

  void expect_only_one_step_lost(int status) {
    refuse("/Execute$", status);
    EXPECT_THAT(compare_new_unit().not_sent,
                Contains(HasSubstr("gRPC status " + std::to_string(status))));
    must("rm refusing");
    EXPECT_EQ(on_workers(compare_new_unit(), "host"), 1);
    EXPECT_EQ(counters().get(Event::execution_failure), 1);
  }
};

TEST_F(OtherFarms, BusyWorkersCostOneStep) {
  expect_only_one_step_lost(14);
}

TEST_F(OtherFarms, AnActionPastTheServersTimeLimitCostsOneStep) {
  expect_only_one_step_lost(4);
}

TEST_F(OtherFarms, TheStoreMayHaveAnAddressOfItsOwn) {
  refuse("(ContentAddressableStorage|ByteStream)/", 12);
  EXPECT_THAT(compare_new_unit().not_sent, Contains(HasSubstr("set remote_cas")));
  environment.set("NVCC_LITE_REMOTE_CAS", "grpc://" + port.address());
  EXPECT_EQ(on_workers(compare_new_unit(), "host"), 1);
}

TEST_F(OtherFarms, AnInterruptNeedsNoCancelOperation) {
  refuse("/CancelOperation$", 12);
  before_each_action("mkdir ${0%/*}/began && while [[ -e ${0%/*}/before ]]; do sleep 0.1; done");
  write("late.c", "int late;\n");
  must("nvcc-lite gcc -c late.c & echo $! >shim");
  ASSERT_TRUE(eventually([&] { return exists(in_farm("began")); }));
  must("kill $(<shim)");
  EXPECT_TRUE(eventually([&] { return contains(read("access.log"), "CancelOperation"); }));
  EXPECT_EQ(on_workers(compare_new_unit(), "host"), 1);
  EXPECT_EQ(counters().get(Event::execution_failure), 0);
}

// Buildfarm makes each input folder a link to one read-only copy, which other actions share.
TEST(Worker, ChangesNoInputFolder) {
  const Sandbox box;
  box.write("real/data", "contents\n");
  box.must("ln -s real linked && mkdir empty");
  FileTable files;
  Parcel parcel(files, std::string(folder_of(NVCC_LITE_SHIM)) + "../" NVCC_LITE_DAEMON_DIR "/");
  parcel.job.command = {"/bin/cat", box.path("empty/../linked/data")};
  std::ranges::for_each(parcel.job.command,
                        [&](const std::string& path) { parcel.add_path(path); });
  for (const std::string& library : split(box.must("ldd /bin/cat | grep -o '/[^ ]*'").out)) {
    parcel.add_library(library);
  }
  const Result<Action> action = std::move(parcel).finish("cat");
  ASSERT_TRUE(action);
  for (const auto& [name, file] : action->files) {
    box.write("action/" + name, file.source.empty() ? file.bytes : box.read(file.source));
  }
  box.must("chmod -R 755 action && mkdir shared && for folder in action/*/; do mv $folder shared "
           "&& ln -s ../shared/$(basename $folder) action; done");
  const std::string before = box.must("find shared").out;

  box.must("cd action && ./" + action->program);
  EXPECT_EQ(decode<job::Outcome>(job::unpack(box.read("action/result"))).out, "contents\n");
  EXPECT_EQ(box.must("find shared").out, before);
}

TEST_F(OtherFarms, APathNeedNotBeUtf8) {
  write("caf\xe9/value.h", "#define VALUE 1\n");
  write("caf\xe9/unit.c", "#include \"value.h\"\nconst char* file = __FILE__;\n");
  const CompileRecord record = compare("gcc -g -c caf\xe9/unit.c");
  EXPECT_EQ(on_workers(record, "host"), 1) << join(record.not_sent, "; ");
}

} // namespace
} // namespace nvcc_lite::testing
