// A MinIO with one bucket, for the tests of S3.
#pragma once

#include "tests/remote/backends.h"

namespace nvcc_lite::testing {

inline std::string element(const std::string& xml, const std::string& tag) {
  const std::size_t start = xml.find('<' + tag + '>') + tag.size() + 2;
  return xml.substr(start, xml.find('<', start) - start);
}

class S3 : public Backends {
protected:
  void SetUp() override {
    if (box.run("command -v minio").status != 0) {
      GTEST_SKIP() << "minio is not on PATH";
    }
    minio.emplace(box);
    server = " @region=moon-1 @endpoint=" + minio->endpoint();
    environment.set("HOME", box.work());
    environment.set("PATH", box.environment.get("PATH"));
    // So that no mistake in the code under test can reach Amazon or a metadata service.
    for (const char* variable : {"AWS_ENDPOINT_URL_STS", "AWS_EC2_METADATA_SERVICE_ENDPOINT"}) {
      environment.set(variable, "http://" + closed.address());
    }
  }

  void log_in(const std::string& id, const std::string& key) {
    environment.set("AWS_ACCESS_KEY_ID", id);
    environment.set("AWS_SECRET_ACCESS_KEY", key);
  }

  Port closed;
  std::optional<Minio> minio;
  std::string server;
};

} // namespace nvcc_lite::testing
