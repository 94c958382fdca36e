#include "ledger/schema.h"

#include <array>

namespace xpuview::ledger {
namespace {

constexpr std::string_view kVersion1 = R"(
CREATE TABLE clusters (
  id BIGINT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  last_id BIGINT NOT NULL,
  first_observed BIGINT,
  dropped_until BIGINT);

CREATE TABLE observed (
  cluster BIGINT NOT NULL,
  until BIGINT NOT NULL,
  since BIGINT NOT NULL,
  PRIMARY KEY (cluster, until));

CREATE TABLE models (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  vendor TEXT NOT NULL,
  model TEXT NOT NULL,
  UNIQUE (cluster, vendor, model));

CREATE TABLE nodes (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  name TEXT NOT NULL,
  uid TEXT NOT NULL,
  is_present BIGINT NOT NULL,
  expected BIGINT NOT NULL,
  counts_units BIGINT NOT NULL,
  seen BIGINT,
  replaced BIGINT,
  first_held BIGINT,
  UNIQUE (cluster, name));

CREATE TABLE cards (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  node BIGINT NOT NULL,
  uuid_key TEXT NOT NULL,
  uuid TEXT NOT NULL,
  card_index BIGINT,
  vendor TEXT NOT NULL,
  model TEXT NOT NULL,
  raw_model TEXT NOT NULL,
  memory_bytes BIGINT,
  driver TEXT NOT NULL);
CREATE INDEX cards_by_node ON cards (node, uuid);
CREATE INDEX cards_by_uuid ON cards (cluster, uuid_key);

CREATE TABLE card_spans (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  node BIGINT NOT NULL,
  card BIGINT NOT NULL,
  number BIGINT NOT NULL,
  presence BIGINT,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL,
  retired_by TEXT NOT NULL);
CREATE INDEX card_spans_by_node ON card_spans (node, until);
CREATE INDEX card_spans_missing ON card_spans (cluster, until) WHERE presence = 1;

CREATE TABLE stocks (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  node BIGINT NOT NULL,
  model BIGINT NOT NULL,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL,
  total BIGINT NOT NULL,
  missing BIGINT NOT NULL,
  unavailable DOUBLE PRECISION NOT NULL,
  is_backdated BIGINT NOT NULL);
CREATE INDEX stocks_by_node ON stocks (node, until);

CREATE TABLE jobs (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  namespace TEXT NOT NULL,
  api_version TEXT NOT NULL,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  uid TEXT NOT NULL,
  is_confirmed BIGINT NOT NULL,
  id_label TEXT NOT NULL,
  schedule TEXT NOT NULL,
  queue TEXT NOT NULL,
  labels TEXT NOT NULL,
  created BIGINT,
  webhook TEXT NOT NULL,
  said_state BIGINT,
  said_reason TEXT NOT NULL,
  said_ended BIGINT,
  said_at BIGINT NOT NULL,
  state BIGINT NOT NULL,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL,
  has_started BIGINT NOT NULL,
  endings BIGINT NOT NULL,
  pods BIGINT NOT NULL,
  queued BIGINT NOT NULL,
  running BIGINT NOT NULL,
  estimates BIGINT NOT NULL,
  card_seconds DOUBLE PRECISION,
  first_created BIGINT,
  first_scheduled BIGINT,
  first_started BIGINT,
  last_ended BIGINT,
  last_completed BIGINT,
  last_cancelled BIGINT,
  cancel_reason TEXT NOT NULL,
  retry_from BIGINT,
  failure BIGINT NOT NULL,
  failure_reason TEXT NOT NULL,
  dropped_pods BIGINT NOT NULL,
  dropped_estimates BIGINT NOT NULL,
  dropped_card_seconds DOUBLE PRECISION);
CREATE UNIQUE INDEX jobs_by_uid ON jobs (cluster, uid, namespace) WHERE uid <> '';
CREATE INDEX jobs_by_name ON jobs (cluster, name, namespace, id);
CREATE INDEX jobs_by_label ON jobs (cluster, id_label, id) WHERE id_label <> '';
CREATE INDEX jobs_by_time ON jobs (cluster, since, id, until, state, namespace);
CREATE INDEX jobs_open ON jobs (cluster, since, id) WHERE state < 2;

CREATE TABLE pods (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  job BIGINT NOT NULL,
  namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  uid TEXT NOT NULL,
  id_label TEXT NOT NULL,
  labels TEXT NOT NULL,
  node TEXT NOT NULL,
  state BIGINT NOT NULL,
  reason TEXT NOT NULL,
  restarts BIGINT NOT NULL,
  born BIGINT NOT NULL,
  created BIGINT,
  scheduled BIGINT,
  started BIGINT,
  ended BIGINT,
  is_open BIGINT NOT NULL,
  is_estimate BIGINT NOT NULL,
  seen BIGINT NOT NULL,
  former_kind TEXT NOT NULL,
  share DOUBLE PRECISION,
  share_since BIGINT,
  card_seconds DOUBLE PRECISION,
  meter TEXT NOT NULL);
CREATE UNIQUE INDEX pods_by_uid ON pods (cluster, uid);
CREATE INDEX pods_by_job ON pods (job, is_open, born, id);
CREATE INDEX pods_by_name ON pods (cluster, name, namespace, id);
CREATE INDEX pods_by_label ON pods (cluster, id_label, job, namespace) WHERE id_label <> '';
CREATE INDEX pods_by_end ON pods (cluster, ended);

CREATE TABLE holdings (
  pod BIGINT NOT NULL,
  since BIGINT NOT NULL,
  slot BIGINT NOT NULL,
  cluster BIGINT NOT NULL,
  until BIGINT NOT NULL,
  card BIGINT NOT NULL,
  scheme TEXT NOT NULL,
  share DOUBLE PRECISION,
  PRIMARY KEY (pod, since, slot));

CREATE TABLE tags (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  digest BIGINT NOT NULL,
  until BIGINT NOT NULL,
  queue TEXT NOT NULL,
  labels TEXT NOT NULL);
CREATE INDEX tags_by_digest ON tags (cluster, digest);
CREATE INDEX tags_by_use ON tags (cluster, until);

CREATE TABLE charges (
  node BIGINT NOT NULL,
  length_class BIGINT NOT NULL,
  until BIGINT NOT NULL,
  pod BIGINT NOT NULL,
  slot BIGINT NOT NULL,
  since BIGINT NOT NULL,
  model BIGINT NOT NULL,
  namespace TEXT NOT NULL,
  tags BIGINT NOT NULL,
  share DOUBLE PRECISION,
  is_estimate BIGINT NOT NULL,
  measured_seconds DOUBLE PRECISION,
  busy_seconds DOUBLE PRECISION,
  is_unnamed BIGINT NOT NULL,
  cluster BIGINT NOT NULL,
  PRIMARY KEY (node, length_class, until, pod, slot));

CREATE TABLE meters (
  pod BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  meter TEXT NOT NULL);

CREATE TABLE usage_days (
  pod BIGINT NOT NULL,
  since BIGINT NOT NULL,
  cluster BIGINT NOT NULL,
  until BIGINT NOT NULL,
  measured_before BIGINT NOT NULL,
  busy_ms_before BIGINT NOT NULL,
  stretches TEXT NOT NULL,
  PRIMARY KEY (pod, since));

CREATE TABLE requests (
  cluster BIGINT NOT NULL,
  request TEXT NOT NULL,
  namespace TEXT NOT NULL,
  attempt BIGINT NOT NULL,
  worker BIGINT NOT NULL,
  state BIGINT NOT NULL,
  error TEXT NOT NULL,
  queued_ms BIGINT,
  started_ms BIGINT,
  ended_ms BIGINT,
  told BIGINT NOT NULL,
  announced BIGINT NOT NULL,
  PRIMARY KEY (cluster, request, namespace, attempt));
CREATE INDEX requests_by_time ON requests (cluster, told);
CREATE INDEX requests_open ON requests (worker) WHERE state < 2;

CREATE TABLE outbox (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  message TEXT NOT NULL UNIQUE,
  subject TEXT NOT NULL,
  url TEXT NOT NULL,
  event TEXT NOT NULL,
  is_own BIGINT NOT NULL,
  created BIGINT NOT NULL,
  due BIGINT NOT NULL,
  tries BIGINT NOT NULL,
  body TEXT NOT NULL);
CREATE INDEX outbox_by_url ON outbox (cluster, url, id, due, created);
CREATE INDEX outbox_by_subject ON outbox (subject, url, id);
)";

constexpr std::string_view kVersion2 = R"(
CREATE TABLE faults (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  node TEXT NOT NULL,
  node_uid TEXT NOT NULL,
  node_ip TEXT NOT NULL,
  vendor TEXT NOT NULL,
  uuid TEXT NOT NULL,
  address TEXT NOT NULL,
  minor BIGINT,
  card_index BIGINT,
  device TEXT NOT NULL,
  kind TEXT NOT NULL,
  code TEXT NOT NULL,
  level BIGINT NOT NULL,
  details TEXT NOT NULL,
  pid BIGINT,
  namespace TEXT NOT NULL,
  pod TEXT NOT NULL,
  pod_uid TEXT NOT NULL,
  container TEXT NOT NULL,
  hold BIGINT NOT NULL,
  cleared BIGINT,
  cleared_by TEXT NOT NULL,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL,
  matters_until BIGINT NOT NULL);
CREATE INDEX faults_by_node ON faults (cluster, node, matters_until);
CREATE INDEX faults_by_kind ON faults (cluster, node, kind, code, id);
CREATE INDEX faults_by_time ON faults (cluster, matters_until);

CREATE TABLE witnesses (
  fault BIGINT NOT NULL,
  source TEXT NOT NULL,
  cluster BIGINT NOT NULL,
  form BIGINT NOT NULL,
  lasts BIGINT NOT NULL,
  is_dated BIGINT NOT NULL,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL,
  repeats BIGINT NOT NULL,
  boot TEXT NOT NULL,
  mark BIGINT,
  PRIMARY KEY (fault, source));

CREATE TABLE deletions (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  node TEXT NOT NULL,
  order_id TEXT NOT NULL,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  ordered_by TEXT NOT NULL,
  dry_run BIGINT NOT NULL,
  item TEXT NOT NULL,
  tags TEXT NOT NULL,
  outcome TEXT NOT NULL,
  reason TEXT NOT NULL,
  warning TEXT NOT NULL,
  size_bytes BIGINT,
  freed_bytes BIGINT,
  done BIGINT NOT NULL,
  UNIQUE (cluster, node, order_id, name));
CREATE INDEX deletions_by_time ON deletions (cluster, done, id);
)";

// The nodes that are on record already were in no known group until now.
constexpr std::string_view kVersion3 = R"(
CREATE TABLE memberships (
  cluster BIGINT NOT NULL,
  node TEXT NOT NULL,
  until BIGINT NOT NULL,
  since BIGINT NOT NULL,
  group_name TEXT NOT NULL,
  node_uid TEXT NOT NULL,
  seen BIGINT NOT NULL,
  matters_until BIGINT NOT NULL,
  PRIMARY KEY (cluster, node, until));
CREATE INDEX memberships_by_group ON memberships (cluster, group_name, matters_until);
INSERT INTO memberships (cluster, node, until, since, group_name, node_uid, seen, matters_until)
  SELECT cluster, name, 253402300799, -62135596800, '', uid, -62135596800, 253402300799 FROM nodes;

CREATE TABLE violations (
  id BIGINT PRIMARY KEY,
  cluster BIGINT NOT NULL,
  subject TEXT NOT NULL,
  message TEXT NOT NULL,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL);
CREATE INDEX violations_by_end ON violations (cluster, until, subject);
)";

constexpr std::array kReleased = {kVersion1, kVersion2, kVersion3};

}  // namespace

Migrations ReleasedMigrations() { return kReleased; }

}  // namespace xpuview::ledger
