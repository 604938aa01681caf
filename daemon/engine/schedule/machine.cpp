#include "engine/schedule/machine.h"

#include "common/util/files.h"
#include "common/util/text.h"
#include "process/huge_pages.h"

#include <sched.h>

#include <climits>
#include <system_error>

namespace nvcc_lite {
namespace {

std::string text_of(const std::string& path) {
  try {
    return read_file(path).value_or("");
  } catch (const std::system_error&) {
    return {}; // A container may hide any of these files.
  }
}

std::optional<std::uint64_t> word_in(const std::string& path, std::size_t index = 0) {
  const Words words = split(text_of(path));
  return index < words.size() ? parse_number<std::uint64_t>(words[index]) : std::nullopt;
}

std::optional<std::uint64_t> word_after(const std::string& path, std::string_view name) {
  const Words words = split(text_of(path));
  const auto found = std::ranges::find(words, name);
  return words.end() - found > 1 ? parse_number<std::uint64_t>(found[1]) : std::nullopt;
}

// The folders of this process's group and its ancestors, in version 1 and version 2.
Words group_folders(const std::string& root, const std::string& controller) {
  Words folders;
  for (const std::string& line : split(text_of(root + "/proc/self/cgroup"), "\n")) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    const Words controllers = split(line.substr(first + 1, second - first - 1), ",");
    if (second == line.npos || !(controllers.empty() || has(controllers, controller))) {
      continue;
    }
    std::string folder = root + "/sys/fs/cgroup" + (controllers.empty() ? "" : '/' + controller);
    folders.push_back(folder);
    for (const std::string& name : split(line.substr(second + 1), "/")) {
      folders.push_back(folder.append("/").append(name));
    }
  }
  return folders;
}

} // namespace

unsigned usable_cores(const std::string& root) {
  cpu_set_t allowed;
  std::uint64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
  const auto limit = [&](std::optional<std::uint64_t> quota, std::optional<std::uint64_t> period) {
    if (quota && period && *period != 0) {
      cores = std::min(cores, (*quota + *period - 1) / *period);
    }
  };
  for (const std::string& folder : group_folders(root, "cpu")) {
    limit(word_in(folder + "/cpu.max"), word_in(folder + "/cpu.max", 1));
    limit(word_in(folder + "/cpu.cfs_quota_us"), word_in(folder + "/cpu.cfs_period_us"));
  }
  return std::max(static_cast<unsigned>(cores), 1U);
}

std::uint64_t free_memory(const std::string& root) {
  const auto kilobytes = word_after(root + "/proc/meminfo", "MemAvailable:");
  std::uint64_t bytes = kilobytes ? *kilobytes * 1024 : UINT64_MAX;
  for (const std::string& folder : group_folders(root, "memory")) {
    // The kernel takes back cached files before it kills, so only the rest counts as used.
    const auto limit = [&](const char* file, const char* anonymous, const char* shared) {
      if (const auto most = word_in(folder + file)) {
        const std::uint64_t used = word_after(folder + "/memory.stat", anonymous).value_or(0) +
                                   word_after(folder + "/memory.stat", shared).value_or(0);
        bytes = std::min(bytes, *most - std::min(*most, used));
      }
    };
    limit("/memory.max", "anon", "shmem");
    limit("/memory.high", "anon", "shmem");
    limit("/memory.limit_in_bytes", "total_rss", "total_shmem");
  }
  return bytes;
}

GroupMemory::GroupMemory(const std::string& root) {
  const Words folders = group_folders(root, "memory");
  // The kernel looks for that flag from the victim's group up to the one whose limit was reached.
  bool together = false;
  for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
    together |= word_in(*folder + "/memory.oom.group") == 1;
    if (together && word_in(*folder + "/memory.max")) {
      limited_.push_back(*folder);
    }
  }
}

bool GroupMemory::nearly_full() const {
  return std::ranges::any_of(limited_, [](const std::string& folder) {
    const std::uint64_t used = word_after(folder + "/memory.stat", "anon").value_or(0) +
                               word_after(folder + "/memory.stat", "shmem").value_or(0);
    return used > word_in(folder + "/memory.max").value_or(UINT64_MAX) / 10 * 9;
  });
}

bool has_huge_pages(const std::string& root) {
  const std::string folder = root + "/sys/kernel/mm/transparent_hugepage/";
  return word_in(folder + "hpage_pmd_size") == huge_pages::page_bytes &&
         !contains(text_of(folder + "enabled"), "[never]") &&
         word_after(root + "/proc/self/status", "THP_enabled:") != 0;
}

// Until a driver registers, the order is -1, or in older kernels one more than the largest block's.
// Linux has reported pages since 5.7, but shows the order only since 5.14.
bool may_report_free_pages(const std::string& root) {
  constexpr unsigned largest_order = 10;
  const std::string order =
      text_of(root + "/sys/module/page_reporting/parameters/page_reporting_order");
  return order.empty() || parse_number<unsigned>(trim(order)).value_or(UINT_MAX) <= largest_order;
}

std::uint64_t resident_bytes() {
  return word_after("/proc/self/status", "VmRSS:").value_or(0) * 1024;
}

Digest processor_identity() {
  static const Digest identity = [] {
    Words lines;
    for (const std::string& line : split(text_of("/proc/cpuinfo"), "\n")) {
      if (starts_with_any(line, {"vendor_id", "cpu family", "model", "stepping", "cache size",
                                 "flags", "Features", "CPU "})) {
        append_new(lines, line);
      }
    }
    return Digest::of(join(lines, "\n"));
  }();
  return identity;
}

} // namespace nvcc_lite
