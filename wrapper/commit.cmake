# Writes the definition of source_commit() to OUTPUT, for the tree SOURCE.
cmake_minimum_required(VERSION 3.22)

# `git archive` puts the hash here.
set(commit "$Format:%H$")
# Without the test, sources that are unpacked inside another repository would get that one's commit.
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit MATCHES "^[0-9a-f]+(-dirty)?$")
  set(commit unknown)
endif()

file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "wrapper/commit.h"

std::string_view nvcc_lite::source_commit() {
  return "@commit@";
}
]])
