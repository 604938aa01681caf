// A pool of shared caches without a daemon, and the checks that every back end must pass.
#pragma once

#include "store/entry.h"
#include "store/remote/pool.h"
#include "tests/remote/servers.h"

namespace nvcc_lite::testing {

inline Digest key(int number) {
  return Digest::of(std::to_string(number));
}

// Its payload does not compress.
inline std::string entry(int number, std::size_t bytes = 100) {
  std::string payload;
  for (Digest noise = key(number); payload.size() < bytes; noise = Digest::of(noise.hex())) {
    payload.append(reinterpret_cast<const char*>(&noise), sizeof noise);
  }
  return seal_entry(key(number), payload, 1);
}

inline std::string name(int number) {
  return key(number).hex() + "4e564c31";
}

class Backends : public ::testing::Test {
protected:
  Settings settings(const std::string& storage) const {
    Settings made;
    made.remote_storage = storage;
    made.temp_dir = box.root() + "/tmp";
    made.runtime_dir = box.root();
    made.libexec_dirs = box.path("libexec");
    made.launcher_dir = box.path("bin/");
    return made;
  }

  std::shared_ptr<Remote> open(const std::string& storage) {
    return pool->open(settings(storage), environment);
  }

  void upload(const std::string& storage, int count = 1) {
    for (int number = 0; number < count; ++number) {
      open(storage)->put(key(number), entry(number));
    }
    pool->drain();
  }

  // What has been counted since the last call, once the uploads are done.
  std::string counted() {
    pool->drain();
    const Counters taken = counters.take();
    Words parts;
    for (const auto& [event, count] : taken.values()) {
      parts.push_back(event.substr(sizeof "remote") + '=' + std::to_string(count));
    }
    return join(parts, " ");
  }

  // What the log and `doctor` would say of the server. It also checks that no credential is in it.
  std::string problem(const std::string& storage) {
    const RemotePool::Probe probe = pool->probe(settings(storage), environment).at(0);
    EXPECT_THAT(probe.url + probe.problem.value_or(""), Not(HasSubstr(secret)));
    return probe.problem.value_or("");
  }

  void expect_working(const std::string& storage) {
    SCOPED_TRACE(storage);
    static const Words entries{entry(0, 0), entry(1), entry(2, 3 << 20)};
    ASSERT_EQ(problem(storage), "");
    const auto remote = open(storage);
    EXPECT_FALSE(remote->get(key(0)));
    remote->put(key(1), entry(1, 5000)); // The later upload of a key wins.
    for (int number = 0; number < 3; ++number) {
      remote->put(key(number), entries[number]);
    }
    EXPECT_EQ(counted(), "misses=1 writes=4");
    for (int number = 0; number < 3; ++number) {
      EXPECT_TRUE(remote->get(key(number)) == entries[number]) << number;
    }
    EXPECT_EQ(counted(), "hits=3");
  }

  // However much a build asks of the server, it gets nothing and pays `cost`.
  void expect_failing(const std::string& storage, const std::string& cause,
                      const std::string& cost = "errors=1") {
    SCOPED_TRACE(storage);
    EXPECT_THAT(problem(storage), HasSubstr(cause));
    for (int number = 0; number < 10; ++number) {
      EXPECT_FALSE(open(storage)->get(key(number)));
    }
    upload(storage, 10);
    EXPECT_EQ(counted(), cost);
  }

  int files_in(const std::string& folder) const {
    return std::stoi(box.must("find " + folder + " -type f | wc -l").out);
  }

  Sandbox box;
  Environment environment;
  PendingCounters counters;
  std::unique_ptr<RemotePool> pool = std::make_unique<RemotePool>(counters);
  const std::string folder = "file:" + box.path("shared");
  const std::string brief = " data-timeout=150ms";
  const std::string one_timeout = "errors=1 timeouts=1";
};

} // namespace nvcc_lite::testing
