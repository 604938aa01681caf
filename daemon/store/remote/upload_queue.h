// Runs one server's uploads in the background, several at once, and those of one key in order.
#pragma once

#include "base/digest.h"

#include <array>
#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

namespace nvcc_lite {

class UploadQueue {
public:
  ~UploadQueue(); // Finishes the uploads.

  // `upload` does not throw.
  void add(const Digest& key, std::size_t bytes, std::function<void()> upload);

  // Waits for those added so far, so a build that goes on cannot keep the caller waiting.
  void drain();
  std::size_t pending() const;

private:
  struct Upload {
    std::size_t bytes;
    std::function<void()> run;
  };

  // A key always takes the same lane. A lane has a thread only while it has work.
  struct Lane {
    std::deque<Upload> waiting;
    std::uint64_t added = 0;
    std::uint64_t done = 0;
    std::thread thread;
  };

  void work(Lane& lane);

  mutable std::mutex mutex_;
  std::condition_variable progress_;
  std::size_t bytes_in_flight_ = 0;
  std::array<Lane, 8> lanes_;
};

} // namespace nvcc_lite
