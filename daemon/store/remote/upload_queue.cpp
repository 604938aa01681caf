#include "store/remote/upload_queue.h"

namespace nvcc_lite {
namespace {

// An entry is in memory while it is sent. One that is larger than this goes alone.
constexpr std::size_t max_bytes_in_flight = 16 << 20;

} // namespace

UploadQueue::~UploadQueue() {
  for (Lane& lane : lanes_) {
    if (lane.thread.joinable()) {
      lane.thread.join();
    }
  }
}

void UploadQueue::add(const Digest& key, std::size_t bytes, std::function<void()> upload) {
  Lane& lane = lanes_[key.low % lanes_.size()];
  const std::lock_guard lock(mutex_);
  if (lane.added == lane.done) {
    if (lane.thread.joinable()) {
      lane.thread.join(); // It has left the lock for good.
    }
    lane.thread = std::thread([this, &lane] { work(lane); });
  }
  lane.waiting.push_back({bytes, std::move(upload)});
  ++lane.added;
}

void UploadQueue::work(Lane& lane) {
  std::unique_lock lock(mutex_);
  while (!lane.waiting.empty()) {
    Upload upload = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    progress_.wait(lock, [&] {
      return bytes_in_flight_ == 0 || bytes_in_flight_ + upload.bytes <= max_bytes_in_flight;
    });
    bytes_in_flight_ += upload.bytes;
    lock.unlock();
    upload.run();
    upload.run = nullptr;
    lock.lock();
    bytes_in_flight_ -= upload.bytes;
    ++lane.done;
    progress_.notify_all();
  }
}

void UploadQueue::drain() {
  std::unique_lock lock(mutex_);
  std::vector<std::uint64_t> goals;
  goals.reserve(lanes_.size());
  for (const Lane& lane : lanes_) {
    goals.push_back(lane.added);
  }
  for (std::size_t index = 0; index < goals.size(); ++index) {
    progress_.wait(lock, [&] { return lanes_[index].done >= goals[index]; });
  }
}

std::size_t UploadQueue::pending() const {
  const std::lock_guard lock(mutex_);
  std::size_t count = 0;
  for (const Lane& lane : lanes_) {
    count += lane.added - lane.done;
  }
  return count;
}

} // namespace nvcc_lite
