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
INSERT INTO "card_spans" VALUES(6,0,1,5,8,0,1798320884,1798320885,'');
INSERT INTO "card_spans" VALUES(12,0,7,11,2,0,1798320884,253402300799,'');
INSERT INTO "card_spans" VALUES(18,0,13,17,1,0,1798320884,253402300799,'');
INSERT INTO "card_spans" VALUES(20,0,13,19,1,0,1798320884,253402300799,'');
INSERT INTO "card_spans" VALUES(29,0,25,28,1,0,1798320884,253402300799,'');
INSERT INTO "card_spans" VALUES(31,0,25,30,1,0,1798320884,253402300799,'');
INSERT INTO "card_spans" VALUES(54,0,21,53,1,0,1798320884,253402300799,'');
INSERT INTO "card_spans" VALUES(56,0,21,55,1,0,1798320884,253402300799,'');
INSERT INTO "card_spans" VALUES(60,0,1,5,7,0,1798320885,1798320888,'');
INSERT INTO "card_spans" VALUES(61,0,1,5,1,1,1798320885,1798320887,'');
INSERT INTO "card_spans" VALUES(63,0,1,5,1,2,1798320887,253402300799,'operator');
INSERT INTO "card_spans" VALUES(65,0,1,5,6,0,1798320888,253402300799,'');
INSERT INTO "card_spans" VALUES(66,0,1,5,1,1,1798320888,253402300799,'');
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
INSERT INTO "cards" VALUES(11,0,7,'','',NULL,'nvidia','','',NULL,'');
INSERT INTO "cards" VALUES(17,0,13,'d0','GPU-d0',0,'nvidia','NVIDIA H100 80GB HBM3','NVIDIA H100 80GB HBM3',85899345920,'');
INSERT INTO "cards" VALUES(19,0,13,'d1','GPU-d1',1,'nvidia','NVIDIA H100 80GB HBM3','NVIDIA H100 80GB HBM3',85899345920,'');
INSERT INTO "cards" VALUES(23,0,21,'','',NULL,'nvidia','','',NULL,'');
INSERT INTO "cards" VALUES(28,0,25,'s0','GPU-s0',0,'nvidia','NVIDIA A10','NVIDIA-NVIDIA A10',25769803776,'');
INSERT INTO "cards" VALUES(30,0,25,'s1','GPU-s1',1,'nvidia','NVIDIA A10','NVIDIA-NVIDIA A10',25769803776,'');
INSERT INTO "cards" VALUES(36,0,1,'','',NULL,'nvidia','NVIDIA A10','NVIDIA-A10',25769803776,'550.54.15');
INSERT INTO "cards" VALUES(53,0,21,'ea67235c-fcc7-5cbc-b77c-e92928d856fe','GPU-ea67235c-fcc7-5cbc-b77c-e92928d856fe',0,'nvidia','NVIDIA A10','',25769803776,'570.86.15');
INSERT INTO "cards" VALUES(55,0,21,'ea9eb6fc-9d33-5960-8a59-f8e40bc10cc1','GPU-ea9eb6fc-9d33-5960-8a59-f8e40bc10cc1',1,'nvidia','NVIDIA A10','',25769803776,'570.86.15');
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
INSERT INTO "charges" VALUES(1,0,1709953200,48,0,1709953200,2,'default',69,1.0,1,0.0,0.0,1,0);
INSERT INTO "charges" VALUES(1,0,1709956805,34,0,1709953205,2,'default',69,1.0,0,0.0,0.0,1,0);
INSERT INTO "charges" VALUES(1,0,1709956805,37,0,1709953205,2,'default',69,1.0,0,0.0,0.0,1,0);
INSERT INTO "charges" VALUES(1,0,1709956805,41,0,1709953205,2,'default',69,1.0,0,0.0,0.0,1,0);
INSERT INTO "charges" VALUES(1,0,1709956805,50,0,1709953205,2,'vision',70,2.0,0,0.0,0.0,1,0);
INSERT INTO "charges" VALUES(1,0,1709964005,47,0,1709960405,2,'default',71,1.0,0,0.0,0.0,1,0);
INSERT INTO "charges" VALUES(7,0,1709956805,39,0,1709953205,8,'default',69,1.0,0,0.0,0.0,1,0);
INSERT INTO "charges" VALUES(7,0,1709956815,45,0,1709953215,8,'default',71,1.0,0,0.0,0.0,1,0);
INSERT INTO "charges" VALUES(21,0,1798320890,32,0,1798320884,2,'default',69,1.0,0,6.0,4.5,0,0);
INSERT INTO "charges" VALUES(25,0,1709956805,43,0,1709953205,2,'default',69,0.25,0,0.0,0.0,0,0);
INSERT INTO "charges" VALUES(25,0,1798320890,57,0,1798320885,2,'default',69,0.125,0,0.0,0.0,0,0);
CREATE TABLE clusters (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  last_id BIGINT NOT NULL,
  first_observed BIGINT,
  dropped_until BIGINT);
