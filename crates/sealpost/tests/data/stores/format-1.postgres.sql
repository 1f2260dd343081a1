-- {"audit":["api_key.created","workspace.created","event_type.created","workspace.created","endpoint.created","endpoint.created","replay.created","endpoint.secret_rotated"],"finished":"01a2e9cf-0f89-7000-b143-d36d4fc03ebf","key":"sp_aSrpwK0cKX8rewtESrBDL06_aWBw6xHePr_G3WH1ihA","public_key":"whpk_f4d2b/wiWDjSy01iCOlJ3e9hPJampEH6CZg1eop5VZ0=","secrets":["whsec_uptyA9yOYgfade6TtEQQtxFjI1zN9KzNAvx7WptBXlQ=","whsec_F5jPCbCNR51dgjwra0b6ejvwKTHTBCcxXpfxc4MW12o="],"unfinished":"01a2e9cf-101b-7000-b8d5-323a6e3a5478"}
SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA sealpost;
CREATE TABLE sealpost.api_keys (
    name text NOT NULL COLLATE pg_catalog."C",
    hash bytea NOT NULL,
    scopes text NOT NULL COLLATE pg_catalog."C",
    workspace text COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    expires_at bigint,
    last_used_at bigint
);
CREATE TABLE sealpost.attempts (
    event bigint NOT NULL,
    endpoint bigint NOT NULL,
    number bigint NOT NULL,
    started_at bigint NOT NULL,
    duration_ms bigint NOT NULL,
    address bytea,
    response_status bigint,
    error_code text COLLATE pg_catalog."C",
    error_detail text COLLATE pg_catalog."C",
    response_excerpt bytea,
    internal bigint NOT NULL
);
CREATE TABLE sealpost.audit (
    seq bigint NOT NULL,
    created_at bigint NOT NULL,
    actor text NOT NULL COLLATE pg_catalog."C",
    address text COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    workspace text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    old_values text COLLATE pg_catalog."C",
    new_values text COLLATE pg_catalog."C"
);
CREATE TABLE sealpost.changes (
    number bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL
);
CREATE TABLE sealpost.deliveries (
    event bigint NOT NULL,
    endpoint bigint NOT NULL,
    status bigint NOT NULL,
    due_at bigint,
    version bigint NOT NULL,
    attempt_count bigint NOT NULL,
    spent bigint NOT NULL,
    once bigint NOT NULL,
    requested bigint NOT NULL,
    response_status bigint,
    error_code text COLLATE pg_catalog."C",
    opened_at bigint NOT NULL,
    changed_at bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    bytes bigint NOT NULL,
    created_at bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='100000');
