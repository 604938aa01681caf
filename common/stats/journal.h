// The journal of recent calls in the cache folder: one JSON object a line, with the fields of
// CompileRecord. At `max_journal_bytes` the file becomes "journal.jsonl.old" and a new one starts.
#pragma once

#include "common/stats/record.h"
#include "common/util/cache_layout.h"
#include "common/util/paths.h"

namespace nvcc_lite {

inline constexpr std::size_t max_journal_bytes = 16 << 20;

// For both, the caller holds CacheLayout::lock().
void append_to_journal(const CacheLayout& layout, const std::vector<CompileRecord>& records);
void remove_journal(const CacheLayout& layout);

// In the order in which the calls ended. Lines that cannot be read are passed over.
std::vector<CompileRecord> read_journal(const CacheLayout& layout);

// `text` as the journal stores it: bytes that are not UTF-8 become U+FFFD.
std::string as_journal_text(const std::string& text);

} // namespace nvcc_lite
