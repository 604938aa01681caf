# What is installed beside the two programs. Every link is relative, so the tree can be moved.
string(TIMESTAMP nvcc_lite_date %Y-%m-%d UTC) # Follows SOURCE_DATE_EPOCH.
configure_file(nvcc-lite.1.in nvcc-lite.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nvcc-lite.1 DESTINATION share/man/man1)
install(FILES completions/nvcc-lite.bash DESTINATION share/bash-completion/completions
        RENAME nvcc-lite)
install(FILES completions/nvcc-lite.zsh DESTINATION share/zsh/site-functions RENAME _nvcc-lite)
install(FILES completions/nvcc-lite.fish DESTINATION share/fish/vendor_completions.d)
configure_file(cmake/nvcc-lite-config.cmake
               ${PROJECT_BINARY_DIR}/share/nvcc-lite/nvcc-lite-config.cmake COPYONLY)
install(FILES cmake/nvcc-lite-config.cmake DESTINATION share/nvcc-lite)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/nvcc-lite RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/nvcc-lite)

# A folder of links to nvcc-lite, to be put first on PATH. The build tree gets it too.
function(lite_links folder)
  set(built ${PROJECT_BINARY_DIR}/lib/nvcc-lite/${folder})
  file(MAKE_DIRECTORY ${built})
  foreach(name IN LISTS ARGN)
    file(CREATE_LINK ../../../bin/nvcc-lite ${built}/${name} SYMBOLIC)
  endforeach()
  install(DIRECTORY ${built} DESTINATION lib/nvcc-lite)
endfunction()

lite_links(compilers nvcc gcc g++ cc c++ clang clang++)
lite_links(ccache ccache)
lite_links(sccache sccache)