CREATE TABLE sealpost.endpoints (
    seq bigint NOT NULL,
    nonce bigint NOT NULL,
    workspace text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL COLLATE pg_catalog."C",
    event_types text NOT NULL COLLATE pg_catalog."C",
    contact_emails text NOT NULL COLLATE pg_catalog."C",
    enabled bigint NOT NULL,
    format text NOT NULL COLLATE pg_catalog."C",
    sealed_secret bytea NOT NULL,
    public_key text COLLATE pg_catalog."C",
    sealed_previous bytea,
    overlap_until bigint NOT NULL,
    grace_until bigint NOT NULL,
    disabled_reason text COLLATE pg_catalog."C",
    disabled_at bigint,
    retry_client_errors bigint,
    external_id text COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    deleted_at bigint,
    search_text text NOT NULL COLLATE pg_catalog."C",
    type_count bigint NOT NULL
);
CREATE TABLE sealpost.event_tags (
    tag text NOT NULL COLLATE pg_catalog."C",
    event bigint NOT NULL
);
CREATE TABLE sealpost.event_types (
    name text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL COLLATE pg_catalog."C",
    sample bytea,
    high_volume bigint NOT NULL,
    hidden bigint NOT NULL,
    derived bigint NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE sealpost.events (
    seq bigint NOT NULL,
    nonce bigint NOT NULL,
    workspace text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    test bigint NOT NULL,
    instance_scope bigint NOT NULL,
    concerns bigint,
    deliver_at bigint,
    deliveries bigint NOT NULL,
    idempotency_key text COLLATE pg_catalog."C",
    digest bytea,
    tags text NOT NULL COLLATE pg_catalog."C",
    data bytea NOT NULL
);
ALTER TABLE ONLY sealpost.events ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE sealpost.head (
    last_seq bigint NOT NULL,
    last_change bigint NOT NULL,
    clock_lead_ms bigint NOT NULL
);
CREATE TABLE sealpost.health (
    endpoint bigint NOT NULL,
    since bigint,
    last_failure_at bigint NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C",
    announced bigint,
    gone bigint NOT NULL,
    failed bigint NOT NULL,
    failed_told_at bigint NOT NULL,
    recovered_at bigint
);
CREATE TABLE sealpost.master_keys (
    number bigint NOT NULL,
    sealed_check bytea NOT NULL
);
CREATE TABLE sealpost.members (
    workspace text NOT NULL COLLATE pg_catalog."C",
    member bigint NOT NULL,
    role text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE sealpost.nodes (
    id bigint NOT NULL,
    key_id bigint NOT NULL,
    fresh_until bigint NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE sealpost.replays (
    seq bigint NOT NULL,
    nonce bigint NOT NULL,
    endpoint bigint NOT NULL,
    which text NOT NULL COLLATE pg_catalog."C",
    since bigint NOT NULL,
    until bigint NOT NULL,
    types text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    reached bigint NOT NULL,
    deliveries bigint NOT NULL,
    created_at bigint NOT NULL,
    finished_at bigint
);
CREATE TABLE sealpost.rollups (
    hour bigint NOT NULL,
    endpoint bigint NOT NULL,
    attempts bigint NOT NULL,
    successes bigint NOT NULL,
    duration_ms bigint NOT NULL,
    first_attempts bigint NOT NULL,
    delay_ms bigint NOT NULL
);
CREATE TABLE sealpost.shards (
    shard bigint NOT NULL,
    node bigint NOT NULL
);
CREATE TABLE sealpost.store_format (
    version bigint NOT NULL,
    needs bigint NOT NULL
);
CREATE TABLE sealpost.tokens (
    hash bytea NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    holder bigint,
    api_key text COLLATE pg_catalog."C",
    workspace text COLLATE pg_catalog."C",
    role text COLLATE pg_catalog."C",
    actor text COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);
CREATE TABLE sealpost.users (
    seq bigint NOT NULL,
    nonce bigint NOT NULL,
    email text NOT NULL COLLATE pg_catalog."C",
    password_hash text COLLATE pg_catalog."C",
    role text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL
);
CREATE TABLE sealpost.workspaces (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    deleted_at bigint,
    purge bigint NOT NULL
);
CREATE TABLE sealpost.write_probe (
    filler bytea NOT NULL
);
INSERT INTO sealpost.api_keys VALUES ('tests', '\x8b45f8d0421ae879b586676aeabc656c01b53ae19a9cabb5d9ee35c92be2634e', 'publish,read,manage', NULL, 1799218990683, NULL, 1799218990912);
INSERT INTO sealpost.attempts VALUES (7369600987074560, 7369600987017216, 1, 1799218990991, 4, '\x7f000001', 204, NULL, NULL, NULL, 1);
INSERT INTO sealpost.attempts VALUES (7369600987672576, 7369600987017216, 1, 1799218991135, 4, '\x7f000001', 500, 'http_status', 'HTTP 500: the receiver failed to handle the request. Check its log.', '\x547279206c61746572', 1);
INSERT INTO sealpost.audit VALUES (7369600985837568, 1799218990683, 'command', NULL, 'api_key.created', '', 'tests', NULL, '{"expires_at":null,"last_used_at":null,"name":"tests","scopes":["publish","read","manage"],"workspace":null}');
INSERT INTO sealpost.audit VALUES (7369600986791936, 1799218990916, 'key:tests', '127.0.0.1', 'workspace.created', 'acme', 'acme', NULL, '{"deleted_at":null,"name":""}');
INSERT INTO sealpost.audit VALUES (7369600986828800, 1799218990925, 'key:tests', '127.0.0.1', 'event_type.created', '', 'order.paid', NULL, '{"derived":false,"description":"","hidden":false,"high_volume":false,"name":"order.paid","scope":"workspace"}');
INSERT INTO sealpost.audit VALUES (7369600986902528, 1799218990943, 'key:tests', '127.0.0.1', 'workspace.created', 'other', 'other', NULL, '{"deleted_at":null,"name":"Bücher"}');
INSERT INTO sealpost.audit VALUES (7369600986939393, 1799218990952, 'key:tests', '127.0.0.1', 'endpoint.created', 'other', '01a2e9cf-0f68-7000-9d8d-4534f46b4a42', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","origin":"{receiver}","overlap_until":null,"public_key":"whpk_f4d2b/wiWDjSy01iCOlJ3e9hPJampEH6CZg1eop5VZ0=","retry_client_errors":null,"scope":"workspace","signature":"ed25519","url":"{receiver}","workspace":"other"}');
INSERT INTO sealpost.audit VALUES (7369600987017217, 1799218990971, 'key:tests', '127.0.0.1', 'endpoint.created', 'acme', '01a2e9cf-0f7b-7000-9796-99395001386b', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","origin":"{receiver}","overlap_until":null,"public_key":null,"retry_client_errors":null,"scope":"workspace","signature":"hmac","url":"{receiver}","workspace":"acme"}');
INSERT INTO sealpost.audit VALUES (7369600987381761, 1799218991060, 'key:tests', '127.0.0.1', 'replay.created', 'acme', '01a2e9cf-0fd4-7000-8694-365506f3ee7a', NULL, '{"deliveries":0,"endpoint_id":"01a2e9cf-0f7b-7000-9796-99395001386b","finished_at":null,"progress":0.0,"reached":"2020-01-01T00:00:00.000Z","since":"2020-01-01T00:00:00.000Z","status":"running","types":[],"until":"2027-01-06T07:03:11.061Z","which":"undelivered"}');
INSERT INTO sealpost.audit VALUES (7369600987615232, 1799218991117, 'key:tests', '127.0.0.1', 'endpoint.secret_rotated', 'acme', '01a2e9cf-0f7b-7000-9796-99395001386b', NULL, '{"overlap_seconds":86400}');
INSERT INTO sealpost.changes VALUES (1, 'api_key', 'tests', 1799218990683);
INSERT INTO sealpost.changes VALUES (2, 'workspace', 'acme', 1799218990916);
INSERT INTO sealpost.changes VALUES (3, 'catalogue', '', 1799218990925);
INSERT INTO sealpost.changes VALUES (4, 'workspace', 'other', 1799218990943);
INSERT INTO sealpost.changes VALUES (5, 'endpoint', '7369600986939392', 1799218990952);
INSERT INTO sealpost.changes VALUES (6, 'endpoint', '7369600987017216', 1799218990971);
INSERT INTO sealpost.changes VALUES (7, 'endpoint', '7369600987017216', 1799218991117);
INSERT INTO sealpost.deliveries VALUES (7369600987074560, 7369600987017216, 3, NULL, 0, 1, 0, 0, 0, 204, NULL, 1799218990985, 1799218990995, 'order.paid', 11, 1799218990985);
INSERT INTO sealpost.deliveries VALUES (7369600987672576, 7369600987017216, 2, 1799218993224, 0, 1, 1, 0, 0, 500, 'http_status', 1799218991131, 1799218991139, 'order.paid', 15, 1799218991131);
INSERT INTO sealpost.endpoints VALUES (7369600986939392, 2129434292557400642, 'other', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', '\x8a59816182b81e8364533bfa4586fe8b2086664f954118a889785ed048c10cb1a4930cb001c84fbb3d6b49ff57b3be9dd6ece44c4dc4465b3791a1f702af1f3cfa6d71e5f14ba98595e557becf5d280a7b2ec0b6d2e8bb3742a7936b54e8353d32cd3b15e2ab4da3f3d71622236041e7c894c03233525e2dae', 'whpk_f4d2b/wiWDjSy01iCOlJ3e9hPJampEH6CZg1eop5VZ0=', NULL, 0, 0, NULL, NULL, NULL, NULL, 1799218990952, 1799218990952, NULL, '
{receiver}/hook', 1);
INSERT INTO sealpost.endpoints VALUES (7369600987017216, 1699714380813383787, 'acme', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', '\xf8a28968653d61a3ddc76f0eee49307740eb3839f004cf593b4676d661f6d410f80bacbb7eca0e8b597fc2a4bf5feeab5d59668e4e91590940539472bf589ea58e66c81c152f84ae57659a89eca9', NULL, '\x9ee469d5af86c23f025e7661ecfe3e3cd7948910ae4a6852e231233667648098a7a930b1a24491575793d035da8f824530818b573363133d9da8c8783aa6a9d09f40358185f9c8d855b4c8cf2f88', 7258118400000, 1799305391117, NULL, NULL, NULL, NULL, 1799218990971, 1799218991117, NULL, '
{receiver}/hook', 1);
INSERT INTO sealpost.event_tags VALUES ('person:1', 7369600987074560);
INSERT INTO sealpost.event_types VALUES ('order.paid', 'workspace', '', NULL, 0, 0, 0, 1799218990925);
INSERT INTO sealpost.events VALUES (7369600987074560, 3549913397740977855, 'acme', 'order.paid', 1799218990985, 0, 0, NULL, NULL, 1, 'once', '\x67380f1de3550103f898e03dfe5b3ba4f0e7379f02578b46455861be2d3d17bf', 'person:1', '\x7b226f72646572223a317d');
INSERT INTO sealpost.events VALUES (7369600987672576, 4095234662702142584, 'acme', 'order.paid', 1799218991131, 0, 0, NULL, NULL, 1, NULL, NULL, '', '\x7b226e616d65223a225a6fc3ab227d');
INSERT INTO sealpost.head VALUES (7369600987672576, 7, 0);
INSERT INTO sealpost.health VALUES (7369600987017216, 1799218991139, 1799218991139, 'HTTP 500', NULL, 0, 0, 0, NULL);
INSERT INTO sealpost.master_keys VALUES (0, '\x000000000000000000000000e33bea8c5475578c444f8c767f5c74e4');
INSERT INTO sealpost.replays VALUES (7369600987381760, 474063599597514362, 7369600987017216, 'undelivered', 1577836800000, 1799218991061, '', 'finished', 7369600987074560, 0, 1799218991060, 1799218991072);
INSERT INTO sealpost.rollups VALUES (499783, 7369600987017216, 2, 1, 8, 2, 10);
INSERT INTO sealpost.rollups VALUES (499783, -3839425709882972592, 2, 1, 8, 2, 10);
INSERT INTO sealpost.store_format VALUES (1, 1);
INSERT INTO sealpost.tokens VALUES ('\xc41b1d4748a18c96a23581d3310021844ad01a37c482af5c7102051ee92a6a39', 'set_up', NULL, NULL, NULL, NULL, NULL, 1799220790844);
INSERT INTO sealpost.workspaces VALUES ('acme', '', 1799218990916, NULL, 0);
INSERT INTO sealpost.workspaces VALUES ('other', 'Bücher', 1799218990943, NULL, 0);
ALTER TABLE ONLY sealpost.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY sealpost.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sealpost.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (event, endpoint, number);
ALTER TABLE ONLY sealpost.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sealpost.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sealpost.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (event, endpoint);
ALTER TABLE ONLY sealpost.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sealpost.event_tags
    ADD CONSTRAINT event_tags_pkey PRIMARY KEY (tag, event);
ALTER TABLE ONLY sealpost.event_types
    ADD CONSTRAINT event_types_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sealpost.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sealpost.health
    ADD CONSTRAINT health_pkey PRIMARY KEY (endpoint);
ALTER TABLE ONLY sealpost.master_keys
    ADD CONSTRAINT master_keys_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sealpost.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (workspace, member);
ALTER TABLE ONLY sealpost.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sealpost.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sealpost.rollups
    ADD CONSTRAINT rollups_pkey PRIMARY KEY (hour, endpoint);
ALTER TABLE ONLY sealpost.shards
    ADD CONSTRAINT shards_pkey PRIMARY KEY (shard);
ALTER TABLE ONLY sealpost.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY sealpost.users
    ADD CONSTRAINT users_email_key UNIQUE (email);
ALTER TABLE ONLY sealpost.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sealpost.workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (id);
CREATE INDEX audit_by_action ON sealpost.audit USING btree (action, seq);
CREATE INDEX audit_by_actor ON sealpost.audit USING btree (actor, seq);
CREATE INDEX audit_by_subject ON sealpost.audit USING btree (subject, seq);
CREATE INDEX audit_by_workspace ON sealpost.audit USING btree (workspace, seq);
CREATE INDEX deliveries_by_endpoint ON sealpost.deliveries USING btree (endpoint, event);
CREATE INDEX deliveries_by_status ON sealpost.deliveries USING btree (status, event, endpoint) WHERE ((status <> 0) AND (status <> 3));
CREATE INDEX deliveries_due ON sealpost.deliveries USING btree (endpoint, due_at, event) WHERE (due_at IS NOT NULL);
CREATE UNIQUE INDEX endpoints_by_external_id ON sealpost.endpoints USING btree (workspace, external_id) WHERE (external_id IS NOT NULL);
CREATE INDEX endpoints_by_workspace ON sealpost.endpoints USING btree (workspace, seq);
CREATE INDEX endpoints_deleted ON sealpost.endpoints USING btree (deleted_at) WHERE (deleted_at IS NOT NULL);
CREATE UNIQUE INDEX events_by_key ON sealpost.events USING btree (idempotency_key, workspace) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX events_by_type ON sealpost.events USING btree (type, seq);
CREATE INDEX events_by_workspace ON sealpost.events USING btree (workspace, seq);
CREATE INDEX members_by_user ON sealpost.members USING btree (member);
CREATE INDEX replays_by_end ON sealpost.replays USING btree (finished_at, seq);
CREATE INDEX replays_by_endpoint ON sealpost.replays USING btree (endpoint, seq);
CREATE INDEX tokens_by_expiry ON sealpost.tokens USING btree (expires_at);
CREATE INDEX tokens_by_holder ON sealpost.tokens USING btree (holder) WHERE (holder IS NOT NULL);
CREATE INDEX tokens_by_key ON sealpost.tokens USING btree (api_key) WHERE (api_key IS NOT NULL);
CREATE INDEX tokens_by_workspace ON sealpost.tokens USING btree (workspace) WHERE (workspace IS NOT NULL);
CREATE INDEX workspaces_by_name ON sealpost.workspaces USING btree (name, id);
CREATE INDEX workspaces_by_time ON sealpost.workspaces USING btree (created_at, id);
