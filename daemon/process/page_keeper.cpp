#include "process/page_keeper.h"

#include "common/util/files.h"
#include "common/util/text.h"
#include "process/huge_pages.h"
#include "process/launcher.h"
#include "process/park_protocol.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <numeric>

namespace nvcc_lite {
namespace {

using std::chrono::milliseconds;

// A process may end at any moment, and its files then cannot be opened or read.
std::vector<std::uint64_t> numbers_in(const std::string& path) {
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> buffer{};
  const ssize_t size = std::max<ssize_t>(read(file.get(), buffer.data(), buffer.size()), 0);
  std::vector<std::uint64_t> numbers;
  for (const std::string& word : split(std::string_view(buffer.data(), size))) {
    numbers.push_back(parse_number<std::uint64_t>(word).value_or(0));
  }
  return numbers;
}

bool notice_comes_within(milliseconds time) {
  pollfd daemon{control_fd, POLLIN, 0};
  return poll(&daemon, 1, static_cast<int>(time.count())) > 0;
}

class Keeper {
public:
  void run() {
    constexpr milliseconds between_looks{20};
    KeeperNotice notice;
    for (bool is_settled = true;; is_settled = adjust(notice.limit_bytes)) {
      if (!notice_comes_within(is_settled ? KeptAmount::memory : between_looks)) {
        continue;
      }
      if (!park::receive(control_fd, notice)) {
        return;
      }
      if (notice.started_step != 0) {
        steps_.push_back(notice.started_step);
      }
    }
  }

private:
  // Whether nothing is going to change before the next notice.
  bool adjust(std::uint64_t limit_bytes) {
    const std::uint64_t bytes = amount_.update(measure_steps(), KeptAmount::Clock::now());
    const std::size_t wanted = std::min(bytes, limit_bytes) / huge_pages::page_bytes;
    const std::size_t wanted_before = std::exchange(wanted_, wanted);
    release_down_to(wanted);
    // In a short gap between two steps, it would clear the pages only to pass them on.
    take_up_to(std::min(wanted, wanted_before));
    return steps_.empty() && wanted == wanted_before;
  }

  // Also forgets those that have ended.
  std::vector<std::uint64_t> measure_steps() {
    std::vector<std::uint64_t> sizes;
    std::erase_if(steps_, [&](pid_t pid) {
      const std::optional<std::uint64_t> bytes = heap_bytes_of(pid);
      if (bytes) {
        sizes.push_back(*bytes);
      }
      return !bytes;
    });
    return sizes;
  }

  void release_down_to(std::size_t count) {
    for (; pages_.size() > count; pages_.pop_back()) {
      munmap(pages_.back(), huge_pages::page_bytes);
    }
  }

  void take_up_to(std::size_t count) {
    while (pages_.size() < count && !notice_comes_within(milliseconds(0))) {
      char* page = huge_pages::map(1);
      if (page == nullptr) {
        return;
      }
      *page = 1;
      pages_.push_back(page);
    }
  }

  std::vector<pid_t> steps_;
  KeptAmount amount_;
  std::size_t wanted_ = 0;
  std::vector<char*> pages_;
};

} // namespace

std::uint64_t KeptAmount::update(std::span<const std::uint64_t> steps, Clock::time_point now) {
  if (now - last_large_step_ >= memory) {
    *this = {};
  }
  for (const std::uint64_t bytes : steps) {
    largest_step_ = std::max(largest_step_, bytes);
    if (2 * bytes >= largest_step_) {
      last_large_step_ = now;
    }
  }
  const std::uint64_t sum = std::reduce(steps.begin(), steps.end());
  largest_sum_ = std::max(largest_sum_, sum);
  const std::uint64_t needed = sum + steps.size() * headroom;
  return std::min(largest_sum_ - std::min(largest_sum_, needed), largest_step_);
}

std::optional<std::uint64_t> heap_bytes_of(pid_t pid) {
  enum Field : std::uint8_t { mapped, resident, of_files };
  const std::string id = std::to_string(pid);
  const std::vector<std::uint64_t> pages = numbers_in("/proc/" + id + "/statm");
  if (pages.size() <= of_files || pages[mapped] == 0) {
    return std::nullopt;
  }
  std::uint64_t bytes = (pages[resident] - pages[of_files]) * getpagesize();
  const std::string children = "/proc/" + id + "/task/" + id + "/children";
  for (const std::uint64_t child : numbers_in(children)) {
    bytes += heap_bytes_of(static_cast<pid_t>(child)).value_or(0);
  }
  return bytes;
}

void keep_pages() {
  prctl(PR_SET_NAME, "nvcc-lite-pages");
  Keeper().run();
}

} // namespace nvcc_lite
