-- {"audit":["api_key.created","workspace.created","event_type.created","workspace.created","endpoint.created","endpoint.created","replay.created","endpoint.secret_rotated"],"finished":"01a2e95e-9b13-7000-8dec-320ae5cab02a","key":"sp_RFR3Tk60scQYL-9WhtCK3joDH99E7JrZymKjuq738w4","public_key":"whpk_v1lpbLeCYeiX5Fb0MegsnYeTVZLvwmF5q9iFrR+MPgI=","secrets":["whsec_yPrIaDe0eT2ynTSw5lPEfDjAf6L8UP8FI30SEQJeEmg=","whsec_WK5JBPM2BZRyVAUvKcPwyDna9cdANN5U1buCsAk5K/A="],"unfinished":"01a2e95e-9b79-7000-a1f5-3bffe831e20e"}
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
    search_text text NOT NULL COLLATE pg_catalog."C"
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
    duration_ms bigint NOT NULL
);
CREATE TABLE sealpost.shards (
    shard bigint NOT NULL,
    node bigint NOT NULL
);
CREATE TABLE sealpost.store_format (
    version bigint NOT NULL,
    needs bigint NOT NULL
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
INSERT INTO sealpost.api_keys VALUES ('tests', '\x0ae8dc5b8a8b490e7d2eef4c7fcdb68c06d17d51d065243298fda35249878db2', 'publish,read,manage', NULL, 1799211621013, NULL, NULL);
INSERT INTO sealpost.attempts VALUES (7369570800185344, 7369570800173056, 1, 1799211621145, 0, '\x7f000001', 204, NULL, NULL, NULL, 1);
INSERT INTO sealpost.attempts VALUES (7369570800603136, 7369570800173056, 1, 1799211621242, 3, '\x7f000001', 500, 'http_status', 'HTTP 500: the receiver failed to handle the request. Check its log.', '\x547279206c61746572', 1);
INSERT INTO sealpost.audit VALUES (7369570799669248, 1799211621013, 'command', NULL, 'api_key.created', '', 'tests', NULL, '{"expires_at":null,"scopes":"publish,read,manage"}');
INSERT INTO sealpost.audit VALUES (7369570800078848, 1799211621113, 'key:tests', '127.0.0.1', 'workspace.created', 'acme', 'acme', NULL, '{"deleted_at":null,"name":""}');
INSERT INTO sealpost.audit VALUES (7369570800091136, 1799211621116, 'key:tests', '127.0.0.1', 'event_type.created', '', 'order.paid', NULL, '{"derived":false,"description":"","hidden":false,"high_volume":false,"name":"order.paid","scope":"workspace"}');
INSERT INTO sealpost.audit VALUES (7369570800111616, 1799211621121, 'key:tests', '127.0.0.1', 'workspace.created', 'other', 'other', NULL, '{"deleted_at":null,"name":"Bücher"}');
INSERT INTO sealpost.audit VALUES (7369570800140289, 1799211621128, 'key:tests', '127.0.0.1', 'endpoint.created', 'other', '01a2e95e-9b08-7000-85e9-5b43c5ba15ee', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","overlap_until":null,"public_key":"whpk_v1lpbLeCYeiX5Fb0MegsnYeTVZLvwmF5q9iFrR+MPgI=","retry_client_errors":null,"scope":"workspace","signature":"ed25519","url":"{receiver}","workspace":"other"}');
INSERT INTO sealpost.audit VALUES (7369570800173057, 1799211621136, 'key:tests', '127.0.0.1', 'endpoint.created', 'acme', '01a2e95e-9b10-7000-95bd-8181244e80f8', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","overlap_until":null,"public_key":null,"retry_client_errors":null,"scope":"workspace","signature":"hmac","url":"{receiver}","workspace":"acme"}');
INSERT INTO sealpost.audit VALUES (7369570800435201, 1799211621200, 'key:tests', '127.0.0.1', 'replay.created', 'acme', '01a2e95e-9b50-7000-94a8-48697b066d55', NULL, '{"deliveries":0,"endpoint_id":"01a2e95e-9b10-7000-95bd-8181244e80f8","finished_at":null,"progress":0.0,"reached":"2020-01-01T00:00:00.000Z","since":"2020-01-01T00:00:00.000Z","status":"running","types":[],"until":"2027-01-06T05:00:21.201Z","which":"undelivered"}');
INSERT INTO sealpost.audit VALUES (7369570800590848, 1799211621238, 'key:tests', '127.0.0.1', 'endpoint.secret_rotated', 'acme', '01a2e95e-9b10-7000-95bd-8181244e80f8', NULL, '{"overlap_seconds":86400}');
INSERT INTO sealpost.changes VALUES (1, 'api_key', 'tests', 1799211621013);
INSERT INTO sealpost.changes VALUES (2, 'workspace', 'acme', 1799211621113);
INSERT INTO sealpost.changes VALUES (3, 'catalogue', '', 1799211621116);
INSERT INTO sealpost.changes VALUES (4, 'workspace', 'other', 1799211621121);
INSERT INTO sealpost.changes VALUES (5, 'endpoint', '7369570800140288', 1799211621128);
INSERT INTO sealpost.changes VALUES (6, 'endpoint', '7369570800173056', 1799211621136);
INSERT INTO sealpost.changes VALUES (7, 'endpoint', '7369570800173056', 1799211621238);
INSERT INTO sealpost.deliveries VALUES (7369570800185344, 7369570800173056, 3, NULL, 0, 1, 0, 0, 0, 204, NULL, 1799211621139, 1799211621145, 'order.paid', 11, 1799211621139);
INSERT INTO sealpost.deliveries VALUES (7369570800603136, 7369570800173056, 2, 1799211623404, 0, 1, 1, 0, 0, 500, 'http_status', 1799211621241, 1799211621245, 'order.paid', 15, 1799211621241);
INSERT INTO sealpost.endpoints VALUES (7369570800140288, 425971986401465838, 'other', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', '\x20606182a343db5e5829fd3a0dff83513d07e323f62fe6c9f4baf6172138979b727bfd657e07824be6f7179492efed6cb350baa84aad08b544b7e7e30af1a5fbc28a33af01318fdf0a855e28e03001304eb7656878d63656ad9f413a1f028efad77c6d169512a18cb6f6028320625e5a210a0914fa3d68724d', 'whpk_v1lpbLeCYeiX5Fb0MegsnYeTVZLvwmF5q9iFrR+MPgI=', NULL, 0, 0, NULL, NULL, NULL, NULL, 1799211621128, 1799211621128, NULL, '
{receiver}/hook');
INSERT INTO sealpost.endpoints VALUES (7369570800173056, 1566550637054689528, 'acme', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', '\x9ada300d59c43a13ca3f96bbba747f8152247809899430a92c2a61316c46eab7dbdb7aeacb1f673c9de992872aaf4626a1fcc3b6b40764dc7250cfdd49da004573e04568939cb502a6a0d908bc89', NULL, '\x55219a2eb268b83085f8bc953a1c85e315135350b3ddf345fd0a4f9e39d5c4abb88b5da730984d61b5d2394cf00886368874facb7ad0acb4b9056a30b7f28d2d402b834c00de2b7684a7edb654b7', 7258118400000, 1799298021238, NULL, NULL, NULL, NULL, 1799211621136, 1799211621238, NULL, '
{receiver}/hook');
INSERT INTO sealpost.event_tags VALUES ('person:1', 7369570800185344);
INSERT INTO sealpost.event_types VALUES ('order.paid', 'workspace', '', NULL, 0, 0, 0, 1799211621116);
INSERT INTO sealpost.events VALUES (7369570800185344, 1003231839383105578, 'acme', 'order.paid', 1799211621139, 0, 0, NULL, NULL, 1, 'once', '\x67380f1de3550103f898e03dfe5b3ba4f0e7379f02578b46455861be2d3d17bf', 'person:1', '\x7b226f72646572223a317d');
INSERT INTO sealpost.events VALUES (7369570800603136, 2446927942844015118, 'acme', 'order.paid', 1799211621241, 0, 0, NULL, NULL, 1, NULL, NULL, '', '\x7b226e616d65223a225a6fc3ab227d');
INSERT INTO sealpost.head VALUES (7369570800603136, 7, 0);
INSERT INTO sealpost.health VALUES (7369570800173056, 1799211621245, 1799211621245, 'HTTP 500', NULL, 0, 0, 0, NULL);
INSERT INTO sealpost.master_keys VALUES (0, '\x000000000000000000000000e33bea8c5475578c444f8c767f5c74e4');
INSERT INTO sealpost.replays VALUES (7369570800435200, 1488519294718733653, 7369570800173056, 'undelivered', 1577836800000, 1799211621201, '', 'finished', 7369570800185344, 0, 1799211621200, 1799211621207);
INSERT INTO sealpost.rollups VALUES (499781, 7369570800173056, 2, 1, 3);
INSERT INTO sealpost.store_format VALUES (1, 1);
INSERT INTO sealpost.workspaces VALUES ('acme', '', 1799211621113, NULL, 0);
INSERT INTO sealpost.workspaces VALUES ('other', 'Bücher', 1799211621121, NULL, 0);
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
ALTER TABLE ONLY sealpost.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sealpost.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sealpost.rollups
    ADD CONSTRAINT rollups_pkey PRIMARY KEY (hour, endpoint);
ALTER TABLE ONLY sealpost.shards
    ADD CONSTRAINT shards_pkey PRIMARY KEY (shard);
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
CREATE INDEX replays_by_end ON sealpost.replays USING btree (finished_at, seq);
CREATE INDEX replays_by_endpoint ON sealpost.replays USING btree (endpoint, seq);
CREATE INDEX workspaces_by_name ON sealpost.workspaces USING btree (name, id);
CREATE INDEX workspaces_by_time ON sealpost.workspaces USING btree (created_at, id);
