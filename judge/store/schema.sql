-- The database as the migrations leave it. `make docs` writes this file, and no code reads it.

CREATE TABLE advancements (
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    stage INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (contest_id, stage)
);

CREATE TABLE announcements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    at REAL NOT NULL,
    text TEXT NOT NULL
);

CREATE TABLE assistants (
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users,
    PRIMARY KEY (contest_id, user_id)
);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    actor TEXT NOT NULL,
    slug TEXT NOT NULL,
    kind TEXT NOT NULL DEFAULT 'SENTENCE',
    facts JSON TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX audit_by_slug ON audit (slug);

CREATE TABLE blobs (
    digest TEXT PRIMARY KEY,
    data BLOB NOT NULL
);

CREATE TABLE boards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    stage INTEGER NOT NULL,
    kind TEXT NOT NULL,
    day TEXT NOT NULL,
    cutoff REAL,
    made_at REAL NOT NULL,
    epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
    basis TEXT NOT NULL,
    is_complete INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (contest_id, stage, kind, day)
);

CREATE TABLE bot_names (
    id INTEGER PRIMARY KEY,
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    name TEXT NOT NULL,
    since REAL NOT NULL
);
CREATE INDEX bot_names_by_entrant ON bot_names (entrant_id);

CREATE TABLE comparisons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    new INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
    old INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
    against JSON TEXT NOT NULL,
    seats INTEGER NOT NULL,
    epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
    asked_at REAL NOT NULL,
    is_running INTEGER NOT NULL DEFAULT 1,
    spent_s REAL NOT NULL DEFAULT 0,
    finding JSON TEXT,
    error TEXT NOT NULL DEFAULT '',
    games JSON TEXT NOT NULL DEFAULT '{}',
    measure TEXT NOT NULL DEFAULT 'outcome'
);
CREATE INDEX comparisons_by_entrant ON comparisons (entrant_id);
CREATE INDEX comparisons_running ON comparisons (spent_s) WHERE is_running;

CREATE TABLE contests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    slug TEXT NOT NULL UNIQUE,
    config JSON TEXT NOT NULL,
    secret BLOB NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    rehearses INTEGER REFERENCES contests ON DELETE CASCADE,
    cue JSON TEXT,
    created_at REAL NOT NULL,
    freeze JSON TEXT,
    offered_referee TEXT NOT NULL DEFAULT ''
);

CREATE TABLE courses (
    contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
    list_habits JSON TEXT NOT NULL DEFAULT '{}',
    late_secret BLOB
);

CREATE TABLE credentials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at REAL NOT NULL,
    ends_at REAL,
    UNIQUE (kind, key)
);
CREATE INDEX credentials_by_user ON credentials (user_id);

CREATE TABLE drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    entrant_id INTEGER REFERENCES entrants ON DELETE SET NULL,
    revision INTEGER NOT NULL,
    saved_at REAL NOT NULL,
    base INTEGER REFERENCES submissions ON DELETE CASCADE,
    language TEXT NOT NULL,
    changes JSON TEXT NOT NULL
);
CREATE INDEX drafts_by_base ON drafts (base);
CREATE INDEX drafts_by_user ON drafts (user_id, contest_id);

CREATE TABLE entrants (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    user_id INTEGER REFERENCES users,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    name_is_locked INTEGER NOT NULL DEFAULT 0,
    last_turn INTEGER NOT NULL DEFAULT 0,
    invitation TEXT,
    listed_as TEXT NOT NULL DEFAULT '',
    baseline INTEGER,
    takes_challenges INTEGER NOT NULL DEFAULT 0,
    UNIQUE (contest_id, user_id),
    UNIQUE (contest_id, name_key)
);
CREATE UNIQUE INDEX entrants_by_invitation ON entrants (invitation);

CREATE TABLE epochs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    rules INTEGER NOT NULL,
    settings JSON TEXT NOT NULL,
    game JSON TEXT
);

CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value JSON TEXT NOT NULL
);

CREATE TABLE forbidden_acts (
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    act TEXT NOT NULL,
    PRIMARY KEY (player, act)
);

