#include "compilers/shared/outlines.h"

#include "base/memo.h"
#include "common/util/files.h"

namespace nvcc_lite {

std::shared_ptr<const Outline> outline_of_file(const CacheUse& use, const std::string& name) {
  constexpr std::size_t max_bytes = 48 << 20;
  static Memo<Outline> known(max_bytes);
  const FileTable::File file = use.files.file(absolute_in(use.call.folder, name));
  if (auto outline = file ? known.find(file->contents) : nullptr) {
    return outline;
  }
  const std::string text =
      file && file->stat.kind == FileStat::Kind::file ? read_file(file->path).value_or("") : "";
  Outline outline = outline_of(text);
  const std::size_t bytes = 300 + outline.paths.size() + 4 * outline.names.size() +
                            100 * (outline.macros.size() + outline.conditions.size());
  return known.put(Digest::of(text), std::move(outline), bytes);
}

Outline outline_of_macros(const Words& definitions) {
  std::string text;
  for (const std::string& definition : definitions) {
    const std::size_t equals = std::min(definition.find('='), definition.size());
    text += "#define " + definition.substr(0, equals) + ' ' + definition.substr(equals) + '\n';
  }
  return outline_of(text);
}

} // namespace nvcc_lite