INSERT INTO "clusters" VALUES(0,'default',71,1798320884,NULL);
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
INSERT INTO "holdings" VALUES(32,1798320884,0,0,1798320890,55,'whole',1.0);
INSERT INTO "holdings" VALUES(34,1709953205,0,0,1709956805,36,'whole',1.0);
INSERT INTO "holdings" VALUES(37,1709953205,0,0,1709956805,36,'whole',1.0);
INSERT INTO "holdings" VALUES(39,1709953205,0,0,1709956805,11,'whole',1.0);
INSERT INTO "holdings" VALUES(41,1709953205,0,0,1709956805,36,'whole',1.0);
INSERT INTO "holdings" VALUES(43,1709953205,0,0,1709956805,30,'hami',0.25);
INSERT INTO "holdings" VALUES(45,1709953215,0,0,1709956815,11,'whole',1.0);
INSERT INTO "holdings" VALUES(47,1709960405,0,0,1709964005,36,'whole',1.0);
INSERT INTO "holdings" VALUES(48,1709953200,0,0,1709953200,36,'whole',1.0);
INSERT INTO "holdings" VALUES(50,1709953205,0,0,1709956805,36,'whole',2.0);
INSERT INTO "holdings" VALUES(57,1798320885,0,0,1798320890,28,'hami',0.125);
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
INSERT INTO "jobs" VALUES(33,0,'default','v1','Pod','measured','51ed0801-5931-43cd-a225-cd68d6484f34',1,'','','','{}',1798320884,'',NULL,'',NULL,0,2,1798320884,1798320890,1,1,1,0,0,0,6.0,1798320884,1798320884,1798320884,1798320890,1798320884,NULL,'',NULL,3,'',0,0,0.0);
INSERT INTO "jobs" VALUES(35,0,'default','v1','Pod','evicted','6c862581-82db-4de9-b726-aae57b7821ec',1,'','','','{}',1709953200,'',NULL,'',NULL,0,3,1709953200,1709956805,1,1,1,0,0,0,3600.0,1709953200,1709953205,1709953230,1709956805,NULL,NULL,'',1709956805,3,'Evicted',0,0,0.0);
INSERT INTO "jobs" VALUES(38,0,'default','v1','Pod','late','56004919-c412-45c6-b44e-2e4201b6b0ce',1,'','','','{}',1709953200,'',NULL,'',NULL,0,5,1709953200,1709956805,1,1,1,0,0,0,3600.0,1709953200,1709953205,1709953230,1709956805,NULL,NULL,'',1709956805,5,'DeadlineExceeded',0,0,0.0);
INSERT INTO "jobs" VALUES(40,0,'default','v1','Pod','no-model','130104be-84d3-429a-ab18-764670649746',1,'','','','{}',1709953200,'',NULL,'',NULL,0,2,1709953200,1709956805,1,1,1,0,0,0,3600.0,1709953200,1709953205,1709953230,1709956805,1709953200,NULL,'',NULL,3,'',0,0,0.0);
INSERT INTO "jobs" VALUES(42,0,'default','v1','Pod','oom','26fcbd03-cf96-4212-8d18-306a15570515',1,'','','','{}',1709953200,'',NULL,'',NULL,0,3,1709953200,1709956805,1,1,1,0,0,0,3600.0,1709953200,1709953205,1709953230,1709956805,NULL,NULL,'',1709956805,3,'OOMKilled',0,0,0.0);
INSERT INTO "jobs" VALUES(44,0,'default','v1','Pod','quarter','89c6822d-64e4-424b-aa67-ce79ce86813e',1,'','','','{}',1709953200,'',NULL,'',NULL,0,2,1709953200,1709956805,1,1,1,0,0,0,900.0,1709953200,1709953205,1709953230,1709956805,1709953200,NULL,'',NULL,3,'',0,0,0.0);
INSERT INTO "jobs" VALUES(46,0,'default','batch/v1','Job','retried','e73c46d1-db1b-4b05-b2f4-7b63db95f82a',1,'','','','{"batch.kubernetes.io/controller-uid":"e73c46d1-db1b-4b05-b2f4-7b63db95f82a","batch.kubernetes.io/job-name":"retried","controller-uid":"e73c46d1-db1b-4b05-b2f4-7b63db95f82a","job-name":"retried"}',1709953200,'',2,'',NULL,1798320884,2,1709953200,1709964005,1,1,2,0,0,0,7200.0,1709953210,1709953215,1709953240,1709964005,1709960400,NULL,'',1709956815,3,'Error',0,0,0.0);
INSERT INTO "jobs" VALUES(49,0,'default','v1','Pod','silent','8c7e9649-2966-404f-8e41-3737bfd30d55',1,'','','','{}',1709953200,'',NULL,'',NULL,0,2,1709953200,1709953200,1,1,1,0,0,1,0.0,1709953200,1709953200,1709953200,1709953200,1709953200,NULL,'',NULL,3,'',0,0,0.0);
INSERT INTO "jobs" VALUES(51,0,'vision','v1','Pod','train','9a3c946d-5624-4a3c-8544-2cb623e41cc2',1,'order-17','','','{"team":"ml","xpuview/job-id":"order-17"}',1709953200,'',NULL,'',NULL,0,2,1709953200,1709956805,1,1,1,0,0,0,7200.0,1709953200,1709953205,1709953230,1709956805,1709953200,NULL,'',NULL,3,'',0,0,0.0);
INSERT INTO "jobs" VALUES(58,0,'default','v1','Pod','serving','155ed790-f276-469f-ad66-099b3093cc34',1,'','','','{}',1798320885,'',NULL,'',NULL,0,4,1798320885,1798320890,1,1,1,0,0,0,0.625,1798320885,1798320885,1798320885,1798320890,NULL,1798320885,'',NULL,3,'',0,0,0.0);
CREATE TABLE meters (
  pod INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  meter TEXT NOT NULL);
