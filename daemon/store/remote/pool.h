// The daemon's shared caches: one long-lived object for each `remote_storage` setting.
#pragma once

#include "common/settings/settings.h"
#include "common/stats/counters.h"
#include "common/util/environment.h"
#include "store/remote.h"

#include <memory>

namespace nvcc_lite {

class RemoteServer;
class SharedCache;
class Spool;

class RemotePool {
public:
  struct Probe {
    std::string url; // Without credentials.
    std::optional<std::string> problem;
    bool forbids = false; // It answers HTTP 403: for a missing key, or for bad credentials.
  };

  explicit RemotePool(PendingCounters& counters);
  ~RemotePool(); // Drains, and ends the storage helpers.

  // Null if no shared cache is set. It touches no server. The result must not outlive the pool.
  std::shared_ptr<Remote> open(const Settings& settings, const Environment& environment);

  // Waits for the uploads queued so far. A server that fails loses the rest of its own at once.
  void drain();
  std::size_t pending() const;

  // Reads from every server over a new connection. Nothing is written or counted.
  std::vector<Probe> probe(const Settings& settings, const Environment& environment);

private:
  std::vector<RemoteServer*> servers() const;

  PendingCounters& counters_;
  std::unique_ptr<Spool> spool_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<SharedCache>> caches_;
};

} // namespace nvcc_lite
