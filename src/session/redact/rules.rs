//! What counts as a secret. To cover another service, name or program, add it here.

/// What follows a key's prefix.
#[derive(Clone, Copy)]
pub enum Body {
    /// At least so many key characters, which do not read as words.
    Mixed(usize),
    /// At least so many letters and digits with no break: the prefix starts ordinary names too.
    Unbroken(usize),
    /// Exactly so many capitals and digits.
    Capitals(usize),
    Hex(usize),
    /// The rest of a URL. The prefix is left to say what it was.
    Webhook,
}

#[rustfmt::skip]
pub const KEYS: &[(Body, &[&str])] = &[
    // Models
    (Body::Mixed(8), &["sk-ant-"]),
    (Body::Mixed(16), &["sk-", "bedrock-api-key-", "nvapi-", "lsv2_", "tvly-"]),
    (Body::Unbroken(20), &["hf_", "api_org_", "gsk_", "pplx-", "r8_", "xai-", "csk-", "fw_", "sk_"]),
    // Forges and registries
    (Body::Mixed(16), &[
        "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glptt-", "gldt-", "glrt-", "glcbt-",
        "glft-", "glffct-", "glimt-", "glagent-", "gloas-", "glsoat-", "GR1348941", "ATATT3", "ATCTT3", "dckr_pat_",
        "dckr_oat_", "pypi-Ag", "CCIPAT_", "bkua_", "sgp_",
    ]),
    (Body::Unbroken(20), &["npm_", "rubygems_", "CLOJARS_", "squ_", "sqp_", "sqa_", "ATBB", "AKCp", "cmVmd"]),
    // Clouds and hosts
    (Body::Capitals(16), &["AKIA", "ASIA", "ABIA", "ACCA"]),
    (Body::Mixed(16), &[
        "ya29.", "GOCSPX-", "dop_v1_", "doo_v1_", "dor_v1_", "HRKU-", "fo1_", "fm1a_", "fm1r_", "fm2_", "sha256~",
        "tskey-", "dnkey-", "tk-us-", "pscale_tkn_", "pscale_pw_", "pscale_oauth_", "sb_secret_", "atlasv1.",
    ]),
    (Body::Mixed(30), &["AIza", "AQVN", "1//0"]),
    (Body::Mixed(100), &["ABSK", "v1.0-", "sl."]),
    (Body::Unbroken(20), &["LTAI", "nfp_", "sbp_", "rnd_", "pul-", "pnu_", "ico-"]),
    // Vaults
    (Body::Mixed(20), &[
        "hvs.", "hvb.", "hvr.", "dp.pt.", "dp.st.", "dp.sa.", "dp.ct.", "ops_eyJ", "AGE-SECRET-KEY-1",
    ]),
    // Payments and shops
    (Body::Mixed(10), &["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_", "FLWSECK"]),
    (Body::Mixed(16), &[
        "whsec_", "sq0atp-", "sq0csp-", "shpat_", "shpca_", "shppa_", "shpss_", "shippo_live_", "shippo_test_",
        "duffel_live_", "duffel_test_", "access-sandbox-", "access-development-", "access-production-",
    ]),
    (Body::Mixed(40), &["EAAA", "EAAC", "EAAM", "EZAK", "EZTK"]),
    // Chat, mail and documents
    (Body::Mixed(10), &["xoxa-", "xoxb-", "xoxc-", "xoxd-", "xoxe-", "xoxe.", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-"]),
    (Body::Mixed(20), &["SG.", "xkeysib-", "lin_api_", "lin_oauth_", "figd_", "fio-u-", "tfp_", "PMAK-", "CFPAT-"]),
    (Body::Unbroken(20), &["ntn_", "rdme_", "p8e-"]),
    (Body::Unbroken(40), &["secret_"]),
    (Body::Hex(32), &["SK", "key-", "dapi"]),
    // Monitoring
    (Body::Mixed(16), &["glsa_", "glc_", "sntrys_", "sntryu_", "NRAK-", "NRII-", "NRJS-", "dt0c01.", "phx_"]),
    // JSON in base64, as in a JWT; the same once more; and a PEM header in base64.
    (Body::Mixed(14), &["eyJ"]),
    (Body::Mixed(40), &["ZXlK", "LS0tLS1CRUdJTi"]),
    (Body::Webhook, &[
        "hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/",
        "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "webhook.office.com/webhookb2/",
        "hooks.zapier.com/hooks/catch/", "api.telegram.org/bot",
    ]),
];

/// Near one of these, a long run of hex digits is a checksum or an id.
#[rustfmt::skip]
pub const DIGEST_HINTS: &[&str] = &[
    "sha2", "sha3", "sha5", "sha-", "shasum", "checksum", "digest", "hash", "commit", "git ", "docker ", "podman ",
];

/// Names that end so hold a password: `PGPASSWORD`, `--key-passphrase`.
pub const PASSWORD_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "passcode"];

/// Names that end so hold some other secret: `_authToken`, `--storepass`.
#[rustfmt::skip]
pub const SECRET_ENDINGS: &[&str] = &[
    "secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "sshpass", "storepass", "keypass",
    "requirepass", "dbpass", "pgpass", "dbpwd", "masterauth", "bearer", "passin", "passout",
];

/// The same, but only as a word of their own: `DB_PASS`, and not `bypass`.
pub const SECRET_WORDS: &[&str] = &["pass", "pwd", "pw", "psk"];

/// Names whose last word is one of these often hold something else, so the value has to look the part.
#[rustfmt::skip]
pub const DOUBTFUL_WORDS: &[&str] = &[
    "key", "keys", "auth", "authorization", "credential", "credentials", "creds", "cookie", "sig", "signature",
    "salt", "pat", "jwt",
];

/// In a URL's query these are doubtful too.
pub const QUERY_WORDS: &[&str] = &["code", "appid", "sessionid", "sid", "ticket"];

/// Before `key`, these leave no doubt. Nor do capitals, as in `OPENAI_KEY`.
#[rustfmt::skip]
pub const SECRET_KEYS: &[&str] = &[
    "api", "secret", "access", "private", "auth", "master", "encryption", "signing", "license", "account",
    "subscription", "admin",
];

/// Before a name's last word, these make it doubtful: `PRIMARY_KEY`, `next_page_token`.
#[rustfmt::skip]
pub const ORDINARY_KINDS: &[&str] = &[
    "primary", "foreign", "sort", "partition", "cache", "public", "pub", "idempotency", "object", "s3", "project",
    "issue", "hot", "prefix", "page", "next", "max", "eos", "bos", "pad", "first", "second", "render",
];

/// Flags that begin so take no secret: `--no-password`, `--ask-vault-pass`.
pub const SWITCHES: &[&str] =
    &["no", "ask", "with", "show", "use", "skip", "prompt", "print", "generate", "recv", "list"];

/// These may follow the word that counts: `SECRET_KEY_BASE`, `API_KEY_PROD`.
pub const QUALIFIERS: &[&str] =
    &["base", "value", "prod", "production", "staging", "dev", "live", "old", "new", "hex"];

/// Values that are never a secret: constants, types, and the words that follow a name in a sentence.
#[rustfmt::skip]
pub const NOT_SECRETS: &[&str] = &[
    "true", "false", "yes", "no", "null", "none", "nil", "undefined", "str", "&str", "string", "await", "new", "not",
    "flag", "option", "argument", "is", "to", "and", "or", "in", "the", "stdin", "read", "write", "required", "optional",
    "set", "unset", "missing", "empty", "text", "ok", "done", "passed", "failed", "rotated", "expired", "valid",
    "invalid", "n/a",
];

/// A record with a field that ends in one of the first has that name's value in one of the second.
pub const NAME_FIELDS: &[&str] = &["name", "key", "variable"];
pub const VALUE_FIELDS: &[&str] = &["value", "default", "parametervalue", "defaultvalue"];

/// What is listed under one of these is a secret if it looks like one.
pub const SECRET_LISTS: &[&str] = &["passwords", "secrets", "tokens", "api_keys", "apikeys"];
/// Fields that describe such a list.
pub const LIST_FIELDS: &[&str] =
    &["name", "type", "provider", "backend", "driver", "namespace", "source", "mode"];

/// Columns that describe a secret and do not hold it.
#[rustfmt::skip]
pub const DESCRIBING_COLUMNS: &[&str] = &[
    "type", "description", "purpose", "meaning", "status", "state", "result", "notes", "note", "source", "scope",
    "required", "where", "file", "location", "owner", "updated", "age", "time", "change",
];

/// Values that begin so say where a secret is.
pub const REFERENCES: &[&str] = &[
    "process.env",
    "os.environ",
    "self.",
    "this.",
    "var.",
    "secrets.",
    "env:",
    "file:",
    "op://",
    "pass:$",
    "id=",
];

pub const FILE_ENDINGS: &[&str] =
    &[".pem", ".key", ".crt", ".pub", ".p12", ".json", ".txt", ".yml", ".yaml", ".env"];

/// What may stand between `Authorization:` and its secret.
pub const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey", "api-key", "key", "ssws"];

/// Where a program takes a secret.
#[derive(Clone, Copy)]
pub enum Takes {
    /// `-p secret` or `-psecret`.
    Flag(&'static [&'static str]),
    /// Only `-psecret`: with a space it asks, and the next word is something else.
    Prefixed(&'static str),
    /// `-u name:secret`, with this separator.
    Login(&'static [&'static str], u8),
    /// As the argument in this place, not counting flags.
    Argument(usize),
    /// As an argument `name=secret`, with this separator.
    Pair(u8),
    /// On its standard input.
    Input,
}

