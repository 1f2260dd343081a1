-- {"audit":["api_key.created","workspace.created","event_type.created","workspace.created","endpoint.created","endpoint.created","event_type.created","rule.created","replay.created","endpoint.secret_rotated"],"finished":"01a2f50b-f335-7000-8d36-3144c2aeb9a4","key":"sp_1LNvVB5qRdaJTMzhTMhbTDav8a45G1elT5NCk1ATvb4","public_key":"whpk_tnkefvABKXgcGXwVUT4foTdBIUNEMzsfszmZGz0PDKE=","secrets":["whsec_gPwdrNHKGIMJaU3Cl06tngrRyxdebsemIvTJAXmpEGE=","whsec_Fsbd8+Jv11bsZ/BcuCry/yor7uvHJy4k/C/OEnN3CI0="],"unfinished":"01a2f50b-f3bc-7000-bf18-94bf07f867c7"}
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
    json_schema bytea,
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
    source bigint,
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
CREATE TABLE sealpost.preset_items (
    item text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL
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
CREATE TABLE sealpost.rules (
    workspace text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    definition text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE sealpost.shards (
    shard bigint NOT NULL,
    node bigint NOT NULL
);
CREATE TABLE sealpost.store_format (
    version bigint NOT NULL,
    needs bigint NOT NULL
);
CREATE TABLE sealpost.tallies (
    workspace text NOT NULL COLLATE pg_catalog."C",
    key_hash bytea NOT NULL,
    rule bigint NOT NULL,
    count bigint NOT NULL,
    mark bigint NOT NULL,
    buckets bytea NOT NULL,
    idle_at bigint
)
WITH (fillfactor='70');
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
INSERT INTO sealpost.api_keys VALUES ('tests', '\xadef9649ac9638ccc304614a0e12127d086c2c7455fbda45111a45aa660f5e67', 'publish,read,manage', NULL, 1799407530469, NULL, NULL);
INSERT INTO sealpost.attempts VALUES (7370373246177280, 7370373246038016, 1, 1799407530812, 4, '\x7f000001', 204, NULL, NULL, NULL, 1);
INSERT INTO sealpost.attempts VALUES (7370373246730240, 7370373246038016, 1, 1799407530942, 4, '\x7f000001', 500, 'http_status', 'HTTP 500: the receiver failed to handle the request. Check its log.', '\x547279206c61746572', 1);
INSERT INTO sealpost.audit VALUES (7370373244801024, 1799407530469, 'command', NULL, 'api_key.created', '', 'tests', NULL, '{"expires_at":null,"last_used_at":null,"name":"tests","scopes":["publish","read","manage"],"workspace":null}');
INSERT INTO sealpost.audit VALUES (7370373245804544, 1799407530714, 'key:tests', '127.0.0.1', 'workspace.created', 'acme', 'acme', NULL, '{"deleted_at":null,"name":""}');
INSERT INTO sealpost.audit VALUES (7370373245882368, 1799407530733, 'key:tests', '127.0.0.1', 'event_type.created', '', 'order.paid', NULL, '{"derived":false,"description":"","hidden":false,"high_volume":false,"name":"order.paid","scope":"workspace"}');
INSERT INTO sealpost.audit VALUES (7370373245915136, 1799407530741, 'key:tests', '127.0.0.1', 'workspace.created', 'other', 'other', NULL, '{"deleted_at":null,"name":"Bücher"}');
INSERT INTO sealpost.audit VALUES (7370373245984769, 1799407530758, 'key:tests', '127.0.0.1', 'endpoint.created', 'other', '01a2f50b-f306-7000-a538-b31f486341b1', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","origin":"{receiver}","overlap_until":null,"public_key":"whpk_tnkefvABKXgcGXwVUT4foTdBIUNEMzsfszmZGz0PDKE=","retry_client_errors":null,"scope":"workspace","signature":"ed25519","url":"{receiver}","workspace":"other"}');
INSERT INTO sealpost.audit VALUES (7370373246038017, 1799407530771, 'key:tests', '127.0.0.1', 'endpoint.created', 'acme', '01a2f50b-f313-7000-8357-e0df26c99453', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","origin":"{receiver}","overlap_until":null,"public_key":null,"retry_client_errors":null,"scope":"workspace","signature":"hmac","url":"{receiver}","workspace":"acme"}');
INSERT INTO sealpost.audit VALUES (7370373246099456, 1799407530786, 'key:tests', '127.0.0.1', 'event_type.created', '', 'order.noted', NULL, '{"derived":true,"description":"","hidden":false,"high_volume":false,"name":"order.noted","scope":"workspace"}');
INSERT INTO sealpost.audit VALUES (7370373246124033, 1799407530792, 'key:tests', '127.0.0.1', 'rule.created', 'acme', 'second-order', NULL, '{"data":{"count":{"from":"count"},"order":{"from":"data.order"}},"emit":"order.noted","enabled":true,"key":"order","kind":"milestone","name":"","source":"order.paid","template":false,"then_times":0,"thresholds":[2],"where":{}}');
INSERT INTO sealpost.audit VALUES (7370373246451713, 1799407530872, 'key:tests', '127.0.0.1', 'replay.created', 'acme', '01a2f50b-f378-7000-be95-9a7246bca512', NULL, '{"deliveries":0,"endpoint_id":"01a2f50b-f313-7000-8357-e0df26c99453","finished_at":null,"progress":0.0,"reached":"2020-01-01T00:00:00.000Z","since":"2020-01-01T00:00:00.000Z","status":"running","types":[],"until":"2027-01-08T11:25:30.873Z","which":"undelivered"}');
INSERT INTO sealpost.audit VALUES (7370373246693376, 1799407530931, 'key:tests', '127.0.0.1', 'endpoint.secret_rotated', 'acme', '01a2f50b-f313-7000-8357-e0df26c99453', NULL, '{"overlap_seconds":86400}');
INSERT INTO sealpost.changes VALUES (1, 'api_key', 'tests', 1799407530469);
INSERT INTO sealpost.changes VALUES (2, 'workspace', 'acme', 1799407530714);
INSERT INTO sealpost.changes VALUES (3, 'catalogue', '', 1799407530733);
INSERT INTO sealpost.changes VALUES (4, 'workspace', 'other', 1799407530741);
INSERT INTO sealpost.changes VALUES (5, 'endpoint', '7370373245984768', 1799407530758);
INSERT INTO sealpost.changes VALUES (6, 'endpoint', '7370373246038016', 1799407530771);
INSERT INTO sealpost.changes VALUES (7, 'catalogue', '', 1799407530786);
INSERT INTO sealpost.changes VALUES (8, 'rules', 'acme', 1799407530792);
INSERT INTO sealpost.changes VALUES (9, 'endpoint', '7370373246038016', 1799407530931);
INSERT INTO sealpost.deliveries VALUES (7370373246177280, 7370373246038016, 3, NULL, 0, 1, 0, 0, 0, 204, NULL, 1799407530805, 1799407530816, 'order.paid', 11, 1799407530805);
INSERT INTO sealpost.deliveries VALUES (7370373246730240, 7370373246038016, 2, 1799407533024, 0, 1, 1, 0, 0, 500, 'http_status', 1799407530940, 1799407530946, 'order.paid', 15, 1799407530940);
INSERT INTO sealpost.endpoints VALUES (7370373245984768, 2682090525038952881, 'other', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', '\xd2ef61bf710a7e93a171ad0ed91ba39e2aa51d0147ecf5bb4dc496a91da7acace9824a94e9cf422680ded916161a20c289a709d05834982e404a8351773d4362f96137796242e7148b12f5958452c8faf0591a1b11b9d486e56da67a542de0959a80131d1eb2e336893eec52a1c0584559dcc9fe500812d615', 'whpk_tnkefvABKXgcGXwVUT4foTdBIUNEMzsfszmZGz0PDKE=', NULL, 0, 0, NULL, NULL, NULL, NULL, 1799407530758, 1799407530758, NULL, '
{receiver}/hook', 1);
INSERT INTO sealpost.endpoints VALUES (7370373246038016, 240908354120684627, 'acme', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', '\x54f1063fc1c9ace8f72b706461fc714f863efccaaa531a7c67125142ceb7589ab9df1af75cf7bc966e77c19bdaff8842206b29a0935b9f0f1fc5bae5ddd11e8da8c4586a3b74bec5427af7c22c1b', NULL, '\x4222074248fcaedc1e6b7e5341a7d160e69fdedddb3c5aaa7cd70ce9df9eacd45ade57d9938d4470341d868db20358da5e5f244b51a36612b596bddadfe3e4b29e14cd6f60df54d3d0d49e68f195', 7258118400000, 1799493930931, NULL, NULL, NULL, NULL, 1799407530771, 1799407530931, NULL, '
{receiver}/hook', 1);
INSERT INTO sealpost.event_tags VALUES ('person:1', 7370373246177280);
INSERT INTO sealpost.event_types VALUES ('order.paid', 'workspace', '', NULL, NULL, 0, 0, 0, 1799407530733);
INSERT INTO sealpost.event_types VALUES ('order.noted', 'workspace', '', NULL, NULL, 0, 0, 1, 1799407530786);
INSERT INTO sealpost.events VALUES (7370373246177280, 952002542629206436, 'acme', 'order.paid', 1799407530805, 0, 0, NULL, NULL, NULL, 1, 'once', '\x67380f1de3550103f898e03dfe5b3ba4f0e7379f02578b46455861be2d3d17bf', 'person:1', '\x7b226f72646572223a317d');
INSERT INTO sealpost.events VALUES (7370373246730240, 4546547372023900103, 'acme', 'order.paid', 1799407530940, 0, 0, NULL, NULL, NULL, 1, NULL, NULL, '', '\x7b226e616d65223a225a6fc3ab227d');
INSERT INTO sealpost.head VALUES (7370373246730240, 9, 0);
INSERT INTO sealpost.health VALUES (7370373246038016, 1799407530946, 1799407530946, 'HTTP 500', NULL, 0, 0, 0, NULL);
INSERT INTO sealpost.master_keys VALUES (0, '\x000000000000000000000000e33bea8c5475578c444f8c767f5c74e4');
INSERT INTO sealpost.replays VALUES (7370373246451712, 4509680417485137170, 7370373246038016, 'undelivered', 1577836800000, 1799407530873, '', 'finished', 7370373246177280, 0, 1799407530872, 1799407530893);
INSERT INTO sealpost.rollups VALUES (499835, -1621197723347067946, 2, 1, 8, 2, 9);
INSERT INTO sealpost.rollups VALUES (499835, 7370373246038016, 2, 1, 8, 2, 9);
INSERT INTO sealpost.rules VALUES ('acme', 'second-order', 7370373246124032, '{"kind":"milestone","name":"","enabled":true,"template":false,"source":"order.paid","emit":"order.noted","where":{},"key":"order","thresholds":[2],"then_times":0,"data":{"count":{"from":"count"},"order":{"from":"data.order"}}}', 1799407530792, 1799407530792);
INSERT INTO sealpost.store_format VALUES (1, 1);
INSERT INTO sealpost.tallies VALUES ('acme', '\x6b86b273ff34fce19d6b804eff5a3f57', 7370373246124032, 1, 0, '\x', NULL);
INSERT INTO sealpost.tokens VALUES ('\x2b039ed99b8f05cfbbedaf65b614fa29427bc0f3f93885b9912fdbb2272a3638', 'set_up', NULL, NULL, NULL, NULL, NULL, 1799409330652);
INSERT INTO sealpost.workspaces VALUES ('acme', '', 1799407530714, NULL, 0);
INSERT INTO sealpost.workspaces VALUES ('other', 'Bücher', 1799407530741, NULL, 0);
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
ALTER TABLE ONLY sealpost.preset_items
    ADD CONSTRAINT preset_items_pkey PRIMARY KEY (item);
ALTER TABLE ONLY sealpost.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY sealpost.rollups
    ADD CONSTRAINT rollups_pkey PRIMARY KEY (hour, endpoint);
ALTER TABLE ONLY sealpost.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (workspace, id);
ALTER TABLE ONLY sealpost.shards
    ADD CONSTRAINT shards_pkey PRIMARY KEY (shard);
ALTER TABLE ONLY sealpost.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (workspace, key_hash, rule);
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
CREATE INDEX events_by_source ON sealpost.events USING btree (source) WHERE (source IS NOT NULL);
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
