# `afkctl service install` fills the same templates in for one user. These copies are for everyone, at the default
# places. The prefix can still change when installing, so they are filled in then.
if(NOT APPLE)
  install(CODE "
    set(PROGRAM \"\${CMAKE_INSTALL_PREFIX}/bin/afkd\")
    set(STATE %h/.local/state/afkd)
    set(SOCKET \${STATE}/afkd.sock)
    set(SOCKET_ADDRESS \${SOCKET})
    set(SEARCH_PATH /usr/local/bin:/usr/bin:/bin)
    foreach(unit afkd.service afkd.socket)
      configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/\${unit}.in\" \"${CMAKE_CURRENT_BINARY_DIR}/\${unit}\" @ONLY)
    endforeach()")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/afkd.service ${CMAKE_CURRENT_BINARY_DIR}/afkd.socket
          DESTINATION share/systemd/user)
endif()
