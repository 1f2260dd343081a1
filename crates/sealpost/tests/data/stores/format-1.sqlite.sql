-- {"audit":["api_key.created","workspace.created","event_type.created","workspace.created","endpoint.created","endpoint.created","event_type.created","rule.created","replay.created","endpoint.secret_rotated"],"finished":"01a2f50b-ea15-7000-9e6b-5cd5cf1e1404","key":"sp_6DaheujXLazdDTycmM0yOuqhv-LicChfsfi5fQCplbE","public_key":"whpk_Golb9YUZrmXHGyeFak3+Nl2/YJyJol2k/zuYuQSDNbA=","secrets":["whsec_Z09ZnzKbU3+gVPB07MLtxVGBQLjUb8YsGReUuVH/FjM=","whsec_WwMErLwQuGjpva0BAlXvZvhhAb/GHTtg7z2ngXFY308="],"unfinished":"01a2f50b-ea65-7000-bb0e-b5afca6189ed"}
CREATE TABLE store_format (version INTEGER NOT NULL, needs INTEGER NOT NULL);
INSERT INTO store_format VALUES (1, 1);
CREATE TABLE head (
    last_seq INTEGER NOT NULL,
    last_change INTEGER NOT NULL,
    -- The most that a number has run ahead of the clock; it bounds searches by time.
    clock_lead_ms INTEGER NOT NULL
);
INSERT INTO head VALUES (7370373236936704, 9, 0);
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
INSERT INTO changes VALUES (1, 'api_key', 'tests', 1799407528224);
INSERT INTO changes VALUES (2, 'workspace', 'acme', 1799407528432);
INSERT INTO changes VALUES (3, 'catalogue', '', 1799407528438);
INSERT INTO changes VALUES (4, 'workspace', 'other', 1799407528441);
INSERT INTO changes VALUES (5, 'endpoint', '7370373236527104', 1799407528449);
INSERT INTO changes VALUES (6, 'endpoint', '7370373236559872', 1799407528457);
INSERT INTO changes VALUES (7, 'catalogue', '', 1799407528461);
INSERT INTO changes VALUES (8, 'rules', 'acme', 1799407528465);
INSERT INTO changes VALUES (9, 'endpoint', '7370373236559872', 1799407528541);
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
INSERT INTO workspaces VALUES ('acme', '', 1799407528432, NULL, 0);
INSERT INTO workspaces VALUES ('other', 'Bücher', 1799407528441, NULL, 0);
CREATE INDEX workspaces_by_time ON workspaces (created_at, id);
CREATE INDEX workspaces_by_name ON workspaces (name, id);
CREATE TABLE event_types (
    name TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    description TEXT NOT NULL,
    sample BLOB,
    json_schema BLOB,
    high_volume INTEGER NOT NULL,
    hidden INTEGER NOT NULL,
    derived INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);
