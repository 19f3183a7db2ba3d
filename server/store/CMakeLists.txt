scenecast_library(scenecast_store
  SOURCES backup_restore.cc blob_cache.cc blob_files.cc blob_store.cc data_directory.cc disk.cc sqlite.cc
          segment_files.cc space_reserve.cc sqlite_store.cc store.cc write_mark.cc
  PUBLIC scenecast_base
  PRIVATE SQLite::SQLite3 absl::strings)
scenecast_library(scenecast_postgres
  SOURCES postgres/database.cc postgres/leases.cc postgres/postgres_blobs.cc
          postgres/postgres_store.cc postgres/schema.cc postgres/session.cc
          postgres/shared_store.cc postgres/url.cc
  PUBLIC scenecast_store
  PRIVATE PostgreSQL::PostgreSQL)