CREATE TABLE former_names (
    user_id INTEGER NOT NULL REFERENCES users,
    name TEXT NOT NULL,
    UNIQUE (user_id, name)
);

CREATE TABLE home_versions (
    id INTEGER PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    added_at REAL NOT NULL,
    params JSON TEXT NOT NULL,
    note TEXT NOT NULL DEFAULT '',
    seeds JSON TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE host_faults (
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    reason TEXT NOT NULL,
    at REAL NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (contest_id, reason)
);

CREATE TABLE "jobs" (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    argument JSON TEXT NOT NULL,
    started_at REAL NOT NULL,
    value JSON TEXT,
    progress REAL NOT NULL DEFAULT 0,
    state JSON TEXT,
    key TEXT NOT NULL DEFAULT '',
    finished_key TEXT NOT NULL DEFAULT '',
    status TEXT NOT NULL DEFAULT 'waiting',
    error TEXT NOT NULL DEFAULT '',
    total INTEGER NOT NULL DEFAULT 0,
    contest_id INTEGER REFERENCES contests ON DELETE CASCADE,
    revision INTEGER,
    UNIQUE (kind, argument)
);
CREATE INDEX jobs_by_contest ON jobs (contest_id) WHERE contest_id NOT NULL;
CREATE INDEX jobs_by_finished_key ON jobs (finished_key);
CREATE UNIQUE INDEX jobs_by_key ON jobs (key);
CREATE INDEX jobs_waiting ON jobs (kind) WHERE status = 'waiting';

CREATE TABLE late_scores (
    epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
    players JSON TEXT NOT NULL,
    label TEXT NOT NULL,
    score JSON TEXT NOT NULL,
    PRIMARY KEY (epoch, players, label)
) WITHOUT ROWID;

CREATE TABLE members (
    id INTEGER PRIMARY KEY,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users,
    joined_at REAL NOT NULL,
    left_at REAL,
    left_for_staff INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX members_by_entrant ON members (entrant_id);
CREATE INDEX members_by_user ON members (user_id);
CREATE UNIQUE INDEX members_present ON members (contest_id, user_id) WHERE left_at IS NULL;

CREATE TABLE mentions (
    entry_id INTEGER NOT NULL REFERENCES audit,
    role TEXT NOT NULL,
    user_id INTEGER REFERENCES users,
    place_id INTEGER REFERENCES places ON DELETE SET NULL,
    bot_name_id INTEGER REFERENCES bot_names ON DELETE SET NULL,
    PRIMARY KEY (entry_id, role)
);
CREATE INDEX mentions_by_bot_name ON mentions (bot_name_id) WHERE bot_name_id NOT NULL;
CREATE INDEX mentions_by_place ON mentions (place_id) WHERE place_id NOT NULL;

CREATE TABLE monopoly_games (
    job_id INTEGER NOT NULL REFERENCES "jobs" ON DELETE CASCADE,
    number INTEGER NOT NULL,
    rounds INTEGER NOT NULL,
    winner INTEGER,
    players JSON TEXT NOT NULL,
    lands JSON TEXT NOT NULL,
    PRIMARY KEY (job_id, number)
);

CREATE TABLE news (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX news_by_contest ON news (contest_id);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    recipient TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    due_at REAL NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT ''
);

CREATE TABLE person_games (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER REFERENCES contests ON DELETE CASCADE,
    key TEXT NOT NULL UNIQUE,
    user_id INTEGER REFERENCES users,
    opponent TEXT NOT NULL,
    owner INTEGER REFERENCES entrants ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'thinking',
    step INTEGER NOT NULL DEFAULT 0,
    started_at REAL NOT NULL,
    moved_at REAL NOT NULL,
    match JSON TEXT NOT NULL,
    given JSON TEXT NOT NULL DEFAULT '[]',
    content BLOB
);
CREATE INDEX person_games_by_user ON person_games (user_id);
CREATE INDEX person_games_thinking ON person_games (moved_at) WHERE state = 'thinking';

CREATE TABLE pictures (
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    digest TEXT NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (contest_id, name)
);

CREATE TABLE places (
    id INTEGER PRIMARY KEY,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    email TEXT NOT NULL,
    name TEXT NOT NULL,
    student_id TEXT NOT NULL,
    team TEXT NOT NULL,
    user_id INTEGER REFERENCES users,
    entrant_id INTEGER REFERENCES entrants ON DELETE SET NULL,
    link TEXT UNIQUE,
    UNIQUE (email, contest_id),
    UNIQUE (contest_id, user_id)
);
CREATE INDEX places_by_entrant ON places (entrant_id);

CREATE TABLE players (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    program TEXT NOT NULL REFERENCES programs,
    match_s REAL NOT NULL DEFAULT 0,
    erased_program TEXT,
    UNIQUE (entrant_id, program)
);

CREATE TABLE programs (
    digest TEXT PRIMARY KEY,
    language TEXT NOT NULL,
    reference_only INTEGER NOT NULL DEFAULT 0,
    libraries JSON TEXT
);

CREATE TABLE rating_points (
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    stage INTEGER NOT NULL,
    day TEXT NOT NULL,
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    at REAL NOT NULL,
    rating REAL NOT NULL,
    margin REAL NOT NULL,
    PRIMARY KEY (contest_id, stage, day, player)
) WITHOUT ROWID;
CREATE INDEX rating_points_by_player ON rating_points (player);

CREATE TABLE receivers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER REFERENCES contests ON DELETE CASCADE,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    told_up_to INTEGER NOT NULL,
    wants_test INTEGER NOT NULL DEFAULT 0,
    sent_at REAL,
    error TEXT NOT NULL DEFAULT ''
);

CREATE TABLE recordings (
    result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
    played_at REAL NOT NULL,
    worker TEXT NOT NULL,
    checksum BLOB NOT NULL,
    replay BLOB NOT NULL,
    reports BLOB NOT NULL
);

CREATE TABLE repeats (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    user_id INTEGER REFERENCES users,
    at REAL NOT NULL,
    made INTEGER,
    answer BLOB
);
CREATE INDEX repeats_by_time ON repeats (at);
CREATE INDEX repeats_by_user ON repeats (user_id);

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
    stage INTEGER NOT NULL,
    locked INTEGER NOT NULL,
    label TEXT NOT NULL,
    players JSON TEXT NOT NULL,
    score JSON TEXT NOT NULL,
    wall_s REAL NOT NULL,
    is_starved INTEGER NOT NULL,
    is_published INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX results_by_pool ON results (epoch, stage, locked);
CREATE INDEX results_starved ON results (epoch) WHERE is_starved;

CREATE TABLE reversi_nodes (
    solve_id INTEGER NOT NULL REFERENCES reversi_solves ON DELETE CASCADE,
    board TEXT NOT NULL,
    lower INTEGER NOT NULL,
    upper INTEGER NOT NULL,
    children JSON TEXT,
    PRIMARY KEY (solve_id, board)
);

CREATE TABLE reversi_solves (
    id INTEGER PRIMARY KEY,
    size TEXT NOT NULL,
    board TEXT NOT NULL,
    side TEXT NOT NULL,
    leaf_empties INTEGER NOT NULL,
    nodes INTEGER NOT NULL DEFAULT 0,
    value INTEGER,
    line JSON TEXT,
    UNIQUE (size, board, side)
);

CREATE TABLE roster_events (
    id INTEGER PRIMARY KEY,
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    submission INTEGER REFERENCES submissions ON DELETE CASCADE,
    player INTEGER REFERENCES players ON DELETE CASCADE,
    reason TEXT NOT NULL
);
CREATE INDEX roster_events_by_entrant ON roster_events (entrant_id, at);
CREATE INDEX roster_events_by_player ON roster_events (player, at);
CREATE INDEX roster_rulings ON roster_events (entrant_id) WHERE kind != 'activate';

CREATE TABLE seasons (
    contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
    follows INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE
);

CREATE TABLE seats (
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
    verdict TEXT NOT NULL,
    moves INTEGER NOT NULL,
    cpu_s REAL NOT NULL,
    slowest_s REAL NOT NULL,
    PRIMARY KEY (player, result_id)
) WITHOUT ROWID;
CREATE INDEX seats_by_result ON seats (result_id);

CREATE TABLE second_factors (
    id INTEGER PRIMARY KEY,
    user_id INTEGER NOT NULL UNIQUE REFERENCES users,
    secret TEXT NOT NULL,
    last_step INTEGER NOT NULL,
    recovery_hashes JSON TEXT NOT NULL,
    wrong_codes INTEGER NOT NULL DEFAULT 0,
    wrong_at REAL NOT NULL DEFAULT 0
);

CREATE TABLE set_marks (
    id INTEGER PRIMARY KEY,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    place_id INTEGER UNIQUE REFERENCES places ON DELETE CASCADE,
    user_id INTEGER REFERENCES users,
    mark REAL NOT NULL,
    reason TEXT NOT NULL,
    UNIQUE (contest_id, user_id)
);

CREATE TABLE stages (
    id INTEGER PRIMARY KEY,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    number INTEGER NOT NULL,
    epoch INTEGER NOT NULL REFERENCES epochs ON DELETE CASCADE,
    rejudge_epoch INTEGER REFERENCES epochs ON DELETE SET NULL,
    started_at REAL NOT NULL,
    qualified JSON TEXT,
    told JSON TEXT NOT NULL DEFAULT '[]',
    revealed_at REAL,
    state TEXT NOT NULL DEFAULT 'open',
    deadline REAL,
    roll JSON TEXT,
    rules JSON TEXT,
    shown JSON TEXT NOT NULL DEFAULT '{}',
    shown_at REAL,
    tells_finalists INTEGER NOT NULL DEFAULT 0,
    corrected JSON TEXT NOT NULL DEFAULT '[]',
    extensions JSON TEXT NOT NULL DEFAULT '{}',
    skipped_days JSON TEXT NOT NULL DEFAULT '[]',
    UNIQUE (contest_id, number)
);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entrant_id INTEGER NOT NULL REFERENCES entrants ON DELETE CASCADE,
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    received_at REAL NOT NULL,
    file_name TEXT NOT NULL,
    original TEXT NOT NULL REFERENCES blobs,
    is_practice INTEGER NOT NULL,
    opponent TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'queued',
    has_warning INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '',
    trial BLOB,
    sent_by INTEGER REFERENCES users,
    opponent_player INTEGER,
    seed_of INTEGER,
    is_free INTEGER NOT NULL DEFAULT 0,
    note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX submissions_by_entrant ON submissions (entrant_id);
CREATE INDEX submissions_waiting ON submissions (id) WHERE status IN ('queued', 'checking');

CREATE TABLE terminal_logins (
    id INTEGER PRIMARY KEY,
    device_hash TEXT NOT NULL UNIQUE,
    user_code TEXT NOT NULL UNIQUE,
    computer TEXT NOT NULL,
    ends_at REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',
    user_id INTEGER REFERENCES users
);

CREATE TABLE uploaded_games (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    bundle TEXT NOT NULL,
    referee TEXT NOT NULL,
    uploaded_at REAL NOT NULL,
    number INTEGER NOT NULL DEFAULT 0,
    turn INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL DEFAULT '',
    uploader TEXT NOT NULL DEFAULT '',
    uploader_id INTEGER REFERENCES users,
    size INTEGER NOT NULL DEFAULT 0,
    changes JSON TEXT
);
CREATE UNIQUE INDEX uploaded_games_by_number ON uploaded_games (name, number);

CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    is_organizer INTEGER NOT NULL,
    is_confirmed INTEGER NOT NULL DEFAULT 0,
    password_hash TEXT NOT NULL,
    token_hash TEXT UNIQUE,
    session_stamp TEXT NOT NULL,
    created_at REAL NOT NULL,
    is_proven INTEGER NOT NULL DEFAULT 0,
    promotions INTEGER NOT NULL DEFAULT 0,
    is_erased INTEGER NOT NULL DEFAULT 0,
    is_vouched_for INTEGER NOT NULL DEFAULT 0,
    renamed_at REAL
);

CREATE TABLE wall_links (
    contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
    key TEXT NOT NULL UNIQUE
);
