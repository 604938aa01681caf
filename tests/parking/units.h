// Small units behind one header, compiled with the real nvcc.
#pragma once

#include "tests/cutoffs/comparison.h"

#include <nlohmann/json.hpp>

namespace nvcc_lite::testing {

class SharedHeader : public ::testing::Test {
protected:
  SharedHeader() {
    box.write("common.h", "#pragma once\ninline __device__ float twice(float x) { return x * 2; }\n"
                          "inline int last_in_header() { return 1; }\n");
    for (const char* name : {"a", "b", "c", "d", "e", "f"}) {
      write_unit(name);
    }
  }

  void write_unit(const std::string& name, const std::string& more = "") {
    box.write(name + ".cu", replace_all(R"(#include "common.h"
namespace { __global__ void kernel(float* p) { *p = twice(*p) + 'NAME'; } }
void start_NAME(float* p) { kernel<<<1, 1>>>(p); }
)",
                                        "NAME", name) +
                                more);
  }

  CompileRecord compile(const std::string& name) {
    box.must("nvcc-lite nvcc " + flags + " -c " + name + ".cu");
    return box.last();
  }

  CompileRecord compare(const std::string& name) {
    EXPECT_EQ(compare_with_nvcc(box, flags, name + ".cu").difference, "") << name;
    return box.last();
  }

  nlohmann::json status() const {
    return nlohmann::json::parse(box.must("nvcc-lite status --json").out);
  }

  // Between compiles, these are the parked ones.
  std::vector<pid_t> front_ends() const {
    const auto daemon = status().value("pid", 0);
    std::vector<pid_t> found;
    for (const std::string& pid :
         split(box.run("pgrep -x -P " + std::to_string(daemon) + " 'cicc|cudafe..'").out)) {
      found.push_back(std::stoi(pid));
    }
    return found;
  }

  // The names of the compile steps that resumed, sorted.
  static std::string resumed(const CompileRecord& record) {
    Words names;
    for (const StepRecord& step : record.steps) {
      if (step.resumed_share > 0 && step.name != "self-check") {
        names.push_back(step.name);
      }
    }
    std::ranges::sort(names);
    return join(names, " ");
  }

  Sandbox box;
  std::string flags = "-std=c++14 -arch=sm_80";
};

} // namespace nvcc_lite::testing
