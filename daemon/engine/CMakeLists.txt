add_library(lite_engine STATIC
  causes.cpp
  file_table.cpp
  history.cpp
  idle_queue.cpp
  input_state.cpp
  job.cpp
  jobserver.cpp
  machine.cpp
  observation.cpp
  preprocessed.cpp
  process.cpp
  quoted_lines.cpp
  relocation.cpp
  scheduler.cpp
  scratch.cpp
  source_scan.cpp
  step_cache.cpp
  whole_cache.cpp)
target_link_libraries(lite_engine PUBLIC lite_store)
