PRAGMA application_id = 2020636022;
BEGIN TRANSACTION;
CREATE TABLE card_spans (
  id INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  node BIGINT NOT NULL,
  card BIGINT NOT NULL,
  number BIGINT NOT NULL,
  presence BIGINT,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL,
  retired_by TEXT NOT NULL);
INSERT INTO "card_spans" VALUES(6,0,1,5,2,0,1709956800,253402300799,'');
CREATE TABLE cards (
  id INTEGER PRIMARY KEY,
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
INSERT INTO "cards" VALUES(5,0,1,'','',NULL,'nvidia','NVIDIA A10','',NULL,'');
INSERT INTO "cards" VALUES(10,0,1,'','',NULL,'nvidia','NVIDIA A10','NVIDIA-A10',NULL,'');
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
  PRIMARY KEY (node, length_class, until, pod, slot)) WITHOUT ROWID;
INSERT INTO "charges" VALUES(1,0,1709964000,7,0,1709953200,2,'vision',13,2.0,0,0.0,0.0,1,0);
CREATE TABLE clusters (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  last_id BIGINT NOT NULL,
  first_observed BIGINT,
  dropped_until BIGINT);
INSERT INTO "clusters" VALUES(0,'default',13,1709956800,NULL);
CREATE TABLE deletions (
  id INTEGER PRIMARY KEY,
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
CREATE TABLE faults (
  id INTEGER PRIMARY KEY,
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
CREATE TABLE holdings (
  pod BIGINT NOT NULL,
  since BIGINT NOT NULL,
  slot BIGINT NOT NULL,
  cluster BIGINT NOT NULL,
  until BIGINT NOT NULL,
  card BIGINT NOT NULL,
  scheme TEXT NOT NULL,
  share DOUBLE PRECISION,
  PRIMARY KEY (pod, since, slot)) WITHOUT ROWID;
INSERT INTO "holdings" VALUES(7,1709953200,0,0,1709964000,10,'whole',2.0);
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY,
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
INSERT INTO "jobs" VALUES(8,0,'vision','v1','Pod','train','0000-uid-train',1,'order-17','','','{"xpuview/job-id":"order-17"}',1709953200,'',NULL,'',NULL,0,2,1709953200,1709964000,1,1,1,0,0,0,21600.0,1709953200,1709953200,1709953200,1709964000,1709953200,NULL,'',NULL,3,'',0,0,0.0);
CREATE TABLE memberships (
  cluster BIGINT NOT NULL,
  node TEXT NOT NULL,
  until BIGINT NOT NULL,
  since BIGINT NOT NULL,
  group_name TEXT NOT NULL,
  node_uid TEXT NOT NULL,
  seen BIGINT NOT NULL,
  matters_until BIGINT NOT NULL,
  PRIMARY KEY (cluster, node, until)) WITHOUT ROWID;
INSERT INTO "memberships" VALUES(0,'a10',1709956800,-62135596800,'red','uid-a10',1709956800,1709956800);
INSERT INTO "memberships" VALUES(0,'a10',1709960400,1709956800,'','uid-a10',-62135596800,1709960400);
INSERT INTO "memberships" VALUES(0,'a10',253402300799,1709960400,'blue','uid-a10',1709960400,253402300799);
CREATE TABLE meters (
  pod INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  meter TEXT NOT NULL);
CREATE TABLE migrations (version INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
INSERT INTO "migrations" VALUES(2);
INSERT INTO "migrations" VALUES(3);
CREATE TABLE models (
  id INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  vendor TEXT NOT NULL,
  model TEXT NOT NULL,
  UNIQUE (cluster, vendor, model));
INSERT INTO "models" VALUES(2,0,'nvidia','NVIDIA A10');
CREATE TABLE nodes (
  id INTEGER PRIMARY KEY,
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
INSERT INTO "nodes" VALUES(1,0,'a10','uid-a10',1,2,1,1709967600,NULL,1709953200);
CREATE TABLE observed (
  cluster BIGINT NOT NULL,
  until BIGINT NOT NULL,
  since BIGINT NOT NULL,
  PRIMARY KEY (cluster, until)) WITHOUT ROWID;
INSERT INTO "observed" VALUES(0,1709956800,1709956800);
INSERT INTO "observed" VALUES(0,1709960400,1709960400);
INSERT INTO "observed" VALUES(0,1709967600,1709967600);
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY,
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
INSERT INTO "outbox" VALUES(12,0,'msg_603f7ded6e55327b3c9ce69c4c47d0ef','violation 11','http://127.0.0.1:41161/','violation.opened',0,1798545304,1798545305,1,'{"group":"blue","type":"foreign-namespace","namespace":"vision","job":{"name":"train","kind":"Pod","apiVersion":"v1","uid":"0000-uid-train","cronJob":null,"confirmed":true},"pod":null,"node":"a10","limit":null,"actual":null,"since":"2024-03-09T03:00:00Z","message":"Pod vision/train holds cards of group blue, which is not open to its namespace"}');
CREATE TABLE pods (
  id INTEGER PRIMARY KEY,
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
INSERT INTO "pods" VALUES(7,0,8,'vision','train','0000-uid-train','order-17','{"xpuview/job-id":"order-17"}','a10',2,'',0,1709953200,1709953200,1709953200,1709953200,1709964000,0,0,1709967600,'',2.0,1709953200,21600.0,'');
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
  PRIMARY KEY (cluster, request, namespace, attempt)) WITHOUT ROWID;
CREATE TABLE stocks (
  id INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  node BIGINT NOT NULL,
  model BIGINT NOT NULL,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL,
  total BIGINT NOT NULL,
  missing BIGINT NOT NULL,
  unavailable DOUBLE PRECISION NOT NULL,
  is_backdated BIGINT NOT NULL);
INSERT INTO "stocks" VALUES(3,0,1,2,1709944200,1709956800,2,0,0.0,1);
INSERT INTO "stocks" VALUES(4,0,1,2,1709956800,253402300799,2,0,0.0,0);
CREATE TABLE tags (
  id INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  digest BIGINT NOT NULL,
  until BIGINT NOT NULL,
  queue TEXT NOT NULL,
  labels TEXT NOT NULL);
INSERT INTO "tags" VALUES(9,0,-3750763034362895579,1798631703,'','{}');
INSERT INTO "tags" VALUES(13,0,-2778509630238755530,1798631704,'','{"xpuview/job-id":"?"}');
CREATE TABLE usage_days (
  pod BIGINT NOT NULL,
  since BIGINT NOT NULL,
  cluster BIGINT NOT NULL,
  until BIGINT NOT NULL,
  measured_before BIGINT NOT NULL,
  busy_ms_before BIGINT NOT NULL,
  stretches TEXT NOT NULL,
  PRIMARY KEY (pod, since)) WITHOUT ROWID;
CREATE TABLE violations (
  id INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  subject TEXT NOT NULL,
  message TEXT NOT NULL,
  since BIGINT NOT NULL,
  until BIGINT NOT NULL);
INSERT INTO "violations" VALUES(11,0,'blue/foreign-namespace//Pod/vision/train@0000-uid-train','Pod vision/train holds cards of group blue, which is not open to its namespace',1798545304,253402300799);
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
  PRIMARY KEY (fault, source)) WITHOUT ROWID;
CREATE INDEX cards_by_node ON cards (node, uuid);
CREATE INDEX cards_by_uuid ON cards (cluster, uuid_key);
CREATE INDEX card_spans_by_node ON card_spans (node, until);
CREATE INDEX card_spans_missing ON card_spans (cluster, until) WHERE presence = 1;
CREATE INDEX stocks_by_node ON stocks (node, until);
CREATE UNIQUE INDEX jobs_by_uid ON jobs (cluster, uid, namespace) WHERE uid <> '';
CREATE INDEX jobs_by_name ON jobs (cluster, name, namespace, id);
CREATE INDEX jobs_by_label ON jobs (cluster, id_label, id) WHERE id_label <> '';
CREATE INDEX jobs_by_time ON jobs (cluster, since, id, until, state, namespace);
CREATE INDEX jobs_open ON jobs (cluster, since, id) WHERE state < 2;
CREATE UNIQUE INDEX pods_by_uid ON pods (cluster, uid);
CREATE INDEX pods_by_job ON pods (job, is_open, born, id);
CREATE INDEX pods_by_name ON pods (cluster, name, namespace, id);
CREATE INDEX pods_by_label ON pods (cluster, id_label, job, namespace) WHERE id_label <> '';
CREATE INDEX pods_by_end ON pods (cluster, ended);
CREATE INDEX tags_by_digest ON tags (cluster, digest);
CREATE INDEX tags_by_use ON tags (cluster, until);
CREATE INDEX requests_by_time ON requests (cluster, told);
CREATE INDEX requests_open ON requests (worker) WHERE state < 2;
CREATE INDEX outbox_by_url ON outbox (cluster, url, id, due, created);
CREATE INDEX outbox_by_subject ON outbox (subject, url, id);
CREATE INDEX faults_by_node ON faults (cluster, node, matters_until);
CREATE INDEX faults_by_kind ON faults (cluster, node, kind, code, id);
CREATE INDEX faults_by_time ON faults (cluster, matters_until);
CREATE INDEX deletions_by_time ON deletions (cluster, done, id);
CREATE INDEX memberships_by_group ON memberships (cluster, group_name, matters_until);
CREATE INDEX violations_by_end ON violations (cluster, until, subject);
COMMIT;
