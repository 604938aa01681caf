// One lock for each key, so that identical work in flight is done once and then found in the cache.
#pragma once

#include "base/digest.h"
#include "base/result.h"

#include <condition_variable>
#include <mutex>
#include <set>
#include <stop_token>

namespace nvcc_lite {

class KeyLocks {
public:
  class Held {
  public:
    // Throws Cancelled.
    Held(KeyLocks& locks, const Digest& key, const std::stop_token& stop)
        : locks_(locks), key_(key) {
      std::unique_lock lock(locks.mutex_);
      if (!locks.released_.wait(lock, stop, [&] { return !locks.held_.contains(key); })) {
        throw Cancelled();
      }
      locks.held_.insert(key);
    }
    Held(const Held&) = delete;
    ~Held() {
      const std::lock_guard lock(locks_.mutex_);
      locks_.held_.erase(key_);
      locks_.released_.notify_all();
    }

  private:
    KeyLocks& locks_;
    Digest key_;
  };

private:
  std::mutex mutex_;
  std::condition_variable_any released_;
  std::set<Digest> held_;
};

} // namespace nvcc_lite
