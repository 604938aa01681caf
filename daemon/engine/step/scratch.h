// Intermediate files, and the folders that own them.
#pragma once

#include "common/util/unique_fd.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace nvcc_lite {

// A read-only mapping of a file that nothing else writes to.
class MappedFile {
public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view text() const { return text_; }

private:
  std::string_view text_;
};

// A finished intermediate file. It lasts as long as the folder that holds it.
struct Blob {
  std::string path{};

  MappedFile map() const { return MappedFile(path); }
  std::string read() const { return std::string(map().text()); }
  std::size_t size() const;
};

// Takes a tool's output in memory, through a link at `path`, where no full disk can cut it short.
class GuardedOutput {
public:
  explicit GuardedOutput(std::string path);

  // Puts what the tool wrote, if anything, in the link's place. Throws if it does not fit.
  void settle() const;

private:
  std::string path_;
  UniqueFd memory_;
};

// The folder is made when it is first needed, which for a hit is never.
class ScratchFolder {
public:
  explicit ScratchFolder(std::function<std::string()> parent) : parent_(std::move(parent)) {}
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path();
  std::string new_folder();
  Blob new_blob(std::string_view bytes);

private:
  std::string new_name();

  std::function<std::string()> parent_;
  std::mutex mutex_;
  std::string path_;
  std::atomic<unsigned> count_ = 0;
};

} // namespace nvcc_lite
