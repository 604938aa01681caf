// A folder with its own home, cache and daemon, in which a test runs shell commands as a user.
#pragma once

#include "common/stats/counters.h"
#include "common/util/cache_layout.h"
#include "common/util/environment.h"
#include "common/util/paths.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

namespace nvcc_lite::testing {

using ::testing::HasSubstr;
using ::testing::Not;

struct Ran {
  int status = 0; // 128 + N for signal N.
  std::string out;
  std::string err;
};

// Quotes one word for the shell.
std::string quoted(std::string_view word);

// Polls until `condition` holds, for a minute at most.
bool eventually(const std::function<bool()>& condition);

class Sandbox {
public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  ~Sandbox(); // Stops every daemon that was started here, and removes the folder.

  // Relative names are below work(), where the commands run.
  std::string path(std::string_view name) const;
  void write(std::string_view name, std::string_view text) const;
  std::string read(std::string_view name) const;
  bool exists(std::string_view name) const;
  void edit(std::string_view name, std::string_view from, std::string_view to) const;

  // Runs through bash, with nvcc-lite first on PATH.
  Ran run(const std::string& command) const;
  // Also fails the test unless the command succeeds.
  Ran must(const std::string& command) const;

  // These wait until the daemon has written what it knows.
  Counters counters() const;
  std::vector<CompileRecord> journal() const;
  CompileRecord last() const;

  // The processes of this sandbox's daemons and steps.
  std::vector<pid_t> processes() const;

  const std::string& root() const { return root_; }
  std::string work() const { return root_ + "/work"; }
  CacheLayout cache() const { return CacheLayout(environment.get("NVCC_LITE_DIR")); }

  Environment environment;

private:
  std::string root_;
};

// How many of a call's steps of that name ran, and how many were reused.
int ran(const CompileRecord& record, std::string_view step);
int reused(const CompileRecord& record, std::string_view step);

} // namespace nvcc_lite::testing