INSERT INTO event_types VALUES ('order.paid', 'workspace', '', NULL, NULL, 0, 0, 0, 1799407528438);
INSERT INTO event_types VALUES ('order.noted', 'workspace', '', NULL, NULL, 0, 0, 1, 1799407528461);
CREATE TABLE api_keys (
    name TEXT PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    workspace TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    last_used_at INTEGER
);
INSERT INTO api_keys VALUES ('tests', X'BBBD72A34FC970018F54FE57D86EF65A709FD73E18D711560D61FAAA81106837', 'publish,read,manage', NULL, 1799407528224, NULL, NULL);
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
    search_text TEXT NOT NULL,
    -- Of entries in `event_types`, to sort by.
    type_count INTEGER NOT NULL
);
INSERT INTO endpoints VALUES (7370373236527104, 3802165339938195254, 'other', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', X'3C867EB6C89F21773FEC78ADECB42050D7C95A3C512A466E8FB768BAC0A950A1BE96BA8A343C980F69F2CC1AB9F1E370530A580CA94A91492443D2BEF8DD5229F30480E66915F7AE1EC82724711A8976207CDB0BAB92C71F140D7CBE2034B0781BC6C68BF189CE5697AAD5B21CFED7B807263F7FE4F911A27C', 'whpk_Golb9YUZrmXHGyeFak3+Nl2/YJyJol2k/zuYuQSDNbA=', NULL, 0, 0, NULL, NULL, NULL, NULL, 1799407528449, 1799407528449, NULL, '
{receiver}/hook', 1);
INSERT INTO endpoints VALUES (7370373236559872, 4582465383952013763, 'acme', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', X'592D8F066463E9820B7FA90EAEDA1A53D286F021CE5BCE658A4EC8C07DA1FB9C32A71E5BCE2FC6B5A418F69EF2D1567623970C6E221FD23E9436FFA02C484CDD9A31667F6DF37B2E026F657E5444', NULL, X'4F003D2739E6A5AC8BAF2CA167D2BF6C2B41081AC27654B0B849FF1652B8F6E8E33DBE996456BEB8C00E00C0B63C5DB46C045971DC564EA0E5B50CB64740174CA030FF9AAA64D52074C590D76761', 7258118400000, 1799493928541, NULL, NULL, NULL, NULL, 1799407528457, 1799407528541, NULL, '
{receiver}/hook', 1);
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
    -- For a derived event, the one that made its rule fire.
    source INTEGER,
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
INSERT INTO events VALUES (7370373236609024, 2191947717018522628, 'acme', 'order.paid', 1799407528469, 0, 0, NULL, NULL, NULL, 1, 'once', X'67380F1DE3550103F898E03DFE5B3BA4F0E7379F02578B46455861BE2D3D17BF', 'person:1', X'7B226F72646572223A317D');
INSERT INTO events VALUES (7370373236936704, 4255538464530991597, 'acme', 'order.paid', 1799407528549, 0, 0, NULL, NULL, NULL, 1, NULL, NULL, '', X'7B226E616D65223A225A6FC3AB227D');
CREATE INDEX events_by_workspace ON events (workspace, seq);
CREATE INDEX events_by_type ON events (type, seq);
CREATE INDEX events_by_source ON events (source) WHERE source IS NOT NULL;
CREATE UNIQUE INDEX events_by_key ON events (idempotency_key, workspace) WHERE idempotency_key IS NOT NULL;
CREATE TABLE event_tags (
    tag TEXT NOT NULL,
    event INTEGER NOT NULL,
    PRIMARY KEY (tag, event)
) WITHOUT ROWID;
INSERT INTO event_tags VALUES ('person:1', 7370373236609024);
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
INSERT INTO deliveries VALUES (7370373236609024, 7370373236559872, 3, NULL, 0, 1, 0, 0, 0, 204, NULL, 1799407528469, 1799407528480, 'order.paid', 11, 1799407528469);
INSERT INTO deliveries VALUES (7370373236936704, 7370373236559872, 2, 1799407530720, 0, 1, 1, 0, 0, 500, 'http_status', 1799407528549, 1799407528556, 'order.paid', 15, 1799407528549);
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
INSERT INTO attempts VALUES (7370373236609024, 7370373236559872, 1, 1799407528476, 4, X'7F000001', 204, NULL, NULL, NULL, 1);
INSERT INTO attempts VALUES (7370373236936704, 7370373236559872, 1, 1799407528552, 4, X'7F000001', 500, 'http_status', 'HTTP 500: the receiver failed to handle the request. Check its log.', X'547279206C61746572', 1);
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
INSERT INTO health VALUES (7370373236559872, 1799407528556, 1799407528556, 'HTTP 500', NULL, 0, 0, 0, NULL);
CREATE TABLE rollups (
    hour INTEGER NOT NULL,
    endpoint INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    successes INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    first_attempts INTEGER NOT NULL,
    -- From when each of those was due to when it started.
    delay_ms INTEGER NOT NULL,
    PRIMARY KEY (hour, endpoint)
) WITHOUT ROWID;
INSERT INTO rollups VALUES (499835, -1, 2, 1, 8, 2, 10);
INSERT INTO rollups VALUES (499835, 7370373236559872, 2, 1, 8, 2, 10);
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
INSERT INTO replays VALUES (7370373236772864, 3839221554512001904, 7370373236559872, 'undelivered', 1577836800000, 1799407528510, '', 'finished', 7370373236609024, 0, 1799407528509, 1799407528516);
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
INSERT INTO audit VALUES (7370373235605504, 1799407528224, 'command', NULL, 'api_key.created', '', 'tests', NULL, '{"expires_at":null,"last_used_at":null,"name":"tests","scopes":["publish","read","manage"],"workspace":null}');
INSERT INTO audit VALUES (7370373236457472, 1799407528432, 'key:tests', '127.0.0.1', 'workspace.created', 'acme', 'acme', NULL, '{"deleted_at":null,"name":""}');
INSERT INTO audit VALUES (7370373236482048, 1799407528438, 'key:tests', '127.0.0.1', 'event_type.created', '', 'order.paid', NULL, '{"derived":false,"description":"","hidden":false,"high_volume":false,"name":"order.paid","scope":"workspace"}');
INSERT INTO audit VALUES (7370373236494336, 1799407528441, 'key:tests', '127.0.0.1', 'workspace.created', 'other', 'other', NULL, '{"deleted_at":null,"name":"Bücher"}');
INSERT INTO audit VALUES (7370373236527105, 1799407528449, 'key:tests', '127.0.0.1', 'endpoint.created', 'other', '01a2f50b-ea01-7000-b4c4-013b60518736', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","origin":"{receiver}","overlap_until":null,"public_key":"whpk_Golb9YUZrmXHGyeFak3+Nl2/YJyJol2k/zuYuQSDNbA=","retry_client_errors":null,"scope":"workspace","signature":"ed25519","url":"{receiver}","workspace":"other"}');
INSERT INTO audit VALUES (7370373236559873, 1799407528457, 'key:tests', '127.0.0.1', 'endpoint.created', 'acme', '01a2f50b-ea09-7000-bf98-2ffcddfbd9c3', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","origin":"{receiver}","overlap_until":null,"public_key":null,"retry_client_errors":null,"scope":"workspace","signature":"hmac","url":"{receiver}","workspace":"acme"}');
INSERT INTO audit VALUES (7370373236576256, 1799407528461, 'key:tests', '127.0.0.1', 'event_type.created', '', 'order.noted', NULL, '{"derived":true,"description":"","hidden":false,"high_volume":false,"name":"order.noted","scope":"workspace"}');
INSERT INTO audit VALUES (7370373236592641, 1799407528465, 'key:tests', '127.0.0.1', 'rule.created', 'acme', 'second-order', NULL, '{"data":{"count":{"from":"count"},"order":{"from":"data.order"}},"emit":"order.noted","enabled":true,"key":"order","kind":"milestone","name":"","source":"order.paid","template":false,"then_times":0,"thresholds":[2],"where":{}}');
INSERT INTO audit VALUES (7370373236772865, 1799407528509, 'key:tests', '127.0.0.1', 'replay.created', 'acme', '01a2f50b-ea3d-7000-b547-a7a9aab5fb70', NULL, '{"deliveries":0,"endpoint_id":"01a2f50b-ea09-7000-bf98-2ffcddfbd9c3","finished_at":null,"progress":0.0,"reached":"2020-01-01T00:00:00.000Z","since":"2020-01-01T00:00:00.000Z","status":"running","types":[],"until":"2027-01-08T11:25:28.510Z","which":"undelivered"}');
INSERT INTO audit VALUES (7370373236903936, 1799407528541, 'key:tests', '127.0.0.1', 'endpoint.secret_rotated', 'acme', '01a2f50b-ea09-7000-bf98-2ffcddfbd9c3', NULL, '{"overlap_seconds":86400}');
CREATE INDEX audit_by_subject ON audit (subject, seq);
CREATE INDEX audit_by_workspace ON audit (workspace, seq);
CREATE INDEX audit_by_actor ON audit (actor, seq);
CREATE INDEX audit_by_action ON audit (action, seq);
CREATE TABLE users (
    seq INTEGER PRIMARY KEY,
    nonce INTEGER NOT NULL,
    -- In lower case.
    email TEXT NOT NULL UNIQUE,
    -- Null until an invitation is accepted.
    password_hash TEXT,
    role TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE TABLE members (
    workspace TEXT NOT NULL,
    member INTEGER NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (workspace, member)
) WITHOUT ROWID;
CREATE INDEX members_by_user ON members (member);
CREATE TABLE tokens (
    hash BLOB PRIMARY KEY,
    kind TEXT NOT NULL,
    -- The user that it signs in, or who made it.
    holder INTEGER,
    -- The API key that made it.
    api_key TEXT,
    -- For the portal.
    workspace TEXT,
    role TEXT,
    actor TEXT,
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO tokens VALUES (X'B2DCD5BF89B1979643B860F009E78A33D3244CBE53884D0C51D6EF14B27BFE1B', 'set_up', NULL, NULL, NULL, NULL, NULL, 1799409328369);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);
CREATE INDEX tokens_by_holder ON tokens (holder) WHERE holder IS NOT NULL;
CREATE INDEX tokens_by_key ON tokens (api_key) WHERE api_key IS NOT NULL;
CREATE INDEX tokens_by_workspace ON tokens (workspace) WHERE workspace IS NOT NULL;
CREATE TABLE rules (
    workspace TEXT NOT NULL,
    id TEXT NOT NULL,
    -- Names its tallies. A change that makes them meaningless gives it a new one.
    seq INTEGER NOT NULL,
    -- JSON.
    definition TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    PRIMARY KEY (workspace, id)
) WITHOUT ROWID;
INSERT INTO rules VALUES ('acme', 'second-order', 7370373236592640, '{"kind":"milestone","name":"","enabled":true,"template":false,"source":"order.paid","emit":"order.noted","where":{},"key":"order","thresholds":[2],"then_times":0,"data":{"count":{"from":"count"},"order":{"from":"data.order"}}}', 1799407528465, 1799407528465);
CREATE TABLE tallies (
    workspace TEXT NOT NULL,
    key_hash BLOB NOT NULL,
    rule INTEGER NOT NULL,
    count INTEGER NOT NULL,
    mark INTEGER NOT NULL,
    -- Pairs of a Unix time and a count, each 32 bits, little-endian.
    buckets BLOB NOT NULL,
    idle_at INTEGER,
    PRIMARY KEY (workspace, key_hash, rule)
) WITHOUT ROWID;
INSERT INTO tallies VALUES ('acme', X'6B86B273FF34FCE19D6B804EFF5A3F57', 7370373236592640, 1, 0, X'', NULL);
CREATE TABLE preset_items (
    item TEXT PRIMARY KEY,
    digest BLOB NOT NULL
) WITHOUT ROWID;
