#include "process/accesses.h"

#include "common/util/paths.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace nvcc_lite {

Access Access::of(std::string path, Looks looks, std::string_view folder) {
  const std::string place = absolute_in(folder, path);
  return {std::move(path), looks, looks.target ? FileStat::of(place) : FileStat(),
          looks.link ? FileStat::of_link(place) : FileStat()};
}

bool Access::agrees_with(const Access& other) const {
  return (!looks.target || !other.looks.target || target.same_as(other.target)) &&
         (!looks.link || !other.looks.link || link.same_as(other.link));
}

bool Change::has_left(std::string_view bytes) const {
  return checksum == XXH64(bytes.data(), bytes.size(), 0);
}

void Accesses::add(Access access) {
  const auto place = looked.lower_bound(access.path);
  if (place == looked.end() || place->first != access.path) {
    std::string path = access.path;
    looked.emplace_hint(place, std::move(path), std::move(access));
    return;
  }
  Access& known = place->second;
  if (!known.agrees_with(access)) {
    append_new(unsteady, access.path);
  }
  known.target = known.looks.target ? known.target : access.target;
  known.link = known.looks.link ? known.link : access.link;
  known.looks = known.looks | access.looks;
}

void Accesses::add(const Accesses& more) {
  for (const auto& [path, access] : more.looked) {
    add(access);
  }
  append(written, more.written);
  unseen = unseen.empty() ? more.unseen : unseen;
  append(unsteady, more.unsteady);
}

bool Accesses::still_true(std::string_view folder, FileTime time) const {
  return unsteady.empty() && std::ranges::all_of(looked, [&](const auto& entry) {
           const Access& then = entry.second;
           const Access now = Access::of(then.path, then.looks, folder);
           return then.agrees_with(now) && (!then.looks.contents || now.target.older_than(time));
         });
}

} // namespace nvcc_lite
