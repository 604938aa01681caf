// What happens in one call, as events that any thread may append. The journal's record is folded
// from them.
#pragma once

#include "base/key.h"
#include "base/result.h"

#include <chrono>
#include <mutex>

namespace nvcc_lite {

struct UnitNames {
  std::string source{}; // Both absolute.
  std::string output{};
};

// What a result holds and how it was made. It is stored with the result.
struct Makeup {
  Route route = Route::full;
  std::string route_reason{};
  Words archs{};
  Words trimmed{};
  bool device_linked = false;
  std::string strategy{};
  std::string untrimmed{};

  static auto fields(auto& s) {
    return std::tie(s.route, s.route_reason, s.archs, s.trimmed, s.device_linked, s.strategy,
                    s.untrimmed);
  }
};

struct NamedKey {
  std::string name{};
  std::vector<KeyField> key{};

  static auto fields(auto& s) { return std::tie(s.name, s.key); }
};

namespace event {

struct Missed {
  std::string cause;
};
struct Hit {
  double saved_seconds;
};
struct NotSent {
  std::string why;
};
struct Verified {};
// The call starts anew, to be cached as a whole.
struct WholeOnly {
  Bypass reason;
  std::string detail;
};

} // namespace event

class Trace {
public:
  using Entry = std::variant<UnitNames, Makeup, StepRecord, KernelRecord, KernelCounts, EarlyEnd,
                             NamedKey, Failure, event::Missed, event::Hit, event::NotSent,
                             event::Verified, event::WholeOnly>;

  explicit Trace(std::string compiler) : compiler_(std::move(compiler)) {}

  void add(Entry entry);
  double elapsed() const;

  CompileRecord record() const;
  UnitNames unit() const;
  std::vector<NamedKey> keys() const;

private:
  std::string compiler_;
  std::chrono::system_clock::time_point began_ = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

} // namespace nvcc_lite
