#include "store/remote/transfer.h"

#include "store/entry.h"

#include <future>
#include <thread>

namespace nvcc_lite {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_unchecked_bytes = 64 << 10;

bool starts_as_entry(const Digest& key, std::string_view bytes) {
  constexpr std::size_t up_to_checksum = 5 + sizeof(Digest);
  return bytes.starts_with(seal_entry(key, "", 1).substr(0, up_to_checksum));
}

RemoteFailure damaged(const Digest& key) {
  return {RemoteFailure::Kind::damaged, "what it holds for " + key.hex() + " is not that entry"};
}

} // namespace

// Bytes that are sent may still be in buffers on the way, so an upload can save up some time.
Deadline::Deadline(const RemoteSpec& spec, Direction direction)
    : bytes_to_restart_(spec.data_timeout || spec.request_timeout ? 1 : stride),
      step_(spec.data_timeout.value_or(10s)),
      max_credit_(step_ * (direction == Direction::write ? 4 : 1)),
      end_(Clock::now() + spec.request_timeout.value_or(1min)),
      next_(Clock::now() + std::max<Clock::duration>(step_, spec.connect_timeout.value_or(0s))) {}

Deadline Deadline::within(std::optional<RemoteSpec::Duration> limit) const {
  Deadline part = *this;
  if (limit && Clock::now() + *limit < end_) {
    part.end_ = Clock::now() + *limit;
    part.end_reason_ = "connecting took too long (or raise @connect-timeout)";
  }
  return part;
}

void Deadline::moved(std::size_t bytes) {
  const Clock::time_point now = Clock::now();
  if (const std::size_t before = std::exchange(bytes_, bytes_ + bytes);
      bytes_ / bytes_to_restart_ > before / bytes_to_restart_) {
    const auto strides =
        static_cast<int>(std::min<std::size_t>(bytes_ / stride - before / stride, 4));
    next_ = std::clamp(next_ + step_ * strides, now + step_, now + max_credit_);
  }
}

int Deadline::milliseconds_left() const {
  const auto left = std::min(next_, end_) - Clock::now();
  if (left <= 0s) {
    throw RemoteFailure(RemoteFailure::Kind::timeout,
                        next_ < end_ ? "it is silent or too slow (or raise data-timeout)"
                                     : end_reason_);
  }
  return static_cast<int>(
      std::chrono::ceil<std::chrono::milliseconds>(std::min<Clock::duration>(left, 1h)).count());
}

void Deadline::run(std::function<void()> work) const {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  while (done.wait_for(std::chrono::milliseconds(milliseconds_left())) !=
         std::future_status::ready) {
  }
  done.get();
}

void Download::check_size(std::uint64_t bytes) {
  if (bytes > max_shared_entry_bytes) {
    throw RemoteFailure(RemoteFailure::Kind::broken, "its answer is past the limit of 256 MiB");
  }
}

void Download::append(std::string_view bytes) {
  const bool unchecked = bytes_.size() <= max_unchecked_bytes;
  check_size(bytes_.size() + bytes.size());
  bytes_ += bytes;
  if (unchecked && bytes_.size() > max_unchecked_bytes && !starts_as_entry(key_, bytes_)) {
    throw damaged(key_);
  }
}

std::string Download::finish() {
  if (!is_intact_entry(key_, bytes_)) {
    throw damaged(key_);
  }
  return std::move(bytes_);
}

} // namespace nvcc_lite
