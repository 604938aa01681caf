// A real BuildBox on loopback, whose worker sees neither the compilers nor the sources.
//
// With NVCC_LITE_TEST_SERVICE set to a grpc:// address, the tests of results use that service.
#pragma once

#include "tests/remote/servers.h"

namespace nvcc_lite::testing {

class Farmed : public ::testing::Test, protected Sandbox {
protected:
  Farmed();

  // Shell commands that the worker runs before each action.
  void before_each_action(const std::string& commands) const;
  std::string in_farm(const std::string& name) const { return root() + "/farm/" + name; }

  // Compiles here with a cache of its own, and then with the service. Expects the same status,
  // messages and unit.o.
  CompileRecord compare(const std::string& command);
  // The same, for a C unit that is new each time.
  CompileRecord compare_new_unit();

  // Puts nginx in front. `directives` go into its server block.
  void start_proxy(const std::string& listen_flags, const std::string& directives);

  Port port;
  Program service;
  Port proxy_port;
  Program proxy;

private:
  int units_ = 0;
};

int on_workers(const CompileRecord& record, std::string_view step);

} // namespace nvcc_lite::testing
