// Gathers what the tools of one compile read and looked for, from any thread.
//
// The *discoveries* are the looks of the steps that always run, such as the preprocessor's. The
// keys of later steps are made from what those found.
#pragma once

#include "base/result.h"
#include "process/accesses.h"

#include <mutex>

namespace nvcc_lite {

class InputLog {
public:
  explicit InputLog(std::string folder) : folder_(std::move(folder)) {}

  // Call it before anything reads an input. An input that is not older than its start has changed
  // during the compile.
  void begin();
  // A write gets such a time only from the file clock's next tick on. A watched tool waits for that
  // by itself, and only if it has to. The daemon calls this before it reads an input.
  void wait_until_writes_show() const { wait_for_file_clock(started_); }
  FileTime started() const { return started_; }

  // Takes out what is no input: the compile's own files, and the kernel's. Fails if the account is
  // incomplete, or shows something that the caller would have seen otherwise.
  Result<Accesses> inputs_among(Accesses accesses, std::string_view scratch) const;

  void add_discovered(const Accesses& accesses);
  void add_discovered(const std::string& path, Looks looks);
  // No discoveries, but the whole result depends on them too.
  void add(const Accesses& accesses);
  void add(const std::string& path, Looks looks);
  void add_variables(const Words& names);

  // Finds a program as execvp does, and notes where it looked.
  std::optional<std::string> find_program(std::string_view name, std::string_view search_path);

  // Why a step that did this cannot be stored under a key made from the discoveries, or nothing.
  // It may also have read the files `named`.
  std::optional<std::string> doubt_about(const Accesses& accesses, const Words& named) const;

  // Whether each of those looks would find the same again.
  bool discoveries_hold() const;

  Accesses all() const;

private:
  std::string folder_;
  FileTime started_{};
  mutable std::mutex mutex_;
  Accesses discovered_;
  Accesses others_;
  Words variables_;
};

} // namespace nvcc_lite
