# Each folder is a layer: a library that sees its own headers and those of the layers that it uses.
# They reach it through a tree of links, so an include that points the wrong way does not compile.
function(lite_layer folder)
  cmake_parse_arguments(arg "" "" "USES;PRIVATE;WITH" ${ARGN})
  string(REPLACE "/" "_" name ${folder})
  set(view ${PROJECT_BINARY_DIR}/layers/${name}/daemon)
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${arg_WITH})
  add_library(lite_${name} STATIC ${sources})
  target_include_directories(lite_${name} PUBLIC ${view})
  list(TRANSFORM arg_USES REPLACE "/" "_")
  list(TRANSFORM arg_USES PREPEND lite_)
  target_link_libraries(lite_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# The build tree has the installed layout.
function(lite_beside_daemon target)
  set(folder ${PROJECT_BINARY_DIR}/${NVCC_LITE_DAEMON_DIR})
  set_target_properties(${target} PROPERTIES PREFIX ""
    RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
  install(TARGETS ${target} DESTINATION ${NVCC_LITE_DAEMON_DIR})
endfunction()

lite_layer(base USES common PRIVATE PkgConfig::xxhash)
target_link_libraries(lite_base PUBLIC spdlog::spdlog Threads::Threads)
lite_layer(process USES base)
add_subdirectory(process/preload)
function(lite_embed target source macro)
  set_source_files_properties(process/${source} PROPERTIES
    COMPILE_DEFINITIONS ${macro}="$<TARGET_FILE:${target}>"
    COMPILE_OPTIONS -fno-lto
    OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/process/preload/lib${target}.so)
  add_dependencies(lite_process ${target})
endfunction()
lite_embed(lite_watch access_watch.cpp NVCC_LITE_WATCH_LIBRARY)
lite_embed(lite_park parked_process.cpp NVCC_LITE_PARK_LIBRARY)
lite_layer(source USES base)
# It reads megabytes of text for each unit, which unoptimised would slow every test.
target_compile_options(lite_source PRIVATE $<$<CONFIG:None>:-O1>)
lite_layer(store USES base process PRIVATE PkgConfig::zstd)
add_subdirectory(store/remote)

lite_layer(engine/step USES process)
lite_layer(engine/schedule USES store)
lite_layer(engine/inputs USES process)
lite_layer(engine/parking USES engine/step engine/schedule)
lite_layer(engine/exec USES engine/parking)
lite_layer(engine/results USES engine/exec engine/inputs)
lite_layer(engine/graph USES engine/results)
lite_layer(engine/remote USES engine/exec engine/inputs PRIVATE PkgConfig::zstd ${CMAKE_DL_LIBS})
if(NVCC_LITE_REMOTE_EXECUTION)
  add_subdirectory(engine/remote/grpc)
endif()
add_subdirectory(worker)

lite_layer(compilers/shared USES engine/results source)
lite_layer(compilers/host USES compilers/shared)
lite_layer(compilers/nvcc/args USES compilers/host)
lite_layer(compilers/nvcc/plan USES compilers/nvcc/args PRIVATE ${CMAKE_DL_LIBS})
lite_layer(compilers/nvcc/images USES compilers/shared PRIVATE PkgConfig::lz4 PkgConfig::zstd)
lite_layer(compilers/nvcc/verify USES compilers/nvcc/plan compilers/nvcc/images)
lite_layer(compilers/nvcc USES compilers/nvcc/verify engine/graph WITH compilers/nvcc/shortcuts/*/*.cpp)
lite_layer(compilers USES compilers/nvcc)

add_subdirectory(server)
