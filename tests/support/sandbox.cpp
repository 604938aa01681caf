#include "tests/support/sandbox.h"

#include "common/stats/journal.h"
#include "common/util/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <thread>

namespace nvcc_lite::testing {
namespace {

constexpr std::string_view sandbox_variable = "NVCC_LITE_TEST_SANDBOX";

std::string contents_of(const UniqueFd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get());
}

} // namespace

std::string quoted(std::string_view word) {
  return '\'' + replace_all(word, "'", "'\\''") + '\'';
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

Sandbox::Sandbox() : environment(Environment::current()), root_("/tmp/nvl-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) {
    throw_errno(root_);
  }
  chmod(root_.c_str(), 0755);
  for (const char* folder : {"/work", "/home", "/tmp"}) {
    make_folders(root_ + folder);
  }
  std::erase_if(environment.entries, [](const std::string& entry) {
    return starts_with_any(
        entry, {"NVCC_", "CCACHE_", "SCCACHE_", "AWS_", "XDG_", "MAKEFLAGS=", "MFLAGS=", "PWD="});
  });
  environment.set(sandbox_variable, root_);
  environment.set("HOME", root_ + "/home");
  environment.set("TMPDIR", root_ + "/tmp");
  environment.set("NVCC_LITE_DIR", root_ + "/cache");
  environment.set("NVCC_LITE_RUNTIME_DIR", root_);

  const std::string_view shim_folder = folder_of(NVCC_LITE_SHIM);
  environment.set("PATH", std::string(shim_folder.substr(0, shim_folder.size() - 1)) + ':' +
                              environment.get("PATH"));
}

Sandbox::~Sandbox() {
  eventually([&] {
    const std::vector<pid_t> left = processes();
    for (const pid_t pid : left) {
      kill(pid, SIGKILL);
    }
    return left.empty();
  });
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Sandbox::path(std::string_view name) const {
  return absolute_in(work(), name);
}

void Sandbox::write(std::string_view name, std::string_view text) const {
  make_folders(std::string(folder_of(path(name))));
  write_file(path(name), text);
}

std::string Sandbox::read(std::string_view name) const {
  const auto text = read_file(path(name));
  EXPECT_TRUE(text) << name << " does not exist";
  return text.value_or("");
}

bool Sandbox::exists(std::string_view name) const {
  return std::filesystem::exists(path(name));
}

void Sandbox::edit(std::string_view name, std::string_view from, std::string_view to) const {
  const std::string text = read(name);
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  write(name, replace_all(text, from, to));
}

Ran Sandbox::run(const std::string& command) const {
  const UniqueFd out(memfd_create("out", MFD_CLOEXEC));
  const UniqueFd err(memfd_create("err", MFD_CLOEXEC));
  fcntl(out.get(), F_SETFL, O_APPEND);
  fcntl(err.get(), F_SETFL, O_APPEND);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.get(), STDERR_FILENO);
  const Words arguments{"/bin/bash", "-c",
                        "cd " + testing::quoted(work()) + " || exit\n" + command};
  pid_t pid = 0;
  errno = posix_spawn(&pid, "/bin/bash", &actions, nullptr, to_exec_array(arguments).data(),
                      to_exec_array(environment.entries).data());
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (errno != 0 || waitpid(pid, &status, 0) != pid) {
    throw_errno("bash");
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents_of(out),
          contents_of(err)};
}

Ran Sandbox::must(const std::string& command) const {
  Ran result = run(command);
  EXPECT_EQ(result.status, 0) << command << '\n' << result.out << result.err;
  return result;
}

Counters Sandbox::counters() const {
  must("nvcc-lite stats");
  return Counters::read(cache().counters());
}

std::vector<CompileRecord> Sandbox::journal() const {
  must("nvcc-lite stats");
  return read_journal(cache());
}

CompileRecord Sandbox::last() const {
  const std::vector<CompileRecord> records = journal();
  EXPECT_FALSE(records.empty());
  return records.empty() ? CompileRecord{} : records.back();
}

std::vector<pid_t> Sandbox::processes() const {
  // Only what this sandbox started has its unique name in the environment.
  const std::string mark = std::string(sandbox_variable) + '=' + root_ + '\0';
  std::vector<pid_t> found;
  for (const auto& item : std::filesystem::directory_iterator("/proc")) {
    const auto pid = parse_number<pid_t>(item.path().filename().native());
    try {
      if (pid && contains(read_file(item.path() / "environ").value_or(""), mark)) {
        found.push_back(*pid);
      }
    } catch (const std::system_error&) {
      continue; // Another user's process, or one that has just ended.
    }
  }
  return found;
}

int ran(const CompileRecord& record, std::string_view step) {
  return static_cast<int>(std::ranges::count_if(record.steps, [&](const StepRecord& each) {
    return each.name == step && each.source == StepSource::ran;
  }));
}

int reused(const CompileRecord& record, std::string_view step) {
  return static_cast<int>(std::ranges::count(record.steps, step, &StepRecord::name)) -
         ran(record, step);
}

} // namespace nvcc_lite::testing
