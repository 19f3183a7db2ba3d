#include "server/store/postgres/schema.h"

#include "server/store/disk.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

// Schema 1. Servers that start together take turns, and all but the first find the tables made.
constexpr char kMakeTables[] = R"sql(DO $make$ BEGIN
  IF to_regclass('scenecast.fleet') IS NOT NULL THEN RETURN; END IF;
  PERFORM pg_advisory_xact_lock(hashtext('scenecast schema'));
  IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'scenecast' AND tablename = 'fleet') THEN
    RETURN;
  END IF;
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'scenecast') THEN
    CREATE SCHEMA scenecast;
  END IF;
  CREATE TABLE scenecast.fleet (version integer NOT NULL, secret text NOT NULL);
  INSERT INTO scenecast.fleet VALUES (1, current_setting('scenecast.secret'));

  -- One lease covers all of a server's scenes. A row that is made anew has a new term.
  CREATE TABLE scenecast.servers (
    id text PRIMARY KEY, address text NOT NULL, term bigserial, expires timestamptz NOT NULL);

  CREATE TABLE scenecast.scenes (
    id bigserial PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    ephemeral boolean NOT NULL DEFAULT false,
    owner text REFERENCES scenecast.servers ON DELETE SET NULL,
    heir text,
    fence bigint NOT NULL DEFAULT 1,
    log_start bigint NOT NULL DEFAULT 0,
    log_end bigint NOT NULL DEFAULT 0,
    summary bytea,
    expire_after interval,
    used timestamptz NOT NULL DEFAULT now(),
    origin text) WITH (fillfactor = 50);
  CREATE INDEX ON scenecast.scenes (owner);
  CREATE INDEX ON scenecast.scenes (id) WHERE ephemeral OR expire_after IS NOT NULL;

  -- The first piece of a run names its blobs. The snapshot with the empty name is the scene's own,
  -- and the others are its checkpoints.
  CREATE TABLE scenecast.log (
    scene bigint REFERENCES scenecast.scenes ON DELETE CASCADE, number bigint,
    digest text NOT NULL, bytes bytea NOT NULL, assets text[] NOT NULL,
    PRIMARY KEY (scene, number));
  CREATE TABLE scenecast.snapshots (
    scene bigint REFERENCES scenecast.scenes ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    name bytea, number bigint,
    digest text NOT NULL, bytes bytea NOT NULL, assets text[] NOT NULL,
    PRIMARY KEY (scene, name, number));
  CREATE INDEX ON scenecast.log (scene) WHERE assets <> '{}';
  CREATE INDEX ON scenecast.snapshots (scene) WHERE assets <> '{}';

  CREATE TABLE scenecast.blobs (
    digest text PRIMARY KEY, size bigint NOT NULL, used timestamptz NOT NULL);
  CREATE TABLE scenecast.chunks (
    blob text REFERENCES scenecast.blobs ON DELETE CASCADE, number bigint, bytes bytea NOT NULL,
    PRIMARY KEY (blob, number));
  ALTER TABLE scenecast.chunks ALTER bytes SET STORAGE EXTERNAL;

  -- The fence. It locks the scene's row, so the scene has no other owner before the transaction
  -- ends. With a first piece, that must be the log's end, which then moves on.
  CREATE FUNCTION scenecast.hold(scene bigint, server text, token bigint,
                                 first_piece bigint DEFAULT NULL, pieces bigint DEFAULT 0)
  RETURNS void LANGUAGE plpgsql AS $hold$ BEGIN
    UPDATE scenecast.scenes SET log_end = log_end + pieces
      WHERE id = scene AND owner = server AND fence = token
        AND log_end = coalesce(first_piece, log_end);
    IF NOT FOUND THEN RAISE 'scene % has moved', scene USING ERRCODE = 'SC001'; END IF;
  END $hold$;
END $make$)sql";

// It only adds, so the servers that are running go on during an upgrade.
constexpr char kMigrateToSchema2[] = R"sql(DO $migrate$ BEGIN
  IF (SELECT version FROM scenecast.fleet) <> 1 THEN RETURN; END IF;
  PERFORM pg_advisory_xact_lock(hashtext('scenecast schema'));
  IF (SELECT version FROM scenecast.fleet) <> 1 THEN RETURN; END IF;
  CREATE TABLE scenecast.segments (
    scene bigint REFERENCES scenecast.scenes ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    digest text, bytes bytea NOT NULL, PRIMARY KEY (scene, digest));
  ALTER TABLE scenecast.segments ALTER bytes SET STORAGE EXTERNAL;

  -- A promoted standby starts a new timeline, and a dump is restored into another cluster or into
  -- new tables. Either may lack writes that were answered.
  CREATE FUNCTION scenecast.instance() RETURNS text LANGUAGE sql AS $instance$
    SELECT concat_ws('/', (SELECT system_identifier FROM pg_control_system()),
                     left(pg_walfile_name(pg_current_wal_lsn()), 8),
                     'scenecast.scenes'::text::regclass::oid)
  $instance$;
  CREATE TABLE scenecast.first_instance AS SELECT scenecast.instance() AS id;
  CREATE FUNCTION scenecast.lineage() RETURNS text LANGUAGE sql AS $lineage$
    SELECT coalesce(nullif(scenecast.instance(), id), '') FROM scenecast.first_instance
  $lineage$;
  UPDATE scenecast.fleet SET version = 2;
END $migrate$)sql";

}  // namespace

absl::StatusOr<std::string> PrepareSchema(Session& session, const DatabaseUrl& url) {
  int64_t version = 0;
  std::string secret;
  RETURN_IF_ERROR(
      session.Run({{"SELECT set_config('scenecast.secret', $1, true)", {wire::RandomHex(32)}},
                   {kMakeTables},
                   {kMigrateToSchema2},
                   {"SELECT version, secret FROM scenecast.fleet", {}, [&](const SqlRow& row) {
                      version = row.Number(0);
                      secret = row.Bytes(1);
                      return absl::OkStatus();
                    }}}));
  if (version < 1) return Damaged(url.label, "the table scenecast.fleet does not give a version");
  if (version <= kSchemaVersion) return secret;
  return absl::FailedPreconditionError(
      fmt::format("{} has schema {}, and this server reads up to {}; use a newer one", url.label,
                  version, kSchemaVersion));
}

}  // namespace scenecast::store
