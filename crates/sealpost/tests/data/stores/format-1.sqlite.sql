-- {"audit":["api_key.created","workspace.created","event_type.created","workspace.created","endpoint.created","endpoint.created","replay.created","endpoint.secret_rotated"],"finished":"01a2e95e-9931-7000-a8a7-9b36ab37b3fb","key":"sp_KnIiXJeMW4u6aXWuiqn5ngizubrFElrHv7FtC8__k1w","public_key":"whpk_BiBZaEI/6xUNDsJNrJe1kJs5ji8C2hIbFIE3ms+OsJk=","secrets":["whsec_tT4igNJRvPk16+U93N41OkZlBJX4uqFeC67eejLm/fE=","whsec_aUo1wFktHa25Ez/o73n061DHq0+jR0aCXHDDmuqOXRw="],"unfinished":"01a2e95e-9975-7000-9605-788cd2f885d5"}
CREATE TABLE store_format (version INTEGER NOT NULL, needs INTEGER NOT NULL);
INSERT INTO store_format VALUES (1, 1);
CREATE TABLE head (
    last_seq INTEGER NOT NULL,
    last_change INTEGER NOT NULL,
    -- The most that a number has run ahead of the clock; it bounds searches by time.
    clock_lead_ms INTEGER NOT NULL
);
INSERT INTO head VALUES (7369570798489600, 7, 0);
CREATE TABLE master_keys (
    number INTEGER PRIMARY KEY,
    sealed_check BLOB NOT NULL
);
INSERT INTO master_keys VALUES (0, X'000000000000000000000000E33BEA8C5475578C444F8C767F5C74E4');
CREATE TABLE write_probe (
    filler BLOB NOT NULL
);
CREATE TABLE changes (
    number INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
INSERT INTO changes VALUES (1, 'api_key', 'tests', 1799211620541);
INSERT INTO changes VALUES (2, 'workspace', 'acme', 1799211620633);
INSERT INTO changes VALUES (3, 'catalogue', '', 1799211620642);
INSERT INTO changes VALUES (4, 'workspace', 'other', 1799211620646);
INSERT INTO changes VALUES (5, 'endpoint', '7369570798182400', 1799211620650);
INSERT INTO changes VALUES (6, 'endpoint', '7369570798198784', 1799211620654);
INSERT INTO changes VALUES (7, 'endpoint', '7369570798198784', 1799211620721);
CREATE TABLE nodes (
    id INTEGER PRIMARY KEY,
    -- Tells which master key it was given.
    key_id INTEGER NOT NULL,
    fresh_until INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);
CREATE TABLE shards (
    shard INTEGER PRIMARY KEY,
    node INTEGER NOT NULL
);
CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    -- Set until it is erased; with `purge`, that waits for no delivery.
    deleted_at INTEGER,
    purge INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO workspaces VALUES ('acme', '', 1799211620633, NULL, 0);
INSERT INTO workspaces VALUES ('other', 'Bücher', 1799211620646, NULL, 0);
CREATE INDEX workspaces_by_time ON workspaces (created_at, id);
CREATE INDEX workspaces_by_name ON workspaces (name, id);
CREATE TABLE event_types (
    name TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    description TEXT NOT NULL,
    sample BLOB,
    high_volume INTEGER NOT NULL,
    hidden INTEGER NOT NULL,
    derived INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);
INSERT INTO event_types VALUES ('order.paid', 'workspace', '', NULL, 0, 0, 0, 1799211620642);
CREATE TABLE api_keys (
    name TEXT PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    workspace TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    last_used_at INTEGER
);
INSERT INTO api_keys VALUES ('tests', X'7A1D9E408492B3E93140428A09924BA354278F270DA42658C09DC749DAC25156', 'publish,read,manage', NULL, 1799211620541, NULL, NULL);
CREATE TABLE endpoints (
    seq INTEGER PRIMARY KEY,
    nonce INTEGER NOT NULL,
    -- Empty for the instance, here and in events.
    workspace TEXT NOT NULL,
    url TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    -- Lists hold one entry a line.
    event_types TEXT NOT NULL,
    contact_emails TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    format TEXT NOT NULL,
    sealed_secret BLOB NOT NULL,
    -- Set for Ed25519.
    public_key TEXT,
    -- After a rotation: the secret that also signs, until when, and until when a refusal spends no attempt.
    sealed_previous BLOB,
    overlap_until INTEGER NOT NULL,
    grace_until INTEGER NOT NULL,
    disabled_reason TEXT,
    disabled_at INTEGER,
    retry_client_errors INTEGER,
    external_id TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- A deleted endpoint's row stays as long as its history.
    deleted_at INTEGER,
    -- The name and URL in lower case; the databases fold only ASCII.
    search_text TEXT NOT NULL
);
INSERT INTO endpoints VALUES (7369570798182400, 4301229295648463219, 'other', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', X'CF24CC794BF3AB4ED07F0ABAA8B22F1DBDAF626E8A31226F9A08E079B10B585AD58B849FEE5046BC743400F0DB76ADFD5F44B086AE180037575B085D6C3A8DF11654EA5979DC5D2B8A3617DEC017B89A3B1B726D37937F7D2D460D25302CEB4398A38B329E499B0BFFA2AF4CA3B93C3E329A6CC1185393BC3A', 'whpk_BiBZaEI/6xUNDsJNrJe1kJs5ji8C2hIbFIE3ms+OsJk=', NULL, 0, 0, NULL, NULL, NULL, NULL, 1799211620650, 1799211620650, NULL, '
{receiver}/hook');
INSERT INTO endpoints VALUES (7369570798198784, 1061746985329498215, 'acme', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', X'9C295C0E4B8BEF1D1504BDB394E6688334A24E902D17C9E579C525D305EFEEC7CE94F54BB3620E5491D3B219832508A7D0C63E5DF43828375836608C3C88395EA35A37EC310703F6162AB4B6385D', NULL, X'291D20498879FE1BB1D6DF6C5A8FE81BF6AA8A2665E138925289528C34400AE5C73108DEC1AAAD4956B475359AC234483EF20D52F1425C77BC7DDC4215BB03473CE55F1A7205DD8C34C757BBFA72', 7258118400000, 1799298020721, NULL, NULL, NULL, NULL, 1799211620654, 1799211620721, NULL, '
{receiver}/hook');
CREATE INDEX endpoints_by_workspace ON endpoints (workspace, seq);
CREATE UNIQUE INDEX endpoints_by_external_id ON endpoints (workspace, external_id) WHERE external_id IS NOT NULL;
CREATE INDEX endpoints_deleted ON endpoints (deleted_at) WHERE deleted_at IS NOT NULL;
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    nonce INTEGER NOT NULL,
    workspace TEXT NOT NULL,
    type TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    test INTEGER NOT NULL,
    instance_scope INTEGER NOT NULL,
    -- For a notice, the endpoint that it is about.
    concerns INTEGER,
    deliver_at INTEGER,
    -- How many deliveries the publisher was told of.
    deliveries INTEGER NOT NULL,
    idempotency_key TEXT,
    -- Of the type and data; kept beside an idempotency key only.
    digest BLOB,
    tags TEXT NOT NULL,
    -- Last, so that reading the other columns never follows its overflow pages. Empty once erased.
    data BLOB NOT NULL
);
INSERT INTO events VALUES (7369570798211072, 2929480741730890747, 'acme', 'order.paid', 1799211620657, 0, 0, NULL, NULL, 1, 'once', X'67380F1DE3550103F898E03DFE5B3BA4F0E7379F02578B46455861BE2D3D17BF', 'person:1', X'7B226F72646572223A317D');
INSERT INTO events VALUES (7369570798489600, 1586806989948224981, 'acme', 'order.paid', 1799211620725, 0, 0, NULL, NULL, 1, NULL, NULL, '', X'7B226E616D65223A225A6FC3AB227D');
CREATE INDEX events_by_workspace ON events (workspace, seq);
CREATE INDEX events_by_type ON events (type, seq);
CREATE UNIQUE INDEX events_by_key ON events (idempotency_key, workspace) WHERE idempotency_key IS NOT NULL;
CREATE TABLE event_tags (
    tag TEXT NOT NULL,
    event INTEGER NOT NULL,
    PRIMARY KEY (tag, event)
) WITHOUT ROWID;
INSERT INTO event_tags VALUES ('person:1', 7369570798211072);
CREATE TABLE deliveries (
    event INTEGER NOT NULL,
    endpoint INTEGER NOT NULL,
    -- 0 pending, 1 processing, 2 retrying, 3 succeeded, 4 failed, 5 cancelled.
    status INTEGER NOT NULL,
    -- Null exactly when the delivery is finished.
    due_at INTEGER,
    -- Raised by every change that is not an attempt's outcome, so that an outcome cannot undo one.
    version INTEGER NOT NULL,
    attempt_count INTEGER NOT NULL,
    -- The attempts that count towards the most allowed.
    spent INTEGER NOT NULL,
    -- The next attempt is the last.
    once INTEGER NOT NULL,
    -- Attempts that were asked for by hand, and are still to be made.
    requested INTEGER NOT NULL,
    response_status INTEGER,
    error_code TEXT,
    -- When it was first due, or last reopened; it expires from then.
    opened_at INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    -- The event's, repeated so that queues and history need not read its wide row.
    type TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (event, endpoint)
) WITHOUT ROWID;
INSERT INTO deliveries VALUES (7369570798211072, 7369570798198784, 3, NULL, 0, 1, 0, 0, 0, 204, NULL, 1799211620657, 1799211620665, 'order.paid', 11, 1799211620657);
INSERT INTO deliveries VALUES (7369570798489600, 7369570798198784, 2, 1799211622787, 0, 1, 1, 0, 0, 500, 'http_status', 1799211620725, 1799211620733, 'order.paid', 15, 1799211620725);
CREATE INDEX deliveries_due ON deliveries (endpoint, due_at, event) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_endpoint ON deliveries (endpoint, event);
CREATE INDEX deliveries_by_status ON deliveries (status, event, endpoint) WHERE status <> 0 AND status <> 3;
CREATE TABLE attempts (
    event INTEGER NOT NULL,
    endpoint INTEGER NOT NULL,
    number INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    -- 4 or 16 octets.
    address BLOB,
    response_status INTEGER,
    error_code TEXT,
    error_detail TEXT,
    response_excerpt BLOB,
    -- The answer came from an allowed network, so its text is for instance admins only.
    internal INTEGER NOT NULL,
    PRIMARY KEY (event, endpoint, number)
) WITHOUT ROWID;
INSERT INTO attempts VALUES (7369570798211072, 7369570798198784, 1, 1799211620661, 4, X'7F000001', 204, NULL, NULL, NULL, 1);
INSERT INTO attempts VALUES (7369570798489600, 7369570798198784, 1, 1799211620733, 0, X'7F000001', 500, 'http_status', 'HTTP 500: the receiver failed to handle the request. Check its log.', X'547279206C61746572', 1);
CREATE TABLE health (
    endpoint INTEGER PRIMARY KEY,
    since INTEGER,
    last_failure_at INTEGER NOT NULL,
    reason TEXT NOT NULL,
    announced INTEGER,
    gone INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    failed_told_at INTEGER NOT NULL,
    recovered_at INTEGER
);
INSERT INTO health VALUES (7369570798198784, 1799211620733, 1799211620733, 'HTTP 500', NULL, 0, 0, 0, NULL);
CREATE TABLE rollups (
    hour INTEGER NOT NULL,
    endpoint INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    successes INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    PRIMARY KEY (hour, endpoint)
) WITHOUT ROWID;
INSERT INTO rollups VALUES (499781, 7369570798198784, 2, 1, 4);
CREATE TABLE replays (
    seq INTEGER PRIMARY KEY,
    nonce INTEGER NOT NULL,
    endpoint INTEGER NOT NULL,
    which TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL,
    types TEXT NOT NULL,
    status TEXT NOT NULL,
    -- The last event that it has looked at.
    reached INTEGER NOT NULL,
    deliveries INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    finished_at INTEGER
);
INSERT INTO replays VALUES (7369570798346240, 2802036369137401626, 7369570798198784, 'undelivered', 1577836800000, 1799211620691, '', 'finished', 7369570798211072, 0, 1799211620690, 1799211620698);
CREATE INDEX replays_by_endpoint ON replays (endpoint, seq);
CREATE INDEX replays_by_end ON replays (finished_at, seq);
CREATE TABLE audit (
    seq INTEGER PRIMARY KEY,
    created_at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    address TEXT,
    action TEXT NOT NULL,
    workspace TEXT NOT NULL,
    subject TEXT NOT NULL,
    old_values TEXT,
    new_values TEXT
);
INSERT INTO audit VALUES (7369570797735936, 1799211620541, 'command', NULL, 'api_key.created', '', 'tests', NULL, '{"expires_at":null,"scopes":"publish,read,manage"}');
INSERT INTO audit VALUES (7369570798112768, 1799211620633, 'key:tests', '127.0.0.1', 'workspace.created', 'acme', 'acme', NULL, '{"deleted_at":null,"name":""}');
INSERT INTO audit VALUES (7369570798149632, 1799211620642, 'key:tests', '127.0.0.1', 'event_type.created', '', 'order.paid', NULL, '{"derived":false,"description":"","hidden":false,"high_volume":false,"name":"order.paid","scope":"workspace"}');
INSERT INTO audit VALUES (7369570798166016, 1799211620646, 'key:tests', '127.0.0.1', 'workspace.created', 'other', 'other', NULL, '{"deleted_at":null,"name":"Bücher"}');
INSERT INTO audit VALUES (7369570798182401, 1799211620650, 'key:tests', '127.0.0.1', 'endpoint.created', 'other', '01a2e95e-992a-7000-bbb1-094168a15973', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","overlap_until":null,"public_key":"whpk_BiBZaEI/6xUNDsJNrJe1kJs5ji8C2hIbFIE3ms+OsJk=","retry_client_errors":null,"scope":"workspace","signature":"ed25519","url":"{receiver}","workspace":"other"}');
INSERT INTO audit VALUES (7369570798198785, 1799211620654, 'key:tests', '127.0.0.1', 'endpoint.created', 'acme', '01a2e95e-992e-7000-8ebc-1541fde81867', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","overlap_until":null,"public_key":null,"retry_client_errors":null,"scope":"workspace","signature":"hmac","url":"{receiver}","workspace":"acme"}');
INSERT INTO audit VALUES (7369570798346241, 1799211620690, 'key:tests', '127.0.0.1', 'replay.created', 'acme', '01a2e95e-9952-7000-a6e2-d53b5e28ff1a', NULL, '{"deliveries":0,"endpoint_id":"01a2e95e-992e-7000-8ebc-1541fde81867","finished_at":null,"progress":0.0,"reached":"2020-01-01T00:00:00.000Z","since":"2020-01-01T00:00:00.000Z","status":"running","types":[],"until":"2027-01-06T05:00:20.691Z","which":"undelivered"}');
INSERT INTO audit VALUES (7369570798473216, 1799211620721, 'key:tests', '127.0.0.1', 'endpoint.secret_rotated', 'acme', '01a2e95e-992e-7000-8ebc-1541fde81867', NULL, '{"overlap_seconds":86400}');
CREATE INDEX audit_by_subject ON audit (subject, seq);
CREATE INDEX audit_by_workspace ON audit (workspace, seq);
CREATE INDEX audit_by_actor ON audit (actor, seq);
CREATE INDEX audit_by_action ON audit (action, seq);
