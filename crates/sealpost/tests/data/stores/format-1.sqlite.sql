-- {"audit":["api_key.created","workspace.created","event_type.created","workspace.created","endpoint.created","endpoint.created","replay.created","endpoint.secret_rotated"],"finished":"01a2e9cf-0bed-7000-8f1d-421d12312441","key":"sp_QQLI0LDPWjfB2eGYdA68lBBmdNa3UejOm3Nf8zWrzxw","public_key":"whpk_QA/IO8JKnKLZ3klFYVr1dsX2NsdaqAu5uYFyJiTab4k=","secrets":["whsec_zmnMMB5cqMdw8K9C4YzSclTHGz40/36JUZj/Cy+jYxE=","whsec_/1FSkzxQErogbvDWOvE3oIw4sNyEQV4BS1klyyDuG7U="],"unfinished":"01a2e9cf-0c3d-7000-a1c5-c461343d947f"}
CREATE TABLE store_format (version INTEGER NOT NULL, needs INTEGER NOT NULL);
INSERT INTO store_format VALUES (1, 1);
CREATE TABLE head (
    last_seq INTEGER NOT NULL,
    last_change INTEGER NOT NULL,
    -- The most that a number has run ahead of the clock; it bounds searches by time.
    clock_lead_ms INTEGER NOT NULL
);
INSERT INTO head VALUES (7369600983617536, 7, 0);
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
INSERT INTO changes VALUES (1, 'api_key', 'tests', 1799218989896);
INSERT INTO changes VALUES (2, 'workspace', 'acme', 1799218990019);
INSERT INTO changes VALUES (3, 'catalogue', '', 1799218990030);
INSERT INTO changes VALUES (4, 'workspace', 'other', 1799218990037);
INSERT INTO changes VALUES (5, 'endpoint', '7369600983228416', 1799218990046);
INSERT INTO changes VALUES (6, 'endpoint', '7369600983257088', 1799218990053);
INSERT INTO changes VALUES (7, 'endpoint', '7369600983257088', 1799218990132);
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
INSERT INTO workspaces VALUES ('acme', '', 1799218990019, NULL, 0);
INSERT INTO workspaces VALUES ('other', 'Bücher', 1799218990037, NULL, 0);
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
INSERT INTO event_types VALUES ('order.paid', 'workspace', '', NULL, 0, 0, 0, 1799218990030);
CREATE TABLE api_keys (
    name TEXT PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    workspace TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    last_used_at INTEGER
);
INSERT INTO api_keys VALUES ('tests', X'95FF5EE3A0B10ADDA82F1B1970269B12A4442D4ED40BFAC180058BA6ABE47B15', 'publish,read,manage', NULL, 1799218989896, NULL, NULL);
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
INSERT INTO endpoints VALUES (7369600983228416, 516727810362221379, 'other', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', X'DFA08CAAE1B30516696ACF9315C7D8A7AE3C676777E662DE98078EBDC1E6DAD1B79A0546A21CE33C87684BEF9C6647B72B81AE3D7CAD4007738084C1182AC35BFAFBFC43B50477637F68A5703FDCFF38CDCA148DE773F864F9F82B61DA8F401876A6B2E080CF50F5AB33120DE9F882BDC05377F02491F5360F', 'whpk_QA/IO8JKnKLZ3klFYVr1dsX2NsdaqAu5uYFyJiTab4k=', NULL, 0, 0, NULL, NULL, NULL, NULL, 1799218990046, 1799218990046, NULL, '
{receiver}/hook', 1);
INSERT INTO endpoints VALUES (7369600983257088, 357469602411295169, 'acme', '{receiver}/hook', '', '', 'order.paid', '', 1, 'standard', X'4E3ADE66E5B9EB5379BC8024190864EBA190A4AE6E649C9DBBB95776D58A31BB8B83D03812C9BAEACF315D56F89A528EF1886181DD655D0B1F4DB0A74ADC905F54C859D3F8B7850971FD8B2122CC', NULL, X'E6FC999987079A3F8E54040CE6A9E51B2CBC8E423468675C5D230A9CBE69C84774A760260EEEA6DF7B41C9EB2744F1463DC4665D2BE19ED5599F6A2F87999F089E47B81D7796D01EFD7061D4D2AA', 7258118400000, 1799305390132, NULL, NULL, NULL, NULL, 1799218990053, 1799218990132, NULL, '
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
INSERT INTO events VALUES (7369600983289856, 1089099377520223297, 'acme', 'order.paid', 1799218990061, 0, 0, NULL, NULL, 1, 'once', X'67380F1DE3550103F898E03DFE5B3BA4F0E7379F02578B46455861BE2D3D17BF', 'person:1', X'7B226F72646572223A317D');
INSERT INTO events VALUES (7369600983617536, 2433567095430943871, 'acme', 'order.paid', 1799218990141, 0, 0, NULL, NULL, 1, NULL, NULL, '', X'7B226E616D65223A225A6FC3AB227D');
CREATE INDEX events_by_workspace ON events (workspace, seq);
CREATE INDEX events_by_type ON events (type, seq);
CREATE UNIQUE INDEX events_by_key ON events (idempotency_key, workspace) WHERE idempotency_key IS NOT NULL;
CREATE TABLE event_tags (
    tag TEXT NOT NULL,
    event INTEGER NOT NULL,
    PRIMARY KEY (tag, event)
) WITHOUT ROWID;
INSERT INTO event_tags VALUES ('person:1', 7369600983289856);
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
INSERT INTO deliveries VALUES (7369600983289856, 7369600983257088, 3, NULL, 0, 1, 0, 0, 0, 204, NULL, 1799218990061, 1799218990070, 'order.paid', 11, 1799218990061);
INSERT INTO deliveries VALUES (7369600983617536, 7369600983257088, 2, 1799218992158, 0, 1, 1, 0, 0, 500, 'http_status', 1799218990141, 1799218990143, 'order.paid', 15, 1799218990141);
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
INSERT INTO attempts VALUES (7369600983289856, 7369600983257088, 1, 1799218990067, 3, X'7F000001', 204, NULL, NULL, NULL, 1);
INSERT INTO attempts VALUES (7369600983617536, 7369600983257088, 1, 1799218990143, 0, X'7F000001', 500, 'http_status', 'HTTP 500: the receiver failed to handle the request. Check its log.', X'547279206C61746572', 1);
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
INSERT INTO health VALUES (7369600983257088, 1799218990143, 1799218990143, 'HTTP 500', NULL, 0, 0, 0, NULL);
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
INSERT INTO rollups VALUES (499783, -1, 2, 1, 3, 2, 8);
INSERT INTO rollups VALUES (499783, 7369600983257088, 2, 1, 3, 2, 8);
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
INSERT INTO replays VALUES (7369600983441408, 761279847014453254, 7369600983257088, 'undelivered', 1577836800000, 1799218990099, '', 'finished', 7369600983289856, 0, 1799218990098, 1799218990107);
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
INSERT INTO audit VALUES (7369600982614016, 1799218989896, 'command', NULL, 'api_key.created', '', 'tests', NULL, '{"expires_at":null,"last_used_at":null,"name":"tests","scopes":["publish","read","manage"],"workspace":null}');
INSERT INTO audit VALUES (7369600983117824, 1799218990019, 'key:tests', '127.0.0.1', 'workspace.created', 'acme', 'acme', NULL, '{"deleted_at":null,"name":""}');
INSERT INTO audit VALUES (7369600983162880, 1799218990030, 'key:tests', '127.0.0.1', 'event_type.created', '', 'order.paid', NULL, '{"derived":false,"description":"","hidden":false,"high_volume":false,"name":"order.paid","scope":"workspace"}');
INSERT INTO audit VALUES (7369600983191552, 1799218990037, 'key:tests', '127.0.0.1', 'workspace.created', 'other', 'other', NULL, '{"deleted_at":null,"name":"Bücher"}');
INSERT INTO audit VALUES (7369600983228417, 1799218990046, 'key:tests', '127.0.0.1', 'endpoint.created', 'other', '01a2e9cf-0bde-7000-872b-c934ae34a343', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","origin":"{receiver}","overlap_until":null,"public_key":"whpk_QA/IO8JKnKLZ3klFYVr1dsX2NsdaqAu5uYFyJiTab4k=","retry_client_errors":null,"scope":"workspace","signature":"ed25519","url":"{receiver}","workspace":"other"}');
INSERT INTO audit VALUES (7369600983257089, 1799218990053, 'key:tests', '127.0.0.1', 'endpoint.created', 'acme', '01a2e9cf-0be5-7000-84f5-fcb59db9b1c1', NULL, '{"contact_emails":[],"description":"","disabled_at":null,"disabled_reason":null,"enabled":true,"event_types":["order.paid"],"external_id":null,"format":"standard","name":"","origin":"{receiver}","overlap_until":null,"public_key":null,"retry_client_errors":null,"scope":"workspace","signature":"hmac","url":"{receiver}","workspace":"acme"}');
INSERT INTO audit VALUES (7369600983441409, 1799218990098, 'key:tests', '127.0.0.1', 'replay.created', 'acme', '01a2e9cf-0c12-7000-8a90-9bfcc7f5d006', NULL, '{"deliveries":0,"endpoint_id":"01a2e9cf-0be5-7000-84f5-fcb59db9b1c1","finished_at":null,"progress":0.0,"reached":"2020-01-01T00:00:00.000Z","since":"2020-01-01T00:00:00.000Z","status":"running","types":[],"until":"2027-01-06T07:03:10.099Z","which":"undelivered"}');
INSERT INTO audit VALUES (7369600983580672, 1799218990132, 'key:tests', '127.0.0.1', 'endpoint.secret_rotated', 'acme', '01a2e9cf-0be5-7000-84f5-fcb59db9b1c1', NULL, '{"overlap_seconds":86400}');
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
INSERT INTO tokens VALUES (X'D518F46825A3E7617E7AABFC5BB03E4D521554ED8C1DBD656973D59B807912AC', 'set_up', NULL, NULL, NULL, NULL, NULL, 1799220789992);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);
CREATE INDEX tokens_by_holder ON tokens (holder) WHERE holder IS NOT NULL;
CREATE INDEX tokens_by_key ON tokens (api_key) WHERE api_key IS NOT NULL;
CREATE INDEX tokens_by_workspace ON tokens (workspace) WHERE workspace IS NOT NULL;
