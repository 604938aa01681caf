#include "compilers/shared/outlines.h"

#include "common/util/files.h"

namespace nvcc_lite {

std::shared_ptr<const Outline> Outlines::of_file(const std::string& absolute_path) {
  const FileTable::File file = files_.file(absolute_path);
  if (auto outline = file ? known_.find(file->contents) : nullptr) {
    return outline;
  }
  const std::string text =
      file && file->stat.kind == FileStat::Kind::file ? read_file(file->path).value_or("") : "";
  Outline outline = outline_of(text);
  const std::size_t bytes =
      300 + outline.paths.size() + 4 * outline.names.size() + 100 * outline.macros.size();
  return known_.put(Digest::of(text), std::move(outline), bytes);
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
