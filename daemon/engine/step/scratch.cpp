#include "engine/step/scratch.h"

#include "common/util/files.h"
#include "common/util/paths.h"
#include "process/launcher.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <filesystem>

namespace nvcc_lite {

MappedFile::MappedFile(const std::string& path) {
  const UniqueFd file = open_file(path, O_RDONLY);
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (size > 0) {
    void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.get(), 0);
    if (data == MAP_FAILED) {
      throw_errno(path);
    }
    text_ = {static_cast<const char*>(data), static_cast<std::size_t>(size)};
  }
}

MappedFile::~MappedFile() {
  if (!text_.empty()) {
    munmap(const_cast<char*>(text_.data()), text_.size());
  }
}

std::size_t Blob::size() const {
  return std::filesystem::file_size(path);
}

GuardedOutput::GuardedOutput(std::string path) : path_(std::move(path)), memory_(memory_file()) {
  std::filesystem::create_symlink(path_for_children(memory_), path_);
}

void GuardedOutput::settle() const {
  if (std::filesystem::is_symlink(path_)) {
    std::filesystem::remove(path_);
    if (const std::string bytes = read_all(memory_.get()); !bytes.empty()) {
      write_file(path_, bytes);
    }
  }
}

const std::string& ScratchFolder::path() {
  const std::lock_guard lock(mutex_);
  if (path_.empty()) {
    std::string made = parent_() + "/XXXXXX";
    if (mkdtemp(made.data()) == nullptr) {
      throw_errno(std::string(folder_of(made)));
    }
    path_ = std::move(made);
  }
  return path_;
}

ScratchFolder::~ScratchFolder() {
  if (std::error_code ignored; !path_.empty()) {
    std::filesystem::remove_all(path_, ignored);
  }
}

std::string ScratchFolder::new_name() {
  return path() + '/' + std::to_string(++count_);
}

std::string ScratchFolder::new_folder() {
  std::string folder = new_name();
  if (mkdir(folder.c_str(), 0700) != 0) {
    throw_errno(folder);
  }
  return folder;
}

Blob ScratchFolder::new_blob(std::string_view bytes) {
  Blob blob{new_name()};
  write_file(blob.path, bytes);
  return blob;
}

} // namespace nvcc_lite