CREATE TABLE migrations (version INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
CREATE TABLE models (
  id INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  vendor TEXT NOT NULL,
  model TEXT NOT NULL,
  UNIQUE (cluster, vendor, model));
INSERT INTO "models" VALUES(2,0,'nvidia','NVIDIA A10');
INSERT INTO "models" VALUES(8,0,'nvidia','');
INSERT INTO "models" VALUES(14,0,'nvidia','NVIDIA H100 80GB HBM3');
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
INSERT INTO "nodes" VALUES(1,0,'a10','be55af04-b8e4-41f9-9dd4-664b627815a6',1,7,1,1798320888,NULL,1709953200);
INSERT INTO "nodes" VALUES(7,0,'bare','ee312f4e-e507-449a-a225-e6576ad30ebf',1,2,1,1798320884,NULL,1709953205);
INSERT INTO "nodes" VALUES(13,0,'dra','f69c0eb4-a378-4249-9fe4-76fe093c6a3f',1,2,0,1798320884,NULL,NULL);
INSERT INTO "nodes" VALUES(21,0,'measured','d7100e0e-99c0-48ea-997d-46da811bb49f',1,2,1,1798320884,NULL,1798320884);
INSERT INTO "nodes" VALUES(25,0,'shared','7c9336ee-b354-4ab4-838e-6eecb8dfa0c2',1,2,0,1798320884,NULL,1709953205);
CREATE TABLE observed (
  cluster BIGINT NOT NULL,
  until BIGINT NOT NULL,
  since BIGINT NOT NULL,
  PRIMARY KEY (cluster, until)) WITHOUT ROWID;
INSERT INTO "observed" VALUES(0,1798320893,1798320884);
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
INSERT INTO "outbox" VALUES(67,0,'msg_cf526399ac4e545fb54a1e5d1a981f54','job/33','https://billing.example.com/','job.ended',0,1798320890,1798320893,2,'{"id":"51ed0801-5931-43cd-a225-cd68d6484f34","status":"COMPLETED","delayTime":0,"executionTime":6000,"workerId":"default/measured","gpuType":"NVIDIA A10","gpus":[{"node":"measured","uuid":"GPU-ea9eb6fc-9d33-5960-8a59-f8e40bc10cc1","model":"NVIDIA A10","share":1,"index":1,"vendor":"nvidia","rawModel":null,"memoryTotalBytes":25769803776,"driver":"570.86.15","scheme":"whole","pod":"measured","meanBusy":0.75,"busyOf":"pod","peakMemoryBytes":8589934592,"memoryOf":"pod"}],"estimated":false,"namespace":"default","name":"measured","kind":"Pod","apiVersion":"v1","uid":"51ed0801-5931-43cd-a225-cd68d6484f34","jobId":null,"cronJob":null,"queue":null,"labels":{},"createdAt":"2026-12-26T21:34:44Z","startedAt":"2026-12-26T21:34:44Z","endedAt":"2026-12-26T21:34:50Z","cardHours":0.001667,"attemptCount":1,"attempts":[{"pod":"measured","podUid":"51ed0801-5931-43cd-a225-cd68d6484f34","node":"measured","status":"COMPLETED","error":null,"restarts":0,"createdAt":"2026-12-26T21:34:44Z","scheduledAt":"2026-12-26T21:34:44Z","startedAt":"2026-12-26T21:34:44Z","endedAt":"2026-12-26T21:34:50Z","estimated":false,"replaced":false,"labels":{},"gpus":[{"node":"measured","uuid":"GPU-ea9eb6fc-9d33-5960-8a59-f8e40bc10cc1","model":"NVIDIA A10","share":1,"index":1,"vendor":"nvidia","rawModel":null,"memoryTotalBytes":25769803776,"driver":"570.86.15","scheme":"whole","pod":"measured","meanBusy":0.75,"busyOf":"pod","peakMemoryBytes":8589934592,"memoryOf":"pod"}]}]}');
INSERT INTO "outbox" VALUES(68,0,'msg_800aef1767f261c0745d58eade30a04b','job/58','https://billing.example.com/','job.ended',0,1798320890,1798320894,2,'{"id":"155ed790-f276-469f-ad66-099b3093cc34","status":"CANCELLED","delayTime":0,"executionTime":5000,"workerId":"default/serving","gpuType":"NVIDIA A10","gpus":[{"node":"shared","uuid":"GPU-s0","model":"NVIDIA A10","share":0.125,"index":0,"vendor":"nvidia","rawModel":"NVIDIA-NVIDIA A10","memoryTotalBytes":25769803776,"driver":null,"scheme":"hami","pod":"serving","meanBusy":null,"busyOf":null,"peakMemoryBytes":null,"memoryOf":null}],"estimated":false,"namespace":"default","name":"serving","kind":"Pod","apiVersion":"v1","uid":"155ed790-f276-469f-ad66-099b3093cc34","jobId":null,"cronJob":null,"queue":null,"labels":{},"createdAt":"2026-12-26T21:34:45Z","startedAt":"2026-12-26T21:34:45Z","endedAt":"2026-12-26T21:34:50Z","cardHours":0.000174,"attemptCount":1,"attempts":[{"pod":"serving","podUid":"155ed790-f276-469f-ad66-099b3093cc34","node":"shared","status":"CANCELLED","error":null,"restarts":0,"createdAt":"2026-12-26T21:34:45Z","scheduledAt":"2026-12-26T21:34:45Z","startedAt":"2026-12-26T21:34:45Z","endedAt":"2026-12-26T21:34:50Z","estimated":false,"replaced":false,"labels":{},"gpus":[{"node":"shared","uuid":"GPU-s0","model":"NVIDIA A10","share":0.125,"index":0,"vendor":"nvidia","rawModel":"NVIDIA-NVIDIA A10","memoryTotalBytes":25769803776,"driver":null,"scheme":"hami","pod":"serving","meanBusy":null,"busyOf":null,"peakMemoryBytes":null,"memoryOf":null}]}]}');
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
INSERT INTO "pods" VALUES(32,0,33,'default','measured','51ed0801-5931-43cd-a225-cd68d6484f34','','{}','measured',2,'',0,1798320884,1798320884,1798320884,1798320884,1798320890,0,0,1798320890,'',1.0,1798320884,6.0,'[1798320890,1798320884,1798320890,6,4500,0,0,[["GPU-ea9eb6fc-9d33-5960-8a59-f8e40bc10cc1",1,4.5,6,8589934592,0,0]]]');
INSERT INTO "pods" VALUES(34,0,35,'default','evicted','6c862581-82db-4de9-b726-aae57b7821ec','','{}','a10',3,'Evicted',0,1709953200,1709953200,1709953205,1709953230,1709956805,0,0,1798320884,'',1.0,1709953205,3600.0,'');
INSERT INTO "pods" VALUES(37,0,38,'default','late','56004919-c412-45c6-b44e-2e4201b6b0ce','','{}','a10',5,'DeadlineExceeded',0,1709953200,1709953200,1709953205,1709953230,1709956805,0,0,1798320884,'',1.0,1709953205,3600.0,'');
INSERT INTO "pods" VALUES(39,0,40,'default','no-model','130104be-84d3-429a-ab18-764670649746','','{}','bare',2,'',0,1709953200,1709953200,1709953205,1709953230,1709956805,0,0,1798320884,'',1.0,1709953205,3600.0,'');
INSERT INTO "pods" VALUES(41,0,42,'default','oom','26fcbd03-cf96-4212-8d18-306a15570515','','{}','a10',3,'OOMKilled',0,1709953200,1709953200,1709953205,1709953230,1709956805,0,0,1798320884,'',1.0,1709953205,3600.0,'');
INSERT INTO "pods" VALUES(43,0,44,'default','quarter','89c6822d-64e4-424b-aa67-ce79ce86813e','','{}','shared',2,'',0,1709953200,1709953200,1709953205,1709953230,1709956805,0,0,1798320884,'',0.25,1709953205,900.0,'');
INSERT INTO "pods" VALUES(45,0,46,'default','retried-a','ca4740de-75cd-4084-a231-697670737fba','','{}','bare',3,'Error',0,1709953210,1709953210,1709953215,1709953240,1709956815,0,0,1798320884,'',1.0,1709953215,3600.0,'');
INSERT INTO "pods" VALUES(47,0,46,'default','retried-b','1330405a-cc76-4718-9d26-aeabc451274e','','{}','a10',2,'',0,1709960400,1709960400,1709960405,1709960430,1709964005,0,0,1798320884,'',1.0,1709960405,3600.0,'');
INSERT INTO "pods" VALUES(48,0,49,'default','silent','8c7e9649-2966-404f-8e41-3737bfd30d55','','{}','a10',2,'',0,1709953200,1709953200,1709953200,1709953200,1709953200,0,1,1798320884,'',1.0,1709953200,0.0,'');
INSERT INTO "pods" VALUES(50,0,51,'vision','train','9a3c946d-5624-4a3c-8544-2cb623e41cc2','order-17','{"team":"ml","xpuview/job-id":"order-17"}','a10',2,'',0,1709953200,1709953200,1709953205,1709953230,1709956805,0,0,1798320884,'',2.0,1709953205,7200.0,'');
INSERT INTO "pods" VALUES(57,0,58,'default','serving','155ed790-f276-469f-ad66-099b3093cc34','','{}','shared',4,'',0,1798320885,1798320885,1798320885,1798320885,1798320890,0,0,1798320890,'',0.125,1798320885,0.625,'');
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
INSERT INTO "requests" VALUES(0,'req-1','default',1,57,2,'',1798320885000,1798320885100,1798320885350,1798320885,0);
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
INSERT INTO "stocks" VALUES(3,0,1,2,1709949600,1798320884,8,0,0.0,1);
INSERT INTO "stocks" VALUES(4,0,1,2,1798320884,1798320885,8,0,0.0,0);
INSERT INTO "stocks" VALUES(9,0,7,8,1709949600,1798320884,2,0,0.0,1);
INSERT INTO "stocks" VALUES(10,0,7,8,1798320884,253402300799,2,0,0.0,0);
INSERT INTO "stocks" VALUES(15,0,13,14,1709949600,1798320884,2,0,0.0,1);
INSERT INTO "stocks" VALUES(16,0,13,14,1798320884,253402300799,2,0,0.0,0);
INSERT INTO "stocks" VALUES(26,0,25,2,1709949600,1798320884,2,0,0.0,1);
INSERT INTO "stocks" VALUES(27,0,25,2,1798320884,253402300799,2,0,0.0,0);
INSERT INTO "stocks" VALUES(52,0,21,2,1798320884,253402300799,2,0,0.0,0);
INSERT INTO "stocks" VALUES(59,0,1,2,1798320885,1798320887,7,1,0.0,0);
INSERT INTO "stocks" VALUES(62,0,1,2,1798320887,1798320888,7,0,0.0,0);
INSERT INTO "stocks" VALUES(64,0,1,2,1798320888,253402300799,6,1,0.0,0);
CREATE TABLE tags (
  id INTEGER PRIMARY KEY,
  cluster BIGINT NOT NULL,
  digest BIGINT NOT NULL,
  until BIGINT NOT NULL,
  queue TEXT NOT NULL,
  labels TEXT NOT NULL);
INSERT INTO "tags" VALUES(69,0,-3750763034362895579,1798407284,'','{}');
INSERT INTO "tags" VALUES(70,0,-7177734381027067762,1798407284,'','{"team":"ml","xpuview/job-id":"?"}');
INSERT INTO "tags" VALUES(71,0,4571435100281235943,1798407284,'','{"batch.kubernetes.io/controller-uid":"?","batch.kubernetes.io/job-name":"?","controller-uid":"?","job-name":"?"}');
CREATE TABLE usage_days (
  pod BIGINT NOT NULL,
  since BIGINT NOT NULL,
  cluster BIGINT NOT NULL,
  until BIGINT NOT NULL,
  measured_before BIGINT NOT NULL,
  busy_ms_before BIGINT NOT NULL,
  stretches TEXT NOT NULL,
  PRIMARY KEY (pod, since)) WITHOUT ROWID;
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
COMMIT;
