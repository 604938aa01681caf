// Tests that run against the real sccache too, which shows that they ask the right thing.
#pragma once

#include "tests/support/sandbox.h"

#include <nlohmann/json.hpp>

namespace nvcc_lite::testing {

// `sccache` is a link to nvcc-lite, and none of nvcc-lite's own settings names a cache.
class Sccache : public ::testing::Test, protected Sandbox {
protected:
  Sccache() {
    environment.unset("NVCC_LITE_DIR");
    environment.set("REAL_SCCACHE", trim(run("command -v sccache").out));
    environment.set("SCCACHE_SERVER_UDS", root() + "/sccache.sock");
    environment.set("AWS_EC2_METADATA_DISABLED", "true");
    environment.set("no_proxy", "127.0.0.1");
    environment.set("PATH", path("bin") + ':' + environment.get("PATH"));
    write("a.c", "int answer(void) { return 42; }\n");
    must("mkdir bin && ln -s " NVCC_LITE_BUILD_DIR
         "/lib/nvcc-lite/sccache/sccache bin && touch -d '1 hour ago' a.c");
  }

  bool has_real_sccache() const {
    return run("$REAL_SCCACHE --version").out.starts_with("sccache 0.11");
  }

  nlohmann::json stats() const {
    return nlohmann::json::parse(must("sccache --show-stats --stats-format=json").out);
  }

  int hits() const { return stats()["stats"]["cache_hits"]["counts"].value("C/C++", 0); }
};

class EitherSccache : public Sccache, public ::testing::WithParamInterface<std::string> {
protected:
  void SetUp() override {
    if (GetParam() == "real") {
      if (!has_real_sccache()) {
        GTEST_SKIP() << "sccache 0.11 is not on PATH";
      }
      must("ln -sf $REAL_SCCACHE bin/sccache");
    }
  }
};

} // namespace nvcc_lite::testing
