#include "compilers/shared/probe.h"

namespace nvcc_lite {

Digest digest_of_files(const Accesses& accesses, const CacheUse& use) {
  std::vector<std::pair<std::string_view, Digest>> files;
  for (const auto& [path, access] : accesses.looked) {
    if (const auto file =
            access.looks.contents ? use.files.file(absolute_in(use.call.folder, path)) : nullptr) {
      files.emplace_back(file_name(path), file->contents);
    }
  }
  std::ranges::sort(files);
  Key key("files");
  for (const auto& [name, contents] : files) {
    key.add(name, contents);
  }
  return key.digest();
}

} // namespace nvcc_lite
