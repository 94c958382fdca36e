CREATE TABLE card_spans (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    node bigint NOT NULL,
    card bigint NOT NULL,
    number bigint NOT NULL,
    presence bigint,
    since bigint NOT NULL,
    until bigint NOT NULL,
    retired_by text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE cards (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    node bigint NOT NULL,
    uuid_key text NOT NULL COLLATE pg_catalog."C",
    uuid text NOT NULL COLLATE pg_catalog."C",
    card_index bigint,
    vendor text NOT NULL COLLATE pg_catalog."C",
    model text NOT NULL COLLATE pg_catalog."C",
    raw_model text NOT NULL COLLATE pg_catalog."C",
    memory_bytes bigint,
    driver text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE charges (
    node bigint NOT NULL,
    length_class bigint NOT NULL,
    until bigint NOT NULL,
    pod bigint NOT NULL,
    slot bigint NOT NULL,
    since bigint NOT NULL,
    model bigint NOT NULL,
    namespace text NOT NULL COLLATE pg_catalog."C",
    tags bigint NOT NULL,
    share double precision,
    is_estimate bigint NOT NULL,
    measured_seconds double precision,
    busy_seconds double precision,
    is_unnamed bigint NOT NULL,
    cluster bigint NOT NULL
);
CREATE TABLE clusters (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    last_id bigint NOT NULL,
    first_observed bigint,
    dropped_until bigint
);
CREATE TABLE deletions (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    order_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    ordered_by text NOT NULL COLLATE pg_catalog."C",
    dry_run bigint NOT NULL,
    item text NOT NULL COLLATE pg_catalog."C",
    tags text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    warning text NOT NULL COLLATE pg_catalog."C",
    size_bytes bigint,
    freed_bytes bigint,
    done bigint NOT NULL
);
CREATE TABLE faults (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    node_uid text NOT NULL COLLATE pg_catalog."C",
    node_ip text NOT NULL COLLATE pg_catalog."C",
    vendor text NOT NULL COLLATE pg_catalog."C",
    uuid text NOT NULL COLLATE pg_catalog."C",
    address text NOT NULL COLLATE pg_catalog."C",
    minor bigint,
    card_index bigint,
    device text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    code text NOT NULL COLLATE pg_catalog."C",
    level bigint NOT NULL,
    details text NOT NULL COLLATE pg_catalog."C",
    pid bigint,
    namespace text NOT NULL COLLATE pg_catalog."C",
    pod text NOT NULL COLLATE pg_catalog."C",
    pod_uid text NOT NULL COLLATE pg_catalog."C",
    container text NOT NULL COLLATE pg_catalog."C",
    hold bigint NOT NULL,
    cleared bigint,
    cleared_by text NOT NULL COLLATE pg_catalog."C",
    since bigint NOT NULL,
    until bigint NOT NULL,
    matters_until bigint NOT NULL
);
CREATE TABLE holdings (
    pod bigint NOT NULL,
    since bigint NOT NULL,
    slot bigint NOT NULL,
    cluster bigint NOT NULL,
    until bigint NOT NULL,
    card bigint NOT NULL,
    scheme text NOT NULL COLLATE pg_catalog."C",
    share double precision
);
CREATE TABLE jobs (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    namespace text NOT NULL COLLATE pg_catalog."C",
    api_version text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    uid text NOT NULL COLLATE pg_catalog."C",
    is_confirmed bigint NOT NULL,
    id_label text NOT NULL COLLATE pg_catalog."C",
    schedule text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    labels text NOT NULL COLLATE pg_catalog."C",
    created bigint,
    webhook text NOT NULL COLLATE pg_catalog."C",
    said_state bigint,
    said_reason text NOT NULL COLLATE pg_catalog."C",
    said_ended bigint,
    said_at bigint NOT NULL,
    state bigint NOT NULL,
    since bigint NOT NULL,
    until bigint NOT NULL,
    has_started bigint NOT NULL,
    endings bigint NOT NULL,
    pods bigint NOT NULL,
    queued bigint NOT NULL,
    running bigint NOT NULL,
    estimates bigint NOT NULL,
    card_seconds double precision,
    first_created bigint,
    first_scheduled bigint,
    first_started bigint,
    last_ended bigint,
    last_completed bigint,
    last_cancelled bigint,
    cancel_reason text NOT NULL COLLATE pg_catalog."C",
    retry_from bigint,
    failure bigint NOT NULL,
    failure_reason text NOT NULL COLLATE pg_catalog."C",
    dropped_pods bigint NOT NULL,
    dropped_estimates bigint NOT NULL,
    dropped_card_seconds double precision
);
CREATE TABLE memberships (
    cluster bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    until bigint NOT NULL,
    since bigint NOT NULL,
    group_name text NOT NULL COLLATE pg_catalog."C",
    node_uid text NOT NULL COLLATE pg_catalog."C",
    seen bigint NOT NULL,
    matters_until bigint NOT NULL
);
CREATE TABLE meters (
    pod bigint NOT NULL,
    cluster bigint NOT NULL,
    meter text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE migrations (
    version bigint NOT NULL
);
CREATE TABLE models (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    vendor text NOT NULL COLLATE pg_catalog."C",
    model text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE nodes (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    uid text NOT NULL COLLATE pg_catalog."C",
    is_present bigint NOT NULL,
    expected bigint NOT NULL,
    counts_units bigint NOT NULL,
    seen bigint,
    replaced bigint,
    first_held bigint
);
CREATE TABLE observed (
    cluster bigint NOT NULL,
    until bigint NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE outbox (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    message text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL COLLATE pg_catalog."C",
    is_own bigint NOT NULL,
    created bigint NOT NULL,
    due bigint NOT NULL,
    tries bigint NOT NULL,
    body text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE pods (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    job bigint NOT NULL,
    namespace text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    uid text NOT NULL COLLATE pg_catalog."C",
    id_label text NOT NULL COLLATE pg_catalog."C",
    labels text NOT NULL COLLATE pg_catalog."C",
    node text NOT NULL COLLATE pg_catalog."C",
    state bigint NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C",
    restarts bigint NOT NULL,
    born bigint NOT NULL,
    created bigint,
    scheduled bigint,
    started bigint,
    ended bigint,
    is_open bigint NOT NULL,
    is_estimate bigint NOT NULL,
    seen bigint NOT NULL,
    former_kind text NOT NULL COLLATE pg_catalog."C",
    share double precision,
    share_since bigint,
    card_seconds double precision,
    meter text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE requests (
    cluster bigint NOT NULL,
    request text NOT NULL COLLATE pg_catalog."C",
    namespace text NOT NULL COLLATE pg_catalog."C",
    attempt bigint NOT NULL,
    worker bigint NOT NULL,
    state bigint NOT NULL,
    error text NOT NULL COLLATE pg_catalog."C",
    queued_ms bigint,
    started_ms bigint,
    ended_ms bigint,
    told bigint NOT NULL,
    announced bigint NOT NULL
);
CREATE TABLE stocks (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    node bigint NOT NULL,
    model bigint NOT NULL,
    since bigint NOT NULL,
    until bigint NOT NULL,
    total bigint NOT NULL,
    missing bigint NOT NULL,
    unavailable double precision NOT NULL,
    is_backdated bigint NOT NULL
);
CREATE TABLE tags (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    digest bigint NOT NULL,
    until bigint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    labels text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE usage_days (
    pod bigint NOT NULL,
    since bigint NOT NULL,
    cluster bigint NOT NULL,
    until bigint NOT NULL,
    measured_before bigint NOT NULL,
    busy_ms_before bigint NOT NULL,
    stretches text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE violations (
    id bigint NOT NULL,
    cluster bigint NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    since bigint NOT NULL,
    until bigint NOT NULL
);
CREATE TABLE witnesses (
    fault bigint NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    cluster bigint NOT NULL,
    form bigint NOT NULL,
    lasts bigint NOT NULL,
    is_dated bigint NOT NULL,
    since bigint NOT NULL,
    until bigint NOT NULL,
    repeats bigint NOT NULL,
    boot text NOT NULL COLLATE pg_catalog."C",
    mark bigint
);
INSERT INTO card_spans VALUES (6, 0, 1, 5, 2, 0, 1709956800, 253402300799, '');
INSERT INTO cards VALUES (5, 0, 1, '', '', NULL, 'nvidia', 'NVIDIA A10', '', NULL, '');
INSERT INTO cards VALUES (10, 0, 1, '', '', NULL, 'nvidia', 'NVIDIA A10', 'NVIDIA-A10', NULL, '');
INSERT INTO charges VALUES (1, 0, 1709964000, 7, 0, 1709953200, 2, 'vision', 13, 2, 0, 0, 0, 1, 0);
INSERT INTO clusters VALUES (0, 'default', 13, 1709956800, NULL);
INSERT INTO holdings VALUES (7, 1709953200, 0, 0, 1709964000, 10, 'whole', 2);
INSERT INTO jobs VALUES (8, 0, 'vision', 'v1', 'Pod', 'train', '0000-uid-train', 1, 'order-17', '', '', '{"xpuview/job-id":"order-17"}', 1709953200, '', NULL, '', NULL, 0, 2, 1709953200, 1709964000, 1, 1, 1, 0, 0, 0, 21600, 1709953200, 1709953200, 1709953200, 1709964000, 1709953200, NULL, '', NULL, 3, '', 0, 0, 0);
INSERT INTO memberships VALUES (0, 'a10', 1709956800, -62135596800, 'red', 'uid-a10', 1709956800, 1709956800);
INSERT INTO memberships VALUES (0, 'a10', 1709960400, 1709956800, '', 'uid-a10', -62135596800, 1709960400);
INSERT INTO memberships VALUES (0, 'a10', 253402300799, 1709960400, 'blue', 'uid-a10', 1709960400, 253402300799);
INSERT INTO migrations VALUES (1);
INSERT INTO migrations VALUES (2);
INSERT INTO migrations VALUES (3);
INSERT INTO models VALUES (2, 0, 'nvidia', 'NVIDIA A10');
INSERT INTO nodes VALUES (1, 0, 'a10', 'uid-a10', 1, 2, 1, 1709967600, NULL, 1709953200);
INSERT INTO observed VALUES (0, 1709956800, 1709956800);
INSERT INTO observed VALUES (0, 1709960400, 1709960400);
INSERT INTO observed VALUES (0, 1709967600, 1709967600);
INSERT INTO outbox VALUES (12, 0, 'msg_603f7ded6e55327b3c9ce69c4c47d0ef', 'violation 11', 'http://127.0.0.1:41161/', 'violation.opened', 0, 1798545304, 1798545305, 1, '{"group":"blue","type":"foreign-namespace","namespace":"vision","job":{"name":"train","kind":"Pod","apiVersion":"v1","uid":"0000-uid-train","cronJob":null,"confirmed":true},"pod":null,"node":"a10","limit":null,"actual":null,"since":"2024-03-09T03:00:00Z","message":"Pod vision/train holds cards of group blue, which is not open to its namespace"}');
INSERT INTO pods VALUES (7, 0, 8, 'vision', 'train', '0000-uid-train', 'order-17', '{"xpuview/job-id":"order-17"}', 'a10', 2, '', 0, 1709953200, 1709953200, 1709953200, 1709953200, 1709964000, 0, 0, 1709967600, '', 2, 1709953200, 21600, '');
INSERT INTO stocks VALUES (3, 0, 1, 2, 1709944200, 1709956800, 2, 0, 0, 1);
INSERT INTO stocks VALUES (4, 0, 1, 2, 1709956800, 253402300799, 2, 0, 0, 0);
INSERT INTO tags VALUES (9, 0, -3750763034362895579, 1798631703, '', '{}');
INSERT INTO tags VALUES (13, 0, -2778509630238755530, 1798631704, '', '{"xpuview/job-id":"?"}');
INSERT INTO violations VALUES (11, 0, 'blue/foreign-namespace//Pod/vision/train@0000-uid-train', 'Pod vision/train holds cards of group blue, which is not open to its namespace', 1798545304, 253402300799);
ALTER TABLE ONLY card_spans
    ADD CONSTRAINT card_spans_pkey PRIMARY KEY (id);
ALTER TABLE ONLY cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (id);
ALTER TABLE ONLY charges
    ADD CONSTRAINT charges_pkey PRIMARY KEY (node, length_class, until, pod, slot);
ALTER TABLE ONLY clusters
    ADD CONSTRAINT clusters_name_key UNIQUE (name);
ALTER TABLE ONLY clusters
    ADD CONSTRAINT clusters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY deletions
    ADD CONSTRAINT deletions_cluster_node_order_id_name_key UNIQUE (cluster, node, order_id, name);
ALTER TABLE ONLY deletions
    ADD CONSTRAINT deletions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY faults
    ADD CONSTRAINT faults_pkey PRIMARY KEY (id);
ALTER TABLE ONLY holdings
    ADD CONSTRAINT holdings_pkey PRIMARY KEY (pod, since, slot);
ALTER TABLE ONLY jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY memberships
    ADD CONSTRAINT memberships_pkey PRIMARY KEY (cluster, node, until);
ALTER TABLE ONLY meters
    ADD CONSTRAINT meters_pkey PRIMARY KEY (pod);
ALTER TABLE ONLY migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY models
    ADD CONSTRAINT models_cluster_vendor_model_key UNIQUE (cluster, vendor, model);
ALTER TABLE ONLY models
    ADD CONSTRAINT models_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nodes
    ADD CONSTRAINT nodes_cluster_name_key UNIQUE (cluster, name);
ALTER TABLE ONLY nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY observed
    ADD CONSTRAINT observed_pkey PRIMARY KEY (cluster, until);
ALTER TABLE ONLY outbox
    ADD CONSTRAINT outbox_message_key UNIQUE (message);
ALTER TABLE ONLY outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY pods
    ADD CONSTRAINT pods_pkey PRIMARY KEY (id);
ALTER TABLE ONLY requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (cluster, request, namespace, attempt);
ALTER TABLE ONLY stocks
    ADD CONSTRAINT stocks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tags
    ADD CONSTRAINT tags_pkey PRIMARY KEY (id);
ALTER TABLE ONLY usage_days
    ADD CONSTRAINT usage_days_pkey PRIMARY KEY (pod, since);
ALTER TABLE ONLY violations
    ADD CONSTRAINT violations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY witnesses
    ADD CONSTRAINT witnesses_pkey PRIMARY KEY (fault, source);
CREATE INDEX card_spans_by_node ON card_spans USING btree (node, until);
CREATE INDEX card_spans_missing ON card_spans USING btree (cluster, until) WHERE (presence = 1);
CREATE INDEX cards_by_node ON cards USING btree (node, uuid);
CREATE INDEX cards_by_uuid ON cards USING btree (cluster, uuid_key);
CREATE INDEX deletions_by_time ON deletions USING btree (cluster, done, id);
CREATE INDEX faults_by_kind ON faults USING btree (cluster, node, kind, code, id);
CREATE INDEX faults_by_node ON faults USING btree (cluster, node, matters_until);
CREATE INDEX faults_by_time ON faults USING btree (cluster, matters_until);
CREATE INDEX jobs_by_label ON jobs USING btree (cluster, id_label, id) WHERE (id_label <> ''::text);
CREATE INDEX jobs_by_name ON jobs USING btree (cluster, name, namespace, id);
CREATE INDEX jobs_by_time ON jobs USING btree (cluster, since, id, until, state, namespace);
CREATE UNIQUE INDEX jobs_by_uid ON jobs USING btree (cluster, uid, namespace) WHERE (uid <> ''::text);
CREATE INDEX jobs_open ON jobs USING btree (cluster, since, id) WHERE (state < 2);
CREATE INDEX memberships_by_group ON memberships USING btree (cluster, group_name, matters_until);
CREATE INDEX outbox_by_subject ON outbox USING btree (subject, url, id);
CREATE INDEX outbox_by_url ON outbox USING btree (cluster, url, id, due, created);
CREATE INDEX pods_by_end ON pods USING btree (cluster, ended);
CREATE INDEX pods_by_job ON pods USING btree (job, is_open, born, id);
CREATE INDEX pods_by_label ON pods USING btree (cluster, id_label, job, namespace) WHERE (id_label <> ''::text);
CREATE INDEX pods_by_name ON pods USING btree (cluster, name, namespace, id);
CREATE UNIQUE INDEX pods_by_uid ON pods USING btree (cluster, uid);
CREATE INDEX requests_by_time ON requests USING btree (cluster, told);
CREATE INDEX requests_open ON requests USING btree (worker) WHERE (state < 2);
CREATE INDEX stocks_by_node ON stocks USING btree (node, until);
CREATE INDEX tags_by_digest ON tags USING btree (cluster, digest);
CREATE INDEX tags_by_use ON tags USING btree (cluster, until);
CREATE INDEX violations_by_end ON violations USING btree (cluster, until, subject);
CREATE TABLE leaders (
    cluster bigint NOT NULL,
    term bigint NOT NULL,
    url text NOT NULL COLLATE pg_catalog."C",
    secret text NOT NULL COLLATE pg_catalog."C",
    certificate_digest text NOT NULL COLLATE pg_catalog."C",
    renewed timestamp with time zone NOT NULL,
    watched timestamp with time zone NOT NULL,
    followed timestamp with time zone NOT NULL,
    database_start timestamp with time zone NOT NULL
);
INSERT INTO leaders VALUES (0, 1, '', '', '', '2024-03-09 12:49:07.111666+00', '2024-03-09 12:49:17.048039+00', '1970-01-01 00:00:00+00', '2024-03-09 12:49:14.651958+00');
ALTER TABLE ONLY leaders
    ADD CONSTRAINT leaders_pkey PRIMARY KEY (cluster);
