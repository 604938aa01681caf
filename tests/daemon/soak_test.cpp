// Many clients compile while faults strike. NVCC_LITE_SOAK_REQUESTS, _CLIENTS and _SEED size it.
//
// The seed fixes the requests and the order of the faults; what each fault meets depends on timing.
#include "tests/daemon/rig.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <atomic>
#include <deque>
#include <random>
#include <thread>

namespace nvcc_lite::testing {
namespace {

constexpr unsigned requests_per_fault = 4;
constexpr unsigned requests_while_full = 12;
constexpr int hang_milliseconds = 300'000;

unsigned size_from(const char* variable, unsigned otherwise) {
  return parse_number<unsigned>(Environment::current().get(variable)).value_or(otherwise);
}

// A source whose edits step through a ring of variants that differ in one digit.
struct Unit {
  Words command;      // Less the output.
  std::string edited; // The source, or its header.
  std::string text;   // With @ for the digit.
  Words images{};     // By variant: the plain compiler's object, or for CUDA its fatbin.
  std::atomic<unsigned> edits_begun = 0;
  std::atomic<unsigned> edits_done = 0;

  bool is_cuda() const { return command[0] == "nvcc"; }
  std::string variant(std::size_t index) const {
    return replace_all(text, "@", std::to_string(index));
  }

  // Whether `object` comes from a state of the source since edit `first`.
  bool explains(const std::string& object, unsigned first) const {
    for (unsigned edit = first; edit <= edits_begun; ++edit) {
      const std::string& image = images[edit % images.size()];
      if (is_cuda() ? contains(object, image) : object == image) {
        return true;
      }
    }
    return false;
  }
};

struct Call {
  Unit& unit;
  std::string output;
  bool second_daemon = false;
  bool other_version = false;
  pid_t shim = 0;
  bool killed = false;
};

class Soak : public ::testing::Test, public Rig {
protected:
  Soak() {
    make_folders(disk_);
    // In a namespace of its own, the mount goes when this process does.
    mounted_ = unshare(CLONE_NEWNS) == 0 &&
               mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
               mount("none", disk_.c_str(), "tmpfs", 0, "size=128m") == 0;
    environment.set("NVCC_LITE_DIR", disk_ + "/cache");
    environment.set("NVCC_LITE_TEMP_DIR", disk_ + "/scratch");
    environment.set("NVCC_LITE_MAX_FILES", "150");

    for (unsigned index = 0; index < c_units; ++index) {
      add_unit("u" + std::to_string(index), index % 2 == 0, false);
    }
    for (unsigned index = 0; index < std::min(requests / 1000, 2U); ++index) {
      add_unit("k" + std::to_string(index), index % 2 == 0, true);
    }
  }
  ~Soak() override { umount2(disk_.c_str(), MNT_DETACH); }

  void serve_requests() {
    for (std::unique_lock lock(mutex_); started_ < requests && !HasFailure(); lock.lock()) {
      strike();
      const std::size_t cuda_units = units_.size() - c_units;
      const bool cuda = cuda_units > 0 && pick(25) == 0;
      Call call{units_[cuda ? c_units + pick(cuda_units) : pick(c_units)],
                std::to_string(++started_) + ".o", pick(3) == 0, pick(40) == 0};
      lock.unlock();
      check(call);
    }
  }

  // A wrong entry that no request has met yet shows here.
  void check_every_variant() {
    relieve_disk();
    for (Unit& unit : units_) {
      for (std::size_t round = 0; round < unit.images.size(); ++round) {
        edit_unit(unit);
        Call call{unit, "last.o"};
        EXPECT_EQ(check(call), "");
      }
    }
  }

  void stop_daemons() const {
    must("nvcc-lite stop && NVCC_LITE_RUNTIME_DIR=" + second_runtime_ + " nvcc-lite stop");
  }

  void report() const {
    for (const auto& [name, count] : tally_) {
      std::printf("%6u  %s\n", count, name.c_str());
    }
  }
  unsigned count_of(const std::string& name) { return tally_[name]; }

  static constexpr unsigned c_units = 8;
  const unsigned requests = size_from("NVCC_LITE_SOAK_REQUESTS", 200);
  const unsigned clients = size_from("NVCC_LITE_SOAK_CLIENTS", 8);

private:
  struct Fault {
    const char* name;
    unsigned weight;
    bool (Soak::*strike)(); // False if there is nothing to strike just now.
  };

  std::size_t pick(std::size_t count) { return choices_() % count; }
  std::size_t aim(std::size_t count) { return aims_() % count; }

