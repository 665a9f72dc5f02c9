# The man pages and completions. A program of this build writes them, so a cross build has none.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(etch_manual completion.c main.c man.c)
target_link_libraries(etch_manual PRIVATE etch_cli etch_tools)

set(folder ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${folder}/etch.1 COMMAND etch_manual DEPENDS etch_manual
  WORKING_DIRECTORY ${folder})
add_custom_target(etch_manual_files ALL DEPENDS ${folder}/etch.1)

if(ETCH_INSTALL)
  install(DIRECTORY ${folder}/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 FILES_MATCHING PATTERN *.1)
  install(FILES ${folder}/etch.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    RENAME etch)
  # zsh searches site-functions under /usr/local, and on Debian vendor-completions under /usr.
  foreach(zsh_folder site-functions vendor-completions)
    install(FILES ${folder}/_etch DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${zsh_folder})
  endforeach()
endif()
