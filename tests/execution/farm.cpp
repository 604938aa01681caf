#include "tests/execution/farm.h"

namespace nvcc_lite::testing {
namespace {

// Where no namespace can be made, nothing is hidden.
constexpr std::string_view runner = R"sh(#!/bin/bash
if [[ -z $HIDDEN && $* = *--action=* ]]; then
  . "${0%/*}/before"
  unshare -rm true && HIDDEN=1 exec unshare -rm "$0" "$@"
elif [[ $HIDDEN ]]; then
  for folder in /usr/local /usr/include /usr/lib/gcc /usr/lib/llvm* /dev/shm "${0%/*}/../work"; do
    mount -t tmpfs none "$folder"
  done
fi
exec buildbox-run-hosttools "$@"
)sh";

constexpr std::string_view proxy_config = R"(
daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log access.log; client_body_temp_path spill; fastcgi_temp_path spill;
  proxy_temp_path spill; scgi_temp_path spill; uwsgi_temp_path spill; client_max_body_size 0;
  server { listen LISTEN http2; DIRECTIVES location / { grpc_pass UPSTREAM; } }
}
)";

std::string listens(const Port& port) {
  return "echo >/dev/tcp/127.0.0.1/" + port.number();
}

} // namespace

Farmed::Farmed() {
  write(in_farm("runner"), runner);
  before_each_action("");
  must("chmod +x " + in_farm("runner"));
  const std::string other = Environment::current().get("NVCC_LITE_TEST_SERVICE");
  if (other.empty()) {
    service.start(*this,
                  "buildbox-casd --jobs=2 --reserved=1M --bind=" + port.address() +
                      " --buildbox-run=" + in_farm("runner") + ' ' + in_farm("store"),
                  listens(port));
  }
  environment.set("NVCC_LITE_REMOTE_EXECUTION", other.empty() ? "grpc://" + port.address() : other);
  environment.set("NVCC_LITE_REMOTE_POLICY", "prefer");
  environment.set("LC_ALL", "C");
}

void Farmed::before_each_action(const std::string& commands) const {
  write(in_farm("before"), commands + '\n');
}

CompileRecord Farmed::compare(const std::string& command) {
  SCOPED_TRACE(command);
  const Ran local = run("rm -f unit.o; NVCC_LITE_REMOTE_EXECUTION= NVCC_LITE_DIR=" + root() +
                        "/local nvcc-lite " + command);
  const auto made = [&] { return exists("unit.o") ? read("unit.o") : ""; };
  const std::string object = made();
  const Ran remote = run("rm -f unit.o; nvcc-lite " + command);
  EXPECT_EQ(remote.status, local.status);
  EXPECT_EQ(remote.out + remote.err, local.out + local.err);
  EXPECT_TRUE(made() == object) << "the objects differ";
  EXPECT_EQ(object.empty(), local.status != 0);
  return last();
}

CompileRecord Farmed::compare_new_unit() {
  write("unit.c", "int value = " + std::to_string(++units_) + ";\n");
  return compare("gcc -c unit.c");
}

void Farmed::start_proxy(const std::string& listen_flags, const std::string& directives) {
  std::string config =
      replace_all(proxy_config, "LISTEN", proxy_port.address() + ' ' + listen_flags);
  config = replace_all(replace_all(config, "UPSTREAM", port.address()), "DIRECTIVES", directives);
  write("nginx.conf", config);
  proxy.start(*this, "nginx -e stderr -p \"$PWD\" -c nginx.conf", listens(proxy_port));
}

int on_workers(const CompileRecord& record, std::string_view step) {
  return static_cast<int>(std::ranges::count_if(record.steps, [&](const StepRecord& each) {
    return each.name == step && !each.worker.empty();
  }));
}

} // namespace nvcc_lite::testing
