# The prefix can still change when installing, so the unit is filled in then.
install(CODE "
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/afkd.service.in\" \"${CMAKE_CURRENT_BINARY_DIR}/afkd.service\" @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/afkd.service DESTINATION share/systemd/user)
