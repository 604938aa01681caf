#include "store/remote/spool.h"

#include "common/files.h"

#include <fcntl.h>

namespace nvcc_lite {

// A part of the spool's file.
struct Spool::Extent {
  Extent(Spool& owner, off_t its_start, off_t its_size)
      : spool(owner), file(owner.file_.get()), start(its_start), size(its_size) {}
  Extent(const Extent&) = delete;
  ~Extent() {
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, size);
    const std::lock_guard lock(spool.mutex_);
    spool.on_disk_ -= size;
    if (spool.on_disk_ == 0) {
      spool.file_.reset();
      spool.end_ = 0;
    }
  }

  SharedBytes read() const {
    auto bytes = std::make_shared<std::string>(size, '\0');
    if (pread(file, bytes->data(), size, start) != size) {
      throw_errno("cannot read a waiting upload");
    }
    return bytes;
  }

  Spool& spool;
  int file;
  off_t start;
  off_t size;
};

Parcel Spool::hold(std::string entry, const std::string& temp_dir) {
  const auto size = static_cast<off_t>(entry.size());
  if (entry.size() > max_shared_entry_bytes) {
    throw std::length_error("the entry is past the limit of 256 MiB");
  }
  std::unique_lock lock(mutex_);
  if (in_memory_ + size <= max_memory_bytes) {
    in_memory_ += size;
    lock.unlock();
    entry.shrink_to_fit();
    SharedBytes bytes(new std::string(std::move(entry)), [this](const std::string* held) {
      const std::unique_ptr<const std::string> owner(held);
      const std::lock_guard releasing(mutex_);
      in_memory_ -= held->size();
    });
    return [bytes] { return bytes; };
  }

  if (on_disk_ + size > max_disk_bytes) {
    throw std::length_error("4 GiB of uploads are waiting already");
  }
  if (!file_) {
    file_ = open_scratch_file(temp_dir);
  }
  const auto extent = std::make_shared<Extent>(*this, end_, size);
  end_ += size;
  on_disk_ += size;
  lock.unlock();
  if (pwrite(extent->file, entry.data(), size, extent->start) != size) {
    throw std::runtime_error("there is no room in " + temp_dir + " for a waiting upload");
  }
  return [extent] { return extent->read(); };
}

} // namespace nvcc_lite
