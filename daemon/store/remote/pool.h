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

  // Null if no shared cache is set. It waits for no server. The result must not outlive the pool.
  // The first use of a setting also resumes its uploads.
  std::shared_ptr<Remote> open(const Settings& settings, const Environment& environment);

  // Queues the uploads that a killed daemon with the same setting has left.
  void resume_uploads(const Settings& settings, const Environment& environment);

  // Waits for the uploads queued so far. A server that fails loses the rest of its own at once.
  void drain();
  std::size_t pending() const;

  // Reads from every server over a new connection. Nothing is written or counted.
  std::vector<Probe> probe(const Settings& settings, const Environment& environment);

private:
  // Also tells whether it is new.
  std::pair<std::shared_ptr<SharedCache>, bool> find_or_make(const Settings& settings,
                                                             const Environment& environment);
  std::vector<RemoteServer*> servers() const;

  PendingCounters& counters_;
  std::unique_ptr<Spool> spool_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<SharedCache>> caches_;
};

} // namespace nvcc_lite
