foreach(folder model engine intake agents git worker)
  add_subdirectory(${folder})
endforeach()
