#include "source/pinned_lines.h"

#include "common/util/paths.h"
#include "source/preprocessed.h"

namespace nvcc_lite {
std::string pin_lines(std::string_view text) {
  std::string pinned;
  pinned.reserve(text.size() + text.size() / 2);
  std::string marker;
  TextReader reader(text);
  while (const auto line = reader.next()) {
    if (line->names_file) {
      std::string name(file_name(reader.file()));
      std::erase_if(name, [](char c) { return !is_identifier_char(c) && c != '.'; });
      const std::string place = "# 1 \"" + name + '"';
      const char* ending = reader.system() ? " 3\n" : "\n";
      marker = place + ending;
      // Without the nesting, headers count as the main file, and their unused functions warn.
      const bool leaves = line->leaves;
      if (line->enters || leaves || pinned.empty()) {
        pinned.append(place).append(line->enters ? " 1" : leaves ? " 2" : "").append(ending);
      }
    } else if (line->kind == TextLine::Kind::tokens) {
      // Pinning would hide an assert's place from the IR.
      if (contains(line->text, assert_place)) {
        const std::string name =
            replace_all(replace_all(reader.file(), "\\", "\\\\"), "\"", "\\\"");
        pinned += "# " + std::to_string(line->number) + " \"" + name + "\"\n";
      } else {
        pinned += marker;
      }
      pinned.append(trim(line->text)).push_back('\n');
    }
  }
  return pinned;
}

} // namespace nvcc_lite