pub struct Program {
    pub names: &'static [&'static str],
    /// The rule holds only after one of these words, if any are given.
    pub after: &'static [&'static str],
    pub takes: Takes,
}

const fn rule(names: &'static [&'static str], after: &'static [&'static str], takes: Takes) -> Program {
    Program { names, after, takes }
}

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    rule(
        &["mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlsh", "mariadb", "mariadb-dump"],
        &[], Takes::Prefixed("-p"),
    ),
    rule(&["7z", "7za", "7zz", "rar", "unrar"], &[], Takes::Prefixed("-p")),
    rule(
        &["sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh",
            "cypher-shell", "twine", "mycli"],
        &[], Takes::Flag(&["-p"]),
    ),
    rule(
        &["docker", "podman", "buildah", "nerdctl", "skopeo", "oras", "crane", "helm", "oc", "cf", "az"],
        &["login"], Takes::Flag(&["-p"]),
    ),
    rule(&["redis-cli", "valkey-cli", "redis-benchmark"], &[], Takes::Flag(&["-a"])),
    rule(&["redis-cli", "valkey-cli"], &["auth", "AUTH"], Takes::Argument(1)),
    rule(&["sqlcmd", "bcp", "zip", "unzip", "ipmitool", "mosquitto_pub", "mosquitto_sub"], &[], Takes::Flag(&["-P"])),
    rule(&["ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd"], &[], Takes::Flag(&["-w"])),
    rule(&["ssh-keygen"], &[], Takes::Flag(&["-N", "-P"])),
    rule(&["openssl"], &["enc", "aes-256-cbc", "aes-128-cbc"], Takes::Flag(&["-k", "-K"])),
    rule(&["openssl"], &["dgst"], Takes::Flag(&["-hmac"])),
    rule(&["security"], &["add-generic-password", "add-internet-password"], Takes::Flag(&["-w"])),
    rule(&["security"], &["unlock-keychain", "create-keychain", "import"], Takes::Flag(&["-p", "-P"])),
    rule(&["nuget"], &["push"], Takes::Flag(&["-k"])),
    rule(&["gh"], &["secret"], Takes::Flag(&["-b", "--body"])),
    rule(&["aws"], &["secretsmanager"], Takes::Flag(&["--secret-string"])),
    rule(&["az"], &["secret"], Takes::Flag(&["--value"])),
    rule(&["curl"], &[], Takes::Login(&["-u", "-U", "--user", "--proxy-user"], b':')),
    rule(&["curl"], &[], Takes::Login(&["-b", "--cookie"], b'=')),
    rule(&["http", "https", "xh"], &[], Takes::Login(&["-a", "--auth"], b':')),
    rule(&["smbclient", "rpcclient"], &[], Takes::Login(&["-U", "--user"], b'%')),
    rule(&["lftp"], &[], Takes::Login(&["-u"], b',')),
    rule(&["kubectl", "oc"], &["secret"], Takes::Login(&["--from-literal"], b'=')),
    rule(&["fly", "flyctl", "supabase", "doppler"], &["secrets"], Takes::Pair(b'=')),
    rule(&["vault", "wandb", "cargo"], &["login"], Takes::Argument(1)),
    rule(&["ngrok"], &["authtoken", "add-authtoken"], Takes::Argument(1)),
    rule(&["mysqladmin"], &["password"], Takes::Argument(1)),
    rule(&["rclone"], &["obscure"], Takes::Argument(1)),
    rule(&["mc"], &["set"], Takes::Argument(4)),
    rule(&["useradd", "usermod"], &[], Takes::Flag(&["-p"])),
    rule(&["xfreerdp"], &[], Takes::Prefixed("/p:")),
    rule(&["sqlplus", "expdp", "impdp"], &[], Takes::Pair(b'/')),
    rule(&["rabbitmqctl"], &["add_user", "change_password"], Takes::Argument(2)),
    rule(&["htpasswd"], &["-nb", "-bn", "-nbB", "-Bbn"], Takes::Argument(2)),
    rule(&["htpasswd"], &["-b", "-bc", "-cb", "-bB", "-Bb"], Takes::Argument(3)),
    rule(&["net"], &["user"], Takes::Argument(2)),
    rule(&["net"], &["use"], Takes::Argument(1)),
    rule(&["convertto-securestring"], &[], Takes::Argument(1)),
    rule(&["schtasks", "signtool"], &[], Takes::Flag(&["/p", "/P", "/rp", "/RP"])),
    rule(&["psexec", "certutil"], &[], Takes::Flag(&["-p"])),
    rule(&["plink", "pscp", "putty"], &[], Takes::Flag(&["-pw"])),
    rule(&["sudo"], &["-S", "-kS", "-Sk", "-Sv"], Takes::Input),
    rule(&["gh", "wrangler", "docker", "gcloud"], &["secret", "secrets"], Takes::Input),
    rule(&["vercel"], &["add"], Takes::Input),
    rule(&["chpasswd", "kinit", "smbpasswd", "cryptsetup"], &[], Takes::Input),
    rule(&["passwd"], &["--stdin"], Takes::Input),
];

/// With one of these, any program reads a secret from its standard input.
pub const INPUT_FLAGS: &[&str] = &["--password-stdin", "--with-token", "--with-api-key", "--passphrase-fd"];

/// Programs that others run, and whose flags are their own: `sshpass -e ssh -p 2222`.
pub const WRAPPED: &[&str] = &["ssh", "scp", "sftp", "rsync", "ssh-copy-id", "mkdir"];

/// Settings that take a password after a space, in Redis's config.
pub const PASSWORD_SETTINGS: &[&str] = &["requirepass", "masterauth"];

/// Code that wraps a literal and leaves it a secret, as against `getenv("NAME")`.
#[rustfmt::skip]
pub const WRAPPERS: &[&str] = &[
    "String::from(", "Some(", "Secret::new(", "SecretString::from(", "SecretStr(", "new String(", "[]byte(",
];