  void add_unit(const std::string& name, bool in_header, bool cuda) {
    const std::string source = name + (cuda ? ".cu" : ".c");
    const std::string body =
        (cuda ? "__global__ void " : "void ") + name + "(int* p) { *p = V; }\n";
    write(source, "#include \"" + name + ".h\"\n" + body);
    Unit& unit = units_.emplace_back();
    unit.command = cuda ? Words{"nvcc", "-gencode=arch=compute_80,code=sm_80", "-c", source}
                        : Words{"gcc", "-c", source};
    unit.edited = in_header ? name + ".h" : source;
    unit.text = "#define V 1@\n" + (in_header ? "" : body);
    for (std::size_t index = 0; index < (cuda ? 2 : 6); ++index) {
      write(unit.edited, unit.variant(index));
      must(join(unit.command, " ") + " -o plain" +
           (cuda ? " && objcopy -O binary -j .nv_fatbin plain" : ""));
      unit.images.push_back(read("plain"));
    }
    write(unit.edited, unit.variant(0));
  }

  void start(Call& call) {
    Words arguments{call.other_version ? OTHER_VERSION_SHIM : NVCC_LITE_SHIM};
    append(arguments, call.unit.command);
    append(arguments, {"-o", call.output});
    Environment own = environment;
    if (call.second_daemon) {
      own.set("NVCC_LITE_RUNTIME_DIR", second_runtime_);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, work().c_str());
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (call.output + ".err").c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    errno = posix_spawn(&call.shim, arguments[0].c_str(), &actions, &attributes,
                        to_exec_array(arguments).data(), to_exec_array(own.entries).data());
    posix_spawn_file_actions_destroy(&actions);
    if (call.shim == 0) {
      throw_errno(arguments[0]);
    }
    const std::lock_guard lock(mutex_);
    running_.push_back(&call);
  }

  // Returns what the shim said.
  std::string check(Call& call) {
    const unsigned first_edit = call.unit.edits_done;
    start(call);
    const UniqueFd process(static_cast<int>(syscall(SYS_pidfd_open, call.shim, 0)));
    if (pollfd ended{process.get(), POLLIN, 0}; poll(&ended, 1, hang_milliseconds) != 1) {
      ADD_FAILURE() << call.output << " hangs";
      kill(-call.shim, SIGKILL);
    }
    const std::lock_guard lock(mutex_);
    std::erase(running_, &call); // Before it is reaped, so that no fault aims at a reused id.
    int status = 0;
    waitpid(call.shim, &status, 0);
    std::string said = read(call.output + ".err");
    EXPECT_TRUE(status == 0 || call.killed) << call.output << ": " << status << ' ' << said;
    if (status == 0) {
      EXPECT_TRUE(call.unit.explains(read(call.output), first_edit))
          << call.output << " is a wrong object for " << call.unit.command.back();
      ++tally_[call.unit.is_cuda() ? "right CUDA objects" : "right C objects"];
      tally_["compiles with a notice"] += said.empty() ? 0 : 1;
      tally_["shims of another version"] += call.other_version ? 1 : 0;
    }
    return said;
  }

  // Deals the faults from a shuffled deck, so that even a short run meets each kind.
  void strike() {
    static constexpr std::array faults{Fault{"sources edited", 18, &Soak::edit_source},
                                       Fault{"steps killed", 8, &Soak::kill_step},
                                       Fault{"shims killed", 6, &Soak::kill_shim},
                                       Fault{"cache files damaged", 4, &Soak::damage_cache},
                                       Fault{"daemons killed", 1, &Soak::kill_daemon},
                                       Fault{"caches deleted", 1, &Soak::delete_cache},
                                       Fault{"disks filled", 1, &Soak::fill_disk},
                                       Fault{"file sizes limited", 1, &Soak::limit_files}};
    if (deck_.empty()) {
      for (const Fault& fault : faults) {
        deck_.insert(deck_.end(), fault.weight, &fault);
      }
      std::ranges::shuffle(deck_, choices_);
    }
    if (started_ % requests_per_fault == 0) {
      owed_.push_back(deck_.back());
      deck_.pop_back();
    }
    if (started_ == full_until_) {
      relieve_disk();
    }
    std::erase_if(owed_, [&](const Fault* fault) {
      const bool struck = (this->*fault->strike)();
      tally_[fault->name] += struck ? 1 : 0;
      return struck;
    });
  }

  // In place, where only the clock shows it, or by rename, as editors save.
  void edit_unit(Unit& unit) {
    const std::string text = unit.variant(++unit.edits_begun % unit.images.size());
    if (aim(2) == 0) {
      write_all(open_file(path(unit.edited), O_WRONLY).get(), text);
    } else {
      replace_file(path(unit.edited), text);
    }
    ++unit.edits_done;
  }

