scenecast_library(scenecast_store
  SOURCES blob_files.cc blob_store.cc data_directory.cc disk.cc sqlite.cc sqlite_store.cc write_mark.cc
  PUBLIC scenecast_limits
  PRIVATE SQLite::SQLite3 absl::strings)
