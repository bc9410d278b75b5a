# afk-manual writes the manual pages and completions from the table of commands. It is not installed.
add_executable(afk-manual main.cpp completions.cpp manual.cpp)
target_link_libraries(afk-manual PRIVATE afk_client)

set(share ${CMAKE_CURRENT_BINARY_DIR}/share)
add_custom_command(
  OUTPUT ${share}/afkctl.bash
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}
  COMMAND afk-manual ${share}
  COMMAND gzip -9nr ${share}/man1
  DEPENDS afk-manual
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${share}/afkctl.bash)

install(TARGETS afkd afkctl afk-worker)
install(DIRECTORY ${share}/man1 DESTINATION share/man FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
install(FILES ${share}/afkctl.bash DESTINATION share/bash-completion/completions RENAME afkctl)
install(FILES ${share}/afkctl.fish DESTINATION share/fish/vendor_completions.d)
# Debian's zsh looks in one folder for what packages bring, and in another for the rest.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${share}/_afkctl\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/share/zsh/\${folder}\"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)")
install(FILES ../README.md DESTINATION share/doc/afkd)
install(DIRECTORY ../docs DESTINATION share/doc/afkd PATTERN demo EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The afkd maintainers")
set(CPACK_PACKAGE_DESCRIPTION "afkd runs coding agents in sandboxed git worktrees, runs the project's tests on
their work itself, and leaves one verified branch to merge.")
# With DESTDIR, the service files name /usr/bin and not the staging folder.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, ca-certificates, git (>= 1:2.38)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git-lfs, systemd")
include(CPack)