  bool edit_source() {
    if (running_.empty()) {
      return false;
    }
    edit_unit(running_[aim(running_.size())]->unit);
    return true;
  }

  bool kill_shim() {
    if (running_.empty()) {
      return false;
    }
    Call& call = *running_[aim(running_.size())];
    call.killed = true;
    return kill(-call.shim, aim(2) == 0 ? SIGKILL : SIGTERM) == 0;
  }

  bool kill_one_of(const std::vector<pid_t>& pids, int signal) {
    return !pids.empty() && kill(pids[aim(pids.size())], signal) == 0;
  }

  bool kill_daemon() { return kill_one_of(daemons(), SIGKILL); }

  // A step is in a daemon's session and not in its process group. A shim's own compiler is in ours.
  bool kill_step() {
    std::vector<pid_t> steps = processes();
    std::erase_if(
        steps, [](pid_t pid) { return getsid(pid) == getsid(0) || getpgid(pid) == getsid(pid); });
    return kill_one_of(steps, aim(4) == 0 ? SIGTERM : SIGKILL);
  }

  bool damage_cache() {
    const Words files = split(run("find $NVCC_LITE_DIR -type f -size +0").out);
    for (std::size_t count = 0; count < files.size() / 4 + 1 && !files.empty(); ++count) {
      const UniqueFd file(open(files[aim(files.size())].c_str(), O_WRONLY | O_CLOEXEC));
      const auto at = static_cast<off_t>(aim(std::max(lseek(file.get(), 0, SEEK_END), 1L)));
      std::ignore = aim(2) == 0 ? ftruncate(file.get(), at) : pwrite(file.get(), "?", 1, at);
    }
    return !files.empty();
  }

  bool delete_cache() { return run("rm -r $NVCC_LITE_DIR").status == 0; }

  // Leaves up to 2 MB, so that writes fail at any point.
  bool fill_disk() {
    if (!mounted_) {
      return limit_files();
    }
    full_until_ = started_ + requests_while_full;
    struct statvfs disk {};
    statvfs(disk_.c_str(), &disk);
    const auto bytes = static_cast<off_t>(disk.f_bavail * disk.f_frsize - aim(2U << aim(21)));
    const UniqueFd filler = open_file(disk_ + "/filler", O_WRONLY | O_CREAT);
    return fallocate(filler.get(), 0, lseek(filler.get(), 0, SEEK_END), bytes) == 0;
  }

  bool set_file_limit(rlim_t bytes) const {
    bool any = false;
    for (const pid_t pid : daemons()) {
      rlimit limit{};
      getrlimit(RLIMIT_FSIZE, &limit);
      limit.rlim_cur = std::min(bytes, limit.rlim_max);
      any |= prlimit(pid, RLIMIT_FSIZE, &limit, nullptr) == 0;
    }
    return any;
  }

  bool limit_files() {
    full_until_ = started_ + requests_while_full;
    return set_file_limit(aim(2000));
  }

  void relieve_disk() const {
    unlink((disk_ + "/filler").c_str());
    set_file_limit(RLIM_INFINITY);
  }

  const std::string disk_ = root() + "/disk";
  const std::string second_runtime_ = root() + "/second";
  bool mounted_ = false;
  std::deque<Unit> units_;
  std::mutex mutex_; // For all that follows.
  std::mt19937 choices_{size_from("NVCC_LITE_SOAK_SEED", 1)};
  std::mt19937 aims_{choices_()}; // Apart, since timing decides how many of these are drawn.
  std::vector<const Fault*> deck_;
  std::vector<const Fault*> owed_;
  std::vector<Call*> running_;
  std::map<std::string, unsigned> tally_;
  unsigned started_ = 0;
  unsigned full_until_ = 0;
};

TEST_F(Soak, GivesRightObjectsAndLeavesNothingBehind) {
  std::vector<std::jthread> threads;
  threads.reserve(clients);
  for (unsigned client = 0; client < clients; ++client) {
    threads.emplace_back([this] { serve_requests(); });
  }
  threads.clear();
  report();
  // Falling back every time would also give right objects.
  EXPECT_LT(count_of("compiles with a notice"), requests / 2);
  for (const char* fault : {"sources edited", "steps killed", "shims killed", "daemons killed",
                            "cache files damaged", "caches deleted", "disks filled"}) {
    EXPECT_GT(count_of(fault), 0U) << fault;
  }

  check_every_variant();
  stop_daemons();
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
  EXPECT_EQ(scratch_folders(1), "");
}

} // namespace
} // namespace nvcc_lite::testing
